#include "cluster/hdfs/lease.h"

static json_t *list(void *hdfs, const char *folder, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) files = wp_webhdfs_list(hdfs, folder, deadline, error);
    json_t *times = files ? json_object() : NULL;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        const char *name = wp_json_text(file, "pathSuffix");
        if (name && *name) json_object_set_new(times, name, json_integer(wp_json_integer(file, "modificationTime")));
    }
    return times;
}

static bool add(void *hdfs, WpHeldLease *lease, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) made = wp_webhdfs_call(hdfs, "PUT", lease->path, "MKDIRS", deadline, error);
    return made != NULL;
}

static bool renew(void *hdfs, WpHeldLease *lease, const WpDeadline *deadline, GError **error)
{
    return wp_webhdfs_touch(hdfs, lease->path, deadline, error);
}

static bool revoke_entry(void *hdfs, const char *path, const WpDeadline *deadline, GError **error)
{
    return wp_webhdfs_delete(hdfs, path, deadline, error);
}

static bool withdraw(void *hdfs, WpHeldLease *lease, const WpDeadline *deadline, GError **error)
{
    return revoke_entry(hdfs, lease->path, deadline, error);
}

WpLeases *wp_hdfs_leases_new(WpWebHdfs *hdfs, const char *root, double retry_s)
{
    static const WpLeaseEntries entries = {list, add, renew, withdraw, revoke_entry};
    g_autofree char *folder = g_strconcat(root, "/_leases", NULL);
    return wp_leases_new(&entries, hdfs, folder, retry_s);
}
