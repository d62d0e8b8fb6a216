/* What a user may say about an import, as a JSON object of strings. It is the same from a query string, a form, a JSON
 * body and the command line, and it goes into the journal as it is. */
#pragma once
#include "base/json.h"

#define WP_IMPORT_OPTIONS "dataset objects lat lon encoding delimiter quote force"

/* Checks the option and sets it. Two different values for one option are refused. */
WP_MUST_USE bool wp_options_set(json_t *options, const char *name, const char *value, GError **error);

/* The place rule, the default included. */
const char *wp_options_objects(const json_t *options);

/* A new object with the options that say how to read a table. */
json_t *wp_options_for_tables(const json_t *options);

WP_MUST_USE bool wp_encoding_check(const char *encoding, GError **error);
