#include "ingest/update.h"
#include "base/text.h"
#include "ingest/attempt.h"
#include "ingest/inherit.h"

/* These say what the dataset holds, so an update cannot give them otherwise. */
#define FIXED_OPTIONS "objects keep roads bbox key updatable tz"
/* These would silently misread a file of another format. */
#define FORMAT_OPTIONS "encoding delimiter quote crs source_layer"
#define POSITION_OPTIONS "lat lon position"

static bool check_fit(const WpReadContext *input, WpFormat format, GError **error)
{
    const WpManifest *published = input->update.published;
    const char *dataset = input->options->dataset;
    const bool is_osm = wp_format_is_osm(format);
    if (!published && input->update.deleted_keys)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "the dataset %s was removed", dataset);
    if (!published && format == WP_FORMAT_OSM_CHANGE)
        return wp_fail(error, WP_ERROR_INVALID,
                       "this is an OSM diff, and there is no dataset %s to apply it to: give dataset=NAME of an "
                       "extract that was imported with updatable=true",
                       dataset);
    if (!published)
        return is_osm || input->options->key ||
               wp_fail(error, WP_ERROR_INVALID, "mode: rows are added by their key, so name its column with key=");
    if (is_osm == wp_manifest_is_table(published) && format != WP_FORMAT_OSM_CHANGE)
        return wp_fail(error, WP_ERROR_INVALID, "mode: %s holds %s, and this file has %s: choose another dataset",
                       dataset, is_osm ? "rows" : "OSM data", is_osm ? "OSM data" : "rows");
    if (is_osm)
        return published->kept ||
               wp_fail(error, WP_ERROR_INVALID,
                       "%s has no kept extract to update: import its extract again with updatable=true", dataset);
    return published->keyed ||
           wp_fail(error, WP_ERROR_INVALID,
                   "mode: the rows of %s have no key to be told apart by: import it again with key=COLUMN", dataset);
}

static bool is_inherited(const WpReadContext *input, const char *name)
{
    const WpImportOptions *given = input->options;
    const char *first_format = wp_json_text(input->base->json, "source_format");
    if (input->update.deleted_keys) return wp_words_contain(FIXED_OPTIONS " name geocode address", name);
    if (wp_words_contain(FORMAT_OPTIONS, name)) return g_strcmp0(first_format, input->result.format) == 0;
    return !wp_words_contain(POSITION_OPTIONS, name) ||
           !(given->lat || given->lon || given->position || g_strcmp0(first_format, "postgresql") == 0);
}

static bool is_alike(const json_t *a, const json_t *b)
{
    return json_is_string(a) && json_is_string(b) ? g_ascii_strcasecmp(json_string_value(a), json_string_value(b)) == 0
                                                  : json_equal(a, b);
}

static bool inherit(WpReadContext *input, json_t *stored, bool is_osm, GError **error)
{
    g_autoptr(json_t) options = wp_import_options_json(input->options, 0);
    const char *name;
    json_t *value;
    g_autoptr(json_t) bearing = wp_import_options_json(input->options, is_osm ? WP_FOR_OSM : WP_FOR_CSV);
    json_object_set(bearing, "tz", json_object_get(options, "tz"));
    json_object_foreach (bearing, name, value)
        if (input->base && wp_words_contain(FIXED_OPTIONS, name) && !is_alike(value, json_object_get(stored, name)))
            return wp_fail(
                error, WP_ERROR_INVALID,
                "%s: an update keeps that of its dataset, so leave it out, or import the whole dataset again", name);
    json_object_foreach (stored, name, value)
        if (!json_object_get(options, name) && (!input->base || is_inherited(input, name)))
            json_object_set(options, name, value);
    json_object_foreach (options, name, value)
        if (!wp_import_options_set_json(&input->inherited, name, value, error)) return false;
    input->options = &input->inherited;
    return true;
}

bool wp_update_plan(WpReadContext *input, WpFormat format, GError **error)
{
    const bool is_osm = wp_format_is_osm(format), is_update = input->options->adds || format == WP_FORMAT_OSM_CHANGE;
    if (input->update.wants_diff && format != WP_FORMAT_OSM_CHANGE)
        return wp_fail(error, WP_ERROR_INVALID, "%s is not an OSM diff", input->source->name);
    if (!input->update.store && (is_update || input->options->updatable))
        return wp_fail(error, WP_ERROR_INVALID,
                       "an update needs the store, so use `waypost import` in place of `pump`");
    if (input->update.attempt && !is_update) return wp_attempt_decline(input, "it replaces the dataset", error);
    if (!is_update) return wp_replacement_inherit(input, is_osm, error);
    if (input->update.published && !input->update.indexes)
        return wp_fail(error, WP_ERROR_DAMAGED,
                       "%s is damaged, and `waypost check` says where: restore it, or import the whole dataset again",
                       input->options->dataset);
    if (input->options->reset)
        return wp_fail(error, WP_ERROR_INVALID,
                       "reset: it is for a file that replaces the dataset, and this one updates it");
    if (!check_fit(input, format, error)) return false;
    const WpManifest *base = input->base = input->update.published;
    if (base) wp_read_add_attribution(input, base->attribution);
    /* A dataset that begins by adding an extract is meant to take more. */
    g_autoptr(json_t) stored = base ? json_deep_copy(json_object_get(base->json, "options"))
                                    : json_pack("{s:s*}", "updatable", is_osm ? "true" : NULL);
    if (base && is_osm) json_object_set_new(stored, "objects", json_string(base->objects));

    return inherit(input, stored, is_osm, error);
}

WpIndex *wp_update_index(const WpReadContext *input, WpLayer layer, GError **error)
{
    WpIndex *index = input->update.indexes[layer];
    WpCheckedFile *directory;
    return wp_index_directory(index, &directory, input->deadline, error) &&
                   (directory ||
                    wp_index_complete(wp_index_base(index), input->threads, &(uint64_t){0}, input->deadline, error))
               ? index
               : NULL;
}
