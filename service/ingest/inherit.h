/* The options that a file inherits from the dataset which it replaces. */
#pragma once
#include "ingest/read_context.h"

/* The names of those that apply to OSM data, or to rows, separated by spaces. */
const char *wp_inheritable_options(bool is_osm);

/* Fills `out`, which starts as {0}, with the given options and those that they inherit. `earlier` is a manifest, or has
 * its members `objects` and `options`, or is NULL. */
WP_MUST_USE bool wp_options_inherit(WpImportOptions *out, const WpImportOptions *given, const json_t *earlier,
                                    bool is_osm, GError **error);

/* Gives the context the options of a replacement, and notes the inherited ones in its progress. */
WP_MUST_USE bool wp_replacement_inherit(WpReadContext *input, bool is_osm, GError **error);

/* Notes that an extract is being added to `input->base`, so that wp_inherited_check_fit checks its time zone. */
void wp_added_extract_inherit(WpReadContext *input);

/* Once the file is read: fails if an inherited `bbox` or `tz` is for somewhere else. */
WP_MUST_USE bool wp_inherited_check_fit(const WpReadContext *input, GError **error);

/* If the error is about an inherited option, this adds where that came from, and how to be rid of it. */
void wp_inherited_explain(const WpReadContext *input, GError **error);

/* Sets an option that the job lacks, and that the file's layout implies. The manifest records it as any other. */
WP_MUST_USE bool wp_read_set_default(WpReadContext *input, const char *name, const char *value, GError **error);
