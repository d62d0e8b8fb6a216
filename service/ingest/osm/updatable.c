#include "ingest/osm/updatable.h"
#include "ingest/osm/osm.h"
#include "storage/kept.h"

enum { EXTRACTS_MAX = 32, COPY_SIZE = 4 << 20 };

static bool add_kept(const WpReadContext *input, WpOsmChanges *changes, const char *name, GError **error)
{
    g_auto(WpSource) pbf = {.fd = -1};
    return wp_source_open_temporary(&pbf, input->work_folder, input->source, error) &&
           wp_kept_get_own(input->update.store, input->base, name, &pbf, input->deadline, error) &&
           wp_osm_changes_add_pbf(changes, &pbf, g_str_equal(name, "deletions"), error);
}

static bool add_later_diff(WpOsmChanges *changes, const char *path, GError **error)
{
    g_auto(WpSource) source = {.fd = -1};
    g_auto(WpOpenFile) file = {0};
    if (!wp_source_open(&source, path, error)) return false;
    return (wp_open_file(&file, &source, NULL, error) &&
            (file.format == WP_FORMAT_OSM_CHANGE || wp_fail(error, WP_ERROR_INVALID, "it is not an OSM diff")) &&
            wp_osm_changes_add_diff(changes, &file, error)) ||
           wp_fail_within(error, "%s: ", source.name);
}

static bool gather_changes(const WpReadContext *input, WpOpenFile *diff, WpOsmChanges *changes, GError **error)
{
    if (!add_kept(input, changes, "changes", error) || !add_kept(input, changes, "deletions", error) ||
        (diff && !wp_osm_changes_add_diff(changes, diff, error)))
        return false;
    for (char **path = input->update.more_diffs; path && *path; path++)
        if (!add_later_diff(changes, *path, error)) return false;
    return wp_osm_changes_finish(changes, error);
}

/* PBFs that are joined end to end are one PBF. */
static bool join_extracts(const WpReadContext *input, const WpSource *added, WpSource *joined, GError **error)
{
    if (!wp_source_open_temporary(joined, input->work_folder, input->source, error) ||
        !wp_kept_get_extracts(input->update.store, input->base, joined, input->deadline, error))
        return false;
    g_auto(WpBytes) piece = {0};
    for (uint64_t offset = 0; added && offset < added->size; offset += COPY_SIZE)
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

/* The same changes always give the same bytes. */
static bool adds_nothing(const WpReadContext *input, const WpOsmChanges *changes)
{
    bool is_empty = true;
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        is_empty &= !changes->versions[kind].count;
    return is_empty || (is_kept_as(input, &changes->objects, json_object_get(input->kept, "changes")) &&
                        is_kept_as(input, &changes->deletions, json_object_get(input->kept, "deletions")));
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

static bool keep_extract(WpReadContext *input, const WpSource *extract, GError **error)
{
    g_autofree char *folder = wp_kept_extract_folder(input->options->dataset, input->update.version);
    json_t *kept = wp_kept_put(input->update.store, folder, extract, input->deadline, error);
    if (!kept) return false;
    json_object_update_new(kept, json_pack("{s:s, s:s}", "version", input->update.version, "name", extract->name));
    json_array_append_new(json_object_get(input->kept, "extracts"), kept);
    return true;
}

static bool keep_own(WpReadContext *input, const char *name, const WpSource *pbf, GError **error)
{
    g_autofree char *folder = wp_kept_own_folder(input->options->dataset, input->update.version, name);
    json_t *kept = wp_kept_put(input->update.store, folder, pbf, input->deadline, error);
    return kept && json_object_set_new(input->kept, name, kept) == 0;
}

bool wp_read_updatable(WpReadContext *input, const WpSource *extract, WpOpenFile *diff, GError **error)
{
    input->kept = input->base ? json_deep_copy(input->base->kept) : json_pack("{s:[]}", "extracts");
    if (!input->base)
        return wp_read_osm(input, extract, NULL, error) && (input->preview || keep_extract(input, extract, error));
    g_auto(WpSource) joined = {.fd = -1};
    g_auto(WpOsmChanges) changes;
    wp_osm_changes_init(&changes, input);
    if ((extract && !check_added(input, json_object_get(input->kept, "extracts"), &extract, error)) ||
        !gather_changes(input, diff, &changes, error))
        return false;
    input->unchanged = !extract && !input->preview && adds_nothing(input, &changes);
    if (input->unchanged) return true;
    if (!join_extracts(input, extract, &joined, error) || !wp_read_osm(input, &joined, &changes, error)) return false;
    return input->preview ||
           ((!extract || keep_extract(input, extract, error)) && keep_own(input, "changes", &changes.objects, error) &&
            keep_own(input, "deletions", &changes.deletions, error));
}
