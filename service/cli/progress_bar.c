#include "cli/progress_bar.h"
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30 };

void wp_progress_bar_draw(const json_t *job)
{
    if (!isatty(STDERR_FILENO)) return;
    fputs("\r\033[K", stderr);
    if (!job) return;
    const double progress = json_number_value(json_object_get(job, "progress"));
    const char *stage = wp_json_text(job, "stage");
    g_autofree char *bar = g_strnfill((size_t)(progress * WIDTH), '#');
    fprintf(stderr, "[%-*s] %3.0f%%  %s  %" G_GINT64_FORMAT " places", WIDTH, bar, 100 * progress,
            stage ? stage : wp_json_text(job, "state"), wp_json_integer(json_object_get(job, "counts"), "places"));
}

void wp_job_print_summary(const json_t *job, double seconds)
{
    const json_t *counts = json_object_get(job, "counts");
    printf("%s: %" G_GINT64_FORMAT " places from %" G_GINT64_FORMAT " objects in %.1f s, version %s\n",
           wp_json_text(job, "dataset"), wp_json_integer(counts, "places"), wp_json_integer(counts, "read"), seconds,
           wp_json_text(job, "version"));
    const json_t *bad_rows = json_object_get(job, "bad_rows");
    if (!json_array_size(bad_rows)) return;
    printf("Bad rows skipped: %" G_GINT64_FORMAT "\n", wp_json_integer(json_object_get(counts, "skipped"), "bad_rows"));
    for (size_t i = 0; i < json_array_size(bad_rows); i++) {
        g_autofree char *reason =
            g_strdelimit(g_strdup(wp_json_text(json_array_get(bad_rows, i), "reason")), "\r\n\033", ' ');
        printf("  line %" G_GINT64_FORMAT ": %s\n", wp_json_integer(json_array_get(bad_rows, i), "line"), reason);
    }
}
