/* One value of a Parquet column as text. docs/lake.md has a table of the forms. */
#pragma once
#include "codec/parquet/metadata.h"

/* Whether the value is a text as it stands. Most are, and need no copy. */
bool wp_value_is_clean_text(const WpParquetField *field, WpSpan value);

/* Appends clean text. Returns whether JSON takes that without quotes. */
bool wp_value_add_text(WpBytes *out, const WpParquetField *field, WpSpan value);

/* The value of a FLOAT or a DOUBLE. Any other is NaN. */
double wp_value_real(const WpParquetField *field, WpSpan value);
