/* The parameters where, tag, q and bbox, with NULs between them. What parses is run on the sample, checked for
 * misspellings, and made SQL. */
#include "base/text.h"
#include "cluster/hive/engine/private.h"
#include "fuzz.h"
#include "index/queries.h"
#include "model/filter_parameters.h"

static bool parse(WpSpan input, WpFilter *all)
{
    static const char *const names[] = {"where", "tag", "q", "bbox"};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && input.size; i++) {
        g_autofree char *text = take_text(&input);
        g_autoptr(GError) error = NULL;
        if (!wp_text_is_clean(wp_span_of_text(text))) return false; /* a request is refused before this */
        WpFilterParser parser = {.all = all};
        const bool parsed = wp_filter_parse(&parser, names[i], text, &error);
        g_assert(parser.error_position <= g_utf8_strlen(text, -1) + 1);
        if (!check_outcome(parsed, error)) return false;
    }
    return true;
}

/* The index's short cuts must agree with testing each row. */
static void compare_with_scan(WpIndex *index, const WpQuery *query)
{
    uint64_t matches = 0;
    for (uint32_t row = 0; row < sample()->batch->rows; row++)
        matches += wp_filter_matches(query->filter, sample()->batch, row, &(WpWorkMeter){0});
    g_auto(WpGroupCounts) counts = {0};
    g_assert(wp_index_count(index, query, &counts, NULL, NULL));
    g_assert_cmpuint(counts.count, ==, matches);
}

static void run(WpSpan input)
{
    g_auto(WpQuery) query = wp_query_of_all();
    if (!parse(input, query.filter)) return;
    static WpIndex *index;
    if (!index) index = wp_index_new(sample()->index_root, sample()->manifest->layers, sample()->store);
    compare_with_scan(index, &query);
    g_autoptr(GError) misspelt = NULL;
    const bool spelt_right = wp_index_check_filter(index, query.filter, &(WpDeadline){0}, &misspelt);
    check_outcome(spelt_right, misspelt);
    /* Hive expands variables, and some clients cut comments and statements, all without regard for quotes. */
    g_auto(WpBytes) sql = {0};
    wp_hive_add_filter(query.filter, true, &sql);
    g_assert(!strstr(wp_bytes_text(&sql), "${") && !strstr(sql.data, "--") && !strchr(sql.data, ';'));
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("NOT (name LIKE 'a\\%_%' OR CASEI(\"x y\") IN ('é', lower('B'))) AND lat BETWEEN -1 AND 2e1"));
    add_seed(seeds, SPAN("amenity = 'cafe' OR (level >= 1 AND kind != 'way') OR name IS NOT NULL"));
    add_seed(seeds, SPAN("level NOT IN (1, -2.5) AND name NOT BETWEEN 'a' AND 'it''s; ${x} --' AND lon <> 0"));
    add_seed(seeds, SPAN("level IS NULL\0amenity=cafe, bar\0ÆRØ\0"
                         "0,0,1,2"));
    add_seed(seeds, SPAN("\0name\0\0"
                         "1,-90,0,-1,90,0"));
    add_seed(seeds, SPAN("id = 1\0Amenity=Cafe|bar,level=1"));
    add_seed(seeds, SPAN("name IS NULL\0amenity!=cafe,it's"));
    add_seed(seeds, SPAN("name IS NULL\0level>=1"));
    add_seed(seeds, SPAN("name IS NULL\0amenity,X Y"));
    add_seed(seeds, SPAN("name IS NULL\0amenity:\"Cafe\""));
}

const Target where_target = {.name = "where", .run = run, .add_seeds = add_seeds};
