#include "ingest/stored_rows.h"
#include "base/sort/id_table.h"
#include "codec/csv/headers.h"
#include "index/columns.h"
#include "index/queries.h"

enum { SLICE_ROWS = 1 << 16, MEMORY_SHARES = 4 };

struct WpStoredRows {
    const WpReadContext *input;
    WpIndex *index;
    WpSegments segments;
    WP_VECTOR(uint64_t) starts; /* of each segment's rows, among all */
    WpIdTable rows;             /* each value is a segment's number and a row's, as two halves */
    uint8_t *replaced;          /* a bit for each row */
    size_t replaced_size;
    bool has_changed;
    WpPositionCensus census;
    char *name_column;
    WpBytes tags;
};

void wp_stored_rows_free(WpStoredRows *self)
{
    wp_id_table_clear(&self->rows);
    wp_vector_clear(&self->segments);
    wp_vector_clear(&self->starts);
    wp_index_free(self->index);
    wp_bytes_clear(&self->tags);
    g_free(self->replaced);
    g_free(self->name_column);
    g_free(self);
}

static bool list_rows(WpStoredRows *self, WpSorter *by_id, GError **error)
{
    uint64_t count = 0;
    for (uint64_t segment = 0; segment < self->segments.count; segment++) {
        const WpBatch *batch = &self->segments.items[segment]->batch;
        wp_vector_push(&self->starts, count);
        count += batch->rows;
        for (uint32_t row = 0; row < batch->rows; row++) {
            uint64_t *where = wp_sorter_add(by_id, 0, wp_id_key(wp_batch_id(batch, row)), sizeof *where, error);
            if (!where) return false;
            *where = segment << 32 | row;
            wp_census_add(&self->census,
                          (WpXy){wp_degrees(batch->points[row].lon_e7), wp_degrees(batch->points[row].lat_e7)});
        }
    }
    self->replaced = g_malloc0(self->replaced_size = count / 8 + 1);
    return true;
}

static bool make_table(WpStoredRows *self, GError **error)
{
    const WpReadContext *input = self->input;
    const uint64_t share = input->memory / MEMORY_SHARES / 2;
    g_autoptr(WpSorter) by_id = wp_sorter_new(input->work_folder, share, 1);
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!list_rows(self, by_id, error) ||
        !wp_id_table_init(&self->rows, by_id, input->work_folder, share, input->deadline, error) ||
        !wp_sorter_cut(by_id, SLICE_ROWS, &slices, error))
        return false;
    size_t near = 0;
    WP_FOR_EACH (slice, &slices) {
        g_autofree WpSortEntry *entries = wp_sorter_collect(by_id, *slice, NULL);
        for (size_t i = 0; i < slice->count; i++)
            *wp_id_table_find(&self->rows, (int64_t)wp_id_key((int64_t)entries[i].key), &near) =
                *(const uint64_t *)entries[i].record;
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

static char *find_name_column(const WpStoredRows *self)
{
    const json_t *manifest = self->input->base->json;
    const char *recorded = wp_json_text(manifest, "name_column"),
               *given = wp_json_text(json_object_get(manifest, "options"), "name");
    if (recorded) return g_strdup(recorded);
    if (given) return g_strstrip(g_utf8_strdown(given, -1));
    return self->segments.count ? infer_name_column(&self->segments.items[0]->batch) : NULL;
}

WpStoredRows *wp_stored_rows_open(const WpReadContext *input, GError **error)
{
    g_autoptr(WpStoredRows) self = g_new0(WpStoredRows, 1);
    self->input = input;
    self->index = wp_index_new(input->update.index_root, &input->base->layers[WP_LAYER_PLACES], input->update.store);
    if (!wp_index_segments(self->index, &self->segments, input->deadline, error) || !make_table(self, error))
        return NULL;
    self->name_column = find_name_column(self);
    return g_steal_pointer(&self);
}

static bool find(const WpStoredRows *self, WpSpan key, WpHit *hit, uint64_t *number, GError **error)
{
    const uint64_t *where = wp_id_table_find(&self->rows, wp_key_id(key), &(size_t){0});
    *hit = (WpHit){0};
    if (!where) return true;
    *hit = (WpHit){.batch = &self->segments.items[*where >> 32]->batch, .row = (uint32_t)*where};
    *number = self->starts.items[*where >> 32] + hit->row;
    const WpSpan own = wp_batch_row_key(hit->batch, hit->row);
    return wp_span_equal(own, key) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "the key \"%.*s\" gets the same id as the dataset's key \"%.*s\": change it", (int)key.size,
                   key.data, (int)own.size, own.data);
}

bool wp_stored_rows_find(const WpStoredRows *self, WpSpan key, WpHit *hit, GError **error)
{
    return find(self, key, hit, &(uint64_t){0}, error);
}

static bool has_row(const WpStoredRows *self, WpSpan key)
{
    WpHit hit = {0};
    return wp_stored_rows_find(self, key, &hit, NULL) && hit.batch;
}

const char *wp_stored_rows_settle_key(const WpStoredRows *self, WpSpan id, WpSpan *key)
{
    if (!id.size || wp_span_equal(id, *key) || !has_row(self, *key)) return NULL;
    /* Other programs renumber ids, so a new one counts only where the id is the key. */
    if (g_ascii_strcasecmp(self->input->options->key, "id") != 0 || has_row(self, id))
        return "its id and its key differ, so it is unclear which row it is: make them the same";
    *key = id;
    return NULL;
}

bool wp_stored_rows_have_tag(const WpStoredRows *self, const char *key)
{
    WP_FOR_EACH (segment, &self->segments)
        if (wp_segment_key_rows(*segment, wp_span_of_text(key)).count) return true;
    return false;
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
    uint64_t number = 0;
    if (!find(self, key, &hit, &number, error)) return false;
    if (hit.batch) self->replaced[number / 8] |= 1 << number % 8;
    if (!hit.batch || !place) {
        self->has_changed |= hit.batch || place;
    } else if (!self->has_changed) {
        const WpPlaceView old = wp_batch_place(hit.batch, hit.row, &self->tags);
        self->has_changed = wp_place_digest(&old) != wp_place_digest(place);
    }
    return true;
}

void wp_stored_rows_restore(WpStoredRows *self)
{
    memset(self->replaced, 0, self->replaced_size);
    self->has_changed = false;
}

static bool carry_segment(WpStoredRows *self, size_t segment, WpSorter *sorter, GError **error)
{
    const WpBatch *batch = &self->segments.items[segment]->batch;
    for (uint32_t row = 0; row < batch->rows; row++) {
        const uint64_t number = self->starts.items[segment] + row;
        if (self->replaced[number / 8] >> number % 8 & 1) continue;
        const WpPlaceView view = wp_batch_place(batch, row, &self->tags);
        WpPlace *place = wp_sorter_add(sorter, 0, wp_place_sort_key(&view), wp_place_record_size(&view), error);
        if (!place) return false;
        wp_place_record_write(place, &view);
    }
    return true;
}

bool wp_stored_rows_carry(WpStoredRows *self, WpReadContext *input, GError **error)
{
    const json_t *deleted = input->update.deleted_keys;
    for (size_t i = 0; i < json_array_size(deleted); i++)
        if (!wp_stored_rows_replace(self, wp_span_of_text(json_string_value(json_array_get(deleted, i))), NULL, error))
            return false;
    input->result.unchanged = !self->has_changed;
    for (size_t segment = 0; self->has_changed && segment < self->segments.count; segment++)
        if (!wp_deadline_check(input->deadline, error) ||
            !carry_segment(self, segment, input->sorters[WP_LAYER_PLACES], error))
            return false;
    return true;
}
