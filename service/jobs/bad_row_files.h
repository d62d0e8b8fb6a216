/* Where the bad rows of the latest jobs are kept: in the folder bad_rows, beside that of the jobs' own folders. */
#pragma once
#include "base/error.h"

enum { WP_BAD_ROW_FILES_MAX = 100 };

char *wp_bad_rows_path(const char *work_root, const char *job_id);

/* Removes the oldest files beyond the limit. What it cannot remove waits for the next time. */
void wp_bad_row_files_tidy(const char *work_root);
