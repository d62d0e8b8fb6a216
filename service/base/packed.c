#include "base/packed.h"

const uint32_t *wp_packed_u32s(WpPacked array, size_t count, WpU32Vector *room)
{
    if (array.bits == 32) return (const uint32_t *)array.bytes;
    room->count = 0;
    uint32_t *numbers = wp_vector_reserve(room, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = wp_packed_at(array, i);
    return numbers;
}

unsigned wp_packed_bits_needed(WpPacked array, size_t count)
{
    uint64_t all = 0;
    /* The compiler makes a far quicker loop for a plain array. */
    for (size_t i = 0; array.bits == 32 && i < count; i++)
        all |= ((const uint32_t *)array.bytes)[i];
    for (size_t i = 0; array.bits != 32 && i < count; i++)
        all |= wp_packed_at(array, i);
    return all ? wp_packed_width(g_bit_storage(all)) : 0;
}

void wp_packed_add(WpBytes *out, WpPacked array, size_t count, unsigned bits)
{
    const size_t size = wp_packed_size(count, bits);
    WpBitWriter writer = {.at = wp_bytes_extend(out, size)};
    char *const slack = writer.at + size - WP_PACKED_SLACK;
    size_t done = 0;
    /* Each step waits for the one before, so narrow numbers go three at a time. */
    for (; bits && array.bits == 32 && 3 * bits <= 57 && done + 3 <= count; done += 3) {
        const uint32_t *three = (const uint32_t *)array.bytes + done;
        wp_bits_put(&writer, three[0] | (uint64_t)three[1] << bits | (uint64_t)three[2] << 2 * bits, 3 * bits);
    }
    for (; bits && done < count; done++)
        wp_bits_put(&writer, array.bits == 32 ? ((const uint32_t *)array.bytes)[done] : wp_packed_at(array, done),
                    bits);
    memset(slack, 0, WP_PACKED_SLACK);
}
