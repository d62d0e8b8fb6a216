#include "base/text.h"
#include "catalog/rollback.h"
#include "catalog/tidy.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "storage/visibility.h"

static json_t *describe(const WpRequest *request, WpVersion *version, GError **error)
{
    WpCatalog *catalog = request->api->catalog;
    const WpManifest *manifest = version->manifest;
    const bool index_complete = version->base->index_complete;
    const json_t *summary = index_complete ? wp_version_summary(version, &request->deadline, error) : NULL;
    if (index_complete && !summary) return NULL;
    json_t *dataset =
        json_pack("{s:s, s:I, s:o, s:s, s:s?, s:s, s:{s:I, s:I, s:I}, s:n, s:[]}", "name", manifest->dataset, "places",
                  (json_int_t)manifest->places, "bbox", wp_box_json(manifest->layers[WP_LAYER_PLACES].box), "version",
                  manifest->label, "attribution", manifest->attribution, "objects", manifest->objects, "sizes",
                  "source", (json_int_t)manifest->source_size, "parquet", (json_int_t)manifest->parquet_size, "index",
                  (json_int_t)(index_complete ? version->base->index_size : 0), "focus", "tags");
    json_object_set_new(dataset, "tz", manifest->time_zone ? json_string(manifest->time_zone) : json_null());
    json_object_update_new(
        dataset, json_pack("{s:s?, s:b, s:o?}", "key", wp_json_text(json_object_get(manifest->json, "options"), "key"),
                           "updatable", manifest->kept || manifest->keyed, "sequence",
                           manifest->position.has_sequence ? json_integer(manifest->position.sequence) : NULL));
    json_object_set_new(dataset, "public",
                        json_boolean(wp_is_public(wp_catalog_visibility(catalog, manifest->dataset), manifest)));
    for (WpLayer layer = WP_LAYER_STREETS; layer < WP_LAYER_END; layer++)
        json_object_set_new(dataset, wp_layer_name(layer), json_integer((json_int_t)manifest->layers[layer].rows));
    json_object_set_new(
        dataset, "roads",
        json_integer(wp_json_integer(json_object_get(version->base->manifest->json, "counts"), "roads")));
    json_t *read_as = json_pack("{s:s*}", "name", wp_json_text(manifest->json, "name_column"));
    for (const char *const *option =
             (const char *const[]){"lat", "lon", "position", "encoding", "delimiter", "crs", "source_layer", NULL};
         *option; option++)
        json_object_set(read_as, *option, json_object_get(json_object_get(manifest->json, "options"), *option));
    json_object_set_new(dataset, "read_as", read_as);
    json_object_set_new(dataset, "pending_changes", json_integer(manifest->pending_changes));
    if (summary) json_object_update_new(dataset, json_deep_copy(summary));
    return dataset;
}

static json_t *list_engines(const WpApi *api)
{
    const WpEngine *other = api->engine == api->hive_engine ? wp_local_engine() : api->hive_engine;
    return json_pack("[s, s*]", api->engine->name, other ? other->name : NULL);
}

bool wp_handle_dataset_list(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(request->api->catalog, &request->rights);
    g_autoptr(json_t) datasets = json_array();
    for (unsigned i = 0; i < versions->len; i++)
        if (json_array_append_new(datasets, describe(request, versions->pdata[i], error)) != 0) return false;
    if (request->wants_csv) return wp_reply_list(request, "datasets", datasets, "name places version bbox attribution");
    return wp_reply_json(request, json_pack("{s:O, s:b, s:o, s:o}", "datasets", datasets, "restricted",
                                            !request->rights.reads_all, "engines", list_engines(request->api),
                                            "problems", wp_catalog_problems(request->api->catalog, &request->rights)));
}

bool wp_handle_dataset(WpRequest *request, GError **error)
{
    g_autoptr(WpVersion) version = wp_catalog_pin(request->api->catalog, &request->rights, request->captures[0], error);
    return version && wp_reply_json(request, describe(request, version, error));
}

bool wp_handle_dataset_patch(WpRequest *request, GError **error)
{
    WpCatalog *catalog = request->api->catalog;
    const char *name = request->captures[0];
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(WpVersion) version = wp_catalog_pin(catalog, &request->rights, name, error);
    g_autoptr(json_t) body = version ? wp_json_parse(wp_bytes_span(&request->body), error) : NULL;
    if (!body) return false;
    const json_t *is_public = json_object_get(body, "public");
    if (!json_is_boolean(is_public) || json_object_size(body) != 1)
        return wp_fail(error, WP_ERROR_INVALID, "public: send {\"public\": true} or {\"public\": false}");
    return wp_catalog_set_visibility(catalog, name,
                                     json_is_true(is_public) ? WP_VISIBILITY_PUBLIC : WP_VISIBILITY_PRIVATE,
                                     &request->deadline, error) &&
           wp_handle_dataset(request, error);
}

bool wp_handle_dataset_delete(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    const char *name = request->captures[0];
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpVersion) version = wp_catalog_pin(api->catalog, &request->rights, name, &cause);
    const bool remains =
        wp_error_is(cause, WP_ERROR_NOT_FOUND) && wp_dataset_has_remains(api->storage, name, &request->deadline);
    if (!version && !remains && !wp_error_is(cause, WP_ERROR_DAMAGED)) return wp_fail_with(error, &cause);
    request->status = MHD_HTTP_NO_CONTENT;
    wp_job_queue_cancel_checkpoints(api->jobs, name);
    return wp_name_check("dataset", name, error) && wp_dataset_remove(api->storage, name, &request->deadline, error) &&
           wp_catalog_refresh(api->catalog, name, &request->deadline, error);
}

bool wp_request_sees_only_osm(const WpRequest *request, const char *dataset)
{
    return !wp_rights_allow(&request->rights, dataset, false) &&
           wp_catalog_visibility(request->api->catalog, dataset) != WP_VISIBILITY_PUBLIC;
}

bool wp_handle_versions(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    const char *name = request->captures[0];
    if (!wp_rights_allow(&request->rights, name, false)) {
        g_autoptr(WpVersion) current = wp_catalog_pin(request->api->catalog, &request->rights, name, error);
        if (!current) return false;
    }
    g_autoptr(json_t) versions = wp_dataset_versions(
        request->api->storage->store, name, wp_request_sees_only_osm(request, name), &request->deadline, error);
    return versions && wp_reply_list(request, "versions", versions, "version places source created current");
}

bool wp_handle_rollback(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    const WpSpan text = wp_text_trim(wp_bytes_span(&request->body));
    g_autoptr(json_t) body = text.size ? wp_json_parse(text, error) : json_object();
    if (!body || !wp_deadline_may_block(&request->deadline, error)) return false;
    const char *name = request->captures[0], *wanted = wp_json_text(body, "version");
    if (!json_is_object(body) || json_object_size(body) != (wanted != NULL))
        return wp_fail(error, WP_ERROR_INVALID,
                       "version: send {\"version\": \"ID\"}, or no body to undo the last change or import");
    /* Verifying the parts and building their index can take longer than a query may. */
    const WpDeadline *stopping = request->deadline.parent;
    g_autoptr(json_t) state = wp_dataset_roll_back(api->storage, name, wanted, stopping, error);
    if (!state) return false;
    g_message("rolled %s back to version %s", name, wp_json_text(state, "version"));
    request->deadline.at_us = 0;
    return wp_catalog_refresh(api->catalog, name, stopping, error) && wp_handle_dataset(request, error);
}
