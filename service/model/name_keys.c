#include "model/name_keys.h"
#include <glib.h>

enum { LANGUAGE_MAX = 24 };

bool wp_is_language(const char *text)
{
    const size_t letters = strspn(text, G_CSET_a_2_z);
    const char *rest = text + letters;
    return (letters == 2 || letters == 3) && strlen(text) <= LANGUAGE_MAX &&
           (!*rest ||
            ((*rest == '-' || *rest == '_') && !rest[strspn(rest, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")]));
}

float wp_name_key_weight(const char *key)
{
    static const struct {
        const char *key;
        float weight;
    } keys[] = {{"name", 1},           {"int_name", 0.97F}, {"official_name", 0.96F},
                {"short_name", 0.96F}, {"alt_name", 0.96F}, {"loc_name", 0.96F},
                {"brand", 0.93F},      {"old_name", 0.9F},  {"operator", 0.78F}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_equal(key, keys[i].key)) return keys[i].weight;
    return g_str_has_prefix(key, "name:") && wp_is_language(key + strlen("name:")) ? 0.98F : 0;
}
