/* Those of iD's presets that describe places. cmake/pack_presets.c writes the table. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* One preset. The last has no id. */
typedef struct {
    const char *id;
    const char *same_as; /* an earlier one with the same tags, or NULL; if there is one, the rest is not set */
    const char *name;    /* in English */
    const char *icon;    /* or NULL */
    double weight;
    bool is_regional;
    const char *const *tags; /* each key and its value, and at last NULL */
} WpPreset;

extern const WpPreset wp_presets[];
