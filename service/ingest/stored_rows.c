#include "ingest/stored_rows.h"
#include "codec/csv/headers.h"
#include "index/columns.h"
#include "index/queries.h"
#include "ingest/attempt.h"
#include "ingest/update.h"

struct WpStoredRows {
    const WpReadContext *input;
    WpIndex *index;
    WpGone replaced;
    bool has_changed;
    GError *failure; /* of wp_stored_rows_have_tag, which wp_stored_rows_carry_over then reports */
    WpPositionCensus census;
    char *name_column;
    WpBytes tags;
};

void wp_stored_rows_free(WpStoredRows *self)
{
    wp_gone_clear(&self->replaced);
    g_clear_error(&self->failure);
    wp_bytes_clear(&self->tags);
    g_free(self->name_column);
    g_free(self);
}

/* Those of the version, and then those of its changes. */
static bool list_segments(const WpStoredRows *self, WpSegments *segments, GError **error)
{
    WP_AUTO_VECTOR WpChangedSegments changed = {0};
    if (!wp_index_segments(wp_index_base(self->index), segments, self->input->deadline, error) ||
        !wp_index_changed_segments(self->index, &changed, self->input->deadline, error))
        return false;
    WP_FOR_EACH (each, &changed)
        if (each->is_new) wp_vector_push(segments, each->segment);
    return true;
}

static bool take_census(WpStoredRows *self, GError **error)
{
    const WpLayerInfo *layer = wp_index_layer(self->index);
    /* An edit means what it says, so only a file's positions are judged. */
    if (self->input->update.deleted_keys || self->input->update.is_checkpoint || !layer->rows ||
        wp_census_from_box(&self->census, layer->box, layer->rows))
        return true;
    WP_AUTO_VECTOR WpSegments segments = {0};
    if (!list_segments(self, &segments, error)) return false;
    WP_FOR_EACH (segment, &segments) {
        const WpBatch *batch = &(*segment)->batch;
        const WpGoneRows *gone = wp_index_gone(self->index, (*segment)->id);
        for (uint32_t row = 0; row < batch->rows; row++)
            if (!wp_row_is_gone(gone, row))
                wp_census_add(&self->census,
                              (WpXy){wp_degrees(batch->points[row].lon_e7), wp_degrees(batch->points[row].lat_e7)});
    }
    return true;
}

/* A manifest of format 2 does not say, but its rows show it: a column with such a header has every row's name. */
static char *infer_name_column(const WpBatch *batch)
{
    for (uint32_t key = 0; key < batch->keys.count; key++) {
        const WpSpan text = wp_dictionary_get(&batch->keys, key);
        g_autofree char *column = g_strndup(text.data, text.size);
        bool has_names = key != batch->name_key && wp_name_column((const char *[]){column}, 1) == 0;
        for (uint32_t row = 0; has_names && row < batch->rows; row++)
            has_names =
                g_strcmp0(wp_batch_tag(batch, row, key).data, wp_batch_tag(batch, row, batch->name_key).data) == 0;
        if (has_names) return g_steal_pointer(&column);
    }
    return NULL;
}

static bool find_name_column(WpStoredRows *self, GError **error)
{
    const WpReadContext *input = self->input;
    const char *recorded = wp_json_text(input->base->json, "name_column"),
               *given = wp_json_text(json_object_get(input->base->json, "options"), "name");
    if (recorded || given) self->name_column = recorded ? g_strdup(recorded) : g_strstrip(g_utf8_strdown(given, -1));
    WpIndex *own = wp_index_base(self->index);
    if (self->name_column || !wp_index_root(own)) return true;
    const WpIndexNode *first = wp_index_segment_node(own, 0, input->deadline, error);
    const WpSegment *segment = first ? wp_index_segment(own, first, input->deadline, error) : NULL;
    if (segment) self->name_column = infer_name_column(&segment->batch);
    return segment != NULL;
}

WpStoredRows *wp_stored_rows_open(const WpReadContext *input, GError **error)
{
    g_autoptr(WpStoredRows) self = g_new0(WpStoredRows, 1);
    self->input = input;
    self->index = wp_update_index(input, WP_LAYER_PLACES, error);
    return self->index && take_census(self, error) && find_name_column(self, error) ? g_steal_pointer(&self) : NULL;
}

bool wp_stored_rows_find(const WpStoredRows *self, WpSpan key, WpHit *hit, GError **error)
{
    return wp_index_find_key(self->index, key, hit, NULL, self->input->deadline, error);
}

bool wp_stored_rows_find_with_id(const WpStoredRows *self, WpSpan key, WpHit *hit, int64_t *id, GError **error)
{
    return wp_index_find_key(self->index, key, hit, id, self->input->deadline, error);
}

bool wp_stored_rows_have_key(const WpStoredRows *self, WpSpan key)
{
    WpHit hit = {0};
    return wp_stored_rows_find(self, key, &hit, NULL) && hit.batch;
}

const char *wp_stored_rows_resolve_key(const WpStoredRows *self, WpSpan id, WpSpan *key)
{
    if (!id.size || wp_span_equal(id, *key) || !wp_stored_rows_have_key(self, *key)) return NULL;
    /* Other programs renumber ids, so a new one counts only where the id is the key. */
    if (g_ascii_strcasecmp(self->input->options->key, "id") != 0 || wp_stored_rows_have_key(self, id))
        return "its id and its key differ, so it is unclear which row it is: make them the same";
    *key = id;
    return NULL;
}

bool wp_stored_rows_have_tag(const WpStoredRows *self, const char *key)
{
    bool found = false;
    WpStoredRows *noting = (WpStoredRows *)self;
    return !self->failure &&
           wp_index_has_text(self->index, wp_span_of_text(key), &found,
                             &(WpWorkMeter){.deadline = self->input->deadline}, &noting->failure) &&
           found;
}

const char *wp_stored_rows_name_column(const WpStoredRows *self)
{
    return self->name_column;
}

const WpPositionCensus *wp_stored_rows_census(const WpStoredRows *self)
{
    return &self->census;
}

bool wp_stored_rows_columns(const WpStoredRows *self, WpTagColumns *columns, GError **error)
{
    return wp_index_find_columns(self->index, columns, self->input->deadline, error);
}

bool wp_stored_rows_replace(WpStoredRows *self, WpSpan key, const WpPlaceView *place, GError **error)
{
    WpHit hit;
    if (!wp_stored_rows_find(self, key, &hit, error)) return false;
    if (!place && !hit.batch) return true;
    const WpChangedRow row = {
        .is_removed = !place,
        .place =
            place ? *place : (WpPlaceView){.kind = WP_KIND_ROW, .id = wp_batch_id(hit.batch, hit.row), .key = key}};
    WpPreview *preview = self->input->preview;
    if (preview && wp_row_differs(&row, &hit, &self->tags))
        ++*(!place ? &preview->removed : hit.batch ? &preview->changed : &preview->added);
    if (self->input->update.attempt)
        return !wp_row_differs(&row, &hit, &self->tags) || wp_attempt_add_row(self->input, &row, &hit, error);
    if (hit.batch) wp_gone_add(&self->replaced, wp_segment_of(hit.batch), hit.row);
    self->has_changed = self->has_changed || wp_row_differs(&row, &hit, &self->tags);
    return true;
}

void wp_stored_rows_undo_replacements(WpStoredRows *self)
{
    wp_gone_clear(&self->replaced);
    if (self->input->update.attempt) wp_log_attempt_clear(self->input->update.attempt);
    self->has_changed = false;
    WpPreview *preview = self->input->preview;
    if (preview) preview->added = preview->changed = preview->removed = 0;
}

typedef struct {
    const WpStoredRows *rows;
    WpSegments segments;
} Carry;

static bool carry_segment(void *context, size_t number, unsigned thread, GError **error)
{
    const Carry *carry = context;
    const WpSegment *segment = carry->segments.items[number];
    const WpGoneRows *gone = wp_index_gone(carry->rows->index, segment->id),
                     *replaced = wp_gone_of(&carry->rows->replaced, segment->id);
    g_auto(WpBytes) tags = {0};
    for (uint32_t row = 0; row < segment->batch.rows; row++) {
        if (wp_row_is_gone(gone, row) || wp_row_is_gone(replaced, row)) continue;
        const WpPlaceView view = wp_batch_place(&segment->batch, row, &tags);
        WpPlace *place = wp_sorter_add(carry->rows->input->sorters[WP_LAYER_PLACES], thread, wp_place_sort_key(&view),
                                       wp_place_record_size(&view), error);
        if (!place) return false;
        wp_place_record_write(place, &view);
    }
    return true;
}

bool wp_stored_rows_carry_over(WpStoredRows *self, WpReadContext *input, GError **error)
{
    const json_t *deleted = input->update.deleted_keys;
    for (size_t i = 0; i < json_array_size(deleted); i++)
        if (!wp_stored_rows_replace(self, wp_span_of_text(json_string_value(json_array_get(deleted, i))), NULL, error))
            return false;
    if (self->failure) return wp_fail_with(error, &self->failure);
    input->result.unchanged = !self->has_changed && !input->update.is_checkpoint;
    if (input->result.unchanged) return true;
    Carry carry = {.rows = self};
    const bool is_carried =
        list_segments(self, &carry.segments, error) &&
        wp_parallel_for(carry.segments.count, input->threads, carry_segment, &carry, input->deadline, error);
    wp_vector_clear(&carry.segments);
    return is_carried;
}
