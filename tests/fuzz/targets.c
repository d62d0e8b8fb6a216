/* libFuzzer targets. FUZZ_TARGET names the one to run. */
#include "base/text.h"
#include "engine/hive/private.h"
#include "formats/labelled.h"
#include "formats/multipart.h"
#include "formats/parquet/parquet.h"
#include "formats/thrift/binary.h"
#include "query/parse.h"
#include "query/where.h"
#include "read/read.h"
#include <sys/mman.h>

/* A PBF or a table, packed or not, by its content. */
static void read_file(WpSpan input)
{
    g_auto(WpSource) source = {memfd_create("input", 0), 0, input.size, g_strdup("input")};
    if (!wp_file_write(source.fd, input, source.name, NULL)) g_error("cannot hold the input");
    g_autoptr(WpSorter) sorter = wp_sorter_new(g_get_tmp_dir(), 1 << 20, 1);
    g_autoptr(GError) error = NULL;
    WpProgress progress = {0};
    WpReading reading = {&source, sorter, 1, 1 << 20, g_get_tmp_dir(), &progress, .objects = "all"};
    g_assert(wp_read_places(&reading, &error) == !error);
}

static void read_parquet(WpSpan input)
{
    g_autoptr(WpTableBuilder) builder = wp_table_builder_new();
    if (wp_parquet_read(input, builder, NULL) && wp_table_builder_view(builder)->rows)
        g_bytes_unref(wp_parquet_write(wp_table_builder_view(builder)));
}

static void read_manifest(WpSpan input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WpManifest) manifest = wp_manifest_parse(input, &error);
    g_assert(!manifest != !error);
}

static void read_thrift(WpSpan input)
{
    g_auto(WpThrift) reply = {0};
    WpHiveRows rows;
    if (wp_binary_read(input, "F", &reply) != WP_BINARY_REPLY || !wp_hive_rows_init(&rows, wp_thrift_field(&reply, 0)))
        return;
    for (size_t cell = 0; cell < rows.count * rows.column_count; cell++)
        wp_crc32(0, wp_hive_value(&rows, cell / rows.column_count, cell % rows.column_count).bytes);
}

static void read_multipart(WpSpan input)
{
    g_autoptr(GArray) fields = wp_multipart_parse("multipart/form-data; boundary=b", input, NULL);
    for (unsigned i = 0; fields && i < fields->len; i++)
        wp_crc32(0, g_array_index(fields, WpFormField, i).content);
}

static void read_regions(WpSpan input)
{
    g_autoptr(json_t) json = wp_json_parse(input, NULL);
    g_autoptr(json_t) labelled = json ? wp_geojson_labelled(json, NULL, "bare", NULL) : NULL;
    g_autoptr(WpRegions) regions = labelled ? wp_regions_new(labelled, NULL) : NULL;
    if (!regions) return;
    wp_regions_first_at(regions, 1, 1);
    wp_regions_cover(regions, 0, (WpBox){0, 0, 20000000, 20000000});
}

/* The text as every query parameter. What parses is evaluated, and written as SQL. */
static void read_query(WpSpan input)
{
    if (!wp_text_is_clean(input)) return;
    g_autofree char *text = g_strndup(input.data, input.size);
    g_auto(WpQuery) query = wp_query_of_all();
    const int parsed = wp_parse_where(text, query.filter, &(unsigned){0}, NULL) +
                       wp_parse_tag(text, query.filter, NULL) + wp_parse_q(text, query.filter, NULL) +
                       wp_parse_bbox(text, query.filter, NULL) + wp_parse_radius(text, &query.radius_mm, NULL) +
                       wp_parse_limit(text, false, &query.limit, NULL);
    g_auto(WpBytes) tags = {0}, sql = {0};
    wp_tags_add(&tags, wp_span_of_text("name"), input);
    g_autoptr(WpTableBuilder) builder = wp_table_builder_new();
    if (!parsed || !wp_table_builder_add(builder, WP_KIND_NODE, 1, (WpPoint){0}, wp_bytes_span(&tags), NULL)) return;
    for (const WpFilter *filter = query.filter->children; filter; filter = filter->next)
        wp_filter_matches(filter, wp_table_builder_view(builder), 0);
    wp_hive_add_filter(query.filter, &sql);
    g_assert(!strstr(wp_bytes_text(&sql), "${") && !strstr(sql.data, "--") && !strchr(sql.data, ';'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*run)(WpSpan);
    } targets[] = {{"pbf", read_file},          {"table", read_file},    {"parquet", read_parquet},
                   {"manifest", read_manifest}, {"thrift", read_thrift}, {"multipart", read_multipart},
                   {"regions", read_regions},   {"query", read_query}};
    size_t chosen = 0;
    while (g_strcmp0(targets[chosen].name, g_getenv("FUZZ_TARGET")) != 0)
        if (++chosen == G_N_ELEMENTS(targets)) g_error("FUZZ_TARGET names no target");
    targets[chosen].run((WpSpan){(const char *)data, size});
    return 0;
}
