#include "cli/setup.h"
#include "base/text.h"
#include "cluster/hdfs/store.h"
#include "ingest/options.h"
#include "model/names.h"
#include "model/parse.h"
#include <sched.h>
#include <unistd.h>

enum {
    THREADS_MAX = 256,
    KEEP_VERSIONS_MAX = 1000,
    PART_ROWS_MAX = 1 << 24,
    DEADLINE_MAX_S = 86400,
    PATIENCE_MAX_S = 30,
    CHECK_PATIENCE_S = 1
};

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
static void heed_limits(const char *root, const char *group, const char *file, uint64_t *bytes)
{
    g_autofree char *path = g_build_filename(root, group, file, NULL), *text = NULL,
                    *parent = g_path_get_dirname(group);
    uint64_t limit;
    if (g_file_get_contents(path, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, *bytes, &limit, NULL))
        *bytes = limit;
    if (!g_str_equal(parent, group)) heed_limits(root, parent, file, bytes);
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
        if (g_str_has_prefix(*line, "0::")) heed_limits("/sys/fs/cgroup", *line + strlen("0::"), "memory.max", &bytes);
        if (first_version)
            heed_limits("/sys/fs/cgroup/memory", first_version + strlen(":memory:"), "memory.limit_in_bytes", &bytes);
    }
    return bytes;
}

static bool name_store(WpSite *site, const WpFlags *flags, const char *data, GError **error)
{
    if (!flags->of[WP_FLAG_WEBHDFS]) {
        if (site->login.delegation_file)
            return wp_fail(error, WP_ERROR_INVALID,
                           "--delegation-file needs --webhdfs, or the store would be a folder");
        g_autofree char *folder = g_build_filename(data, "store", NULL);
        site->store = wp_folder_store_new(folder);
        return true;
    }
    site->hdfs = wp_webhdfs_new(flags->of[WP_FLAG_WEBHDFS], &site->login, error);
    if (!site->hdfs) return false;
    site->store = wp_hdfs_store_new(site->hdfs, flags->of[WP_FLAG_TSV] ? flags->operand : wp_webhdfs_root(site->hdfs),
                                    site->patience_s);
    return true;
}

static bool name_hive(WpSite *site, const char *url, const char *database, GError **error)
{
    if (!site->hdfs)
        return wp_fail(error, WP_ERROR_INVALID, "--hive needs --webhdfs, since Hive reads the parts from HDFS");
    site->hive_client = wp_hive_new(url, &site->login, error);
    if (!site->hive_client) return false;
    const char *in_url = wp_hive_target(site->hive_client)->database;
    site->hive_database = database ? database : in_url ? in_url : "waypost";
    if (!wp_name_check("--hive-database", site->hive_database, error)) return false;
    site->hive = wp_hive_engine_new(site->hive_client, site->hive_database, site->store, wp_webhdfs_root(site->hdfs));
    return true;
}

static bool name_servers(WpSite *site, const WpFlags *flags, const char *data, GError **error)
{
    char *const *flag = flags->of;
    site->login = (WpLogin){flag[WP_FLAG_CA_FILE], flag[WP_FLAG_DELEGATION_FILE], flag[WP_FLAG_KERBEROS] != NULL};
    site->postgresql = flag[WP_FLAG_POSTGRESQL];
    if (!wp_login_prepare(&site->login, error) || !name_store(site, flags, data, error)) return false;
    if (flag[WP_FLAG_REDIS]) site->redis = wp_redis_new(flag[WP_FLAG_REDIS], site->patience_s, error);
    if (flag[WP_FLAG_REDIS] && !site->redis) return false;
    if (flag[WP_FLAG_HBASE]) site->hbase = wp_hbase_new(flag[WP_FLAG_HBASE], &site->login, site->patience_s, error);
    if (flag[WP_FLAG_HBASE] && !site->hbase) return false;
    return (!site->postgresql || wp_postgres_check_url(site->postgresql, error)) &&
           (!flag[WP_FLAG_HIVE] || name_hive(site, flag[WP_FLAG_HIVE], flag[WP_FLAG_HIVE_DATABASE], error));
}

bool wp_site_init(WpSite *site, const WpFlags *flags, GError **error)
{
    site->threads = usable_cores();
    site->memory = usable_memory() / 4;
    if (!wp_flag_count(flags, WP_FLAG_THREADS, THREADS_MAX, &site->threads, error) ||
        !wp_flag_count(flags, WP_FLAG_PART_ROWS, PART_ROWS_MAX, &site->part_rows, error) ||
        !wp_flag_count(flags, WP_FLAG_KEEP_VERSIONS, KEEP_VERSIONS_MAX, &site->keep_versions, error) ||
        !wp_flag_size(flags, WP_FLAG_MEMORY, &site->memory, error) ||
        !wp_flag_size(flags, WP_FLAG_BUFFER_SIZE, &site->buffer_size, error) ||
        !wp_parse_number("--deadline", flags->of[WP_FLAG_DEADLINE], 0.001, DEADLINE_MAX_S, &site->deadline_s, error))
        return false;
    site->patience_s = MIN(site->deadline_s, flags->command == WP_CHECK ? CHECK_PATIENCE_S : PATIENCE_MAX_S);
    g_autofree char *data = wp_data_folder(flags);
    if (flags->command & (WP_SERVE | WP_IMPORT)) site->index_root = g_build_filename(data, "index", NULL);
    site->work_root = g_build_filename(data, "work", NULL);
    return name_servers(site, flags, data, error);
}

void wp_site_clear(WpSite *site)
{
    if (site->hive) site->hive->free(site->hive);
    if (site->hive_client) wp_hive_free(site->hive_client);
    if (site->hbase) wp_hbase_free(site->hbase);
    if (site->redis) wp_redis_free(site->redis);
    if (site->store) site->store->free(site->store);
    g_free(site->index_root);
    g_free(site->work_root);
}

json_t *wp_order_from_flags(const WpFlags *flags, GError **error)
{
    if (!flags->operand || !g_utf8_validate(flags->operand, -1, NULL)) {
        wp_error_set(error, WP_ERROR_INVALID, "name the FILE to import, in UTF-8");
        return NULL;
    }
    g_autofree char *base = g_path_get_basename(flags->operand);
    g_autoptr(json_t) order =
        json_pack("{s:{}, s:s, s:s, s:b}", "options", "path", flags->operand, "name", base, "once", true);
    json_t *options = json_object_get(order, "options");
    for (WpFlag flag = 0; flag < WP_FLAG_END; flag++)
        if (flags->of[flag] && wp_words_contain(WP_IMPORT_OPTIONS, wp_flag_name(flag)) &&
            !wp_options_set(options, wp_flag_name(flag), flags->of[flag], error)) {
            g_prefix_error(error, "--");
            return NULL;
        }
    if (json_object_get(options, "dataset")) return g_steal_pointer(&order);
    g_autofree char *name = wp_name_from_file(base);
    json_object_set_new(order, "named_after_file", json_true());
    if (json_object_set_new(options, "dataset", json_string(name)) == 0) return g_steal_pointer(&order);
    wp_error_set(error, WP_ERROR_INVALID, "no dataset name can be made from \"%s\": give one with --dataset", base);
    return NULL;
}
