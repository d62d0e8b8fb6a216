#include "base/files.h"
#include "codec/parquet/parquet.h"
#include "index/queries.h"
#include "places.h"
#include "storage/versions.h"

enum { PARTS = 3, ROWS = 1500, ROUNDS = 150 };

/* An index of random places in a temporary folder. Each part has them crowded around its own spots. */
typedef struct {
    char *folder;
    WpStore *store;
    WpBatchBuilder *builders[PARTS];
    WpManifest *manifest;
    WpIndex *index;
} Fixture;

static WpPoint random_point(GRand *random, int spot)
{
    static const double spots[][2] = {{24.9, 60.2}, {180, -17}, {0, 90}, {0, 0}, {-70, -33}};
    const double *centre = spots[spot % G_N_ELEMENTS(spots)], spread = g_rand_boolean(random) ? 0.01 : 5;
    const double lon = centre[0] + g_rand_double_range(random, -spread, spread),
                 lat = centre[1] - g_rand_double_range(random, 0, spread);
    WpPoint point;
    assert_true(wp_point_from_degrees(lon > 180 ? lon - 360 : lon, lat, &point));
    return point;
}

static WpPartInfo store_part(Fixture *fixture, int part, GRand *random)
{
    static const char *const tags[] = {"amenity=cafe|name=Alpha", "amenity=bar;cafe|seats=30", "shop=bakery|name=Beta",
                                       "amenity=bench", "seats=4"};
    WpBatchBuilder *builder = fixture->builders[part] = wp_batch_builder_new();
    for (int row = 0; row < ROWS; row++)
        add_place(builder, row % 3, part * ROWS + row, random_point(random, part + row / 500),
                  tags[g_rand_int_range(random, 0, G_N_ELEMENTS(tags))]);
    const WpBatch *batch = wp_batch_builder_view(builder);
    g_autoptr(GBytes) parquet = wp_parquet_write(batch, WP_PARQUET_ZSTD);
    const WpSpan bytes = wp_span_of_gbytes(parquet);
    const WpPartInfo info = wp_part_describe(WP_LAYER_PLACES, part, batch, parquet);
    g_autofree char *path = wp_part_path("sample", "1", info.cell);
    assert_true(fixture->store->put(fixture->store, path, bytes, NULL, NULL));
    return info;
}

static void fixture_init(Fixture *fixture, GRand *random)
{
    fixture->folder = g_dir_make_tmp("waypost-XXXXXX", NULL);
    fixture->store = wp_folder_store_new(fixture->folder);
    WpPartInfo parts[PARTS];
    for (int part = 0; part < PARTS; part++)
        parts[part] = store_part(fixture, part, random);
    g_autoptr(json_t) members = json_pack("{s:s, s:s, s:s, s:{s:i, s:i}}", "dataset", "sample", "version", "1",
                                          "objects", "all", "source", "size", 0, "crc32", 0);
    g_autoptr(GBytes) text = wp_manifest_write(members, parts, PARTS, 1);
    fixture->manifest = wp_manifest_parse(wp_span_of_gbytes(text), NULL);
    fixture->index = wp_index_new(fixture->folder, fixture->manifest->layers, fixture->store);
}

static void fixture_clear(Fixture *fixture)
{
    wp_index_free(fixture->index);
    wp_manifest_free(fixture->manifest);
    for (int part = 0; part < PARTS; part++)
        wp_batch_builder_free(fixture->builders[part]);
    fixture->store->free(fixture->store);
    assert_true(wp_path_remove(fixture->folder, NULL));
    g_free(fixture->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

static WpQuery random_query(GRand *random)
{
    static const char *const filters[] = {"",
                                          "tag=amenity=cafe",
                                          "tag=amenity&q=alp",
                                          "where=seats > 10 OR shop IS NOT NULL",
                                          "bbox=179,-20,-179,0",
                                          "tag=absent"};
    WpQuery query = wp_query_of_all();
    const WpPoint origin = random_point(random, g_rand_int_range(random, 0, 5));
    query.origin = wp_origin_at(wp_degrees(origin.lon_e7), wp_degrees(origin.lat_e7));
    query.limit = g_rand_int_range(random, 1, 40);
    if (g_rand_boolean(random)) query.radius_mm = INT64_C(1) << g_rand_int_range(random, 15, 34);
    assert_true(parse_filters(filters[g_rand_int_range(random, 0, G_N_ELEMENTS(filters))], query.filter, NULL));
    return query;
}

static int nearer_first(const void *left, const void *right)
{
    const WpSortKey *a = left, *b = right;
    if (a->distance_mm != b->distance_mm) return a->distance_mm < b->distance_mm ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)(a->id - b->id);
}

typedef WP_VECTOR(WpSortKey) SortKeys;

static SortKeys scan(const Fixture *fixture, const WpQuery *query)
{
    SortKeys found = {0};
    for (int part = 0; part < PARTS; part++) {
        const WpBatch *batch = wp_batch_builder_view(fixture->builders[part]);
        for (uint32_t row = 0; row < batch->rows; row++) {
            const WpSortKey key = {.distance_mm = wp_distance_mm(&query->origin, batch->points[row]),
                                   .id = batch->ids[row],
                                   .kind = batch->kinds[row]};
            if (key.distance_mm <= query->radius_mm && wp_filter_matches(query->filter, batch, row, &(WpWorkMeter){0}))
                wp_vector_push(&found, key);
        }
    }
    wp_vector_sort(&found, nearer_first);
    return found;
}

TEST(pages_of_nearest_places_and_counts_equal_a_scan)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(Fixture) fixture = {0};
    fixture_init(&fixture, random);
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(WpQuery) query = random_query(random);
        WP_AUTO_VECTOR SortKeys expected = scan(&fixture, &query);
        g_auto(WpGroupCounts) counts = {0};
        assert_true(wp_index_count(fixture.index, &query, &counts, NULL, NULL));
        assert_int_equal(counts.count, expected.count);
        for (size_t page = 0, seen = 0; page < 3; page++) {
            g_auto(WpHits) hits = {0};
            assert_true(wp_index_nearest(fixture.index, &query, &hits, NULL, NULL));
            assert_int_equal(wp_hits_count(&hits), MIN(query.limit, expected.count - seen));
            WP_FOR_EACH (hit, &hits.heap) {
                assert_true(expected.items && nearer_first(&hit->key, &expected.items[seen++]) == 0);
                query.after = hit->key;
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_of_nearest_places_and_counts_equal_a_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
