#include "cli/flags.h"
#include "base/number.h"
#include "ingest/options.h"

enum {
    READERS = WP_SERVE | WP_IMPORT | WP_PUMP,
    WRITERS = WP_SERVE | WP_IMPORT | WP_DRAIN | WP_CHECK | WP_ROLLBACK,
    HADOOP = WRITERS | WP_TOKEN,
    ALL = READERS | WRITERS,
    SIZE_MIN = 1024
};

typedef struct {
    const char *name, *value; /* a switch has no value */
    unsigned commands;
    const char *help, *fallback;
} Declaration;

static const Declaration known[WP_FLAG_END] = {
    [WP_FLAG_DATA] = {"data", "DIR", ALL, "Keep everything here (~/.local/share/waypost)"},
    [WP_FLAG_KEEP_VERSIONS] = {"keep-versions", "N", WP_SERVE | WP_IMPORT | WP_DRAIN,
                               "Versions of a dataset to keep for a rollback (as last given for it, or 3)"},
    [WP_FLAG_LISTEN] = {"listen", "HOST:PORT", WP_SERVE, "Any address but loopback needs a token", "127.0.0.1:8080"},
    [WP_FLAG_IMPORT_ROOT] = {"import-root", "DIR", WP_SERVE, "Let jobs read files under this folder"},
    [WP_FLAG_FETCH_FROM] = {"fetch-from", "PREFIX", WP_SERVE,
                            "Let jobs and feeds download URLs under this one; may be repeated"},
    [WP_FLAG_TOKEN_FILE] = {"token-file", "FILE", WP_SERVE,
                            "Require this bearer token for all but reading public data"},
    [WP_FLAG_READ_TOKEN_FILE] = {"read-token-file", "FILE", WP_SERVE,
                                 "Tokens that only read, each on a line with the datasets that it may read"},
    [WP_FLAG_PRIVATE] = {"private", NULL, WP_SERVE, "Require a token for public data too"},
    [WP_FLAG_ACCESS_LOG] = {"access-log", NULL, WP_SERVE, "Log each request, without its query string"},
    [WP_FLAG_CORS] = {"cors", "ORIGIN", WP_SERVE, "Let pages from this origin read; may be repeated"},
    [WP_FLAG_PUBLIC_URL] = {"public-url", "URL", WP_SERVE, "The address behind a reverse proxy; needs a token"},
    [WP_FLAG_TILE_URL] = {"tile-url", "URL", WP_SERVE, "The page's base map, or none",
                          "https://tile.openstreetmap.org/{z}/{x}/{y}.png"},
    [WP_FLAG_REDIS] = {"redis", "URL", ALL, "Buffer parts in Redis: redis://HOST:6379"},
    [WP_FLAG_S3] = {"s3", "URL", WRITERS, "Store in S3, with the usual AWS_* variables: s3://BUCKET/PREFIX"},
    [WP_FLAG_S3_IMPORT_ROOT] = {"s3-import-root", "URL", WP_SERVE, "Let jobs read files under s3://BUCKET/PREFIX"},
    [WP_FLAG_WEBHDFS] = {"webhdfs", "URL[,URL]", HADOOP, "Store in HDFS: http://USER@NAMENODE:9870/waypost"},
    [WP_FLAG_HIVE] = {"hive", "URL", HADOOP,
                      "Publish to Hive: http://USER:PASSWORD@HOST:10001/cliservice, zk:// or jdbc:hive2://"},
    [WP_FLAG_HIVE_DATABASE] = {"hive-database", "NAME", HADOOP, "Where the tables go (waypost)"},
    [WP_FLAG_HIVE_SQL] = {"hive-sql", NULL, WP_SERVE, "Let holders of the token send /sql to Hive"},
    [WP_FLAG_HDFS_IMPORT_ROOT] = {"hdfs-import-root", "PATH", WP_SERVE,
                                  "Let jobs read files under this folder of HDFS"},
    [WP_FLAG_PARQUET_CODEC] = {"parquet-codec", "zstd|snappy|gzip", WP_SERVE | WP_IMPORT | WP_PUMP | WP_CHECK,
                               "How parts are compressed; Hive 3.1 lacks zstd", "zstd"},
    [WP_FLAG_ENGINE] = {"engine", "local|hive", WP_SERVE,
                        "Who answers a query that names no engine (hive, with --hive)"},
    [WP_FLAG_CA_FILE] = {"ca-file", "FILE", HADOOP,
                         "Trust these certificates: alone for a cluster, and beside the system's for URLs"},
    [WP_FLAG_KERBEROS] = {"kerberos", NULL, HADOOP,
                          "Log in with the ticket from kinit, or the keytab in KRB5_CLIENT_KTNAME"},
    [WP_FLAG_DELEGATION_FILE] = {"delegation-file", "FILE", WRITERS, "Log in with what `waypost token` printed"},
    [WP_FLAG_POSTGRESQL] = {"postgresql", "URL", WP_SERVE | WP_CHECK,
                            "Export to and import from postgresql://USER:PASSWORD@HOST/DATABASE"},
    [WP_FLAG_HBASE] = {"hbase", "URL", WP_SERVE | WP_CHECK, "Export to HBase's REST gateway: http://HOST:8080"},
    [WP_FLAG_TSV] = {"tsv", NULL, WP_PUMP | WP_DRAIN, "Speak the protocol of pb2redis and Redis2hdfs"},
    [WP_FLAG_CHUNK_SIZE] = {"chunk-size", "SIZE", WP_PUMP, "With --tsv, close a chunk past this size", "128000000"},
    [WP_FLAG_DEADLINE] = {"deadline", "SECONDS", ALL | WP_TOKEN, "A query's limit; retired versions stay twice as long",
                          "60"},
    [WP_FLAG_STALL] = {"stall", "SECONDS", WP_SERVE,
                       "Refuse an upload or a download that is silent, or headers that take, so long", "15"},
    [WP_FLAG_THREADS] = {"threads", "N", READERS, "Threads for an import, and for HTTP (one for each core)"},
    [WP_FLAG_MEMORY] = {"memory", "SIZE", READERS,
                        "The most that one import takes; the rest goes to disk (a quarter of the machine's)"},
    [WP_FLAG_BUFFER_SIZE] = {"buffer-size", "SIZE", READERS | WP_CHECK,
                             "Bytes that may wait between reading and storing", "64M"},
    [WP_FLAG_PART_ROWS] = {"part-rows", "N", READERS, "The most places in one Parquet file", "262144"},
    [WP_FLAG_IF_CHANGED] = {"if-changed", NULL, WP_IMPORT, "Do nothing if FILE is as it was when last imported"},
    [WP_FLAG_JSON] = {"json", NULL, WP_IMPORT | WP_PUMP, "Print the finished job as JSON"},
};

/* The import options are numbered from WP_FLAG_END on. */
enum { ALL_FLAGS_MAX = WP_FLAG_END + WP_IMPORT_OPTIONS_MAX };

/* A flag has dashes where the option has underscores. */
static const char *flag_name(const WpImportOption *option)
{
    g_autofree char *name = g_strdelimit(g_strdup(option->name), "_", '-');
    return g_intern_string(name);
}

static size_t list_declarations(Declaration all[ALL_FLAGS_MAX])
{
    size_t count = WP_FLAG_END;
    memcpy(all, known, sizeof known);
    for (const WpImportOption *option = wp_import_options; option->name; option++)
        all[count++] = (Declaration){.name = flag_name(option),
                                     .value = option->value_name,
                                     .commands = option->has_no_flag ? 0 : READERS,
                                     .help = option->help};
    return count;
}

static bool read_variable(WpCommandBit command, size_t flag, const Declaration *declaration, char **value,
                          GError **error)
{
    g_autofree char *name = g_strconcat("WAYPOST_", declaration->name, NULL);
    for (char *at = name; *at; at++)
        *at = *at == '-' ? '_' : g_ascii_toupper(*at);
    const char *text = g_getenv(name);
    if ((!text || !*text) && flag == WP_FLAG_REDIS && command & (WP_PUMP | WP_DRAIN)) {
        text = g_getenv("REDIS_URL");
        if (!text || !*text) text = "localhost:6379";
    }
    if (!text || !*text) text = declaration->fallback;
    if (text && !declaration->value) {
        g_autofree char *word = g_ascii_strdown(text, -1);
        if (g_strv_contains((const char *const[]){"0", "false", "no", "off", NULL}, word)) {
            *value = flag < WP_FLAG_END ? NULL : g_strdup("false");
            return true;
        }
        if (!g_strv_contains((const char *const[]){"1", "true", "yes", "on", NULL}, word))
            return wp_fail(error, WP_ERROR_INVALID, "%s: give true or false, not \"%s\"", name, text);
        text = "true";
    }
    *value = g_strdup(text);
    return true;
}

/* An import option that is a switch may have a value, as in --public=false, to override the dataset's setting.
 * GOption has no such switches, so these are taken out of the arguments first. */
static GStrv take_switch_values(char **arguments, const Declaration *all, size_t count, WpCommandBit command,
                                const char **values)
{
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
    for (char **at = arguments; *at; at++) {
        const char *value = NULL;
        for (size_t flag = WP_FLAG_END; flag < count && !value && g_str_has_prefix(*at, "--"); flag++) {
            if (all[flag].value || !(all[flag].commands & command) || !g_str_has_prefix(*at + 2, all[flag].name))
                continue;
            const char *end = *at + 2 + strlen(all[flag].name);
            if (*end == '=') value = end + 1;
            if (!*end && at[1] && (g_str_equal(at[1], "true") || g_str_equal(at[1], "false"))) value = *++at;
            if (value) values[flag] = value;
        }
        if (!value) g_strv_builder_add(rest, *at);
    }
    return g_strv_builder_end(rest);
}

bool wp_flags_parse(WpFlags *flags, WpCommandBit command, const char *operand, const char *summary, char **arguments,
                    GError **error)
{
    flags->command = command;
    Declaration all[ALL_FLAGS_MAX];
    const size_t count = list_declarations(all);
    GOptionEntry entries[ALL_FLAGS_MAX + 2] = {0}, *entry = entries;
    GStrv lists[ALL_FLAGS_MAX] = {0};
    gboolean switches[ALL_FLAGS_MAX] = {0};
    g_auto(GStrv) operands = NULL;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    for (size_t turn = 0; turn < count; turn++) {
        const size_t flag = (turn + WP_FLAG_END) % count; /* --help shows the import options first */
        if (!(all[flag].commands & command)) continue;
        g_autofree char *help =
            g_strdup_printf(all[flag].fallback ? "%s (%s)" : "%s", all[flag].help, all[flag].fallback);
        /* As file names, values are taken as they are whatever the locale. */
        *entry++ =
            (GOptionEntry){all[flag].name, .arg = all[flag].value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                           .arg_data = all[flag].value ? (void *)&lists[flag] : &switches[flag],
                           .description = g_string_chunk_insert(texts, help), .arg_description = all[flag].value};
    }
    *entry = (GOptionEntry){G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &operands,
                            .arg_description = operand};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, "Each flag is also a variable, such as WAYPOST_BUFFER_SIZE.");
    g_option_context_add_main_entries(context, entries, NULL);
    const char *switch_values[ALL_FLAGS_MAX] = {0};
    g_auto(GStrv) rest = take_switch_values(arguments, all, count, command, switch_values);
    bool parsed = g_option_context_parse_strv(context, &rest, error);

    if (!parsed)
        (*error)->message[strcspn((*error)->message, "=")] = '\0'; /* a mistyped flag's value may hold a password */

    for (size_t flag = 0; flag < count; flag++) {
        g_auto(GStrv) given = lists[flag];
        g_autofree char *value = NULL;
        if (given)
            value = flag == WP_FLAG_CORS || flag == WP_FLAG_FETCH_FROM ? g_strjoinv(",", given)
                                                                       : g_strdup(given[g_strv_length(given) - 1]);
        else if (switch_values[flag])
            value = g_strdup(switch_values[flag]);
        else if (switches[flag])
            value = g_strdup("true");
        else if (parsed && all[flag].commands & command)
            parsed = read_variable(command, flag, &all[flag], &value, error);
        if (flag < WP_FLAG_END)
            flags->of[flag] = g_steal_pointer(&value);
        else if (given && wp_import_options[flag - WP_FLAG_END].repeatable)
            for (char **each = given; *each; each++)
                wp_parameters_add(&flags->import_options, wp_import_options[flag - WP_FLAG_END].name, *each);
        else if (value)
            wp_parameters_add(&flags->import_options, wp_import_options[flag - WP_FLAG_END].name, value);
    }
    if (!parsed || !operands) return parsed;
    if (!*operand) return wp_fail(error, WP_ERROR_INVALID, "this command takes only flags");
    flags->operand = g_strdup(operands[0]);
    flags->second_operand = g_strdup(operands[1]);
    return g_strv_length(operands) <= (command == WP_ROLLBACK ? 2U : 1U) ||
           wp_fail(error, WP_ERROR_INVALID, "give at most %s beside the flags",
                   command == WP_ROLLBACK ? "two arguments" : "one argument");
}

void wp_flags_clear(WpFlags *flags)
{
    for (WpFlag flag = 0; flag < WP_FLAG_END; flag++)
        g_free(flags->of[flag]);
    wp_parameters_clear(&flags->import_options);
    g_free(flags->operand);
    g_free(flags->second_operand);
}

bool wp_flag_count(const WpFlags *flags, WpFlag flag, unsigned max, unsigned *value, GError **error)
{
    uint64_t parsed = *value;
    if (flags->of[flag] && !g_ascii_string_to_unsigned(flags->of[flag], 10, 1, max, &parsed, NULL))
        return wp_fail(error, WP_ERROR_INVALID, "--%s: give a whole number from 1 to %u, not \"%s\"", known[flag].name,
                       max, flags->of[flag]);
    *value = (unsigned)parsed;
    return true;
}

bool wp_flag_size(const WpFlags *flags, WpFlag flag, uint64_t *bytes, GError **error)
{
    return !flags->of[flag] || (wp_number_parse_size(flags->of[flag], bytes) && *bytes >= SIZE_MIN) ||
           wp_fail(error, WP_ERROR_INVALID, "--%s: give a size from 1K up, such as 512M or 2G, not \"%s\"",
                   known[flag].name, flags->of[flag]);
}
