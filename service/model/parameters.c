#include "model/parameters.h"

const char *wp_parameters_add(WpParameters *parameters, const char *name, const char *value)
{
    const WpParameter copy = {g_strdup(name), g_strdup(value)};
    wp_vector_push(parameters, copy);
    return copy.value;
}

const char *wp_parameters_find(const WpParameters *parameters, const char *name)
{
    WP_FOR_EACH (parameter, parameters)
        if (g_str_equal(parameter->name, name)) return parameter->value;
    return NULL;
}

void wp_parameters_clear(WpParameters *parameters)
{
    WP_FOR_EACH (parameter, parameters) {
        g_free((char *)parameter->name);
        g_free((char *)parameter->value);
    }
    wp_vector_clear(parameters);
}
