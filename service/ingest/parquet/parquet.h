/* The reader for a Parquet file, or a folder of them. It reads row groups on every thread. */
#pragma once
#include "ingest/read_context.h"

WP_MUST_USE bool wp_read_parquet(WpReadContext *input, GError **error);
