#include "ingest/rows.h"
#include "base/files.h"
#include "base/sort/id_table.h"
#include "base/text.h"
#include "base/threads.h"
#include "geo/projection.h"
#include "ingest/bad_rows.h"
#include "ingest/geocoding.h"
#include "ingest/later_rows.h"
#include "ingest/outliers.h"
#include "ingest/row_merge.h"
#include "ingest/row_queue.h"
#include "ingest/stored_rows.h"

enum { SLICE_ROWS = 1 << 16, MEMORY_SHARES = 4, DEFERRED_BLOCK = 1 << 20, ROUNDING_MAX_E7 = 1000 };

/* One use of a key. */
typedef struct {
    uint64_t line;
    char key[];
} KeyUse;

/* A row that may be an outlier, and so is judged only once the whole file is read. A WpPlace follows it. */
typedef struct {
    uint64_t line, size; /* the size includes the place, and is a multiple of 8 */
    WpXy position;
    bool is_short;
} DeferredRow;

struct WpRows {
    const WpReadContext *input;
    const char *unit;
    WpProjection *projection;
    bool crs_is_inherited;
    WpSorter *keys;                      /* KeyUses by id, or NULL */
    WpBytes deferred;                    /* the latest of those rows */
    WpFd deferred_file;                  /* the earlier ones, or -1 */
    WpU32Vector deferred_blocks;         /* the sizes of the blocks in that */
    WpPositionCensus census, whole_rows; /* the latter leaves out the short ones */
    const WpPositionCensus *dataset;
    WpCoordinateSum total, subtotal;
    GRegex *total_words; /* or NULL until it is needed */
    WpRowMerge merge;
    char *key_column;
    int64_t count;
    unsigned thread; /* whose share of the sorter takes the places */
    WpBadRows bad;
    WpRowGeocoder geocoder;
    WpBytes shown; /* the packed columns of the latest bad feature */
    WpShapeMaker shapes;
    WpBytes tags;
    WpBatchBuilder *one_row; /* for the filter */
    WpRowQueue *queue;       /* or NULL, if the reader's own thread makes the places */
};

WpRows *wp_rows_new(WpReadContext *input, const char *unit, bool keyed, GError **error)
{
    const uint64_t share = input->memory / MEMORY_SHARES;
    g_autoptr(WpRows) rows = g_new(WpRows, 1);
    *rows = (WpRows){.input = input,
                     .unit = unit,
                     .keys = keyed ? wp_sorter_new(input->work_folder, share, 1) : NULL,
                     .deferred_file = -1,
                     .geocoder = {.input = input},
                     .one_row = input->filter ? wp_batch_builder_new() : NULL};
    input->result.objects = "rows";
    input->result.keyed = keyed;
    static const WpPositionCensus no_rows;
    rows->dataset = input->stored ? wp_stored_rows_census(input->stored) : &no_rows;
    if (input->stored) {
        rows->key_column = g_strstrip(g_utf8_strdown(input->options->key, -1));
        rows->merge.name_column = wp_stored_rows_name_column(input->stored);
        if (wp_stored_rows_have_tag(input->stored, rows->key_column)) rows->merge.key_column = rows->key_column;
    }
    if (input->options->crs && !wp_rows_set_crs(rows, input->options->crs, error)) return NULL;
    rows->crs_is_inherited = input->options->crs && wp_read_inherits(input, "crs");
    if (input->options->geocode) wp_row_geocoder_choose_keys(input);
    if (input->options->geocode && !wp_read_inherits(input, "geocode") && !wp_row_geocoder_open(&rows->geocoder, error))
        return NULL;
    return g_steal_pointer(&rows);
}

void wp_rows_free(WpRows *rows)
{
    g_clear_pointer(&rows->queue, wp_row_queue_free);
    g_clear_pointer(&rows->projection, wp_projection_free);
    g_clear_pointer(&rows->keys, wp_sorter_free);
    g_clear_pointer(&rows->one_row, wp_batch_builder_free);
    wp_bytes_clear(&rows->deferred);
    wp_fd_close(&rows->deferred_file);
    wp_vector_clear(&rows->deferred_blocks);
    wp_bad_rows_clear(&rows->bad);
    wp_row_geocoder_clear(&rows->geocoder);
    wp_bytes_clear(&rows->shown);
    wp_shape_maker_clear(&rows->shapes);
    wp_row_merge_clear(&rows->merge);
    g_free(rows->key_column);
    g_clear_pointer(&rows->total_words, g_regex_unref);
    wp_bytes_clear(&rows->tags);
    g_free(rows);
}

bool wp_rows_set_crs(WpRows *rows, const char *crs, GError **error)
{
    if (rows->projection && !rows->crs_is_inherited) return true;
    if (rows->queue && !wp_row_queue_drain(rows->queue, error)) return false;
    if (rows->crs_is_inherited) g_clear_pointer(&rows->projection, wp_projection_free);
    rows->crs_is_inherited = false;
    rows->projection = wp_projection_new(crs, error);
    return rows->projection != NULL;
}

/* A feature has no cells to be read again, so its tags, its key and its position are kept. `position` may be NULL. */
static bool reject(WpRows *rows, uint64_t line, const WpPlaceView *place, const WpXy *position, const char *reason)
{
    WpBytes *shown = &rows->shown;
    shown->size = 0;
    if (!g_str_equal(rows->unit, "line")) {
        const char *option = rows->input->options->key;
        g_autofree char *column = option ? g_utf8_strdown(option, -1) : NULL;
        if (column && place->key.size) wp_tags_add(shown, wp_span_of_text(column), place->key);
        wp_bytes_add(shown, place->tags.data, place->tags.size);
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        wp_tags_set(shown, "lat", position ? g_ascii_formatd(number, sizeof number, "%.12g", position->y) : "");
        wp_tags_set(shown, "lon", position ? g_ascii_formatd(number, sizeof number, "%.12g", position->x) : "");
    }
    wp_bad_rows_add(&rows->bad, line, reason, wp_bytes_span(shown));
    return true;
}

static bool reject_row(WpRows *rows, const WpRow *row, WpPlaceView place, const char *reason)
{
    place.key = row->key;
    return reject(rows, row->line, &place,
                  row->geometry && row->geometry->positions.count ? row->geometry->positions.items : NULL, reason);
}

static bool reject_position(WpRows *rows, uint64_t line, const WpPlaceView *place, WpXy position)
{
    g_autofree char *reason =
        g_strdup_printf("latitude %g and longitude %g are outside the globe: they may be swapped, or projected",
                        position.y, position.x);
    return reject(rows, line, place, &position, reason);
}

static bool accept(WpRows *rows, const WpPlaceView *place, GError **error)
{
    const WpReadContext *input = rows->input;
    bool wanted = true;
    if (input->filter) {
        wp_batch_builder_reset(rows->one_row);
        if (!wp_batch_builder_add(rows->one_row, place, error)) return false;
        wanted = wp_filter_matches(input->filter, wp_batch_builder_view(rows->one_row), 0, &(WpWorkMeter){0});
    }
    const bool is_inside = wp_read_is_in_bbox(input, WP_LAYER_PLACES, place->point, NULL);
    input->progress->counts[!wanted ? WP_COUNT_NOT_PLACES : is_inside ? WP_COUNT_PLACES : WP_COUNT_OUTSIDE_BBOX]++;
    wanted &= is_inside;
    /* A row that has moved out, or no longer passes, must not stay as it was. */
    if (input->stored && !wp_stored_rows_replace(input->stored, place->key, wanted ? place : NULL, error)) return false;
    return !wanted || wp_read_add_place(input, rows->thread, WP_LAYER_PLACES, place, error);
}

/* A column called name that does not name the row is kept as name_2. */
static WpSpan named_tags(WpRows *rows, const WpRow *row)
{
    if (!row->name.data) return wp_bytes_span(row->tags);
    rows->tags.size = 0;
    if (row->name.size) wp_tags_add(&rows->tags, wp_span_of_text("name"), row->name);
    if (!wp_tags_find(wp_bytes_span(row->tags), "name")) {
        wp_bytes_add(&rows->tags, row->tags->data, row->tags->size);
        return wp_bytes_span(&rows->tags);
    }
    char spare[sizeof "name_4294967295"] = "name_2";
    for (unsigned number = 3; wp_tags_find(wp_bytes_span(row->tags), spare); number++)
        g_snprintf(spare, sizeof spare, "name_%u", number);
    for (WpSpan rest = wp_bytes_span(row->tags), pair; wp_tags_next(&rest, &pair);)
        wp_tags_add(&rows->tags, wp_span_of_text(g_str_equal(pair.data, "name") ? spare : pair.data),
                    wp_span_of_text(wp_pair_value(pair)));
    return wp_bytes_span(&rows->tags);
}

static bool take_key(WpRows *rows, const WpRow *row, WpPlaceView *place, WpHit *stored, GError **error)
{
    if (!row->key.size || row->key.size > WP_ROW_KEY_MAX)
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s %" G_GUINT64_FORMAT ": its key is %s: mend it, or choose another key=", rows->unit,
                       row->line, row->key.size ? "over the limit of 255 bytes" : "empty or missing");
    place->key = row->key;
    const WpReadContext *input = rows->input;
    place->id = wp_row_key_id(row->key);
    if (input->stored && !wp_stored_rows_find_with_id(input->stored, row->key, stored, &place->id, error)) return false;
    if (!stored->batch && wp_key_clashes_have(input->clashes, place->id, row->key))
        place->id = wp_row_key_second_id(row->key);
    KeyUse *use = wp_sorter_add(rows->keys, 0, wp_id_key(place->id), sizeof *use + row->key.size + 1, error);
    if (!use) return false;
    use->line = row->line;
    *(char *)mempcpy(use->key, row->key.data, row->key.size) = '\0';
    return true;
}

static bool defer_row(WpRows *rows, const WpRow *row, WpXy position, const WpPlaceView *place, GError **error)
{
    const size_t size = (sizeof(DeferredRow) + wp_place_record_size(place) + 7) / 8 * 8;
    DeferredRow *deferred = memset(wp_bytes_extend(&rows->deferred, size), 0, size);
    *deferred = (DeferredRow){.line = row->line, .size = size, .position = position, .is_short = row->is_short};
    wp_place_record_write((WpPlace *)(deferred + 1), place);
    if (rows->deferred.size < DEFERRED_BLOCK) return true;
    const char *folder = rows->input->work_folder;
    const WpSpan block = wp_bytes_span(&rows->deferred);
    if (rows->deferred_file < 0) rows->deferred_file = wp_file_temporary(folder, error);
    wp_vector_push(&rows->deferred_blocks, block.size);
    rows->deferred.size = 0;
    return rows->deferred_file >= 0 && wp_file_write(rows->deferred_file, block, folder, error);
}

static bool is_stray(const WpRows *rows, WpPoint point)
{
    const WpXy position = {wp_degrees(point.lon_e7), wp_degrees(point.lat_e7)};
    const WpPositionCensus *file = &rows->whole_rows, *dataset = rows->dataset;
    return (file->plain || dataset->plain) && (!file->plain || wp_census_is_far(file, position)) &&
           (!dataset->plain || wp_census_is_far(dataset, position));
}

static bool says_total(WpRows *rows, WpSpan tags)
{
    if (!rows->total_words)
        rows->total_words =
            g_regex_new("\\b(sub|grand)?(tota+l|sum|gesamt|ergebnis|somm|yhteens|razem|celkem|toplam|итог|"
                        "всего)|合計|合计|总计|합계",
                        G_REGEX_CASELESS, 0, NULL);
    for (WpSpan pair; wp_tags_next(&tags, &pair);)
        if (g_regex_match(rows->total_words, wp_pair_value(pair), 0, NULL)) return true;
    return false;
}

/* "Total" is also a chain of fuel stations, and small numbers add up by chance, so it takes two signs. */
static bool is_row_of_totals(WpRows *rows, const WpRow *row)
{
    if (!row->is_of_table || !row->geometry || row->geometry->positions.count != 1) return false;
    const WpXy position = row->geometry->positions.items[0];
    if (position.x == 0 && position.y == 0) return false;
    if ((wp_coordinate_sum_equals(&rows->total, position) || wp_coordinate_sum_equals(&rows->subtotal, position)) &&
        (wp_census_is_far(&rows->census, position) || says_total(rows, wp_bytes_span(row->tags)))) {
        rows->subtotal = (WpCoordinateSum){0};
        return true;
    }
    wp_coordinate_sum_add(&rows->total, position);
    wp_coordinate_sum_add(&rows->subtotal, position);
    return false;
}

/* A dataset's `crs` describes its first file. A later one may be in degrees, as every download is. */
static bool needs_projecting(WpRows *rows, const WpRow *row)
{
    if (!rows->projection || !rows->crs_is_inherited) return rows->projection != NULL;
    if (row->is_own) return false;
    WpXy written = row->geometry->positions.items[0], projected = written;
    if (wp_projection_is_angular(rows->projection) || fabs(written.x) > 180 || fabs(written.y) > 90) return true;
    wp_projection_apply(rows->projection, &(WpGeometry){.positions = {.items = &projected, .count = 1}});
    return wp_census_is_far(rows->dataset, written) && isfinite(projected.x) &&
           !wp_census_is_far(rows->dataset, projected);
}

/* A spreadsheet may have rounded it, to as few as four decimals. */
static bool is_rounded_from(WpXy position, WpPoint exact)
{
    WpPoint point;
    if (!wp_point_from_degrees(position.x, position.y, &point)) return false;
    for (int32_t unit = 1; unit <= ROUNDING_MAX_E7; unit *= 10)
        if (point.lon_e7 % unit == 0 && point.lat_e7 % unit == 0 &&
            llabs((int64_t)point.lon_e7 - exact.lon_e7) <= unit / 2 && abs(point.lat_e7 - exact.lat_e7) <= unit / 2)
            return true;
    return false;
}

/* Whether the geometry is the row's own point or its own shape, as a reply gives them. */
static bool is_stored_geometry(const WpGeometry *geometry, const WpHit *stored)
{
    const WpShape *shape = wp_batch_shape(stored->batch, stored->row);
    const size_t count = geometry->positions.count;
    if (count == 1 && shape) return is_rounded_from(geometry->positions.items[0], stored->batch->points[stored->row]);
    if (count > 1 && !(shape && shape->point_count == count && shape->path_count == geometry->paths.count))
        return false;
    for (size_t i = 0; count > 1 && i < shape->path_count; i++)
        if (shape->paths[i].role != geometry->paths.items[i].role ||
            shape->paths[i].end != geometry->paths.items[i].end)
            return false;

    WpPoint point;
    for (size_t i = 0; i < count; i++)
        if (!wp_point_from_degrees(geometry->positions.items[i].x, geometry->positions.items[i].y, &point) ||
            !wp_point_equal(point,
                            count > 1 ? wp_shape_point(wp_shape_points(shape), i) : stored->batch->points[stored->row]))
            return false;
    return true;
}

static bool looks_swapped(const WpRows *rows, WpXy position, const WpHit *stored)
{
    WpPoint exchanged;
    const bool mirrors_itself = stored->batch && fabs(position.x - position.y) > 1 &&
                                wp_point_from_degrees(position.y, position.x, &exchanged) &&
                                wp_point_equal(exchanged, stored->batch->points[stored->row]);
    return mirrors_itself || wp_census_is_swapped(rows->dataset, position);
}

static bool has_swapped_axes(WpRows *rows, WpXy written, WpXy projected)
{
    if (!wp_census_is_far(rows->dataset, projected)) return false;
    WpXy other = {written.y, written.x};
    wp_projection_apply(rows->projection, &(WpGeometry){.positions = {.items = &other, .count = 1}});
    return isfinite(other.x) && !wp_census_is_far(rows->dataset, other);
}

/* Gives a row the position that it brings, unless the other rows speak against that. */
static bool place_row(WpRows *rows, const WpRow *row, const WpHit *stored, WpPlaceView *place, GError **error)
{
    const WpXy first = row->geometry->positions.items[0];
    const bool is_point = row->geometry->positions.count == 1;
    /* An edit means what it says, whichever others arrive with it. */
    const bool is_judged = !rows->input->update.deleted_keys;
    if (is_judged) wp_census_add(&rows->census, first);
    if (!row->is_short) wp_census_add(&rows->whole_rows, first);
    if (is_judged && is_point && wp_position_may_be_outlier(first)) return defer_row(rows, row, first, place, error);
    if (is_judged && rows->input->stored && looks_swapped(rows, first, stored))
        return reject_row(
            rows, row, *place,
            "its latitude and longitude look swapped, since the other way round it would lie among the dataset's rows");

    if (!wp_shape_make(&rows->shapes, row->geometry, &place->point, &place->shape))
        return reject_position(rows, row->line, place, first);
    if (row->keeps_point && !wp_point_from_degrees(row->point->x, row->point->y, &place->point))
        return reject_position(rows, row->line, place, *row->point);
    if (row->is_short && is_point && (!rows->whole_rows.plain || is_stray(rows, place->point)))
        return defer_row(rows, row, first, place, error);
    if (rows->shapes.incomplete) rows->input->progress->counts[WP_COUNT_INCOMPLETE]++;
    return accept(rows, place, error);
}

/* Other programs write 0,0 for an address that they could not place. */
static bool is_no_position(const WpGeometry *geometry)
{
    return !geometry->paths.count ||
           (geometry->positions.count == 1 && geometry->positions.items->x == 0 && geometry->positions.items->y == 0);
}

static bool take_numbered(WpRows *rows, const WpRow *given, int64_t number, GError **error)
{
    const WpReadContext *input = rows->input;
    WpRow own = *given, *row = &own;
    if (input->options->geocode && row->geometry && is_no_position(row->geometry)) row->geometry = NULL;
    if (input->is_later_file) return wp_later_rows_add(input->later, row, !rows->count++, error);
    rows->count++;
    WpPlaceView place = {.kind = WP_KIND_ROW, .id = number, .tags = named_tags(rows, row)};
    if (row->fault || (row->geometry && !row->geometry->paths.count))
        return reject_row(rows, row, place, row->fault ? row->fault : "it has no geometry");
    if (is_row_of_totals(rows, row))
        return reject_row(rows, row, place, "it is a row of totals: its coordinates are the sums of those above it");

    WpHit stored = {0};
    if (rows->keys && !take_key(rows, row, &place, &stored, error)) return false;
    bool is_placed_later = false;
    const WpRowColumns *later = input->later ? wp_later_rows_columns(input->later, place.key, &is_placed_later) : NULL;
    /* A later file has placed it, so it was removed on purpose. */
    if (is_placed_later && !stored.batch) {
        input->progress->counts[WP_COUNT_SUPERSEDED]++;
        return true;
    }
    if (input->stored) place.tags = wp_row_merge(&rows->merge, row, place.tags, &stored, later);
    if (place.tags.size > WP_PLACE_TAGS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "%s %" G_GUINT64_FORMAT ": the row is over the limit of 1 MiB",
                       rows->unit, row->line);

    if (row->geometry && needs_projecting(rows, row)) {
        const WpXy written = row->geometry->positions.items[0];
        if (row->geometry->positions.count == 1 && written.x == 0 && written.y == 0)
            return reject_row(rows, row, place, "it is at 0,0, which means that its position is unknown");
        wp_projection_apply(rows->projection, row->geometry);
        if (has_swapped_axes(rows, written, row->geometry->positions.items[0]))
            return reject_row(
                rows, row, place,
                "its coordinates look swapped, since the other way round it would lie among the dataset's rows");
    }
    if (stored.batch && row->geometry && row->point && is_stored_geometry(row->geometry, &stored) &&
        !is_rounded_from(*row->point, stored.batch->points[stored.row])) {
        wp_geometry_reset(row->geometry);
        wp_vector_push(&row->geometry->positions, *row->point);
        wp_geometry_end(row->geometry, WP_PATH_LINE);
    }
    if (stored.batch && row->is_short && !row->geometry)
        return reject_row(rows, row, place,
                          "it has fewer cells than the header, and no position to show that they are in their columns");
    const bool brings_position = row->geometry && !(stored.batch && is_stored_geometry(row->geometry, &stored));
    WpRowGeocoder *geocoder = &rows->geocoder;
    if (input->options->geocode && !brings_position && !is_placed_later) {
        if (!wp_row_geocode(geocoder, place.tags, &stored, row->geometry != NULL, error)) return false;
        if (geocoder->fault) return reject_row(rows, row, place, geocoder->fault);
        place.point = geocoder->point;
        if (geocoder->is_placed) return accept(rows, &place, error);
    }
    if (stored.batch && (!brings_position || is_placed_later)) {
        place.point = stored.batch->points[stored.row];
        place.shape = wp_batch_shape(stored.batch, stored.row);
        return accept(rows, &place, error);
    }
    if (!row->geometry)
        return reject_row(rows, row, place, "it has no position, and the dataset has no row with its key");
    return place_row(rows, row, &stored, &place, error);
}

bool wp_rows_add_numbered(WpRows *rows, unsigned thread, const WpRow *row, GError **error)
{
    rows->thread = thread;
    return take_numbered(rows, row, (int64_t)row->line, error);
}

static bool take_next(void *context, const WpRow *row, GError **error)
{
    WpRows *rows = context;
    return take_numbered(rows, row, rows->count + 1, error);
}

bool wp_rows_add(WpRows *rows, const WpRow *row, GError **error)
{
    const WpReadContext *input = rows->input;
    /* The reader of an update looks at the stored rows too, and a preview is noted by both. */
    if (!rows->queue && input->threads > 1 && !input->stored && !input->preview)
        rows->queue = wp_row_queue_new(take_next, rows);
    return rows->queue ? wp_row_queue_push(rows->queue, row, error) : take_next(rows, row, error);
}

bool wp_rows_end_reading(WpRows *rows, bool is_read, GError **error)
{
    g_autoptr(GError) earlier = NULL;
    if (!rows->queue || wp_row_queue_drain(rows->queue, &earlier)) return is_read;
    g_clear_error(error);
    return wp_fail_with(error, &earlier);
}

static int by_line(const void *left, const void *right)
{
    const KeyUse *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return (a->line > b->line) - (a->line < b->line);
}

static bool check_keys(WpRows *rows, const WpSortEntry *entries, size_t count, GError **error)
{
    for (size_t i = 1; i < count; i++) {
        const KeyUse *first = entries[i - 1].record, *second = entries[i].record;
        if (entries[i - 1].key != entries[i].key) continue;
        const bool is_repeated = g_str_equal(first->key, second->key);
        if (is_repeated || !wp_key_clashes_note(rows->input->clashes, first->key, second->key))
            return wp_fail(error, WP_ERROR_INVALID,
                           "%s %" G_GUINT64_FORMAT ": the key \"%s\" %s %s %" G_GUINT64_FORMAT
                           ": mend one, or choose another key=",
                           rows->unit, second->line, second->key,
                           is_repeated ? "is also that of" : "gets the same id as the key of", rows->unit, first->line);
    }
    return true;
}

static bool resolve_deferred_block(WpRows *rows, GError **error)
{
    for (size_t at = 0; at < rows->deferred.size;) {
        const DeferredRow *deferred = (const DeferredRow *)(rows->deferred.data + at);
        at += deferred->size;
        WpPlaceView place = wp_place_view((const WpPlace *)(deferred + 1));
        const bool is_resolved = !wp_position_may_be_outlier(deferred->position) ||
                                 wp_census_resolve(&rows->census, rows->dataset, deferred->position, &place.point);
        if (is_resolved && deferred->is_short && is_stray(rows, place.point)) {
            reject(rows, deferred->line, &place, &deferred->position,
                   "it has fewer cells than the header, and lies far from the other rows: a cell is missing before its "
                   "position");
        } else if (is_resolved) {
            if (!accept(rows, &place, error)) return false;
        } else if (deferred->position.x > 0) {
            reject_position(rows, deferred->line, &place, deferred->position);
        } else {
            reject(rows, deferred->line, &place, &deferred->position, WP_REASON_AT_ZERO);
        }
    }
    return true;
}

static bool resolve_deferred(WpRows *rows, GError **error)
{
    uint64_t offset = 0;
    WP_FOR_EACH (size, &rows->deferred_blocks) {
        if (!wp_deadline_check(rows->input->deadline, error) || !resolve_deferred_block(rows, error)) return false;
        rows->deferred.size = 0;
        if (!wp_file_read_at(rows->deferred_file, wp_bytes_extend(&rows->deferred, *size), *size, offset,
                             rows->input->work_folder, error))
            return false;
        offset += *size;
    }
    return resolve_deferred_block(rows, error);
}

typedef struct {
    WpRows *rows;
    const WpSlice *slices;
} KeyCheck;

static bool check_slice(void *context, size_t number, unsigned thread G_GNUC_UNUSED, GError **error)
{
    const KeyCheck *check = context;
    g_autofree WpSortEntry *entries = wp_sorter_collect(check->rows->keys, check->slices[number], by_line);
    return check_keys(check->rows, entries, check->slices[number].count, error);
}

static bool check_all_keys(WpRows *rows, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    return wp_sorter_cut(rows->keys, SLICE_ROWS, &slices, error) &&
           wp_parallel_for(slices.count, rows->input->threads, check_slice, &(KeyCheck){rows, slices.items},
                           rows->input->deadline, error) &&
           (!wp_key_clashes_are_new(rows->input->clashes) ||
            wp_fail(error, WP_ERROR_INVALID, "two keys have the same id"));
}

bool wp_rows_finish(WpRows *rows, const WpCsvLayout *layout, GError **error)
{
    if (rows->input->is_later_file) return true;
    WpProgress *progress = rows->input->progress;
    if ((rows->keys && !check_all_keys(rows, error)) || !resolve_deferred(rows, error) ||
        !wp_bad_rows_save(&rows->bad, rows->input, layout, error))
        return false;
    if (!wp_census_check(&rows->census, rows->projection != NULL, error)) return false;
    return !rows->count || rows->bad.count < (uint64_t)rows->count ||
           wp_fail(error, WP_ERROR_INVALID, "no row is a place. At %s %" G_GUINT64_FORMAT ", %s%s", rows->unit,
                   progress->bad_rows[0].line, progress->bad_rows[0].reason,
                   g_str_equal(rows->unit, "line") && !rows->input->stored && !rows->input->options->geocode
                       ? ". If these are the wrong columns, name the right ones with lat= and lon="
                       : "");
}
