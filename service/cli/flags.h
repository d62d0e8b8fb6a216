/* The command line, and the WAYPOST_ variable that stands behind each flag. */
#pragma once
#include "base/error.h"
#include "model/parameters.h"

/* The program's commands, as bits, so that a flag can name all those that take it. */
typedef enum {
    WP_SERVE = 1,
    WP_IMPORT = 2,
    WP_PUMP = 4,
    WP_DRAIN = 8,
    WP_CHECK = 16,
    WP_TOKEN = 32,
    WP_ROLLBACK = 64
} WpCommandBit;

/* The flags, other than the import options. */
typedef enum {
    WP_FLAG_DATA,
    WP_FLAG_KEEP_VERSIONS,
    WP_FLAG_LISTEN,
    WP_FLAG_IMPORT_ROOT,
    WP_FLAG_FETCH_FROM,
    WP_FLAG_TOKEN_FILE,
    WP_FLAG_READ_TOKEN_FILE,
    WP_FLAG_PRIVATE,
    WP_FLAG_ACCESS_LOG,
    WP_FLAG_CORS,
    WP_FLAG_PUBLIC_URL,
    WP_FLAG_TILE_URL,
    WP_FLAG_REDIS,
    WP_FLAG_S3,
    WP_FLAG_S3_IMPORT_ROOT,
    WP_FLAG_WEBHDFS,
    WP_FLAG_HIVE,
    WP_FLAG_HIVE_DATABASE,
    WP_FLAG_HIVE_SQL,
    WP_FLAG_HDFS_IMPORT_ROOT,
    WP_FLAG_PARQUET_CODEC,
    WP_FLAG_ENGINE,
    WP_FLAG_CA_FILE,
    WP_FLAG_KERBEROS,
    WP_FLAG_DELEGATION_FILE,
    WP_FLAG_POSTGRESQL,
    WP_FLAG_HBASE,
    WP_FLAG_TSV,
    WP_FLAG_CHUNK_SIZE,
    WP_FLAG_DEADLINE,
    WP_FLAG_STALL,
    WP_FLAG_THREADS,
    WP_FLAG_MEMORY,
    WP_FLAG_BUFFER_SIZE,
    WP_FLAG_PART_ROWS,
    WP_FLAG_IF_CHANGED,
    WP_FLAG_JSON,
    WP_FLAG_END,
} WpFlag;

/* A parsed command line. It starts as {0}. */
typedef struct {
    char *of[WP_FLAG_END];       /* with defaults filled in; NULL if unset, and for a switch that is off */
    WpParameters import_options; /* the flags that ingest/options.h declares, not yet checked */
    WpCommandBit command;
    char *operand, *second_operand; /* or NULL */
} WpFlags;

/* `arguments` begins with the command's name. Exits after printing the text for --help. */
WP_MUST_USE bool wp_flags_parse(WpFlags *flags, WpCommandBit command, const char *operand, const char *summary,
                                char **arguments, GError **error);
void wp_flags_clear(WpFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpFlags, wp_flags_clear)

/* These leave the value alone if the flag is unset. */
WP_MUST_USE bool wp_flag_count(const WpFlags *flags, WpFlag flag, unsigned max, unsigned *value, GError **error);
WP_MUST_USE bool wp_flag_size(const WpFlags *flags, WpFlag flag, uint64_t *bytes, GError **error);
