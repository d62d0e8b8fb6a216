#include "cluster/hive/discovery.h"
#include "net/zookeeper.h"

static bool add_server(const WpHiveTarget *target, bool tls, const char *authority, const char *path,
                       WpServerUrls *servers, GError **error)
{
    g_autofree char *url = g_strconcat(tls ? "https://" : "http://", authority, NULL);
    WpServerUrl address;
    if (!wp_server_url_parse(&address, "hive", url, "http https", "http://host:10001/cliservice", error)) return false;
    g_free(address.path);
    g_free(address.user);
    g_free(address.password);
    address.path = g_strconcat(path && *path == '/' ? "" : "/", path ? path : "cliservice", NULL);
    address.user = g_strdup(target->user);
    address.password = g_strdup(target->password);
    wp_vector_push(servers, address);
    return true;
}

static const char *setting(GStrv settings, const char *key)
{
    g_autofree char *prefix = g_strconcat("hive.server2.", key, "=", NULL);
    for (; *settings; settings++)
        if (g_str_has_prefix(*settings, prefix)) return *settings + strlen(prefix);
    return NULL;
}

/* An entry is HOST:PORT, or the server's settings. One that cannot be used is left out. */
static void add_listed(const WpHiveTarget *target, const char *entry, WpServerUrls *servers)
{
    g_auto(GStrv) settings = g_strsplit(entry, ";", -1);
    const char *host = setting(settings, "thrift.bind.host"), *port = setting(settings, "thrift.http.port");
    const char *mode = setting(settings, "transport.mode"), *ssl = setting(settings, "use.SSL"),
               *path = setting(settings, "thrift.http.path");
    if (!strchr(entry, '=')) add_server(target, target->tls, entry, target->path, servers, NULL);
    if (!host || !port || !mode || g_ascii_strcasecmp(mode, "binary") == 0) return;
    g_autofree char *authority = g_strconcat(host, ":", port, NULL);
    add_server(target, target->tls || (ssl && g_ascii_strcasecmp(ssl, "true") == 0), authority,
               target->path ? target->path : path, servers, NULL);
}

bool wp_hive_discover(const WpHiveTarget *target, WpServerUrls *servers, const WpDeadline *deadline, GError **error)
{
    if (!target->namespace) {
        for (char **host = target->hosts; *host; host++)
            if (!add_server(target, target->tls, *host, target->path, servers, error)) return false;
        return true;
    }
    g_auto(GStrv) entries = wp_zookeeper_children(target->hosts, target->namespace, deadline, error);
    if (!entries) return false;
    for (char **entry = entries; *entry; entry++)
        add_listed(target, *entry, servers);
    if (servers->count) return true;
    wp_error_set(error, *entries ? WP_ERROR_BACKEND : WP_ERROR_UNAVAILABLE, "ZooKeeper lists no HiveServer2 under %s%s",
                 target->namespace, *entries ? " that has hive.server2.transport.mode=http" : "");
    return false;
}
