/* The small XML replies of S3, which have no attributes that matter and only two levels of elements. */
#pragma once
#include "base/json.h"

/* An object with the root's name as "", and for each name of its children an array of those. A child is its text, or an
 * object with the texts of its own children. NULL if the text is no XML. */
json_t *wp_flat_xml_parse(WpSpan text);

/* The text of the first child with this name, or NULL. */
static inline const char *wp_flat_xml_text(const json_t *root, const char *name)
{
    return json_string_value(json_array_get(json_object_get(root, name), 0));
}
