#include "base/files.h"
#include "codec/log_record.h"
#include "model/names.h"
#include "storage/log.h"
#include "unit.h"

enum { RECORDS = 4, NOTE_MAX = 700 };

/* A log of a few records, and where each of them ends. */
static void make_log(GRand *random, WpBytes *log, size_t ends[RECORDS])
{
    for (uint32_t i = 0; i < RECORDS; i++) {
        g_autofree char *note = g_strnfill(g_rand_int_range(random, 0, NOTE_MAX), 'x');
        WpChange change = {.number = i + 1, .parent = i, .time = 1, .places = 1, .sections = {wp_span_of_text(note)}};
        wp_log_record_add(log, log->size, &(WpChanges){.items = &change, .count = 1});
        ends[i] = log->size;
    }
}

static WpRecordState read_all(WpSpan log, size_t *records)
{
    WP_AUTO_VECTOR WpChanges changes = {0};
    WpRecordState state;
    *records = 0;
    for (WpSpan rest = log; (state = wp_log_record_take(&rest, log.size - rest.size, &changes)) == WP_RECORD_WHOLE;)
        ++*records;
    return state;
}

TEST(a_log_that_is_cut_anywhere_gives_its_whole_records)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(WpBytes) log = {0};
    size_t ends[RECORDS], found;
    make_log(random, &log, ends);
    for (size_t size = 0, whole = 0; size <= log.size; size++) {
        whole += size == ends[whole];
        assert_int_equal(read_all((WpSpan){log.data, size}, &found), WP_RECORD_NONE);
        assert_int_equal(found, whole);
    }
}

TEST(a_changed_byte_is_damage_even_in_the_last_record)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(WpBytes) log = {0};
    size_t ends[RECORDS], found;
    make_log(random, &log, ends);
    for (size_t at = 0, whole = 0; at < log.size; at++) {
        whole += at == ends[whole];
        const char sound = log.data[at];
        log.data[at] = (char)(sound ^ 1 << g_rand_int_range(random, 0, 8));
        assert_int_equal(read_all(wp_bytes_span(&log), &found), WP_RECORD_DAMAGED);
        assert_int_equal(found, whole);
        log.data[at] = sound;
    }
}

/* Two writers take turns, and one of them cannot append, as in HDFS. */
TEST(any_changes_and_rollbacks_read_back_as_their_tree)
{
    g_autoptr(GRand) random = seeded_random();
    g_autofree char *folder = g_dir_make_tmp("waypost-XXXXXX", NULL);
    WpStore *stores[] = {wp_folder_store_new(folder), wp_folder_store_new(folder)};
    stores[1]->append = NULL;
    WpLog *logs[] = {wp_log_new(stores[0], "a", "1"), wp_log_new(stores[1], "a", "1")};
    uint32_t parents[101], count = 0, head = 0;
    while (count < 100) {
        WpLog *log = logs[g_rand_boolean(random)];
        assert_true(wp_log_read(log, NULL, NULL));
        if (g_rand_int_range(random, 0, 4)) {
            parents[++count] = head;
            head = count;
            assert_true(
                wp_log_append(log, NULL, &(WpChanges){.items = &(WpChange){.places = count}, .count = 1}, NULL, NULL));
        } else {
            head = g_rand_int_range(random, 0, (int)count + 1);
            assert_true(wp_log_move_head(log, NULL, head, NULL, NULL));
        }
        g_autoptr(WpLog) fresh = wp_log_open(stores[0], "a", "1", NULL, NULL);
        WP_AUTO_VECTOR WpChanges path = {0};
        assert_int_equal(wp_log_end(fresh).head, head);
        assert_true(wp_log_trace(fresh, 0, head, &path));
        for (uint32_t at = head; at; at = parents[at])
            assert_int_equal(path.items[--path.count].places, at);
        assert_int_equal(path.count, 0);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        wp_log_free(logs[i]);
        stores[i]->free(stores[i]);
    }
    assert_true(wp_path_remove(folder, NULL));
}

TEST(a_label_has_one_spelling)
{
    WpLabel label;
    char text[WP_LABEL_MAX + 1];
    for (const char *const *good = (const char *const[]){"a1", "a1.1", "a1.4294967295", NULL}; *good; good++) {
        assert_true(wp_label_parse(*good, &label));
        wp_label_format(label.version, label.change, text);
        assert_string_equal(text, *good);
    }
    for (const char *const *bad =
             (const char *const[]){"", ".1", "a.", "a.0", "a.01", "a.+1", "a.1.2", "a.4294967296", "../a", NULL};
         *bad; bad++)
        assert_false(wp_label_parse(*bad, &label));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_that_is_cut_anywhere_gives_its_whole_records),
        cmocka_unit_test(a_changed_byte_is_damage_even_in_the_last_record),
        cmocka_unit_test(any_changes_and_rollbacks_read_back_as_their_tree),
        cmocka_unit_test(a_label_has_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
