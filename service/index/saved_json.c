#include "index/saved_json.h"
#include "base/files.h"
#include "index/part_file.h"

/* The file is the JSON and then its CRC-32, which starts from the identity of the parts. */
json_t *wp_index_saved_json(WpIndex *index, const char *name, WpSegmentsSurvey survey, const WpDeadline *deadline,
                            GError **error)
{
    index = wp_index_base(index);
    const WpLayerInfo *layer = wp_index_layer(index);
    g_autofree char *path = g_build_filename(wp_index_folder(index), name, NULL);
    const uint32_t identity = wp_index_identity(layer->parts, layer->part_count, g_str_hash(name));
    g_autoptr(GBytes) saved = wp_file_map(path, NULL);
    if (saved && g_bytes_get_size(saved) > 4) {
        const WpSpan text = {wp_span_of_gbytes(saved).data, g_bytes_get_size(saved) - 4};
        if (wp_crc32(identity, text) == wp_load_u32(text.data + text.size)) return wp_json_parse(text, error);
    }
    WP_AUTO_VECTOR WpSegments segments = {0};
    if (!wp_index_segments(index, &segments, deadline, error)) return NULL;
    g_autoptr(json_t) result = survey(index, &segments, deadline, error);
    if (!result) return NULL;
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, result);
    wp_bytes_add_u32(&text, wp_crc32(identity, wp_bytes_span(&text)));
    return wp_file_replace(path, &(WpSpan){text.data, text.size}, 1, false, error) ? g_steal_pointer(&result) : NULL;
}
