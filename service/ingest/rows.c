#include "ingest/rows.h"
#include "base/files.h"
#include "base/sort/id_table.h"
#include "ingest/doubts.h"
#include "ingest/merge.h"

enum { SLICE_ROWS = 1 << 16, MEMORY_SHARES = 4, DOUBTED_BLOCK = 1 << 20 };

/* One use of a key. */
typedef struct {
    uint64_t line;
    char key[];
} KeyUse;

/* A row in doubt. A WpPlace follows it. */
typedef struct {
    uint64_t line, size; /* the size includes the place, and is a multiple of 8 */
    WpXy position;
} Doubted;

/* One bad row. */
typedef struct {
    uint64_t line;
    char *reason;
} BadRow;

struct WpRows {
    const WpReadContext *input;
    const char *unit;
    WpProjection *projection;
    WpSorter *keys;             /* KeyUses by id, or NULL */
    WpBytes doubted;            /* the latest rows in doubt */
    WpFd doubted_file;          /* the earlier ones, or -1 */
    WpU32Vector doubted_blocks; /* the sizes of the blocks in that */
    WpPositionCensus census;
    int64_t count;
    uint64_t bad_count;
    WP_VECTOR(BadRow) first_bad; /* by line */
    WpShapeMaker shapes;
    WpBytes tags;
    WpBatchBuilder *one_row; /* for the filter */
};

WpRows *wp_rows_new(WpReadContext *input, const char *unit, bool keyed, GError **error)
{
    const uint64_t share = input->memory / MEMORY_SHARES;
    g_autoptr(WpRows) rows = g_new(WpRows, 1);
    *rows = (WpRows){.input = input,
                     .unit = unit,
                     .keys = keyed ? wp_sorter_new(input->work_folder, share, 1) : NULL,
                     .doubted_file = -1,
                     .one_row = input->filter ? wp_batch_builder_new() : NULL};
    input->objects = "rows";
    input->keyed = keyed;
    return !input->options->crs || wp_rows_set_crs(rows, input->options->crs, error) ? g_steal_pointer(&rows) : NULL;
}

void wp_rows_free(WpRows *rows)
{
    g_clear_pointer(&rows->projection, wp_projection_free);
    g_clear_pointer(&rows->keys, wp_sorter_free);
    g_clear_pointer(&rows->one_row, wp_batch_builder_free);
    wp_bytes_clear(&rows->doubted);
    wp_fd_close(&rows->doubted_file);
    wp_vector_clear(&rows->doubted_blocks);
    WP_FOR_EACH (bad, &rows->first_bad)
        g_free(bad->reason);
    wp_vector_clear(&rows->first_bad);
    wp_shape_maker_clear(&rows->shapes);
    wp_bytes_clear(&rows->tags);
    g_free(rows);
}

bool wp_rows_set_crs(WpRows *rows, const char *crs, GError **error)
{
    return rows->projection || (rows->projection = wp_projection_new(crs, error));
}

static bool reject(WpRows *rows, uint64_t line, const char *reason)
{
    size_t at = rows->first_bad.count;
    rows->bad_count++;
    if (at == WP_BAD_ROWS_SHOWN && rows->first_bad.items[at - 1].line < line) return true;
    wp_vector_push(&rows->first_bad, (BadRow){0});
    for (; at && rows->first_bad.items[at - 1].line > line; at--)
        rows->first_bad.items[at] = rows->first_bad.items[at - 1];
    rows->first_bad.items[at] = (BadRow){.line = line, .reason = g_strdup(reason)};
    if (rows->first_bad.count > WP_BAD_ROWS_SHOWN) g_free(rows->first_bad.items[--rows->first_bad.count].reason);
    return true;
}

static bool reject_position(WpRows *rows, uint64_t line, WpXy position)
{
    g_autofree char *reason =
        g_strdup_printf("latitude %g and longitude %g are outside the globe: they may be swapped, or projected",
                        position.y, position.x);
    return reject(rows, line, reason);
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
    if (input->replacements && !wp_merge_note(input, place->key, wanted ? wp_place_digest(place) : 0, error))
        return false;
    return !wanted || wp_read_add_place(input, 0, WP_LAYER_PLACES, place, error);
}

/* A column called name that does not name the row is kept as name_2. */
static WpSpan named_tags(WpRows *rows, const WpRow *row)
{
    if (!row->name.data) return wp_bytes_span(row->tags);
    rows->tags.size = 0;
    if (row->name.size) wp_tags_add(&rows->tags, wp_span_of_text("name"), row->name);
    char spare[sizeof "name_4294967295"] = "name_2";
    for (unsigned number = 3;
         wp_tags_find(wp_bytes_span(row->tags), "name") && wp_tags_find(wp_bytes_span(row->tags), spare); number++)
        g_snprintf(spare, sizeof spare, "name_%u", number);
    for (WpSpan rest = wp_bytes_span(row->tags), pair; wp_tags_next(&rest, &pair);)
        wp_tags_add(&rows->tags, wp_span_of_text(g_str_equal(pair.data, "name") ? spare : pair.data),
                    wp_span_of_text(pair.data + strlen(pair.data) + 1));
    return wp_bytes_span(&rows->tags);
}

static bool take_key(WpRows *rows, const WpRow *row, WpPlaceView *place, GError **error)
{
    if (!row->key.size || row->key.size > WP_KEY_MAX)
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s %" G_GUINT64_FORMAT ": its key is %s: mend it, or choose another key=", rows->unit,
                       row->line, row->key.size ? "over the limit of 255 bytes" : "empty or missing");
    place->key = row->key;
    place->id = wp_key_id(row->key);
    KeyUse *use = wp_sorter_add(rows->keys, 0, wp_id_key(place->id), sizeof *use + row->key.size + 1, error);
    if (!use) return false;
    use->line = row->line;
    *(char *)mempcpy(use->key, row->key.data, row->key.size) = '\0';
    return true;
}

static bool put_aside(WpRows *rows, uint64_t line, WpXy position, const WpPlaceView *place, GError **error)
{
    const size_t size = (sizeof(Doubted) + wp_place_record_size(place) + 7) / 8 * 8;
    Doubted *doubted = memset(wp_bytes_extend(&rows->doubted, size), 0, size);
    *doubted = (Doubted){.line = line, .size = size, .position = position};
    wp_place_record_write((WpPlace *)(doubted + 1), place);
    if (rows->doubted.size < DOUBTED_BLOCK) return true;
    const char *folder = rows->input->work_folder;
    const WpSpan block = wp_bytes_span(&rows->doubted);
    if (rows->doubted_file < 0) rows->doubted_file = wp_file_temporary(folder, error);
    wp_vector_push(&rows->doubted_blocks, block.size);
    rows->doubted.size = 0;
    return rows->doubted_file >= 0 && wp_file_write(rows->doubted_file, block, folder, error);
}

bool wp_rows_add(WpRows *rows, const WpRow *row, GError **error)
{
    WpPlaceView place = {.kind = WP_KIND_ROW, .id = ++rows->count, .tags = named_tags(rows, row)};
    if (place.tags.size > WP_PLACE_TAGS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "%s %" G_GUINT64_FORMAT ": the row is over the limit of 1 MiB",
                       rows->unit, row->line);
    if (row->fault || !row->geometry->paths.count)
        return reject(rows, row->line, row->fault ? row->fault : "it has no geometry");
    if (rows->keys && !take_key(rows, row, &place, error)) return false;
    const WpXy written = row->geometry->positions.items[0];
    if (rows->projection && row->geometry->positions.count == 1 && written.x == 0 && written.y == 0)
        return reject(rows, row->line, "it is at 0,0, which means that its position is unknown");
    if (rows->projection) wp_projection_apply(rows->projection, row->geometry);
    const WpXy first = row->geometry->positions.items[0];
    /* An edit means what it says, whichever others arrive with it. */
    if (!rows->input->update.deleted_keys && wp_census_add(&rows->census, first) && row->geometry->positions.count == 1)
        return put_aside(rows, row->line, first, &place, error);
    if (!wp_shape_make(&rows->shapes, row->geometry, &place.point, &place.shape))
        return reject_position(rows, row->line, first);
    if (rows->shapes.incomplete) rows->input->progress->counts[WP_COUNT_INCOMPLETE]++;
    return accept(rows, &place, error);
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
        if (entries[i - 1].key == entries[i].key)
            return wp_fail(error, WP_ERROR_INVALID,
                           "%s %" G_GUINT64_FORMAT ": the key \"%s\" %s %s %" G_GUINT64_FORMAT
                           ": mend one, or choose another key=",
                           rows->unit, second->line, second->key,
                           g_str_equal(first->key, second->key) ? "is also that of" : "gets the same id as the key of",
                           rows->unit, first->line);
    }
    return true;
}

static bool decide_block(WpRows *rows, GError **error)
{
    for (size_t at = 0; at < rows->doubted.size;) {
        const Doubted *doubted = (const Doubted *)(rows->doubted.data + at);
        at += doubted->size;
        WpPlaceView place = wp_place_view((const WpPlace *)(doubted + 1));
        if (wp_census_resolve(&rows->census, doubted->position, &place.point)) {
            if (!accept(rows, &place, error)) return false;
        } else if (doubted->position.x > 0) {
            reject_position(rows, doubted->line, doubted->position);
        } else {
            reject(rows, doubted->line,
                   "it is at 0,0, far from every other row, which means that its position is unknown");
        }
    }
    return true;
}

static bool decide(WpRows *rows, GError **error)
{
    uint64_t offset = 0;
    WP_FOR_EACH (size, &rows->doubted_blocks) {
        if (!wp_deadline_check(rows->input->deadline, error) || !decide_block(rows, error)) return false;
        rows->doubted.size = 0;
        if (!wp_file_read_at(rows->doubted_file, wp_bytes_extend(&rows->doubted, *size), *size, offset,
                             rows->input->work_folder, error))
            return false;
        offset += *size;
    }
    return decide_block(rows, error);
}

static bool check_all_keys(WpRows *rows, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(rows->keys, SLICE_ROWS, &slices, error)) return false;
    WP_FOR_EACH (slice, &slices) {
        g_autofree WpSortEntry *entries = wp_sorter_collect(rows->keys, *slice, by_line);
        if (!wp_deadline_check(rows->input->deadline, error) || !check_keys(rows, entries, slice->count, error))
            return false;
    }
    return true;
}

bool wp_rows_finish(WpRows *rows, GError **error)
{
    WpProgress *progress = rows->input->progress;
    if ((rows->keys && !check_all_keys(rows, error)) || !decide(rows, error)) return false;
    WP_FOR_EACH (bad, &rows->first_bad)
        wp_progress_bad_row(progress, bad->line, bad->reason);
    progress->counts[WP_COUNT_BAD_ROWS] += rows->bad_count - rows->first_bad.count;
    if (!wp_census_check(&rows->census, rows->projection != NULL, error)) return false;
    return !rows->count || rows->bad_count < (uint64_t)rows->count ||
           wp_fail(error, WP_ERROR_INVALID, "no row is a place. At %s %" G_GUINT64_FORMAT ", %s%s", rows->unit,
                   progress->bad_rows[0].line, progress->bad_rows[0].reason,
                   g_str_equal(rows->unit, "line")
                       ? ". If these are the wrong columns, name the right ones with lat= and lon="
                       : "");
}
