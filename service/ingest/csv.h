/* The reader for delimited text. */
#pragma once
#include "ingest/reading.h"

/* Reads a CSV, TSV or GeoNames table, plain or packed. Each row is a place. */
WP_MUST_USE bool wp_read_table(WpReading *reading, GError **error);
