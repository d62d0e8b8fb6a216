#include "jobs/unchanged.h"
#include "base/source.h"
#include "jobs/options.h"
#include "store/versions.h"

static bool parts_are_sound(const WpSite *site, const WpManifest *manifest, const WpWatch *stop)
{
    /* HDFS checks its own blocks. */
    for (size_t part = 0; part < manifest->part_count && !site->store->remote; part++) {
        g_autoptr(GBytes) bytes = wp_part_read(site->store, manifest, part, stop, NULL);
        if (!bytes) return false;
    }
    return true;
}

static bool has_options(const WpManifest *manifest, const json_t *options)
{
    g_autoptr(json_t) for_tables = wp_options_for_tables(options);
    return g_str_equal(manifest->objects, "rows") ? json_equal(for_tables, json_object_get(manifest->json, "options"))
                                                  : g_str_equal(manifest->objects, wp_options_objects(options));
}

bool wp_import_is_unchanged(const WpSite *site, const WpManifest *manifest, const json_t *order, const WpWatch *stop)
{
    g_auto(WpSource) source = {.fd = -1};
    uint32_t crc;
    return has_options(manifest, json_object_get(order, "options")) &&
           wp_source_open(&source, wp_json_text(order, "path"), NULL) && source.size == manifest->source_size &&
           wp_source_crc32(&source, site->threads, stop, &crc, NULL) && crc == manifest->source_crc32 &&
           parts_are_sound(site, manifest, stop);
}
