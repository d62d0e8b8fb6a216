#include "jobs/unchanged.h"
#include "base/source_folder.h"
#include "catalog/tidy.h"
#include "ingest/inherit.h"
#include "ingest/options.h"
#include "model/place_rule.h"
#include "storage/versions.h"

/* The members of a manifest that tell what it was made from, and how. */
static json_t *describe_source(const WpManifest *manifest)
{
    const json_t *json = manifest->json;
    return json_pack("{s:s, s:O, s:s, s:O*, s:O*}", "version", manifest->version, "source",
                     json_object_get(json, "source"), "objects", manifest->objects, "options",
                     json_object_get(json, "options"), "public", json_object_get(json, "public"));
}

void wp_last_file_note(WpStore *store, WpLease *lease, const char *dataset, const char *version,
                       const WpDeadline *deadline)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, version, deadline, &error);
    g_auto(WpHistory) history = {0};
    if (manifest && wp_history_read(store, dataset, &history, deadline, &error)) {
        json_decref(history.last_file);
        history.last_file = describe_source(manifest);
        if (wp_history_write(store, lease, dataset, &history, deadline, &error)) return;
    }
    g_warning("cannot note which file %s was made from: %s", dataset, error->message);
}

typedef struct {
    WpSource source;
    const WpImportOptions *options;
    unsigned threads;
    bool has_crc32;
    uint32_t crc32;
} File;

static void file_clear(File *file)
{
    wp_source_clear(&file->source);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(File, file_clear)

static bool is_same(File *file, const json_t *described, const WpDeadline *deadline)
{
    const char *objects = wp_json_text(described, "objects");
    const json_t *source = json_object_get(described, "source");
    g_auto(WpImportOptions) inherited = {0};
    if (!wp_options_inherit(&inherited, file->options, described, g_strcmp0(objects, "rows") != 0, NULL)) return false;
    const json_t *was_public = json_object_get(described, "public");
    if (inherited.visibility && was_public != json_boolean(inherited.visibility == WP_VISIBILITY_PUBLIC)) return false;
    g_autoptr(json_t) options = wp_import_options_for_manifest(&inherited, objects);
    const bool same_objects =
        g_strcmp0(objects, "rows") == 0 || g_strcmp0(objects, wp_objects_name(inherited.rule.objects)) == 0;
    if (!same_objects || !json_equal(options, json_object_get(described, "options")) ||
        !wp_json_text(described, "version") || (uint64_t)wp_json_integer(source, "size") != file->source.size)
        return false;
    if (!file->has_crc32) file->has_crc32 = wp_source_crc32(&file->source, file->threads, deadline, &file->crc32, NULL);
    return file->has_crc32 && file->crc32 == wp_json_integer(source, "crc32");
}

/* As after a plain `import`. Without the note, a start after the next upload would undo that. */
static void note_published(const WpStorage *storage, const WpManifest *published, const WpDeadline *deadline)
{
    g_autoptr(WpLease) lease = wp_dataset_lease(storage, published->dataset, deadline, NULL);
    if (lease) wp_last_file_note(storage->store, lease, published->dataset, published->version, deadline);
}

/* The id of the version that makes an import needless, or NULL. A damaged one does not, since an import is its cure,
 * and nor does one that an older rule made. */
static const char *find_same(const WpStorage *storage, File *file, const WpManifest *published, const json_t *last_file,
                             const WpDeadline *deadline)
{
    g_autoptr(json_t) described = describe_source(published);
    if (!is_same(file, described, deadline))
        return is_same(file, last_file, deadline) ? wp_json_text(last_file, "version") : NULL;
    if (!wp_manifest_is_table(published) && wp_json_integer(published->json, "rule") != WP_PLACE_RULE_REVISION)
        return NULL;
    g_autoptr(GError) error = NULL;
    if (!wp_version_verify(storage->store, published, wp_verify_usual_depth(storage->store), deadline, &error) &&
        wp_error_is_lost(error))
        return NULL;
    if (!is_same(file, last_file, deadline)) note_published(storage, published, deadline);
    return published->version;
}

bool wp_last_file_compare(const WpStorage *storage, WpJobSpec *spec, unsigned threads, char **unchanged_in,
                          const WpDeadline *deadline, GError **error)
{
    g_auto(File) file = {.source = {.fd = -1}, .options = &spec->options, .threads = threads};
    const char *dataset = spec->options.dataset;
    g_auto(WpHistory) history = {0};
    if (!wp_source_open_file_or_folder(&file.source, spec->path, false, error) ||
        !wp_history_read(storage->store, dataset, &history, deadline, error))
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpManifest) published =
        *history.current ? wp_manifest_read(storage->store, dataset, history.current, deadline, &cause) : NULL;
    if (cause && !wp_error_is_lost(cause)) return wp_fail_with(error, &cause);
    *unchanged_in = published ? g_strdup(find_same(storage, &file, published, history.last_file, deadline)) : NULL;
    spec->if_changed = true;
    /* The dataset did come from this file, whatever was uploaded to it since. */
    if (g_strcmp0(wp_json_text(json_object_get(history.last_file, "source"), "name"), file.source.name) == 0)
        spec->name_origin = WP_NAME_GIVEN;
    return true;
}

bool wp_source_is_published(const WpSource *source, const WpImportOptions *options, const WpManifest *manifest,
                            unsigned threads, const WpDeadline *deadline)
{
    g_autoptr(json_t) described = describe_source(manifest);
    return is_same(&(File){.source = *source, .options = options, .threads = threads}, described, deadline);
}
