#include "index/columns.h"
#include "base/text.h"
#include "index/saved_json.h"

enum { OF_A_TABLE_MAX = 500, COMMONEST = 24, KEY_MAX = 100 };

/* People look for these however rare they are. */
#define USUAL_KEYS                                                                                                     \
    "amenity shop tourism leisure place population cuisine opening_hours phone website wheelchair addr:street "        \
    "addr:housenumber addr:postcode addr:city"

/* What is known of one key. */
typedef struct {
    uint32_t id;
    uint64_t rows;
    WpValueType type;
} KeyUse;

typedef WP_VECTOR(KeyUse) KeyUses;

static void survey(const WpSegment *segment, WpDictionaryBuilder *keys, KeyUses *uses)
{
    const WpBatch *batch = &segment->batch;
    g_autofree uint32_t *ids = g_new(uint32_t, batch->keys.count + 1);
    for (uint32_t key = 0; key < batch->keys.count; key++) {
        ids[key] = wp_dictionary_intern(keys, wp_dictionary_get(&batch->keys, key));
        if (ids[key] >= uses->count) wp_vector_push(uses, (KeyUse){.id = ids[key], .type = WP_VALUE_INTEGER});
        uses->items[ids[key]].rows += wp_segment_key_postings(segment, key).count;
    }
    for (uint32_t pair = 0; uses->count && pair < batch->pair_count; pair++) {
        WpValueType *type = &uses->items[ids[wp_batch_pair_info(batch, pair).key]].type;
        if (*type == WP_VALUE_TEXT) continue;
        const WpValueType own = wp_value_type_of(wp_batch_value(batch, pair));
        *type = MAX(*type, own);
    }
}

static int commonest_first(const void *left, const void *right)
{
    const KeyUse *a = left, *b = right;
    return a->rows != b->rows ? (a->rows < b->rows ? 1 : -1) : (a->id > b->id) - (a->id < b->id);
}

/* Databases take names that differ in case for one, and an import changes a header that is not plain. */
static bool suits_a_column(const char *key)
{
    g_autofree char *lower = g_utf8_strdown(key, -1);
    return *key && strlen(key) <= KEY_MAX && g_str_equal(key, lower) && !strchr("=+-@' ", *key) &&
           !g_str_has_suffix(key, " ") && !strpbrk(key, "\t\r\n") && !strstr(key, "\u00a0") &&
           !g_str_equal(key, "name");
}

/* An array with a key and a type for each column. */
static json_t *choose_columns(const WpLayerInfo *layer, const WpSegments *segments, const WpDeadline *deadline,
                              GError **error)
{
    g_auto(WpDictionaryBuilder) keys = {0};
    WP_AUTO_VECTOR KeyUses uses = {0};
    WP_FOR_EACH (segment, segments) {
        if (!wp_deadline_check(deadline, error)) return NULL;
        survey(*segment, &keys, &uses);
    }
    const bool is_table = g_str_equal(layer->manifest->objects, "rows");
    if (!is_table || uses.count > OF_A_TABLE_MAX) wp_vector_sort(&uses, commonest_first);
    json_t *columns = json_array();
    WP_FOR_EACH (use, &uses) {
        const char *key = wp_dictionary_builder_get(&keys, use->id).data;
        const size_t count = json_array_size(columns);
        const bool has_room = is_table ? count < OF_A_TABLE_MAX
                                       : count < COMMONEST || (!strchr(key, ' ') && wp_words_contain(USUAL_KEYS, key));
        /* GIS programs would show an extract's tag of this name in place of the feature's id. */
        const bool hides_id = !is_table && g_str_equal(key, "id");
        if (has_room && !hides_id && suits_a_column(key))
            json_array_append_new(columns, json_pack("[s, i]", key, use->type));
    }
    return columns;
}

bool wp_index_find_columns(WpIndex *index, WpTagColumns *columns, const WpDeadline *deadline, GError **error)
{
    g_autofree char *name = g_strconcat(wp_layer_name(wp_index_layer(index)->layer), ".columns", NULL);
    g_autoptr(json_t) chosen = wp_index_saved_json(index, name, choose_columns, deadline, error);
    for (size_t i = 0; i < json_array_size(chosen); i++) {
        const char *key;
        int type;
        if (json_unpack(json_array_get(chosen, i), "[s, i]", &key, &type) == 0)
            wp_tag_columns_add(columns, key, key, MIN((unsigned)type, WP_VALUE_TEXT));
    }
    return chosen != NULL;
}
