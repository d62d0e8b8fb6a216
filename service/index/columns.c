#include "index/columns.h"
#include "base/text.h"
#include "index/queries.h"
#include "index/saved_json.h"

enum { COMMONEST = 24, KEY_MAX = 100, SAVED_FOR_EACH_COLUMN = 4 };

/* People look for these however rare they are. */
#define USUAL_KEYS                                                                                                     \
    "amenity shop tourism leisure place population cuisine opening_hours phone website wheelchair addr:street "        \
    "addr:housenumber addr:postcode addr:city"

/* What is known of one key. */
typedef struct {
    uint32_t id;
    int64_t rows;
    WpValueType type;
    bool is_saved;
    WpRowOrder first_row; /* with changes, these two say where it first comes */
    uint32_t first_tag;
} KeyStats;

/* The keys of a layer. It starts as {0}. */
typedef struct {
    WpDictionaryBuilder keys;
    WP_VECTOR(KeyStats) all; /* by id, until they are chosen from */
} Survey;

static void survey_clear(Survey *self)
{
    wp_dictionary_builder_clear(&self->keys);
    wp_vector_clear(&self->all);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static KeyStats *stats_of(Survey *self, WpSpan key)
{
    const uint32_t id = wp_dictionary_intern(&self->keys, key);
    if (id >= self->all.count) wp_vector_push(&self->all, (KeyStats){.id = id, .type = WP_VALUE_INTEGER});
    return &self->all.items[id];
}

static const char *key_of(const Survey *self, const KeyStats *stats)
{
    return wp_dictionary_builder_get(&self->keys, stats->id).data;
}

static void add_segment(Survey *self, const WpChangedSegment *changed)
{
    const WpBatch *batch = &changed->segment->batch;
    g_autofree uint32_t *ids = g_new(uint32_t, batch->keys.count + 1);
    for (uint32_t key = 0; key < batch->keys.count; key++) {
        KeyStats *stats = stats_of(self, wp_dictionary_get(&batch->keys, key));
        ids[key] = stats->id;
        stats->rows += wp_changed_segment_gain(changed, wp_segment_key_postings(changed->segment, key));
    }
    for (uint32_t pair = 0; changed->is_new && self->all.count && pair < batch->pair_count; pair++) {
        WpValueType *type = &self->all.items[ids[wp_batch_pair_info(batch, pair).key]].type;
        if (*type == WP_VALUE_TEXT) continue;
        const WpValueType own = wp_value_type_of(wp_batch_value(batch, pair));
        *type = MAX(*type, own);
    }
}

static int commonest_first(const void *left, const void *right, void *survey)
{
    const KeyStats *a = left, *b = right;
    return a->rows != b->rows ? (a->rows < b->rows ? 1 : -1) : strcmp(key_of(survey, a), key_of(survey, b));
}

/* Databases take names that differ in case for one, and an import changes a header that is not plain. */
static bool suits_a_column(const char *key)
{
    g_autofree char *lower = g_utf8_strdown(key, -1);
    return *key && strlen(key) <= KEY_MAX && g_str_equal(key, lower) && !strchr("=+-@' ", *key) &&
           !g_str_has_suffix(key, " ") && !strpbrk(key, "\t\r\n") && !strstr(key, "\u00a0") &&
           !g_str_equal(key, "name");
}

/* Keeps the keys that become columns, with the limit multiplied by `times`. Returns true if they stay in the order in
 * which they were first seen, and false if they are sorted by their rows. */
static bool choose(Survey *self, bool is_table, unsigned times)
{
    size_t count = 0;
    WP_FOR_EACH (stats, &self->all) {
        /* GIS programs would show an extract's tag of this name in place of the feature's id. */
        const bool hides_id = !is_table && g_str_equal(key_of(self, stats), "id");
        if (stats->rows > 0 && !hides_id && suits_a_column(key_of(self, stats))) self->all.items[count++] = *stats;
    }
    self->all.count = count;
    if (is_table && count <= (size_t)times * WP_TAG_COLUMNS_MAX) return true;

    if (count) qsort_r(self->all.items, count, sizeof(KeyStats), commonest_first, self);
    count = 0;
    WP_FOR_EACH (stats, &self->all) {
        const char *key = key_of(self, stats);
        if (count < (size_t)times * (is_table ? WP_TAG_COLUMNS_MAX : COMMONEST) ||
            (!is_table && wp_words_contain(USUAL_KEYS, key)))
            self->all.items[count++] = *stats;
    }
    self->all.count = count;
    return false;
}

static bool is_table(const WpIndex *index)
{
    return wp_manifest_is_table(wp_index_layer(index)->manifest);
}

/* An array with each key, its type and its rows. It has more than the columns, since changes may bring others up. */
static json_t *list_keys(WpIndex *index, const WpSegments *segments, const WpDeadline *deadline, GError **error)
{
    g_auto(Survey) survey = {0};
    WP_FOR_EACH (segment, segments) {
        if (!wp_deadline_check(deadline, error)) return NULL;
        add_segment(&survey, &(WpChangedSegment){.segment = *segment, .is_new = true});
    }
    choose(&survey, is_table(index), SAVED_FOR_EACH_COLUMN);
    json_t *keys = json_array();
    WP_FOR_EACH (stats, &survey.all)
        json_array_append_new(keys,
                              json_pack("[s, i, I]", key_of(&survey, stats), stats->type, (json_int_t)stats->rows));
    return keys;
}

/* Looks for the widest type among a key's values, which is known to be no wider than `most`. */
typedef struct {
    WpScanVisitor visitor;
    WpSpan key;
    WpValueType found, most;
} TypeSearch;

static void widen_type(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                       uint32_t count)
{
    TypeSearch *self = (TypeSearch *)visitor;
    const uint32_t key = wp_dictionary_find(&batch->keys, self->key);
    for (uint32_t i = 0; i < count && self->found < self->most; i++) {
        const WpValueType own = wp_value_type_of(wp_batch_tag(batch, rows[i], key));
        self->found = MAX(self->found, own);
    }
    visitor->done = self->found >= self->most;
}

/* The row that made a column's type so wide may be gone, and so may the one that had it first. */
static bool recheck_after_changes(WpIndex *index, const char *key, KeyStats *stats, const WpDeadline *deadline,
                                  GError **error)
{
    g_auto(WpQuery) query = wp_query_of_all();
    wp_filter_add(query.filter, wp_filter_new_tag(key, NULL));
    query.limit = 1;
    TypeSearch search = {.visitor = {.take_rows = widen_type},
                         .key = wp_span_of_text(key),
                         .most = stats->is_saved ? stats->type : WP_VALUE_TEXT};
    g_auto(WpHits) hits = {0};
    if (!wp_index_scan(index, &query, &search.visitor, deadline, error) ||
        (is_table(index) && !wp_index_list(index, &query, &(WpRowOrder){0}, &(bool){false}, &hits, deadline, error)))
        return false;
    stats->type = search.found;
    WP_FOR_EACH (hit, &hits.heap) {
        stats->first_row = wp_row_order(hit->batch, hit->row);
        WP_FOR_EACH_PAIR (pair, hit->batch, hit->row)
            if (g_str_equal(wp_batch_key(hit->batch, pair).data, key)) stats->first_tag = pair_at;
    }
    return true;
}

static int by_first_sight(const void *left, const void *right)
{
    const KeyStats *a = left, *b = right;
    const int order = wp_row_order_compare(a->first_row, b->first_row);
    return order ? order : (a->first_tag > b->first_tag) - (a->first_tag < b->first_tag);
}

bool wp_index_find_columns(WpIndex *index, WpTagColumns *columns, const WpDeadline *deadline, GError **error)
{
    g_autofree char *name = g_strconcat(wp_layer_name(wp_index_layer(index)->layer), ".keys", NULL);
    g_autoptr(json_t) saved = wp_index_saved_json(index, name, list_keys, deadline, error);
    WP_AUTO_VECTOR WpChangedSegments segments = {0};
    if (!saved || !wp_index_changed_segments(index, &segments, deadline, error)) return false;

    g_auto(Survey) survey = {0};
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const char *key;
        int type;
        json_int_t rows;
        if (json_unpack(json_array_get(saved, i), "[s, i, I]", &key, &type, &rows) != 0) continue;
        KeyStats *stats = stats_of(&survey, wp_span_of_text(key));
        *stats =
            (KeyStats){.id = stats->id, .rows = rows, .type = MIN((unsigned)type, WP_VALUE_TEXT), .is_saved = true};
    }
    WP_FOR_EACH (changed, &segments)
        add_segment(&survey, changed);
    const bool is_by_first_sight = choose(&survey, is_table(index), 1);
    WP_FOR_EACH (stats, &survey.all)
        if (segments.count && !recheck_after_changes(index, key_of(&survey, stats), stats, deadline, error))
            return false;
    if (segments.count && is_by_first_sight) wp_vector_sort(&survey.all, by_first_sight);
    WP_FOR_EACH (stats, &survey.all)
        wp_tag_columns_add(columns, key_of(&survey, stats), key_of(&survey, stats), stats->type);
    return true;
}
