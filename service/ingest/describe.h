/* What the store records of an import, once its source is read. docs/format.md lists the members. */
#pragma once

#include "ingest/read_context.h"

/* The manifest, without its parts. */
json_t *wp_describe_version(const WpReadContext *input);
/* The note of a change in the log. */
json_t *wp_describe_change(const WpReadContext *input);
