#include "ingest/inherit.h"
#include "base/text.h"

/* A dataset's time zone is assumed to reach one degree beyond its box. A file fits if a tenth of its places lie there.
 */
enum { ZONE_MARGIN_E7 = 10000000, PLACES_FOR_ONE_IN_ZONE = 10 };

/* An added extract is meant to lie beside the dataset, so its margin is 15 degrees, the width of one time zone. */
enum { ADDED_ZONE_MARGIN_E7 = 150000000 };

static WpBox zone_around(const WpManifest *manifest, int32_t margin)
{
    const WpBox box = manifest->layers[WP_LAYER_PLACES].box;
    return wp_box_is_empty(box) ? WP_BOX_WORLD
                                : (WpBox){box.west - margin, box.south - margin, box.east + margin, box.north + margin};
}

void wp_added_extract_inherit(WpReadContext *input)
{
    input->zone = zone_around(input->base, ADDED_ZONE_MARGIN_E7);
    input->adds_extract = true;
}

const char *wp_inheritable_options(bool is_osm)
{
    return is_osm ? "objects keep roads updatable bbox tz" : "key name bbox tz geocode address";
}

bool wp_options_inherit(WpImportOptions *out, const WpImportOptions *given, const json_t *earlier, bool is_osm,
                        GError **error)
{
    g_autoptr(json_t) options = wp_import_options_json(given, 0), stored = json_object();
    if (!given->reset) json_object_update(stored, json_object_get(earlier, "options"));
    const char *objects = given->reset ? NULL : wp_json_text(earlier, "objects"), *name;
    if (objects && wp_words_contain("pois nodes", objects))
        json_object_set_new(stored, "objects", json_string(objects));
    if (g_strcmp0(wp_json_text(stored, "updatable"), "true") != 0) json_object_del(stored, "updatable");

    json_t *value;
    json_object_foreach (stored, name, value)
        if (!json_object_get(options, name) && wp_words_contain(wp_inheritable_options(is_osm), name))
            json_object_set(options, name, value);
    json_object_foreach (options, name, value)
        if (!wp_import_options_set_json(out, name, value, error)) return false;
    return true;
}

bool wp_replacement_inherit(WpReadContext *input, bool is_osm, GError **error)
{
    const WpManifest *published = input->update.published;
    if (!published) return true;
    if (!wp_options_inherit(&input->inherited, input->job_options, published->json, is_osm, error)) return false;
    input->options = &input->inherited;

    uint32_t inherited = 0;
    for (const WpImportOption *option = wp_import_options; option->name; option++)
        inherited |= (uint32_t)wp_read_inherits(input, option->name) << (option - wp_import_options);
    input->progress->inherited = inherited;

    input->zone = zone_around(published, ZONE_MARGIN_E7);
    return true;
}

bool wp_read_set_default(WpReadContext *input, const char *name, const char *value, GError **error)
{
    if (input->options != &input->inherited &&
        !wp_options_inherit(&input->inherited, input->job_options, NULL, false, error))
        return false;
    input->options = &input->inherited;
    return wp_import_options_set(&input->inherited, name, value, error);
}

bool wp_inherited_check_fit(const WpReadContext *input, GError **error)
{
    if (input->base && !input->adds_extract) return true;
    const WpProgress *progress = input->progress;
    if (!input->base && wp_read_inherits(input, "bbox") && !progress->counts[WP_COUNT_PLACES] &&
        progress->counts[WP_COUNT_OUTSIDE_BBOX])
        return wp_fail(error, WP_ERROR_INVALID, "bbox: it holds none of the file's places");

    uint64_t places = 0, in_zone = 0;
    for (unsigned thread = 0; thread < input->threads; thread++) {
        places += input->tallies[thread].places;
        in_zone += input->tallies[thread].places_in_zone;
    }
    for (WpLayer layer = 0; input->base && layer < WP_LAYER_END; layer++) {
        places -= MIN(places, input->base->layers[layer].rows);
        in_zone -= MIN(in_zone, input->base->layers[layer].rows);
    }
    if (wp_read_inherits(input, "tz") && PLACES_FOR_ONE_IN_ZONE * in_zone < places)
        return wp_fail(error, WP_ERROR_INVALID,
                       "tz: the file's places lie far from the dataset's, so their clock may differ%s",
                       input->base ? ": if it is the same, give tz again" : "");
    return true;
}

void wp_inherited_explain(const WpReadContext *input, GError **error)
{
    if (input->base || !wp_error_is(*error, WP_ERROR_INVALID)) return;
    WP_FOR_EACH (option, &input->options->given) {
        g_autofree char *as_subject = g_strconcat(option->name, ":", NULL),
                        *as_cure = g_strconcat(" ", option->name, "=", NULL);
        if (!(input->progress->inherited >> (wp_import_option_find(option->name) - wp_import_options) & 1) ||
            !(g_str_has_prefix((*error)->message, as_subject) || strstr((*error)->message, as_cure)))
            continue;
        g_autoptr(GError) cause = g_steal_pointer(error);
        wp_error_set(error, WP_ERROR_INVALID,
                     "%s. %s=%.100s was inherited from the dataset: give the file's own, or reset=true (on the command "
                     "line, --reset)",
                     cause->message, option->name, option->value);
        return;
    }
}
