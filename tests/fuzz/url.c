/* What --hive takes: an http, zk or JDBC URL. It is only parsed, and nothing is connected to. */
#include "cluster/hive/target.h"
#include "fuzz.h"

static void run(WpSpan input)
{
    g_autofree char *url = take_text(&input);
    g_auto(WpHiveTarget) target = {0};
    g_autoptr(GError) error = NULL;
    const bool parsed = wp_hive_target_parse(&target, url, &error);
    if (!check_outcome(parsed, error)) return;
    g_assert(*target.hosts);
    for (char **host = target.hosts; *host; host++) {
        const char *colon = strrchr(*host, ':');
        g_assert(colon && colon > *host && g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL));
    }
    g_assert(!target.namespace || *target.namespace == '/');
    g_assert(!target.path || *target.path == '/');
    /* It goes into statements. */
    for (const char *at = target.database; at && *at; at++)
        g_assert(g_ascii_islower(*at) || g_ascii_isdigit(*at) || *at == '_');
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("https://ann:p%40ss@hive.example:10001/cliservice/"));
    add_seed(seeds, SPAN("zk://ann:p%40ss@one.example,[::1],two.example:2181/hive/server2"));
    add_seed(seeds,
             SPAN("jdbc:hive2://hive.example:10001/Maps;transportMode=http;httpPath=cli;ssl=true;user=a;password=b"));
    add_seed(seeds, SPAN("jdbc:hive2://a,b/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=h;principal=h/_HOST@R"));
    add_seed(seeds, SPAN("jdbc:hive2://a/default;ssl=false;sslTrustStore=x;auth=y?a=b#c=d"));
}

const Target url_target = {.name = "url", .run = run, .add_seeds = add_seeds};
