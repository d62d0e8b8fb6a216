/* Named text values, as a query string, a JSON body or the command line gives them. */
#pragma once
#include "base/vector.h"

/* One name and its value. */
typedef struct {
    const char *name, *value; /* valid UTF-8 with no NUL */
} WpParameter;

/* A list that owns its texts. It starts as {0}. */
typedef WP_VECTOR(WpParameter) WpParameters;

/* Appends copies of the name and the value, and returns the copy of the value. */
const char *wp_parameters_add(WpParameters *parameters, const char *name, const char *value);

/* The first value with this name, or NULL. */
const char *wp_parameters_find(const WpParameters *parameters, const char *name);

void wp_parameters_clear(WpParameters *parameters);
