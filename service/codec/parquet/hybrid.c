#include "codec/parquet/hybrid.h"
#include "base/packed.h"
#include "base/varint.h"

/* Either one run or one packed stretch: zstd finds the runs within. */
void wp_hybrid_encode(WpBytes *out, const uint32_t *values, size_t count, unsigned bits)
{
    if (!count) return;
    if (memcmp(values, values + 1, (count - 1) * sizeof *values) == 0) {
        wp_varint_add(out, count << 1);
        wp_bytes_add(out, values, (bits + 7) / 8);
        return;
    }
    const size_t groups = (count + 7) / 8, size = groups * bits;
    wp_varint_add(out, groups << 1 | 1);
    const size_t start = out->size;
    memset(wp_bytes_reserve(out, size + WP_PACKED_SLACK), 0, size);
    wp_packed_add(out, (WpPacked){(const char *)values, 32}, count, bits);
    out->size = start + size;
}

bool wp_hybrid_begin_run(WpHybridReader *self)
{
    while (!self->left) {
        uint64_t header;
        if (!wp_varint_take(&self->rest, &header) || header > UINT32_MAX) return false;
        const bool is_packed = header & 1 && self->bits;
        const size_t length = (header >> 1) * (header & 1 ? 8 : 1),
                     size = header & 1 ? length / 8 * self->bits : (self->bits + 7) / 8;
        if (!is_packed && size > self->rest.size) return false;
        /* Some writers leave out the padding of the last group. */
        const WpSpan run = {self->rest.data, MIN(size, self->rest.size)};
        self->left = is_packed ? run.size * 8 / self->bits : length;
        self->packed = is_packed ? run : (WpSpan){0};
        self->repeated = wp_bits_at(run, 0, is_packed ? 0 : self->bits);
        self->position = 0;
        self->rest = wp_span_after(self->rest, run.size);
    }
    return true;
}
