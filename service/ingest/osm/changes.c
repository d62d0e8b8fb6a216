#include "ingest/osm/changes.h"
#include "codec/pbf/writer.h"
#include "ingest/attempt.h"
#include "ingest/osm/decoder.h"

enum { SLICE_CHANGES = 1 << 16, MEMORY_SHARES = 8 };

/* One version of an object. Its WpObjectRecord follows it. */
typedef struct {
    uint64_t turn : 63;
    uint64_t is_floor : 1; /* it is no object, and its version is the floor of one */
} Change;

static const WpPbfObject no_content;

static const WpObjectRecord *record_of(const Change *change)
{
    return (const WpObjectRecord *)(change + 1);
}

void wp_osm_changes_init(WpOsmChanges *changes, const WpReadContext *input)
{
    *changes = (WpOsmChanges){.input = input, .objects = {.fd = -1}, .deletions = {.fd = -1}, .added_from = UINT64_MAX};
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        changes->gathered[kind] = wp_sorter_new(input->work_folder, input->memory / MEMORY_SHARES, 1);
}

void wp_osm_changes_clear(WpOsmChanges *changes)
{
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++) {
        g_clear_pointer(&changes->gathered[kind], wp_sorter_free);
        wp_id_table_clear(&changes->versions[kind]);
    }
    wp_vector_clear(&changes->left_out);
    wp_vector_clear(&changes->blocks);
    g_clear_pointer(&changes->bounds, wp_bounds_free);
    wp_source_clear(&changes->objects);
    wp_source_clear(&changes->deletions);
}

static bool gather(WpOsmChanges *changes, WpObjectRecord head, const WpPbfObject *content, bool is_floor,
                   GError **error)
{
    if (head.is_deleted) content = &no_content;
    const size_t size = wp_object_record_size(content);
    Change *change = wp_sorter_add(changes->gathered[head.kind], 0, wp_id_key(head.id), sizeof *change + size, error);
    if (!change) return false;
    *change = (Change){.turn = changes->turn++, .is_floor = is_floor};
    wp_object_record_write((WpObjectRecord *)(change + 1), head, content);
    return !changes->input->update.attempt || wp_attempt_check_size(changes->input, changes->size += size, error);
}

static bool gather_from_diff(void *context, const WpOsmObject *object, GError **error)
{
    WpOsmChanges *changes = context;
    changes->diff_newest = MAX(changes->diff_newest, object->timestamp);
    return gather(changes,
                  (WpObjectRecord){.id = object->id,
                                   .version = object->version,
                                   .kind = object->kind,
                                   .is_deleted = object->is_deleted,
                                   .is_created = object->is_created},
                  object->content, false, error);
}

bool wp_osm_changes_add_logged(WpOsmChanges *changes, const WpChange *logged, GError **error)
{
    WpSpan rest = logged->sections[WP_SECTION_OBJECTS];
    for (const WpObjectRecord *record; (record = wp_object_record_take(&rest));) {
        const WpPbfObject content = wp_object_record_content(record);
        const WpObjectRecord floor = {.id = record->id, .version = record->floor, .kind = record->kind};
        if (!gather(changes, *record, &content, false, error) ||
            (!record->version && record->floor && !gather(changes, floor, &no_content, true, error)))
            return false;
    }
    return wp_deadline_check(changes->input->deadline, error);
}

bool wp_osm_changes_add_diff(WpOsmChanges *changes, WpOpenFile *diff, int64_t *newest, GError **error)
{
    const uint64_t first = changes->turn;
    changes->diff_newest = 0;
    if (!wp_osm_xml_parse(changes->input, diff, gather_from_diff, changes, error)) return false;
    *newest = changes->diff_newest < changes->old_before ? changes->diff_newest : 0;
    if (*newest) wp_vector_push(&changes->left_out, (WpTurns){first, changes->turn});
    return true;
}

static bool gather_block(WpOsmChanges *changes, WpPbfDecoder *decoder, const WpPbfObjects *block, WpKeptFile kept,
                         GError **error)
{
    g_auto(WpPbfObject) content = {0};
    WpPbfObjectInfo info;
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        for (size_t i = 0; i < wp_pbf_object_count(block, kind); i++)
            if (!wp_pbf_object_read(decoder, kind, i, &info, &content, error) ||
                !gather(
                    changes,
                    (WpObjectRecord){
                        .id = info.id, .version = info.version, .kind = kind, .is_deleted = kept != WP_KEPT_CHANGES},
                    &content, kept == WP_KEPT_FLOORS, error))
                return false;
    return true;
}

bool wp_osm_changes_add_pbf(WpOsmChanges *changes, const WpSource *pbf, WpKeptFile kept, GError **error)
{
    const WpReadContext *input = changes->input;
    g_autoptr(WpPbfFile) file = wp_pbf_file_open(pbf, input->deadline, error);
    if (!file) return false;
    WpPbfDecoder *decoder = wp_osm_decoder_new(input, file);
    bool added = true;
    for (size_t blob = 0; added && blob < file->blobs.count; blob++) {
        const WpPbfObjects *block = wp_pbf_decoder_load(decoder, blob, true, error);
        added =
            block && wp_deadline_check(input->deadline, error) && gather_block(changes, decoder, block, kept, error);
    }
    wp_pbf_decoder_free(decoder);
    return added;
}

static int by_turn(const void *left, const void *right)
{
    const Change *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

static bool write_change(WpPbfWriter *writer, const WpObjectRecord *record, GError **error)
{
    const WpPbfObject content = wp_object_record_content(record);
    return wp_pbf_writer_add(writer, record->kind, record->id, record->version, &content, error);
}

bool wp_change_check_unsaved(const WpObjectRecord *change, const WpObjectRecord *earlier, GError **error)
{
    return !change->is_created || change->id >= 0 || !earlier || earlier->is_deleted ||
           (!earlier->is_in_extract && wp_object_records_agree(earlier, change)) ||
           wp_refuse_shared_id(change->kind, change->id, error);
}

bool wp_refuse_shared_id(WpKind kind, int64_t id, GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID,
                   "the dataset has a %s %" G_GINT64_FORMAT " from another file. An editor gives negative ids anew in "
                   "each file, so one would replace the other: join the two in the editor, and import the result",
                   wp_kind_name(kind), id);
}

static bool is_left_out(const WpOsmChanges *changes, const Change *change)
{
    size_t low = 0, high = changes->left_out.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (changes->left_out.items[middle].end <= change->turn)
            low = middle + 1;
        else
            high = middle;
    }
    return low < changes->left_out.count && changes->left_out.items[low].first <= change->turn;
}

bool wp_osm_changes_list(WpOsmChanges *changes, WpKind kind, WpObjectRecords *records, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(changes->gathered[kind], SLICE_CHANGES, &slices, error)) return false;
    WP_FOR_EACH (slice, &slices) {
        g_autofree WpSortEntry *entries = wp_sorter_collect(changes->gathered[kind], *slice, by_turn);
        for (size_t i = 0; i < slice->count; i++)
            if (!is_left_out(changes, entries[i].record)) wp_vector_push(records, record_of(entries[i].record));
    }
    return true;
}

/* Chooses among the changes of one object, which are in turn. *newest stays NULL if all are left out. */
static bool choose_newest(WpOsmChanges *changes, const WpSortEntry *entries, size_t count,
                          const WpObjectRecord **newest, uint64_t *value, GError **error)
{
    const WpObjectRecord *before_job = NULL;
    for (const WpSortEntry *entry = entries; entry < entries + count; entry++) {
        const Change *change = entry->record;
        const WpObjectRecord *record = record_of(change), *earlier = *newest;
        if (is_left_out(changes, change)) continue;
        if (!wp_change_check_unsaved(record, earlier, error)) return false;
        if (record->is_created && record->id < 0 && !earlier) *value |= WP_CHANGE_IS_UNSAVED;
        if (change->is_floor)
            *value = wp_change_raise_floor(*value, record->version);
        else if (!record->version)
            *value = wp_change_raise_floor(*value, earlier ? earlier->version : 0);
        if (!change->is_floor && wp_change_replaces(record, earlier, (int32_t)(*value >> WP_CHANGE_FLOOR_SHIFT)))
            *newest = record;
        if (change->turn < changes->job_from) before_job = *newest;
    }
    if (*newest) *value |= (uint32_t)(*newest)->version;
    changes->has_effect |= *newest && wp_change_has_effect(*newest, before_job);
    return true;
}

static bool write_newest(WpOsmChanges *changes, WpKind kind, WpPbfWriter *objects, WpPbfWriter *deletions,
                         GError **error)
{
    const WpReadContext *input = changes->input;
    g_autoptr(WpSorter) gathered = g_steal_pointer(&changes->gathered[kind]);
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_id_table_init(&changes->versions[kind], gathered, input->work_folder, input->memory / MEMORY_SHARES,
                          input->deadline, error) ||
        !wp_sorter_cut(gathered, SLICE_CHANGES, &slices, error))
        return false;
    WpIdTable *versions = &changes->versions[kind];
    size_t kept = 0;
    WP_FOR_EACH (slice, &slices) {
        if (!wp_deadline_check(input->deadline, error)) return false;
        g_autofree WpSortEntry *entries = wp_sorter_collect(gathered, *slice, by_turn);
        for (size_t first = 0, end = 0; first < slice->count; first = end) {
            while (end < slice->count && entries[end].key == entries[first].key)
                end++;
            const WpObjectRecord *newest = NULL;
            uint64_t value = 0;
            if (!choose_newest(changes, entries + first, end - first, &newest, &value, error)) return false;
            if (!newest) continue;
            versions->ids[kept] = newest->id;
            versions->values[kept++] = value;
            if (!write_change(newest->is_deleted ? deletions : objects, newest, error)) return false;
        }
    }
    versions->count = kept;
    return wp_pbf_writer_flush(objects, error) && wp_pbf_writer_flush(deletions, error);
}

bool wp_osm_changes_finish(WpOsmChanges *changes, GError **error)
{
    const WpReadContext *input = changes->input;
    if (!wp_source_open_temporary(&changes->objects, input->work_folder, input->source, error) ||
        !wp_source_open_temporary(&changes->deletions, input->work_folder, input->source, error))
        return false;
    g_autoptr(WpPbfWriter) objects = wp_pbf_writer_new(changes->objects.fd),
                           deletions = wp_pbf_writer_new(changes->deletions.fd);
    wp_pbf_writer_list_blocks(objects, &changes->blocks, WP_KEPT_CHANGES);
    wp_pbf_writer_list_blocks(deletions, &changes->blocks, WP_KEPT_DELETIONS);
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        if (!write_newest(changes, kind, objects, deletions, error)) return false;
    wp_source_end_writing(&changes->objects);
    wp_source_end_writing(&changes->deletions);
    return true;
}

bool wp_osm_changes_write_floors(WpOsmChanges *changes, WpSource *pbf, GError **error)
{
    if (!wp_source_open_temporary(pbf, changes->input->work_folder, changes->input->source, error)) return false;
    g_autoptr(WpPbfWriter) writer = wp_pbf_writer_new(pbf->fd);
    wp_pbf_writer_list_blocks(writer, &changes->blocks, WP_KEPT_FLOORS);
    bool has_any = false;
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        for (size_t i = 0; i < changes->versions[kind].count; i++) {
            const uint64_t value = changes->versions[kind].values[i];
            const WpObjectRecord floor = {.id = changes->versions[kind].ids[i],
                                          .kind = kind,
                                          .version = (int32_t)(value >> WP_CHANGE_FLOOR_SHIFT)};
            if ((uint32_t)value || !floor.version) continue;
            if (!write_change(writer, &floor, error)) return false;
            has_any = true;
        }
    if (has_any && !wp_pbf_writer_flush(writer, error)) return false;
    wp_source_end_writing(pbf);
    return true;
}
