#include "ingest/osm/updatable.h"
#include "ingest/osm/logged_diff.h"
#include "ingest/osm/members.h"
#include "ingest/osm/osm.h"
#include "storage/kept.h"

enum { EXTRACTS_MAX = 32, COPY_SIZE = 4 << 20 };

static bool add_kept(const WpReadContext *input, WpOsmChanges *changes, WpKeptFile file, GError **error)
{
    g_auto(WpSource) pbf = {.fd = -1};
    return wp_source_open_temporary(&pbf, input->work_folder, input->source, error) &&
           wp_kept_get_own(input->update.store, input->base, file, &pbf, input->deadline, error) &&
           wp_osm_changes_add_pbf(changes, &pbf, file, error);
}

static json_t *checksum_of(const WpReadContext *input, const WpSource *source, GError **error)
{
    uint32_t crc;
    return wp_source_crc32(source, input->threads, input->deadline, &crc, error)
               ? json_sprintf("%" G_GUINT64_FORMAT " %08x", source->size, crc)
               : NULL;
}

/* Versions cannot always tell which of two changes is the later, since an editor leaves them as they were. So a diff
 * that was applied before is known by its bytes. */
static bool note_diff(WpReadContext *input, bool *is_known, GError **error)
{
    g_autoptr(json_t) checksum = checksum_of(input, input->source, error);
    if (!checksum) return false;
    const json_t *known = json_object_get(input->result.kept, "diffs");
    for (size_t i = 0; i < json_array_size(known); i++)
        *is_known |= json_equal(checksum, json_array_get(known, i));
    if (*is_known) return true;
    wp_kept_add_diff(input->result.kept, checksum);
    input->result.new_diff = g_steal_pointer(&checksum);
    return true;
}

static bool add_diff(WpOsmChanges *changes, WpOpenFile *diff, GError **error)
{
    int64_t newest;
    if (!wp_osm_changes_add_diff(changes, diff, &newest, error)) return false;
    if (!newest || changes->input->update.skips_old_diffs) return true;
    g_autoptr(GDateTime) its = g_date_time_new_from_unix_utc(newest),
                         ours = g_date_time_new_from_unix_utc(changes->old_before);
    g_autofree char *its_text = g_date_time_format_iso8601(its),
                    *our_text = ours ? g_date_time_format_iso8601(ours) : g_strdup("later");
    return wp_fail(error, WP_ERROR_CONFLICT,
                   "the diff is older than the extract, and could bring back what was deleted since: its newest object "
                   "is from %s, and "
                   "the extract from %s. To apply it all the same, add force=true (on the command line, --force)",
                   its_text, our_text);
}

static bool add_later_diff(WpOsmChanges *changes, const char *path, GError **error)
{
    g_auto(WpSource) source = {.fd = -1};
    g_auto(WpOpenFile) file = {0};
    if (!wp_source_open(&source, path, error)) return false;
    return (wp_open_file(&file, &source, NULL, error) &&
            (file.format == WP_FORMAT_OSM_CHANGE || wp_fail(error, WP_ERROR_INVALID, "it is not an OSM diff")) &&
            add_diff(changes, &file, error)) ||
           wp_fail_prefixed(error, "%s: ", source.name);
}

static bool gather_earlier(const WpReadContext *input, WpOsmChanges *changes, GError **error)
{
    for (WpKeptFile file = 0; file <= WP_KEPT_FLOORS; file++)
        if (!add_kept(input, changes, file, error)) return false;
    WP_FOR_EACH (logged, &input->update.pending)
        if (!wp_osm_changes_add_logged(changes, logged, error)) return false;
    changes->job_from = changes->turn;
    return true;
}

static bool gather_diffs(WpReadContext *input, WpOpenFile *diff, WpOsmChanges *changes, GError **error)
{
    bool is_known = false;
    if (diff && !note_diff(input, &is_known, error)) return false;
    if (diff && (!is_known || input->options->force) && !add_diff(changes, diff, error)) return false;
    for (char **path = input->update.more_diffs; path && *path; path++)
        if (!add_later_diff(changes, *path, error)) return false;
    return true;
}

/* A manifest of format 2 does not say where and when its extracts are, so the first update finds out. */
static bool fetch_extracts(const WpReadContext *input, WpSource *joined, GError **error)
{
    if (joined->fd >= 0) return true;
    if (!wp_source_open_temporary(joined, input->work_folder, input->source, error) ||
        !wp_kept_get_extracts(input->update.store, input->base, joined, input->deadline, error))
        return false;
    const json_t *extracts = json_object_get(input->result.kept, "extracts");
    WpSource one = *joined;
    for (size_t i = 0; i < json_array_size(extracts); i++, one.offset += one.size) {
        json_t *extract = json_array_get(extracts, i);
        one.size = wp_json_integer(extract, "size");
        if (!json_object_get(extract, "bbox") && !wp_extract_describe(input, &one, extract, error)) return false;
    }
    return true;
}

/* PBFs that are joined end to end are one PBF. */
static bool append_extract(const WpReadContext *input, const WpSource *added, WpSource *joined, GError **error)
{
    g_auto(WpBytes) piece = {0};
    for (uint64_t offset = 0; offset < added->size; offset += COPY_SIZE)
        if (!wp_deadline_check(input->deadline, error) || !wp_source_read(added, offset, COPY_SIZE, &piece, error) ||
            !wp_file_write(joined->fd, wp_bytes_span(&piece), "a copy of the kept source", error))
            return false;
    wp_source_end_writing(joined);
    return true;
}

static bool is_kept_as(const WpReadContext *input, const WpSource *source, const json_t *kept)
{
    uint32_t crc;
    return (uint64_t)wp_json_integer(kept, "size") == source->size &&
           wp_source_crc32(source, input->threads, input->deadline, &crc, NULL) &&
           wp_json_integer(kept, "crc32") == crc;
}

/* Sets *extract to NULL if the dataset has those very bytes already. */
static bool check_added(const WpReadContext *input, const json_t *extracts, const WpSource **extract, GError **error)
{
    g_autoptr(WpPbfFile) whole = wp_pbf_file_open(*extract, input->deadline, error);
    if (!whole) return false;
    for (size_t i = 0; *extract && i < json_array_size(extracts); i++)
        if (is_kept_as(input, *extract, json_array_get(extracts, i))) *extract = NULL;
    return !*extract || json_array_size(extracts) < EXTRACTS_MAX ||
           wp_fail(error, WP_ERROR_TOO_LARGE,
                   "the dataset has %d extracts, which is the limit: join them with `osmium merge`, and import that",
                   EXTRACTS_MAX);
}

/* Lists the job's extract among the kept ones. */
static json_t *describe_added(const WpReadContext *input, const WpSource *extract, GError **error)
{
    json_t *description = json_pack("{s:s, s:s}", "version", input->update.version, "name", extract->name);
    json_array_append_new(json_object_get(input->result.kept, "extracts"), description);
    return wp_extract_describe(input, extract, description, error) ? description : NULL;
}

static bool check_meets_bbox(const WpReadContext *input, const json_t *description, GError **error)
{
    const WpExtent extent = wp_extract_extent(description), *bbox = &input->options->bbox;
    bool meets = !bbox->count || !extent.count;
    for (unsigned i = 0; i < extent.count; i++)
        meets |= wp_extent_cover(bbox, extent.boxes[i]) != WP_COVERAGE_NONE;
    return meets || wp_fail(error, WP_ERROR_INVALID,
                            "bbox: the extract lies wholly outside the dataset's, so it would add nothing. Import the "
                            "dataset again with a wider bbox, or give this file another dataset");
}

static bool keep_extract(WpReadContext *input, const WpSource *extract, json_t *description, GError **error)
{
    g_autofree char *folder = wp_kept_extract_folder(input->options->dataset, input->update.version);
    json_t *kept = wp_kept_put(input->update.store, folder, extract, input->deadline, error);
    return kept && json_object_update_new(description, kept) == 0;
}

static bool keep_own(WpReadContext *input, WpKeptFile file, const WpSource *pbf, GError **error)
{

    g_autofree char *folder = wp_kept_own_folder(input->options->dataset, input->update.version, file);
    json_t *kept = wp_kept_put(input->update.store, folder, pbf, input->deadline, error);
    return kept && json_object_set_new(input->result.kept, wp_kept_name(file), kept) == 0;
}

static bool keep_changes(WpReadContext *input, WpOsmChanges *changes, GError **error)
{
    g_auto(WpSource) floors = {.fd = -1};
    return keep_own(input, WP_KEPT_CHANGES, &changes->objects, error) &&
           keep_own(input, WP_KEPT_DELETIONS, &changes->deletions, error) &&
           wp_osm_changes_write_floors(changes, &floors, error) && keep_own(input, WP_KEPT_FLOORS, &floors, error);
}

/* The blocks of the changes are listed after those of the extracts. */
static bool keep_tables(WpReadContext *input, WpLookupTables *tables, const WpBlockRanges *of_changes, GError **error)
{
    g_auto(WpSource) links = {.fd = -1}, members = {.fd = -1}, blocks = {.fd = -1};
    WP_FOR_EACH (block, of_changes)
        wp_vector_push(&tables->blocks, *block);
    return wp_source_open_temporary(&links, input->work_folder, input->source, error) &&
           wp_lookup_tables_write_links(tables, &links, input->deadline, error) &&
           keep_own(input, WP_KEPT_LINKS, &links, error) &&
           wp_source_open_temporary(&members, input->work_folder, input->source, error) &&
           wp_lookup_tables_write_members(tables, &members, input->deadline, error) &&
           keep_own(input, WP_KEPT_MEMBERS, &members, error) &&
           wp_source_open_bytes(&blocks, "list of blocks", WP_SPAN_OF_VECTOR(&tables->blocks), error) &&
           keep_own(input, WP_KEPT_BLOCKS, &blocks, error);
}

static bool read_first(WpReadContext *input, const WpSource *extract, GError **error)
{
    input->result.kept = json_pack("{s:[]}", "extracts");
    g_auto(WpLookupTables) tables = wp_lookup_tables_new(input);
    if (!wp_read_osm(input, extract, NULL, &tables, error)) return false;
    if (input->preview) return true;
    json_t *description = describe_added(input, extract, error);
    return description && keep_extract(input, extract, description, error) &&
           keep_tables(input, &tables, &(WpBlockRanges){0}, error);
}

bool wp_read_updatable(WpReadContext *input, const WpSource *extract, WpOpenFile *diff, GError **error)
{
    if (!input->base) return read_first(input, extract, error);
    input->result.kept = json_deep_copy(input->base->kept);
    const json_t *extracts = json_object_get(input->result.kept, "extracts");
    g_auto(WpSource) joined = {.fd = -1};
    if ((input->base->format < 3 && !fetch_extracts(input, &joined, error)) ||
        (extract && !check_added(input, extracts, &extract, error)))
        return false;

    g_auto(WpOsmChanges) changes;
    wp_osm_changes_init(&changes, input);
    changes.old_before = input->options->force ? 0 : wp_extracts_timestamp(extracts);
    if (input->update.attempt) {
        changes.bounds = wp_bounds_new(input, extracts);
        return gather_diffs(input, diff, &changes, error) && wp_osm_log_diffs(&changes, error);
    }
    if (!gather_earlier(input, &changes, error) || !gather_diffs(input, diff, &changes, error) ||
        !wp_osm_changes_finish(&changes, error))
        return false;
    input->result.unchanged = !extract && !input->preview && !input->update.is_checkpoint && !changes.has_effect;
    if (input->result.unchanged) return true;

    if (!fetch_extracts(input, &joined, error)) return false;
    json_t *added = extract ? describe_added(input, extract, error) : NULL;
    if (extract) changes.added_from = joined.size;
    if (extract &&
        (!added || !check_meets_bbox(input, added, error) || !append_extract(input, extract, &joined, error)))
        return false;
    changes.bounds = wp_bounds_new(input, extracts);
    g_auto(WpLookupTables) tables = wp_lookup_tables_new(input);
    if (!wp_read_osm(input, &joined, &changes, &tables, error)) return false;
    return input->preview ||
           ((!extract || keep_extract(input, extract, added, error)) && keep_changes(input, &changes, error) &&
            keep_tables(input, &tables, &changes.blocks, error));
}
