#include "index/queries.h"
#include "stored.h"

enum { PARTS = 11, ROWS = 700, ROUNDS = 150 };

/* An index of random places. Each part has them crowded around its own spots. */
typedef struct {
    Stored stored;
    WpBatchBuilder *builders[PARTS];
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

/* A triangle, as an area or a line, from a few metres to hundreds of kilometres across. */
static const WpShape *random_shape(GRand *random, WpPoint corner, WpU32Vector *words)
{
    const int32_t size = 100 << g_rand_int_range(random, 0, 20);
    const WpPoint other = {corner.lon_e7 + (corner.lon_e7 > 0 ? -size : size),
                           corner.lat_e7 + (corner.lat_e7 > 0 ? -size : size)};
    g_auto(WpPaths) paths = {0};
    const WpPoint points[] = {corner, {other.lon_e7, corner.lat_e7}, other, corner};
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        wp_paths_add_point(&paths, points[i]);
    wp_paths_end(&paths, g_rand_boolean(random) ? WP_PATH_OUTER : WP_PATH_LINE);
    return wp_shape_pack(&paths, words);
}

static void store_part(Fixture *fixture, int part, GRand *random)
{
    static const char *const tags[] = {"amenity=cafe|name=Alpha", "amenity=bar;cafe|seats=30", "shop=bakery|name=Beta",
                                       "amenity=bench", "seats=4"};
    WpBatchBuilder *builder = fixture->builders[part] = wp_batch_builder_new();
    g_autoptr(WpBatchBuilder) points = wp_batch_builder_new();
    g_auto(WpBytes) packed = {0};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    for (int row = 0; row < ROWS; row++) {
        const char *own =
            g_rand_int_range(random, 0, 2000) ? tags[g_rand_int_range(random, 0, G_N_ELEMENTS(tags))] : "shop=rare;odd";
        add_place(points, row % 3, part * ROWS + row, random_point(random, part + row / 250), own);
        WpPlaceView place = wp_batch_place(wp_batch_builder_view(points), row, &packed);
        if (part % 2 && row % 9 == 0) place.shape = random_shape(random, place.point, &words);
        assert_true(wp_batch_builder_add(builder, &place, NULL));
    }
    /* From one segment to so many that they need a tree of their own. */
    stored_add_part(&fixture->stored, wp_batch_builder_view(builder), ROWS / (1 + part * part));
}

static void fixture_init(Fixture *fixture, GRand *random)
{
    for (int part = 0; part < PARTS; part++)
        store_part(fixture, part, random);
    stored_open(&fixture->stored);
    fixture->index = fixture->stored.version->indexes[WP_LAYER_PLACES];
}

static void fixture_clear(Fixture *fixture)
{
    stored_clear(&fixture->stored);
    for (int part = 0; part < PARTS; part++)
        wp_batch_builder_free(fixture->builders[part]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

static WpQuery random_query(GRand *random)
{
    static const char *const filters[] = {"",
                                          "tag=amenity=cafe",
                                          "tag=amenity&q=alp",
                                          "where=seats > 10 OR shop IS NOT NULL",
                                          "bbox=179,-20,-179,0",
                                          "tag=absent",
                                          "tag=shop=rare,bakery&category=shopping",
                                          "tag=shop=odd",
                                          "q=eta"};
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
    if (a->area != b->area) return a->area < b->area ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)(a->id - b->id);
}

typedef WP_VECTOR(WpSortKey) SortKeys;

static SortKeys scan(const Fixture *fixture, const WpQuery *query)
{
    SortKeys found = {0};
    for (int part = 0; part < PARTS; part++) {
        const WpBatch *batch = wp_batch_builder_view(fixture->builders[part]);
        for (uint32_t row = 0; row < batch->rows; row++) {
            const WpShape *shape = wp_batch_shape(batch, row);
            WpSortKey key = {.distance_mm = wp_batch_distance_mm(batch, row, &query->origin),
                             .id = wp_batch_id(batch, row),
                             .kind = wp_batch_kind(batch, row)};
            if (shape && !key.distance_mm) key.area = wp_load_u32(&shape->area_m2);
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
        /* The first rounds have no directory. */
        if (round == ROUNDS / 3) assert_true(wp_version_complete_index(fixture.stored.version, 2, NULL, NULL));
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

TEST(every_id_is_found_with_its_kind_alone)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(Fixture) fixture = {0};
    fixture_init(&fixture, random);
    for (int round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS / 3) assert_true(wp_version_complete_index(fixture.stored.version, 2, NULL, NULL));
        const int id = g_rand_int_range(random, 0, (PARTS + 1) * ROWS), kind = g_rand_int_range(random, 0, 3);
        WpHit hit;
        assert_true(wp_index_find(fixture.index, kind, id, &hit, NULL, NULL));
        assert_int_equal(hit.batch ? wp_batch_id(hit.batch, hit.row) : -1,
                         id < PARTS * ROWS && id % ROWS % 3 == kind ? id : -1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_of_nearest_places_and_counts_equal_a_scan),
        cmocka_unit_test(every_id_is_found_with_its_kind_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
