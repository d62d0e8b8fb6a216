#include "model/progress.h"
#include "base/deadline.h"

static const char *const count_names[WP_COUNT_END] = {
    [WP_COUNT_PLACES] = "places",
    [WP_COUNT_UNTAGGED] = "untagged",
    [WP_COUNT_OUTSIDE_GLOBE] = "outside_globe",
    [WP_COUNT_OUTSIDE_BBOX] = "outside_bbox",
    [WP_COUNT_OUTSIDE_EXTRACT] = "outside_extract",
    [WP_COUNT_SUPERSEDED] = "superseded",
    [WP_COUNT_NOT_NODES] = "not_nodes",
    [WP_COUNT_NOT_PLACES] = "not_places",
    [WP_COUNT_NO_NODES] = "no_nodes",
    [WP_COUNT_INCOMPLETE] = "incomplete",
    [WP_COUNT_STREETS] = "streets",
    [WP_COUNT_BOUNDARIES] = "boundaries",
    [WP_COUNT_ROADS] = "roads",
    [WP_COUNT_BAD_ROWS] = "bad_rows",
    [WP_COUNT_REPAIRED_TEXT] = "repaired_text",
    [WP_COUNT_REPEATED_KEYS] = "repeated_keys",
};

/* Where each stage begins on the way from 0 to 1. Index and buffer work happens within encoding. */
static const struct {
    const char *name;
    double from;
} stages[WP_STAGE_END] = {{"read", 0},     {"sort", 0.55}, {"encode", 0.55},  {"index", 0.9},
                          {"buffer", 0.9}, {"store", 0.9}, {"publish", 0.98}, {"download", 1}};

const char *wp_stage_name(WpStage stage)
{
    return stages[stage].name;
}

void wp_progress_begin(WpProgress *progress, WpStage stage, uint64_t steps)
{
    progress->steps_done = 0;
    progress->steps = steps;
    progress->stage = stage;
    if (stage == WP_STAGE_DOWNLOAD) progress->has_download = true;
}

void wp_progress_worked(WpProgress *progress, WpStage stage, int64_t *since_us)
{
    const int64_t now_us = wp_now_us();
    progress->worked_us[stage] += now_us - *since_us;
    *since_us = now_us;
}

void wp_progress_count(WpProgress *progress, const WpImportCounts *counts)
{
    for (WpImportCounter count = 0; count < WP_COUNT_END; count++)
        if (counts->of[count]) progress->counts[count] += counts->of[count];
}

void wp_progress_forget_counts(WpProgress *progress)
{
    for (WpImportCounter count = 0; count < WP_COUNT_END; count++)
        progress->counts[count] = 0;
}

void wp_progress_restore_counts(WpProgress *progress, const json_t *counts)
{
    for (WpImportCounter count = 0; count < WP_COUNT_END; count++)
        progress->counts[count] = wp_json_integer(counts, count_names[count]) +
                                  wp_json_integer(json_object_get(counts, "skipped"), count_names[count]);
}

double wp_progress_fraction(const WpProgress *progress)
{
    const WpStage stage = progress->stage;
    const double steps = (double)progress->steps, done = (double)progress->steps_done;
    const double of_stage = steps ? MIN(done / steps, 1) : 0, download = progress->has_download ? 0.5 : 0;
    if (stage == WP_STAGE_DOWNLOAD) return download * of_stage;
    return download + (1 - download) * (stages[stage].from + (stages[stage + 1].from - stages[stage].from) * of_stage);
}

json_t *wp_progress_counts_json(const WpProgress *progress)
{
    json_t *skipped = json_object();
    json_t *counts = json_pack("{s:i, s:i, s:o}", "read", 0, "places", 0, "skipped", skipped);
    json_int_t read = 0;
    for (WpImportCounter count = 0; count < WP_COUNT_END; count++) {
        const json_int_t value = (json_int_t)progress->counts[count];
        const bool is_object = count < WP_COUNT_FIRST_REMARK;
        if (is_object) read += value;
        if (count == WP_COUNT_ROADS && !value) continue;
        json_object_set_new(is_object && count != WP_COUNT_PLACES ? skipped : counts, count_names[count],
                            json_integer(value));
    }
    json_object_set_new(counts, "read", json_integer(read));
    return counts;
}

json_t *wp_progress_stages_json(const WpProgress *progress)
{
    json_t *times = json_object();
    for (WpStage stage = 0; stage < WP_STAGE_END; stage++)
        json_object_set_new(times, stages[stage].name,
                            json_pack("{s:f, s:f}", "worked_s", (double)progress->worked_us[stage] / 1e6, "waited_s",
                                      (double)progress->waited_us[stage] / 1e6));
    return times;
}

void wp_progress_bad_row(WpProgress *progress, uint64_t line, const char *reason)
{
    const uint64_t earlier = progress->counts[WP_COUNT_BAD_ROWS];
    if (earlier < WP_BAD_ROWS_SHOWN) {
        progress->bad_rows[earlier].line = line;
        g_strlcpy(progress->bad_rows[earlier].reason, reason, sizeof progress->bad_rows[0].reason);
    }
    progress->counts[WP_COUNT_BAD_ROWS]++; /* only now may readers look at it */
}

json_t *wp_progress_bad_rows_json(const WpProgress *progress)
{
    json_t *rows = json_array();
    const uint64_t count = progress->counts[WP_COUNT_BAD_ROWS];
    /* Restored counts come without their rows. */
    for (uint64_t i = 0; i < MIN(count, WP_BAD_ROWS_SHOWN) && progress->bad_rows[i].line; i++) {
        g_autofree char *reason = g_utf8_make_valid(progress->bad_rows[i].reason, -1);
        json_array_append_new(
            rows, json_pack("{s:I, s:s}", "line", (json_int_t)progress->bad_rows[i].line, "reason", reason));
    }
    return rows;
}
