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

static uint32_t bits_at(WpSpan bytes, size_t position, unsigned bits)
{
    uint64_t word = 0;
    if (position / 8 + 8 <= bytes.size)
        word = wp_load_u64(bytes.data + position / 8);
    else
        memcpy(&word, bytes.data + position / 8, bytes.size - position / 8);
    return (uint32_t)(word >> position % 8 & (((uint64_t)1 << bits) - 1));
}

bool wp_hybrid_decode(WpSpan bytes, unsigned bits, uint32_t *values, size_t count)
{
    if (bits > 32) return false;
    for (size_t done = 0; done < count;) {
        uint64_t header;
        if (!wp_varint_take(&bytes, &header) || header > UINT32_MAX) return false;
        const bool packed = header & 1;
        const size_t length = (header >> 1) * (packed ? 8 : 1), size = packed ? length / 8 * bits : (bits + 7) / 8;
        if (size > bytes.size) return false;
        for (size_t i = 0; i < length && done < count; i++)
            values[done++] = bits_at(bytes, packed ? i * bits : 0, bits);
        bytes = wp_span_after(bytes, size);
    }
    return true;
}
