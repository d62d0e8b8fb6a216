#include "jobs/record.h"
#include "unit.h"

static WpJob *resume(json_t *record)
{
    g_autofree char *root = g_dir_make_tmp("waypost-XXXXXX", NULL);
    WpJob *job =
        wp_job_from_record(wp_work_folder_new(root, NULL), record, &(WpExportTargets){.postgresql = "named"}, NULL);
    g_clear_pointer(&job->folder, wp_work_folder_remove);
    assert_true(wp_path_remove(root, NULL));
    return job;
}

#define JSON(...) #__VA_ARGS__

TEST(each_kind_of_job_is_written_as_it_was_read)
{
    /* clang-format off */
    const char *const records[] = {
        JSON({"options": {"dataset": "a", "delimiter": "tab", "force": "true"}, "version": "1", "deaths": 2,
              "upload": {"name": "a.csv", "offset": 5, "size": 6}, "named_after_file": true, "earlier": ["0"]}),
        JSON({"options": {"dataset": "a"}, "version": "1", "deaths": 0, "path": "/a/b", "name": "c", "once": true,
              "if_changed": true, "earlier": []}),
        JSON({"options": {"dataset": "a"}, "version": "1", "deaths": 0,
              "postgresql": {"table": "s.t", "where": "a = 1", "lat": "north"}}),
        JSON({"options": {"dataset": "a"}, "version": "1", "deaths": 0,
              "export": {"to": "postgresql", "table": "t", "tag": ["a"], "columns": {"b": "int"}}}),
    };
    /* clang-format on */
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        g_autoptr(json_t) record = json_loads(records[i], 0, NULL);
        g_autoptr(WpJob) job = resume(record);
        g_autoptr(json_t) again = wp_job_record(job);
        assert_true(job->resumed && !job->load_error && json_equal(record, again));
    }
}

TEST(a_path_job_of_format_1_is_named_after_its_path)
{
    g_autoptr(json_t) record =
        json_pack("{s:{s:s}, s:s, s:s}", "options", "dataset", "a", "path", "/maps/a.pbf", "version", "1");
    g_autoptr(WpJob) job = resume(record);
    assert_string_equal(job->spec.source_name, "a.pbf");
    assert_null(job->earlier);
}

TEST(an_export_to_a_server_that_is_no_longer_named_says_so)
{
    g_autoptr(json_t) record =
        json_pack("{s:{s:s}, s:{s:s, s:s}}", "options", "dataset", "a", "export", "to", "hbase", "table", "t");
    g_autoptr(WpJob) job = resume(record);
    assert_non_null(strstr(job->load_error->message, "--hbase"));
}

TEST(options_are_typed_and_refuse_two_values)
{
    g_auto(WpImportOptions) options = {0};
    assert_true(wp_import_options_set(&options, "delimiter", "tab", NULL));
    assert_true(wp_import_options_set(&options, "delimiter", "tab", NULL));
    assert_int_equal(options.delimiter, '\t');
    assert_false(wp_import_options_set(&options, "delimiter", ";", NULL));
    assert_false(wp_import_options_set(&options, "colour", "red", NULL));
    assert_false(wp_import_options_set(&options, "encoding", "latin1//IGNORE", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_job_is_written_as_it_was_read),
        cmocka_unit_test(a_path_job_of_format_1_is_named_after_its_path),
        cmocka_unit_test(an_export_to_a_server_that_is_no_longer_named_says_so),
        cmocka_unit_test(options_are_typed_and_refuse_two_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
