#include "codec/parquet/delta.h"
#include "base/varint.h"
#include "codec/parquet/hybrid.h"

bool wp_delta_begin(WpDeltaReader *self, WpSpan bytes)
{
    *self = (WpDeltaReader){.rest = bytes, .is_at_first = true};
    uint64_t block_size, first;
    if (!wp_varint_take(&self->rest, &block_size) || !wp_varint_take(&self->rest, &self->miniblocks) ||
        !wp_varint_take(&self->rest, &self->left) || !wp_varint_take(&self->rest, &first) || !self->miniblocks ||
        block_size > UINT32_MAX)
        return false;
    self->miniblock_size = block_size / self->miniblocks;
    self->value = wp_zigzag_decode(first);
    return self->miniblock_size && self->miniblock_size % 8 == 0;
}

static bool begin_miniblock(WpDeltaReader *self)
{
    if (!self->widths.size) {
        uint64_t least;
        if (!wp_varint_take(&self->rest, &least) || self->miniblocks > self->rest.size) return false;
        self->min_delta = wp_zigzag_decode(least);
        self->widths = (WpSpan){self->rest.data, self->miniblocks};
        self->rest = wp_span_after(self->rest, self->miniblocks);
    }
    self->bits = (uint8_t)*self->widths.data;
    self->widths = wp_span_after(self->widths, 1);
    self->left_in_miniblock = MIN(self->miniblock_size, self->left);
    self->packed = (WpSpan){self->rest.data, MIN(self->miniblock_size / 8 * self->bits, self->rest.size)};
    self->rest = wp_span_after(self->rest, self->packed.size);
    self->position = 0;
    return self->bits <= 64 && self->left_in_miniblock * self->bits <= self->packed.size * 8;
}

bool wp_delta_next(WpDeltaReader *self, uint64_t *value)
{
    if (!self->left) return false;
    if (!self->is_at_first) {
        if (!self->left_in_miniblock && !begin_miniblock(self)) return false;
        const unsigned low = MIN(self->bits, 32);
        self->value += self->min_delta + wp_bits_at(self->packed, self->position, low) +
                       (wp_bits_at(self->packed, self->position + low, self->bits - low) << 32);
        self->position += self->bits;
        self->left_in_miniblock--;
    }
    self->is_at_first = false;
    self->left--;
    *value = self->value;
    return true;
}

bool wp_delta_find_end(WpDeltaReader self, WpSpan *rest)
{
    for (self.left -= self.left > 0; self.left; self.left -= self.left_in_miniblock)
        if (!begin_miniblock(&self)) return false;
    *rest = self.rest;
    return true;
}
