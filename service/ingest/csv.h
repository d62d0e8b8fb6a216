#pragma once
#include "ingest/read.h"

/* Reads a CSV, TSV or GeoNames table, plain or packed. Each row is a place. */
WP_MUST_USE bool wp_read_table(WpReading *reading, GError **error);
