/* The reader for delimited text. */
#pragma once
#include "ingest/read_context.h"

/* Reads a CSV, TSV or GeoNames table, plain or packed. Each row is a place. */
WP_MUST_USE bool wp_read_csv(WpReadContext *input, GError **error);
