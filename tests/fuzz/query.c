/* The path and the query string of a GET, without the first slash, sent to the real server. */
#include "fuzz.h"
#include "server.h"

/* White space and control bytes would end the request's line, which is libmicrohttpd's to parse. */
static char *target_of(WpSpan input)
{
    GString *target = g_string_new("/");
    for (size_t i = 0; i < input.size; i++)
        if ((uint8_t)input.data[i] <= ' ')
            g_string_append_printf(target, "%%%02x", input.data[i]);
        else
            g_string_append_c(target, input.data[i]);
    return g_string_free(target, FALSE);
}

static void run(WpSpan input)
{
    g_autofree char *target = target_of(input);
    g_auto(WpBytes) reply = {0};
    server_get(target, &reply);
    const char *text = wp_bytes_text(&reply), *blank_line = strstr(text, "\r\n\r\n");
    /* Whatever is asked, the fault is never the server's. */
    if (!blank_line || (!g_str_has_prefix(text, "HTTP/1.1 2") && !g_str_has_prefix(text, "HTTP/1.1 4")))
        g_error("the reply is \"%.600s\"", text);
    g_autofree char *head = g_strndup(text, blank_line + strlen("\r\n") - text);
    const char *type = strstr(head, "\r\nContent-Type: ");
    g_autofree char *type_line = type ? g_strndup(type, strcspn(type + 1, "\r") + 1) : g_strdup("");
    if (strstr(type_line, "json"))
        check_json(wp_span_after(wp_bytes_span(&reply), blank_line + strlen("\r\n\r\n") - text));
}

static void add_seeds(GPtrArray *seeds)
{
    static const char *const paths[] = {
        "near?dataset=town&lat=47&lon=9&radius=5mi&limit=2&tag=amenity=cafe,bar&tag=name&q=ærø&engine=local",
        "near?dataset=town&lat=-47.5&lon=1e2&limit=1&f=csv&next=20261225222557b78613d5.1000.0.1",
        "near?dataset=shops&lat=1&lon=2&within=zones/Near&where=name+LIKE+'B%25'",
        "count?dataset=town&lat=47&lon=9&radius=10km&by=amenity&f=csv",
        "count?dataset=shops&bbox=170,-1,3,2&by=regions:zones",
        "count?dataset=town&by=name&where=(lat+BETWEEN+0+AND+50)+OR+amenity+IN+('cafe')",
        "tiles/town/3/4/2.png?tag=amenity&v=1",
        "tiles/shops/0/0/0.png?within=zones/Near",
        "collections/town/items?limit=2&bbox=0,0,10,50&datetime=2020-01-01T00:00:00Z/..",
        "collections/town/items?limit=1&next=20261225222557b78613d5.0.0.1",
        "collections/town/items?filter=kind='way'&filter-lang=cql2-text&f=json",
        "collections/town/items/n1",
        "collections/shops/items/2?f=csv",
        "collections/town",
        "collections?f=csv",
        "conformance",
        "datasets?f=csv",
        "datasets/town",
        "jobs?f=json",
        "jobs/1?wait=0.5",
        "regions?f=csv",
        "regions/zones",
        "sql",
        "healthz",
        "readyz",
        "metrics",
        "web/index.html",
        "?f=json",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        add_seed(seeds, wp_span_of_text(paths[i]));
}

const Target query_target = {.name = "query", .run = run, .add_seeds = add_seeds};
