#include "jobs/bad_row_files.h"
#include "base/files.h"
#include <stdlib.h>

static char *folder_of(const char *work_root)
{
    g_autofree char *data = g_path_get_dirname(work_root);
    return g_build_filename(data, "bad_rows", NULL);
}

char *wp_bad_rows_path(const char *work_root, const char *job_id)
{
    g_autofree char *folder = folder_of(work_root);
    return g_strconcat(folder, "/", job_id, ".csv", NULL);
}

/* An id begins with its time. */
static int newest_first(const void *left, const void *right)
{
    return strcmp(*(char *const *)right, *(char *const *)left);
}

void wp_bad_row_files_tidy(const char *work_root)
{
    g_autofree char *folder = folder_of(work_root);
    g_auto(GStrv) names = wp_folder_list(folder, NULL);
    const unsigned count = names ? g_strv_length(names) : 0;
    if (!count) return;
    wp_path_hide_from_others(folder);
    qsort((void *)names, count, sizeof *names, newest_first);
    for (unsigned i = WP_BAD_ROW_FILES_MAX; i < count; i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autoptr(GError) error = NULL;
        if (!wp_path_remove(path, &error)) g_warning("%s", error->message);
    }
}
