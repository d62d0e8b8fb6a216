#include "index/columns.h"
#include "base/text.h"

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
        uses->items[ids[key]].rows += wp_segment_postings(segment, 0, key).count;
    }
    for (uint32_t pair = 0; uses->count && pair < batch->pairs.count; pair++) {
        WpValueType *type = &uses->items[ids[batch->pair_info[pair].key]].type;
        const WpValueType own = *type == WP_VALUE_TEXT ? WP_VALUE_TEXT : wp_value_type_of(wp_batch_value(batch, pair));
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

bool wp_index_find_columns(WpIndex *index, WpTagColumns *columns, const WpDeadline *deadline, GError **error)
{
    const WpLayerInfo *layer = wp_index_layer(index);
    g_auto(WpDictionaryBuilder) keys = {0};
    WP_AUTO_VECTOR KeyUses uses = {0};
    WP_AUTO_VECTOR WpSegments segments = {0};
    if (!wp_index_segments(index, &segments, deadline, error)) return false;
    WP_FOR_EACH (segment, &segments) {
        if (!wp_deadline_check(deadline, error)) return false;
        survey(*segment, &keys, &uses);
    }
    const bool is_table = g_str_equal(layer->manifest->objects, "rows");
    if (!is_table || uses.count > OF_A_TABLE_MAX) wp_vector_sort(&uses, commonest_first);
    const WpDictionary texts = wp_dictionary_view(&keys);
    WP_FOR_EACH (use, &uses) {
        const WpSpan text = wp_dictionary_get(&texts, use->id);
        g_autofree char *key = g_strndup(text.data, text.size);
        const bool has_room =
            is_table ? columns->count < OF_A_TABLE_MAX
                     : columns->count < COMMONEST || (!strchr(key, ' ') && wp_words_contain(USUAL_KEYS, key));
        /* GIS programs would show an extract's tag of this name in place of the feature's id. */
        const bool hides_id = !is_table && g_str_equal(key, "id");
        if (has_room && !hides_id && suits_a_column(key)) wp_tag_columns_add(columns, key, key, use->type);
    }
    return true;
}
