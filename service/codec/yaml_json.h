/* Converts the API description, which is kept in YAML, to JSON. */
#pragma once
#include "base/json.h"

/* Our own, well-formed YAML as JSON. */
json_t *wp_yaml_to_json(const char *text);
