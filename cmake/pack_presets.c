/* A step of the build. It turns iD's presets into the table that world/presets.h declares, so that the program parses
 * nothing.
 *
 *   pack_presets PRESETS.json ENGLISH.json TABLE.c */
#include "base/json.h"
#include <stdio.h>

/* Some presets are for editing only: templates, the types of relation, and the fallbacks that have no tags. */
static bool describes_places(const char *id, const json_t *preset)
{
    const json_t *geometry = json_object_get(preset, "geometry");
    const bool for_relations =
        json_array_size(geometry) == 1 && g_strcmp0(json_string_value(json_array_get(geometry, 0)), "relation") == 0;
    return json_object_size(json_object_get(preset, "tags")) && !for_relations && *id != '@' &&
           !g_str_equal(id, "area") && !g_str_has_prefix(id, "disused/") && !g_str_has_prefix(id, "demolished/");
}

/* A preset for some countries only. Waypost does not know which country a place is in. */
static bool is_regional(const json_t *preset)
{
    const char *first =
        json_string_value(json_array_get(json_object_get(json_object_get(preset, "locationSet"), "include"), 0));
    return first && !g_str_equal(first, "Planet") && !g_str_equal(first, "001");
}

/* Of several presets with the same tags, the one with the lowest rank gives the category its id. */
static size_t rank_of(const char *id, const json_t *preset)
{
    return strlen(id) + 1000 * json_is_false(json_object_get(preset, "searchable")) + 2000 * is_regional(preset);
}

static char *signature_of(const json_t *preset)
{
    return json_dumps(json_object_get(preset, "tags"), JSON_COMPACT | JSON_SORT_KEYS);
}

static const char *name_of(const char *id, const json_t *preset, const json_t *texts)
{
    /* A preset can borrow another's name, as {amenity/cafe}. */
    const char *borrowed = wp_json_text(preset, "name");
    g_autofree char *owner =
        borrowed && *borrowed == '{' ? g_strndup(borrowed + 1, strlen(borrowed) - 2) : g_strdup(id);
    const char *name = wp_json_text(json_object_get(texts, owner), "name");
    return name ? name : id;
}

static void write_text(FILE *out, const char *text)
{
    g_autofree char *escaped = g_strescape(text ? text : "", NULL);
    fprintf(out, text ? "\"%s\", " : "NULL, ", escaped);
}

static void write_preset(FILE *out, const char *id, const json_t *preset, const json_t *texts)
{
    const json_t *weight = json_object_get(preset, "matchScore");
    fputs("{", out);
    write_text(out, id);
    write_text(out, NULL);
    write_text(out, name_of(id, preset, texts));
    write_text(out, wp_json_text(preset, "icon"));
    fprintf(out, "%a, %d, (const char *const[]){", weight ? json_number_value(weight) : 1, is_regional(preset));
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(preset, "tags"), key, value) {
        write_text(out, key);
        write_text(out, json_string_value(value));
    }
    fputs("NULL}},\n", out);
}

/* For each set of tags, the id of the preset that stands for it. */
static GHashTable *choose_ids(json_t *presets)
{
    GHashTable *ids_by_signature = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    const char *id;
    json_t *preset;
    json_object_foreach (presets, id, preset) {
        if (!describes_places(id, preset)) continue;
        g_autofree char *signature = signature_of(preset);
        const char *rival = g_hash_table_lookup(ids_by_signature, signature);
        if (!rival || rank_of(id, preset) < rank_of(rival, json_object_get(presets, rival)))
            g_hash_table_insert(ids_by_signature, g_steal_pointer(&signature), (char *)id);
    }
    return ids_by_signature;
}

int main(int argc, char **argv)
{
    if (argc != 4) return 1;
    g_autoptr(json_t) presets = json_load_file(argv[1], 0, NULL), english = json_load_file(argv[2], 0, NULL);
    const json_t *texts = json_object_get(json_object_get(json_object_get(english, "en"), "presets"), "presets");
    FILE *out = presets && texts ? fopen(argv[3], "w") : NULL;
    if (!out) return 1;
    g_autoptr(GHashTable) ids_by_signature = choose_ids(presets), written = g_hash_table_new(g_str_hash, g_str_equal);
    fputs("#include \"world/presets.h\"\nconst WpPreset wp_presets[] = {\n", out);
    const char *id;
    json_t *preset;
    json_object_foreach (presets, id, preset) {
        g_autofree char *signature = describes_places(id, preset) ? signature_of(preset) : NULL;
        char *chosen = signature ? g_hash_table_lookup(ids_by_signature, signature) : NULL;
        if (chosen && g_hash_table_add(written, chosen))
            write_preset(out, chosen, json_object_get(presets, chosen), texts);
        if (!chosen || g_str_equal(id, chosen)) continue;
        fputs("{", out);
        write_text(out, id);
        write_text(out, chosen);
        fputs("},\n", out);
    }
    fputs("{0}};\n", out);
    return fclose(out) != 0;
}
