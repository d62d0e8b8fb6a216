/* `check`: tries each server step by step, and stops at its first fault. */
#include "cli/commands.h"
#include "cli/setup.h"
#include "cluster/hive/discovery.h"
#include "codec/parquet/parquet.h"
#include "storage/log.h"
#include "storage/versions.h"
#include <stdio.h>

#define PROBE "waypost"

typedef struct {
    const WpSetup *setup;
    const WpDeadline *stop;
    WpHttpClient *http;
    char *id;
    WpDeadline deadline; /* for the step in hand */
    GError *error;
    bool failed;
} Check;

static void begin_step(Check *check)
{
    g_clear_error(&check->error);
    check->deadline = (WpDeadline){.parent = check->stop, .at_us = wp_seconds_from_now(check->setup->deadline_s)};
}

static void print_step(Check *check, const char *verdict, const char *server, const char *step)
{
    const GError *error = check->error;
    printf("%-7s %s  %s%s%s\n", error ? verdict : "ok", server, step, error ? ": " : "", error ? error->message : "");
    fflush(stdout);
    begin_step(check);
}

static bool report(Check *check, const char *server, const char *step, bool worked)
{
    print_step(check, "FAILED", server, step);
    check->failed |= !worked;
    return worked;
}

static bool reach(Check *check, const char *kind, const WpServerUrl *address, const char *verdict)
{
    g_autofree char *server = g_strconcat(kind, " ", address->authority, NULL);
    bool reached = wp_http_check_connection(check->http, address, false, &check->deadline, &check->error);
    if (!reached) g_prefix_error(&check->error, "check the host and port, and that the server runs. ");
    print_step(check, verdict, server, "connect");
    if (!reached || !g_str_equal(address->scheme, "https")) return reached;
    reached = wp_http_check_connection(check->http, address, true, &check->deadline, &check->error);
    /* A bad certificate beside a good one would show only at a failover. */
    if (reached || wp_error_is(check->error, WP_ERROR_BACKEND)) return report(check, server, "TLS", reached);
    print_step(check, verdict, server, "TLS");
    return false;
}

/* A server that refuses the login which another accepts would show only at a failover, so it fails the check. One that
 * is down, or is a standby, has refused nothing. */
static bool report_refusal(Check *check, const char *kind, const char *authority, bool accepted)
{
    g_autofree char *server = g_strconcat(kind, " ", authority, NULL);
    if (accepted || wp_error_is(check->error, WP_ERROR_BACKEND)) return report(check, server, "log in", accepted);
    begin_step(check);
    return true;
}

/* One live server of several is enough. */
static bool reach_any(Check *check, const char *kind, const WpServerUrl *addresses, size_t count)
{
    bool any_up = false, reached = false;
    for (size_t i = 0; i < count && count > 1 && !any_up; i++)
        any_up = wp_http_check_connection(check->http, &addresses[i], false, &check->deadline, NULL);
    for (size_t i = 0; i < count; i++)
        reached |= reach(check, kind, &addresses[i], any_up ? "warning" : "FAILED");
    check->failed |= !reached;
    return reached;
}

static bool is_probe(Check *check, WpSpan read)
{
    return wp_span_equal(read, wp_span_of_text(PROBE)) ||
           wp_fail(&check->error, WP_ERROR_BACKEND, "it does not give back what was written");
}

/* A setting from the reply to INFO. */
static char *read_setting(const redisReply *info, const char *name)
{
    g_autofree char *label = g_strconcat("\n", name, ":", NULL);
    const char *line = info && info->str ? strstr(info->str, label) : NULL, *value = line ? line + strlen(label) : "";
    return g_strndup(value, strcspn(value, "\r\n"));
}

/* A full Redis that refuses writes only slows a job down, but one that evicts keys loses its parts. */
static bool check_eviction(Check *check, WpRedis *redis)
{
    g_autoptr(redisReply) info = wp_redis_try(redis, NULL, "INFO memory"); /* not every user may ask */
    g_autofree char *policy = read_setting(info, "maxmemory_policy"), *limit = read_setting(info, "maxmemory"),
                    *used = read_setting(info, "used_memory");
    const uint64_t limit_bytes = g_ascii_strtoull(limit, NULL, 10);
    if (!limit_bytes || g_str_equal(policy, "noeviction")) return true;
    wp_error_set(
        &check->error, WP_ERROR_BACKEND,
        "its maxmemory-policy is %.40s, so it drops a job's parts once it reaches its maxmemory of %s bytes: set the "
        "policy to noeviction, or leave room for twice --buffer-size",
        policy, limit);
    if (limit_bytes < g_ascii_strtoull(used, NULL, 10) + 2 * check->setup->importer.limits.buffer_size)
        return report(check, "redis", "write", false);
    print_step(check, "warning", "redis", "write");
    return true;
}

static void check_redis(Check *check, WpRedis *redis)
{
    GError **error = &check->error;
    /* The buffer works through scripts, so a user needs EVAL too. */
    if (!reach_any(check, "redis", wp_redis_address(redis), 1) ||
        !report(check, "redis", "log in", wp_redis_done(wp_redis_try(redis, error, "PING"))) ||
        !check_eviction(check, redis) ||
        !report(check, "redis", "write",
                wp_redis_done(wp_redis_try(redis, error, "EVAL %s 0 waypost:check:%s",
                                           "return redis.call('SET', ARGV[1], '" PROBE "', 'EX', 60)", check->id))))
        return;
    g_autoptr(redisReply) reply = wp_redis_try(redis, error, "GET waypost:check:%s", check->id);
    report(check, "redis", "read",
           reply && is_probe(check, (WpSpan){reply->str, reply->len}) &&
               wp_redis_done(wp_redis_try(redis, error, "DEL waypost:check:%s", check->id)));
}

static bool check_store(Check *check, const char *probe_folder)
{
    const WpSetup *setup = check->setup;
    WpStore *store = setup->storage.store;
    const char *server = store->kind;
    if (setup->hdfs) {
        const WpServerUrls *namenodes = wp_webhdfs_namenodes(setup->hdfs);
        if (!reach_any(check, server, namenodes->items, namenodes->count)) return false;
        g_autoptr(json_t) status =
            wp_webhdfs_call(setup->hdfs, "GET", "/", "GETFILESTATUS", &check->deadline, &check->error);
        if (!report(check, server, "log in", status != NULL)) return false;
        for (unsigned i = 0; i < namenodes->count && namenodes->count > 1; i++)
            if (!report_refusal(check, server, namenodes->items[i].authority,
                                wp_webhdfs_try_namenode(setup->hdfs, i, &check->deadline, &check->error)))
                return false;
    }
    g_autofree char *path = g_build_filename(probe_folder, "probe", NULL);
    const bool written = store->put(store, path, wp_span_of_text(PROBE), &check->deadline, &check->error);
    if (!written && strstr(check->error->message, "Permission denied"))
        g_prefix_error(&check->error, "give this user the folder, or name another. ");
    if (!report(check, server, "write", written)) return false;
    g_autoptr(GBytes) bytes = store->get(store, path, &check->deadline, &check->error);
    if (!report(check, server, "read", bytes && is_probe(check, wp_span_of_gbytes(bytes)))) return false;
    if (!g_str_equal(server, "s3")) return true;
    /* A commit needs conditions and multipart uploads, which not every such server has, nor every policy allows. */
    g_autoptr(WpLease) lease = store->lease(store, probe_folder, check->id, &check->deadline, &check->error);
    return report(check, server, "commit",
                  lease &&
                      store->put_fenced(store, lease, path, wp_span_of_text(PROBE), &check->deadline, &check->error));
}

static void check_versions(Check *check, const char *dataset)
{
    WpStore *store = check->setup->storage.store;
    g_autofree char *subject = g_strconcat(store->kind, " ", dataset, NULL);
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) kept = wp_history_read(store, dataset, &history, &check->deadline, &check->error)
                                    ? wp_versions_kept(store, dataset, &history, &check->deadline, &check->error)
                                    : NULL;
    if (kept && kept->len && !*history.current)
        wp_error_set(&check->error, WP_ERROR_DAMAGED, "CURRENT names no version: publish one with waypost rollback %s",
                     dataset);
    if (check->error) report(check, subject, "read", false);
    if (history.damaged) {
        wp_error_set(&check->error, WP_ERROR_DAMAGED, WP_HISTORY_FILE " is damaged, so no old version will be removed");
        print_step(check, "warning", subject, "read");
    }
    for (unsigned i = 0; kept && i < kept->len; i++) {
        g_autofree char *version = g_strconcat(subject, "/", kept->pdata[i], NULL);
        g_autoptr(WpManifest) manifest =
            wp_manifest_read(store, dataset, kept->pdata[i], &check->deadline, &check->error);
        /* Reading every part can take longer than a step may. */
        g_autoptr(WpLog) log =
            manifest && wp_version_verify(store, manifest, WP_VERIFY_CHECKSUMS, check->stop, &check->error)
                ? wp_log_open(store, dataset, kept->pdata[i], check->stop, &check->error)
                : NULL;
        report(check, version, "read", log != NULL);
    }
}

static void check_datasets(Check *check)
{
    WpStore *store = check->setup->storage.store;
    g_auto(GStrv) names = store->list(store, "", &check->deadline, &check->error);
    if (!names) report(check, store->kind, "read", false);
    for (char **name = names; name && *name; name++)
        if (wp_name_is_valid(*name)) check_versions(check, *name);
}

/* Puts a part with one row in the probe's place. */
static bool write_part(Check *check, const char *probe_folder)
{
    const WpStorage *storage = &check->setup->storage;
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    const WpPlaceView view = wp_place_view(&(WpPlace){.id = 1});
    if (!wp_batch_builder_add(builder, &view, &check->error)) return false;
    g_autoptr(GBytes) part = wp_parquet_write(wp_batch_builder_view(builder), storage->codec);
    g_autofree char *path = g_build_filename(probe_folder, "probe", NULL);
    return storage->store->put(storage->store, path, wp_span_of_gbytes(part), &check->deadline, &check->error);
}

/* A table over a real part shows that Hive sees the same HDFS, may read it, and has its codec. */
static void check_hive_table(Check *check, const char *probe_folder)
{
    const WpSetup *setup = check->setup;
    WpHive *hive = setup->targets.hive;
    g_autofree char *table = g_strdup_printf("`%s`.`check__x%s`", setup->targets.hive_database, check->id);
    g_autofree char *folder = g_build_filename(wp_webhdfs_root(setup->hdfs), probe_folder, NULL);
    g_auto(WpBytes) location = {0};
    wp_hive_add_literal(&location, wp_span_of_text(folder));
    if (!report(check, "hive", "write",
                write_part(check, probe_folder) &&
                    wp_hive_make_database(hive, setup->targets.hive_database, &check->deadline, &check->error) &&
                    wp_hive_execute(hive, &check->deadline, &check->error,
                                    "CREATE EXTERNAL TABLE %s (kind STRING) STORED AS PARQUET LOCATION %s", table,
                                    wp_bytes_text(&location))))
        return;
    g_autofree char *kind = wp_hive_read_first_kind(hive, table, &check->deadline, &check->error);
    if (kind && !*kind)
        wp_error_set(&check->error, WP_ERROR_BACKEND,
                     "it does not see %s: its fs.defaultFS must be the HDFS of --webhdfs", folder);
    const bool dropped =
        wp_hive_execute(hive, &check->deadline, check->error ? NULL : &check->error, "DROP TABLE %s", table);
    report(check, "hive", "read", kind && *kind && dropped);
}

/* `probe_folder` is NULL if the store does not work. */
static void check_hive(Check *check, WpHive *hive, const char *probe_folder)
{
    g_auto(WpServerUrls) servers = {0};
    const bool found = wp_hive_discover(wp_hive_target(hive), &servers, &check->deadline, &check->error);
    if (wp_hive_target(hive)->namespace || !found) report(check, "hive", "discover", found);
    if (!found || !reach_any(check, "hive", servers.items, servers.count)) return;
    const WpHiveDialect *dialect = wp_hive_dialect(hive, &check->deadline, &check->error);
    g_autofree char *engine = dialect ? g_strdup_printf("hive (%s)", dialect->name) : g_strdup("hive");
    if (!report(check, engine, "log in", dialect != NULL)) return;
    for (unsigned i = 0; i < servers.count && servers.count > 1; i++) {
        WpServerUrl *address = &servers.items[i];
        g_autofree char *authority = g_strdup(address->authority);
        if (!report_refusal(check, "hive", authority,
                            wp_hive_try_server(hive, address, &check->deadline, &check->error)))
            return;
    }
    if (report(check, "hive", "query", wp_hive_execute(hive, &check->deadline, &check->error, "SELECT 1")) &&
        probe_folder)
        check_hive_table(check, probe_folder);
}

static void check_postgresql(Check *check, const char *url)
{
    if (!wp_postgres_check_privacy(url, &check->error)) print_step(check, "warning", "postgresql", "TLS");
    g_autoptr(PGconn) connection = wp_postgres_connect(url, &check->deadline, &check->error);
    if (report(check, "postgresql", wp_error_is(check->error, WP_ERROR_UNAVAILABLE) ? "connect" : "log in",
               connection != NULL) &&
        report(check, "postgresql", "query", wp_postgres_do(connection, &check->deadline, &check->error, "SELECT 1")))
        report(check, "postgresql", "write",
               wp_postgres_do(connection, &check->deadline, &check->error,
                              "BEGIN; CREATE TABLE check__x%s (); ROLLBACK", check->id));
}

static void check_hbase(Check *check, WpHbase *hbase)
{
    if (!reach_any(check, "hbase", wp_hbase_address(hbase), 1)) return;
    g_autoptr(json_t) tables = wp_hbase_get(hbase, "", &check->deadline, &check->error);
    report(check, "hbase", "query", tables != NULL);
}

int wp_command_check(const WpFlags *flags, const WpDeadline *stop)
{
    g_autoptr(GError) error = NULL;
    g_auto(WpSetup) setup = {0};
    if (!wp_setup_init(&setup, flags, &error)) return wp_exit_with(WP_EXIT_USAGE, error);
    /* The underscore keeps it from being a dataset, but Hive would skip a table's folder that began with one. */
    g_autofree char *id = wp_id_new(), *scratch = g_strconcat("_check-", id, NULL);
    g_autofree char *probe_folder = g_build_filename(scratch, "table", NULL);
    Check check = {.setup = &setup,
                   .stop = stop,
                   .http = wp_http_client_new(&setup.credentials),
                   .id = id,
                   .deadline = {.parent = stop, .at_us = wp_seconds_from_now(setup.deadline_s)}};
    if (setup.importer.redis) check_redis(&check, setup.importer.redis);
    const bool stored = check_store(&check, probe_folder);
    /* A store that cannot be written to, such as a backup, can still be verified. */
    if (stored || !setup.storage.store->remote) check_datasets(&check);
    if (setup.targets.hive) check_hive(&check, setup.targets.hive, stored ? probe_folder : NULL);
    if (!setup.storage.store->remove(setup.storage.store, scratch,
                                     &(WpDeadline){.at_us = wp_seconds_from_now(setup.deadline_s)}, &error) &&
        stored)
        g_warning("%s", error->message);
    if (setup.targets.postgresql) check_postgresql(&check, setup.targets.postgresql);
    if (setup.targets.hbase) check_hbase(&check, setup.targets.hbase);
    wp_http_client_free(check.http);
    return check.failed ? WP_EXIT_FAILED : WP_EXIT_OK;
}
