#include "cluster/hive/target.h"

#define JDBC "jdbc:hive2://"
#define WORD "A-Za-z0-9_" /* GLib's \w also takes the bytes of Latin-1 letters */
#define PORT "(?:[0-5]?\\d{1,4}|6[0-4]\\d{3}|65[0-4]\\d\\d|655[0-2]\\d|6553[0-5])" /* up to 65535 */
#define HOST "(?:[-." WORD "]+|\\[[[:xdigit:]:.]+\\])(?::" PORT ")?"
#define HOSTS "(?<hosts>" HOST "(?:," HOST ")*)"

void wp_hive_target_clear(WpHiveTarget *target)
{
    char *owned[] = {target->namespace, target->path,      target->user,
                     target->password,  target->principal, target->database};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
    g_strfreev(target->hosts);
    *target = (WpHiveTarget){0};
}

static GMatchInfo *match(const char *pattern, const char *url)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, url, 0, &found) ? g_steal_pointer(&found) : NULL;
}

/* NULL where the group is empty. */
static char *group(const GMatchInfo *found, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(found, name);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static void set_hosts(WpHiveTarget *target, const GMatchInfo *found, const char *usual_port)
{
    g_autofree char *hosts = group(found, "hosts");
    target->hosts = g_strsplit(hosts, ",", -1);
    for (char **host = target->hosts; *host; host++) {
        if (strchr(*host, ':') && !g_str_has_suffix(*host, "]")) continue;
        g_autofree char *bare = *host;
        *host = g_strconcat(bare, ":", usual_port, NULL);
    }
}

static bool parse_http(WpHiveTarget *target, const char *url, GError **error)
{
    g_auto(WpServerUrl) address = {0};
    if (!wp_server_url_parse(&address, "hive", url, "http https",
                             "http://host:10001/cliservice, zk://host:2181/hiveserver2 or " JDBC "...", error))
        return false;
    *target = (WpHiveTarget){.hosts = g_strdupv((char *[]){address.authority, NULL}),
                             .path = *address.path ? g_steal_pointer(&address.path) : NULL,
                             .user = g_steal_pointer(&address.user),
                             .password = g_steal_pointer(&address.password),
                             .tls = g_str_equal(address.scheme, "https")};
    return true;
}

static bool parse_zookeeper(WpHiveTarget *target, const char *url, GError **error)
{
    g_autoptr(GMatchInfo) found = match(
        "^zk://(?:(?<user>[^:@/]*)(?::(?<password>[^@/]*))?@)?" HOSTS "(?<namespace>(?:/[-." WORD "]+)*)/?$", url);
    g_autofree char *user = found ? group(found, "user") : NULL, *password = found ? group(found, "password") : NULL;
    target->user = g_uri_unescape_string(user, NULL);
    target->password = g_uri_unescape_string(password, NULL);
    if (!found || !user != !target->user || !password != !target->password)
        return wp_fail(
            error, WP_ERROR_INVALID,
            "--hive: give a URL such as zk://zk1:2181,zk2:2181/hiveserver2, with any password percent-encoded");
    set_hosts(target, found, "2181");
    target->namespace = group(found, "namespace");
    if (!target->namespace) target->namespace = g_strdup("/hiveserver2");
    return true;
}

typedef struct {
    WpHiveTarget *target;
    bool http, discover, after_password;
} Jdbc;

static const char *cure_for(const char *name)
{
    static const char *const spellings[][2] = {
        {"transportMode", "only ;transportMode=http is spoken, so set hive.server2.transport.mode=http on the server"},
        {"hive.server2.transport.mode", "write ;transportMode=http"},
        {"hive.server2.thrift.http.path", "write ;httpPath="},
        {"ssl", "write ;ssl=true or ;ssl=false"},
        {"auth", "use --kerberos, --delegation-file, or user and password"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_ascii_strcasecmp(name, spellings[i][0]) == 0) return spellings[i][1];
    return g_str_has_prefix(name, "sslTrust") || g_str_has_prefix(name, "trustStore")
               ? "give the CA as PEM with --ca-file"
               : NULL;
}

static bool refuse_setting(const Jdbc *jdbc, const char *name, GError **error)
{
    const char *cure = cure_for(name);
    if (!cure && jdbc->after_password)
        return wp_fail(error, WP_ERROR_INVALID,
                       "--hive: the JDBC setting after the password cannot be honoured. If it is part of the password, "
                       "percent-encode that");
    return wp_fail(error, WP_ERROR_INVALID, "--hive: the JDBC setting %.60s cannot be honoured: %s", name,
                   cure ? cure : "leave it out");
}

static bool read_setting(Jdbc *jdbc, const char *name, const char *value, GError **error)
{
    WpHiveTarget *target = jdbc->target;
    g_assert(target);
    char **text = g_str_equal(name, "user")                 ? &target->user
                  : g_str_equal(name, "password")           ? &target->password
                  : g_str_equal(name, "principal")          ? &target->principal
                  : g_str_equal(name, "httpPath")           ? &target->path
                  : g_str_equal(name, "zooKeeperNamespace") ? &target->namespace
                                                            : NULL;
    if (text && *text) return wp_fail(error, WP_ERROR_INVALID, "--hive: the JDBC setting %s is given twice", name);
    if (text && !*value) return true;
    if (text)
        *text =
            g_strconcat((text == &target->path || text == &target->namespace) && *value != '/' ? "/" : "", value, NULL);
    else if (g_str_equal(name, "transportMode") && g_ascii_strcasecmp(value, "http") == 0)
        jdbc->http = true;
    else if (g_str_equal(name, "serviceDiscoveryMode") && g_ascii_strcasecmp(value, "zooKeeper") == 0)
        jdbc->discover = true;
    else if (g_str_equal(name, "ssl") && g_ascii_strcasecmp(value, "true") == 0)
        target->tls = true;
    else if (!g_str_equal(name, "ssl") || g_ascii_strcasecmp(value, "false") != 0)
        return refuse_setting(jdbc, name, error);
    return true;
}

static bool read_settings(Jdbc *jdbc, const char *list, bool of_session, GError **error)
{
    g_auto(GStrv) settings = g_strsplit_set(list ? list : "", ";?#", -1);
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) pair = g_strsplit(*setting, "=", 2);
        if (!pair[0]) continue;
        /* The name may be the rest of a password. */
        g_autofree char *value = g_uri_unescape_string(pair[1], NULL);
        if (!value)
            return wp_fail(error, WP_ERROR_INVALID,
                           "--hive: a JDBC setting is not NAME=VALUE. Percent-encode any ; ? # or %% in a password");
        if (!(of_session ? read_setting(jdbc, pair[0], value, error) : refuse_setting(jdbc, pair[0], error)))
            return false;
        jdbc->after_password = g_str_equal(pair[0], "password");
    }
    return true;
}

static bool parse_jdbc(WpHiveTarget *target, const char *url, GError **error)
{
    g_autoptr(GMatchInfo) found =
        match("^" JDBC HOSTS "(?:/(?<database>[" WORD "]*))?(?<session>;[^?#]*)?(?<rest>[?#].*)?$", url);
    if (!found)
        return wp_fail(error, WP_ERROR_INVALID,
                       "--hive: give a URL such as " JDBC "host:10001/default;transportMode=http;httpPath=cliservice");
    g_autofree char *session = group(found, "session"), *rest = group(found, "rest"),
                    *database = group(found, "database");
    Jdbc jdbc = {.target = target};
    if (!read_settings(&jdbc, session, true, error) || !read_settings(&jdbc, rest, false, error)) return false;
    if (!jdbc.discover && !jdbc.http)
        return wp_fail(error, WP_ERROR_INVALID,
                       "--hive: the JDBC URL lacks transportMode=http, and the binary transport is not spoken");
    if (!jdbc.discover && target->namespace)
        return wp_fail(error, WP_ERROR_INVALID, "--hive: zooKeeperNamespace needs serviceDiscoveryMode=zooKeeper");
    if (jdbc.discover && !target->namespace) target->namespace = g_strdup("/hiveserver2");
    set_hosts(target, found, jdbc.discover ? "2181" : "10001");
    if (database && g_ascii_strcasecmp(database, "default") != 0) target->database = g_ascii_strdown(database, -1);
    return true;
}

bool wp_hive_target_parse(WpHiveTarget *target, const char *url, GError **error)
{
    return (g_str_has_prefix(url, "jdbc:") ? parse_jdbc
            : g_str_has_prefix(url, "zk:") ? parse_zookeeper
                                           : parse_http)(target, url, error);
}
