/* Chooses the column that names a file's rows, from the headers and the first rows. It is pure logic. */
#pragma once
#include "base/bytes.h"

enum { WP_NAME_SAMPLE_ROWS = 200 };

typedef struct WpNameSample WpNameSample;

WpNameSample *wp_name_sample_new(void);
void wp_name_sample_free(WpNameSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpNameSample, wp_name_sample_free)

/* Notes one cell, which may be empty. The key is the column's header in lower case. */
void wp_name_sample_add(WpNameSample *sample, const char *key, WpSpan value);
/* Returns whether more rows would help. */
bool wp_name_sample_end_row(WpNameSample *sample);

/* The key of the column, which lives as long as the sample, or NULL. If no header says that it has names and it
 * `may_guess`, that is the first column of distinct words other than `row_key`, which may be NULL. */
const char *wp_name_sample_choose(const WpNameSample *sample, const char *row_key, bool may_guess);
