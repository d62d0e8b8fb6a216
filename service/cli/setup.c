#include "cli/setup.h"
#include "cluster/hdfs/store.h"
#include "cluster/s3/store.h"
#include "model/names.h"
#include "model/parse.h"
#include "storage/history.h"
#include <math.h>
#include <sched.h>
#include <unistd.h>

enum { THREADS_MAX = 256, PART_ROWS_MAX = 1 << 24, DEADLINE_MAX_S = 86400, RETRY_MAX_S = 30, CHECK_RETRY_S = 1 };

char *wp_data_folder(const WpFlags *flags)
{
    const char *given = flags->of[WP_FLAG_DATA];
    return given ? g_canonicalize_filename(given, NULL) : g_build_filename(g_get_user_data_dir(), "waypost", NULL);
}

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? MIN(CPU_COUNT(&cores), THREADS_MAX) : THREADS_MAX;
}

/* Lowers *bytes to the limit in this file of each control group from `group` up. */
static void apply_cgroup_limits(const char *root, const char *group, const char *file, uint64_t *bytes)
{
    g_autofree char *path = g_build_filename(root, group, file, NULL), *text = NULL,
                    *parent = g_path_get_dirname(group);
    uint64_t limit;
    if (g_file_get_contents(path, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, *bytes, &limit, NULL))
        *bytes = limit;
    if (!g_str_equal(parent, group)) apply_cgroup_limits(root, parent, file, bytes);
}

/* The machine's memory, or a container's or a service's limit if that is less. */
static uint64_t usable_memory(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    g_autofree char *groups = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ? groups : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *first_version = strstr(*line, ":memory:");
        if (g_str_has_prefix(*line, "0::"))
            apply_cgroup_limits("/sys/fs/cgroup", *line + strlen("0::"), "memory.max", &bytes);
        if (first_version)
            apply_cgroup_limits("/sys/fs/cgroup/memory", first_version + strlen(":memory:"), "memory.limit_in_bytes",
                                &bytes);
    }
    return bytes;
}

static bool make_store(WpSetup *setup, const WpFlags *flags, const char *data, GError **error)
{
    if (flags->of[WP_FLAG_S3]) {
        if (flags->of[WP_FLAG_WEBHDFS])
            return wp_fail(error, WP_ERROR_INVALID, "--s3 and --webhdfs name two stores: give one");
        WpS3 *s3 = wp_s3_new("--s3", flags->of[WP_FLAG_S3], &setup->credentials, setup->storage.retry_s, error);
        return s3 && (setup->storage.store = wp_s3_store_new(s3, setup->storage.retry_s));
    }
    if (!flags->of[WP_FLAG_WEBHDFS]) {
        if (setup->credentials.delegation_file)
            return wp_fail(error, WP_ERROR_INVALID,
                           "--delegation-file needs --webhdfs, or the store would be a folder");
        g_autofree char *folder = g_build_filename(data, "store", NULL);
        setup->storage.store = wp_folder_store_new(folder);
        return true;
    }
    setup->hdfs = wp_webhdfs_new(flags->of[WP_FLAG_WEBHDFS], &setup->credentials, error);
    if (!setup->hdfs) return false;
    setup->storage.store = wp_hdfs_store_new(
        setup->hdfs, flags->of[WP_FLAG_TSV] ? flags->operand : wp_webhdfs_root(setup->hdfs), setup->storage.retry_s);
    return true;
}

static bool make_hive(WpSetup *setup, const char *url, const char *database, GError **error)
{
    WpExportTargets *targets = &setup->targets;
    if (!setup->hdfs)
        return wp_fail(error, WP_ERROR_INVALID, "--hive needs --webhdfs, since Hive reads the parts from HDFS");
    targets->hive = wp_hive_new(url, &setup->credentials, error);
    if (!targets->hive) return false;
    const char *in_url = wp_hive_target(targets->hive)->database;
    targets->hive_database = database ? database : in_url ? in_url : "waypost";
    if (!wp_name_check("--hive-database", targets->hive_database, error)) return false;
    setup->importer.hive = targets->hive;
    setup->importer.hive_database = targets->hive_database;
    targets->store = setup->storage.store;
    targets->hdfs_root = wp_webhdfs_root(setup->hdfs);
    setup->hive_tables = wp_hive_tables_new(targets->hive, targets->hive_database, targets->hdfs_root);
    setup->storage.hooks = wp_hive_tables_hooks(setup->hive_tables);
    setup->hive_engine = wp_hive_engine_new(targets->hive, setup->hive_tables, targets->hive_database, targets->store);
    return true;
}

static bool make_clients(WpSetup *setup, const WpFlags *flags, const char *data, GError **error)
{
    char *const *flag = flags->of;
    const double retry_s = setup->storage.retry_s;
    setup->credentials = (WpCredentials){.ca_file = flag[WP_FLAG_CA_FILE],
                                         .delegation_file = flag[WP_FLAG_DELEGATION_FILE],
                                         .kerberos = flag[WP_FLAG_KERBEROS] != NULL};
    setup->importer.postgresql = setup->targets.postgresql = flag[WP_FLAG_POSTGRESQL];
    if (!wp_credentials_prepare(&setup->credentials, error) || !make_store(setup, flags, data, error)) return false;
    setup->importer.hdfs = setup->hdfs;
    setup->importer.hdfs_import_root = flag[WP_FLAG_HDFS_IMPORT_ROOT];
    if (flag[WP_FLAG_HDFS_IMPORT_ROOT] && (!setup->hdfs || *flag[WP_FLAG_HDFS_IMPORT_ROOT] != '/'))
        return wp_fail(error, WP_ERROR_INVALID,
                       "--hdfs-import-root: give an absolute path, and name its HDFS with --webhdfs");
    if (flag[WP_FLAG_S3_IMPORT_ROOT] &&
        !(setup->importer.s3_imports =
              wp_s3_new("--s3-import-root", flag[WP_FLAG_S3_IMPORT_ROOT], &setup->credentials, retry_s, error)))
        return false;
    if (flag[WP_FLAG_REDIS]) setup->importer.redis = wp_redis_new(flag[WP_FLAG_REDIS], retry_s, error);
    if (flag[WP_FLAG_REDIS] && !setup->importer.redis) return false;
    if (flag[WP_FLAG_HBASE])
        setup->targets.hbase = wp_hbase_new(flag[WP_FLAG_HBASE], &setup->credentials, retry_s, error);
    if (flag[WP_FLAG_HBASE] && !setup->targets.hbase) return false;
    return (!flag[WP_FLAG_POSTGRESQL] || wp_postgres_check_url(flag[WP_FLAG_POSTGRESQL], error)) &&
           (!flag[WP_FLAG_HIVE] || make_hive(setup, flag[WP_FLAG_HIVE], flag[WP_FLAG_HIVE_DATABASE], error));
}

bool wp_setup_init(WpSetup *setup, const WpFlags *flags, GError **error)
{
    WpStorage *storage = &setup->storage;
    WpIngestLimits *limits = &setup->importer.limits;
    setup->importer =
        (WpImporter){.storage = storage,
                     .limits = {.threads = usable_cores(), .memory = MAX(usable_memory() / 4, WP_IMPORT_MEMORY_MIN)}};
    if (!wp_flag_count(flags, WP_FLAG_THREADS, THREADS_MAX, &limits->threads, error) ||
        !wp_flag_count(flags, WP_FLAG_PART_ROWS, PART_ROWS_MAX, &limits->part_rows, error) ||
        !wp_flag_count(flags, WP_FLAG_KEEP_VERSIONS, WP_KEEP_VERSIONS_MAX, &storage->keep_versions, error) ||
        !wp_flag_size(flags, WP_FLAG_MEMORY, &limits->memory, error) ||
        !wp_flag_size(flags, WP_FLAG_BUFFER_SIZE, &limits->buffer_size, error) ||
        !wp_parse_number("--deadline", flags->of[WP_FLAG_DEADLINE], 0.001, DEADLINE_MAX_S, &setup->deadline_s, error))
        return false;
    const char *codec = flags->of[WP_FLAG_PARQUET_CODEC];
    if (codec && !wp_parquet_codec_find(codec, &storage->codec, error)) return false;
    const char *prefixes = flags->of[WP_FLAG_FETCH_FROM];
    if (prefixes && !(setup->importer.fetch.prefixes = wp_fetch_prefixes_parse(prefixes, error))) return false;
    setup->importer.fetch.ca_file = flags->of[WP_FLAG_CA_FILE];
    setup->importer.fetch.first_byte_s = (unsigned)ceil(setup->deadline_s);
    storage->grace_us = (int64_t)(2 * setup->deadline_s * G_USEC_PER_SEC);
    storage->retry_s = MIN(setup->deadline_s, flags->command == WP_CHECK ? CHECK_RETRY_S : RETRY_MAX_S);
    setup->targets.lock_wait_s = setup->deadline_s;
    const char *folder = flags->of[WP_FLAG_DATA];
    if (folder && g_regex_match_simple("^[a-z][a-z0-9+.-]*:/", folder, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return wp_fail(
            error, WP_ERROR_INVALID,
            "--data: give a folder on this machine, not a URL. To store in HDFS, add --webhdfs, and in S3, --s3");
    g_autofree char *data = wp_data_folder(flags);
    if (flags->command & (WP_SERVE | WP_IMPORT))
        storage->index_root = setup->index_root = g_build_filename(data, "index", NULL);
    setup->work_root = g_build_filename(data, "work", NULL);
    return make_clients(setup, flags, data, error);
}

void wp_setup_clear(WpSetup *setup)
{
    g_free(setup->hive_engine);
    if (setup->hive_tables) wp_hive_tables_free(setup->hive_tables);
    if (setup->targets.hive) wp_hive_free(setup->targets.hive);
    if (setup->targets.hbase) wp_hbase_free(setup->targets.hbase);
    if (setup->importer.redis) wp_redis_free(setup->importer.redis);
    if (setup->importer.s3_imports) wp_s3_free(setup->importer.s3_imports);
    if (setup->storage.store) setup->storage.store->free(setup->storage.store);
    g_strfreev(setup->importer.fetch.prefixes);
    g_free(setup->index_root);
    g_free(setup->work_root);
}

bool wp_job_spec_from_flags(WpJobSpec *spec, const WpFlags *flags, GError **error)
{
    if (!flags->operand || !g_utf8_validate(flags->operand, -1, NULL))
        return wp_fail(error, WP_ERROR_INVALID, "name the FILE to import, in UTF-8");
    *spec = (WpJobSpec){.kind = WP_JOB_PATH,
                        .source_name = g_path_get_basename(flags->operand),
                        .from_command_line = true,
                        .path = g_strdup(flags->operand)};
    WP_FOR_EACH (option, &flags->import_options)
        if (!wp_import_options_set(&spec->options, option->name, option->value, error))
            return wp_fail_prefixed(error, "--");
    return wp_job_spec_name_dataset(spec, spec->source_name, NULL) ||
           wp_fail(error, WP_ERROR_INVALID, "no dataset name can be made from \"%s\": give one with --dataset",
                   spec->source_name);
}
