#include "base/spool.h"

void wp_spool_clear(WpSpool *spool)
{
    wp_bytes_clear(&spool->bytes);
    wp_fd_close(&spool->file);
}

bool wp_spool_spill(WpSpool *spool, GError **error)
{
    if (spool->file < 0 && spool->bytes.size <= spool->allowance) return true;
    if (spool->file < 0) spool->file = wp_file_temporary(spool->folder, error);
    const WpSpan waiting = wp_bytes_span(&spool->bytes);
    spool->bytes.size = 0;
    return spool->file >= 0 && wp_file_write(spool->file, waiting, spool->folder, error);
}

GBytes *wp_spool_finish(WpSpool *spool, GError **error)
{
    if (!wp_spool_spill(spool, error)) return NULL;
    return spool->file < 0 ? wp_bytes_steal(&spool->bytes) : wp_fd_map(spool->file, spool->folder, error);
}
