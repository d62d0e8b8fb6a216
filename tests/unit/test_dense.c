/* The tuned scanner against protobuf-c. */
#include "base/varint.h"
#include "codec/pbf/deltas.h"
#include "codec/pbf/objects.h"
#include "osm.pb-c.h"
#include "unit.h"

enum { NODES_MAX = 300 };

static void pack_random_group(GRand *random, WpBytes *out)
{
    int64_t ids[NODES_MAX], lats[NODES_MAX], lons[NODES_MAX];
    uint32_t tags[7 * NODES_MAX];
    const size_t count = g_rand_int_range(random, 1, NODES_MAX);
    const int bits = g_rand_int_range(random, 1, 65), rarity = g_rand_int_range(random, 1, 40);
    size_t tag_count = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = random_integer(random, bits);
        lats[i] = random_integer(random, bits);
        lons[i] = random_integer(random, 20);
        for (int left = g_rand_int_range(random, 0, rarity) ? 0 : g_rand_int_range(random, 1, 4); left; left--) {
            tags[tag_count++] = g_rand_int_range(random, 1, 300);
            tags[tag_count++] = g_rand_int_range(random, 0, 3) * 9000;
        }
        tags[tag_count++] = 0;
    }
    Osm__DenseNodes dense = OSM__DENSE_NODES__INIT;
    dense.n_ids = dense.n_lats = dense.n_lons = count;
    dense.ids = ids;
    dense.lats = lats;
    dense.lons = lons;
    dense.n_keys_values = tag_count == count ? 0 : tag_count;
    dense.keys_values = tags;
    Osm__Group group = OSM__GROUP__INIT;
    group.dense = &dense;
    osm__group__pack(&group, wp_bytes_extend(out, osm__group__get_packed_size(&group)));
}

/* Whatever the scanner accepts, protobuf-c must read the same. Returns whether it accepted. */
static bool check_agreement(WpSpan bytes)
{
    g_autofree char *exact = g_memdup2(bytes.data, bytes.size); /* so that the sanitizer sees a read past the end */
    const WpSpan group = {exact, bytes.size};
    g_auto(WpPbfObjects) scanned = {0}, unpacked = {0};
    g_auto(WpArena) arena = {0};
    if (!wp_pbf_group_scan(group, &scanned)) {
        assert_int_equal(scanned.ids.count + scanned.tagged.count + scanned.tags.count, 0);
        return false;
    }
    assert_true(wp_pbf_group_unpack(group, &arena, &unpacked, NULL));
    assert_true(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.ids), WP_SPAN_OF_VECTOR(&unpacked.ids)));
    assert_true(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.lons), WP_SPAN_OF_VECTOR(&unpacked.lons)));
    assert_true(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.lats), WP_SPAN_OF_VECTOR(&unpacked.lats)));
    assert_true(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.tagged), WP_SPAN_OF_VECTOR(&unpacked.tagged)));
    assert_true(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.tags), WP_SPAN_OF_VECTOR(&unpacked.tags)));
    return true;
}

TEST(the_scanner_reads_sound_groups_as_protobuf_c_does)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 3000; round++) {
        g_auto(WpBytes) group = {0};
        pack_random_group(random, &group);
        assert_true(check_agreement(wp_bytes_span(&group)));
    }
}

TEST(cut_and_damaged_groups_are_declined_or_read_alike)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 30; round++) {
        g_auto(WpBytes) group = {0};
        pack_random_group(random, &group);
        for (size_t at = 1; at < group.size; at++) {
            assert_false(check_agreement((WpSpan){group.data, at}));
            const char original = group.data[at];
            group.data[at] = (char)g_rand_int(random);
            check_agreement(wp_bytes_span(&group));
            group.data[at] = original;
        }
    }
}

TEST(vector_and_portable_varints_give_the_sums_that_were_written)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 2000; round++) {
        g_auto(WpBytes) column = {0};
        WP_AUTO_VECTOR WpI64Vector sums = {0}, quick = {0}, portable = {0};
        uint64_t sum = 0;
        for (int left = g_rand_int_range(random, 0, 400); left; left--) {
            const int64_t delta = random_integer(random, round % 64 + 1);
            wp_varint_add(&column, wp_zigzag_encode(delta));
            wp_vector_push(&sums, sum += delta);
        }
        assert_true(wp_deltas_decode(wp_bytes_span(&column), &quick) &&
                    wp_deltas_decode_portable(wp_bytes_span(&column), &portable));
        assert_true(wp_span_equal(WP_SPAN_OF_VECTOR(&quick), WP_SPAN_OF_VECTOR(&sums)));
        assert_true(wp_span_equal(WP_SPAN_OF_VECTOR(&portable), WP_SPAN_OF_VECTOR(&sums)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(vector_and_portable_varints_give_the_sums_that_were_written),
                                       cmocka_unit_test(the_scanner_reads_sound_groups_as_protobuf_c_does),
                                       cmocka_unit_test(cut_and_damaged_groups_are_declined_or_read_alike)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
