#include "base/source_parts.h"

void wp_source_parts_free(WpSourceParts *parts)
{
    WP_FOR_EACH (part, &parts->files) {
        g_free(part->name);
        g_free(part->stamp);
    }
    wp_vector_clear(&parts->files);
    g_free(parts->root);
    g_free(parts);
}

uint32_t wp_source_parts_crc32(const WpSourceParts *parts)
{
    uint32_t crc = 0;
    WP_FOR_EACH (part, &parts->files) {
        g_autofree char *line = g_strdup_printf("%s %s %" G_GUINT64_FORMAT "\n", part->name, part->stamp, part->size);
        crc = wp_crc32(crc, wp_span_of_text(line));
    }
    return crc;
}

bool wp_source_part_refuse_change(const WpSourceParts *parts, const WpSourcePart *part, GError **error)
{
    return wp_fail(error, WP_ERROR_CONFLICT, "%s%s%s changed during the job: run it again once the source is whole",
                   parts->root, *part->name ? "/" : "", part->name);
}
