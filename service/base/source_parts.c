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

bool wp_source_parts_crc32(const WpSourceParts *parts, const WpDeadline *deadline, uint32_t *crc, GError **error)
{
    enum { PIECE_SIZE = 1 << 20 };
    g_auto(WpBytes) piece = {0};
    *crc = 0;
    WP_FOR_EACH (part, &parts->files) {
        *crc =
            wp_crc32(wp_crc32(*crc, wp_span_of_text(part->name)), wp_span_of_text(parts->is_remote ? part->stamp : ""));
        for (uint64_t at = 0; !parts->is_remote && at < part->size; at += piece.size) {
            if (!wp_deadline_check(deadline, error) ||
                !parts->read(parts, part, at, MIN(PIECE_SIZE, part->size - at), &piece, error))
                return false;
            *crc = wp_crc32(*crc, wp_bytes_span(&piece));
        }
    }
    return true;
}

bool wp_source_part_refuse_change(const WpSourceParts *parts, const WpSourcePart *part, GError **error)
{
    return wp_fail(error, WP_ERROR_CONFLICT, "%s%s%s changed during the job: run it again once the source is whole",
                   parts->root, *part->name ? "/" : "", part->name);
}
