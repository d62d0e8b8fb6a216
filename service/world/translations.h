/* The presets' texts in other languages, which the build embeds. Any thread may call. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"

/* A new object whose "presets" and "fields" have the texts of each by its id, or NULL if there is no such translation.
 */
json_t *wp_translation_read(const char *language);

/* A name for each WpCategory, in English where the language lacks one. The language passes wp_is_language. The first
 * use of each blocks, and the names last as long as the process. */
WP_MUST_USE const char *const *wp_category_names(const char *language, const WpDeadline *deadline, GError **error);
