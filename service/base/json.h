/* JSON: jansson for documents, and direct writing for the replies that must be quick. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Fails with WP_ERROR_INVALID and the position. */
WP_MUST_USE json_t *wp_json_parse(WpSpan text, GError **error);

void wp_json_add(WpBytes *out, const json_t *value);

/* The value and a line feed, as the contents of a file. */
GBytes *wp_json_to_line(const json_t *value);

/* Appends clean text as a quoted string. */
void wp_json_add_string(WpBytes *out, WpSpan text);

/* Returns the target with a merge patch applied (RFC 7396). Either is left as it is, and the target may be NULL. */
json_t *wp_json_merge_patch(const json_t *target, json_t *patch);

/* An object's member, or NULL unless that is a string. */
static inline const char *wp_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* An object's member, or 0 unless that is an integer. */
static inline int64_t wp_json_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* Copies of the array's strings. It is empty for anything else, and for NULL. */
GStrv wp_json_strings(const json_t *array);
