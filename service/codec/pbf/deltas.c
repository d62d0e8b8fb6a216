/* Lengths vary at random, so a branch on each byte would often be mispredicted. Finding the ends in 64 bytes first
 * leaves none, and lets the processor work on several varints at once. */
#include "codec/pbf/deltas.h"
#include "base/varint.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)
enum { WINDOW = 64, LANES = 8 };

typedef struct {
    WpSpan rest;
    uint64_t *next, sum;
} Decoder;

/* Closes the gaps between the seven-bit groups of up to eight bytes. */
static inline uint64_t squeeze(uint64_t word)
{
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x000000000fffffff)) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
}

/* Each of these goes as far as it can: to near the end, or to a varint of over eight bytes. */
static Decoder decode_words(Decoder decoder)
{
    for (size_t start = 1; start && decoder.rest.size >= WINDOW + 8;
         decoder.rest = wp_span_after(decoder.rest, start)) {
        const char *at = decoder.rest.data;
        uint64_t ends = 0;
        for (int word = 0; word < WINDOW / 8; word++)
            ends |= ((~wp_load_u64(at + 8 * word) & HIGH_BITS) * UINT64_C(0x0002040810204081) >> 56) << (8 * word);
        for (start = 0; ends; ends &= ends - 1) {
            const size_t end = __builtin_ctzll(ends) + 1;
            if (G_UNLIKELY(end - start > 8)) break;
            const uint64_t word = wp_load_u64(at + start) & (UINT64_MAX >> (64 - 8 * (end - start)));
            *decoder.next++ = decoder.sum += wp_zigzag_decode(squeeze(word));
            start = end;
        }
    }
    return decoder;
}

#ifdef __x86_64__
#include <immintrin.h>
#include <pthread.h>

enum { PATTERN_BYTES = 12, SHORT_LANES = 4, SHORT_BYTES = 4 };

/* For each pattern of ends in twelve bytes, how to move the first varints of up to four bytes into lanes. */
static struct {
    uint8_t shuffles[1 << PATTERN_BYTES][SHORT_LANES * SHORT_BYTES];
    uint8_t counts[1 << PATTERN_BYTES], sizes[1 << PATTERN_BYTES];
} patterns;

static void list_patterns(void)
{
    memset(patterns.shuffles, 0x80, sizeof patterns.shuffles); /* which gives a zero byte */
    for (unsigned ends = 0; ends < 1 << PATTERN_BYTES; ends++) {
        unsigned start = 0, count = 0;
        for (; count < SHORT_LANES && ends >> start & ((1 << SHORT_BYTES) - 1); count++)
            for (unsigned byte = 0, size = __builtin_ctz(ends >> start) + 1; byte < size; byte++)
                patterns.shuffles[ends][count * SHORT_BYTES + byte] = start++;
        patterns.counts[ends] = count;
        patterns.sizes[ends] = start;
    }
}

/* It stops at a varint of over four bytes. The sum of four shorter ones fits a lane. */
__attribute__((target("avx2"))) static Decoder decode_avx2(Decoder decoder)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_patterns);
    for (size_t start = WINDOW; start >= WINDOW - PATTERN_BYTES && decoder.rest.size >= WINDOW + sizeof(__m128i);
         decoder.rest = wp_span_after(decoder.rest, start)) {
        const char *at = decoder.rest.data;
        const uint64_t ends = ~((uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *)at)) |
                                (uint64_t)_mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *)at + 1)) << 32);
        for (start = 0; start < WINDOW - PATTERN_BYTES;) {
            const unsigned pattern = ends >> start & ((1 << PATTERN_BYTES) - 1);
            if (G_UNLIKELY(!patterns.counts[pattern])) break;
            const __m128i bytes = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)(at + start)),
                                                   _mm_loadu_si128((const __m128i *)patterns.shuffles[pattern]));
            const __m128i zigzag = _mm_madd_epi16(
                _mm_maddubs_epi16(_mm_set1_epi16((short)0x8001), _mm_and_si128(bytes, _mm_set1_epi8(0x7f))),
                _mm_set1_epi32(0x40000001));
            __m128i sums = _mm_xor_si128(_mm_srli_epi32(zigzag, 1), _mm_srai_epi32(_mm_slli_epi32(zigzag, 31), 31));
            sums = _mm_add_epi32(sums, _mm_slli_si128(sums, 4));
            sums = _mm_add_epi32(sums, _mm_slli_si128(sums, 8));
            _mm256_storeu_si256((__m256i *)decoder.next, _mm256_add_epi64(_mm256_cvtepi32_epi64(sums),
                                                                          _mm256_set1_epi64x((int64_t)decoder.sum)));
            decoder.sum += (int64_t)_mm_extract_epi32(sums, SHORT_LANES - 1);
            decoder.next += patterns.counts[pattern];
            start += patterns.sizes[pattern];
        }
    }
    return decoder;
}

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,popcnt")))

/* Each lane has a varint's bytes at its bottom, and zeros above. */
AVX512 static inline __m512i sum_lanes(__m512i lanes)
{
    const __m512i zero = _mm512_setzero_si512();
    const __m512i halves =
        _mm512_madd_epi16(_mm512_maddubs_epi16(_mm512_set1_epi16((short)0x8001), lanes), _mm512_set1_epi32(0x40000001));
    const __m512i zigzag =
        _mm512_or_si512(_mm512_maskz_mov_epi32(0x5555, halves), _mm512_slli_epi64(_mm512_srli_epi64(halves, 32), 28));
    __m512i sums = _mm512_xor_si512(_mm512_srli_epi64(zigzag, 1), _mm512_srai_epi64(_mm512_slli_epi64(zigzag, 63), 63));
    sums = _mm512_add_epi64(sums, _mm512_alignr_epi64(sums, zero, 7));
    sums = _mm512_add_epi64(sums, _mm512_alignr_epi64(sums, zero, 6));
    return _mm512_add_epi64(sums, _mm512_alignr_epi64(sums, zero, 4));
}

AVX512 static Decoder decode_avx512(Decoder decoder)
{
    const __m512i in_lane = _mm512_set1_epi64(0x0706050403020100);
    const __m512i lane_of_byte =
        _mm512_set_epi64(0x0707070707070707, 0x0606060606060606, 0x0505050505050505, 0x0404040404040404,
                         0x0303030303030303, 0x0202020202020202, 0x0101010101010101, 0);
    const __m512i positions = _mm512_add_epi8(_mm512_slli_epi64(lane_of_byte, 3), in_lane);
    while (decoder.rest.size >= WINDOW) {
        const __m512i bytes = _mm512_loadu_si512(decoder.rest.data);
        const uint64_t more = _mm512_movepi8_mask(bytes), ends = ~more;
        uint64_t eight_in_a_row = more & more >> 1;
        eight_in_a_row &= eight_in_a_row >> 2;
        if (eight_in_a_row & eight_in_a_row >> 4) break;

        const __m512i payloads = _mm512_and_si512(bytes, _mm512_set1_epi8(0x7f));
        const __m512i firsts = _mm512_maskz_compress_epi8(ends << 1 | 1, positions),
                      lasts = _mm512_maskz_compress_epi8(ends, positions);
        const int count = __builtin_popcountll(ends);
        __m512i varint_of_byte = lane_of_byte, carry = _mm512_set1_epi64((int64_t)decoder.sum);
        for (int done = 0; done < count; done += LANES) {
            const __m512i from = _mm512_add_epi8(_mm512_permutexvar_epi8(varint_of_byte, firsts), in_lane);
            const __mmask64 inside = _mm512_cmple_epu8_mask(from, _mm512_permutexvar_epi8(varint_of_byte, lasts));
            const __m512i sums = sum_lanes(_mm512_maskz_permutexvar_epi8(inside, from, payloads));
            _mm512_storeu_si512(decoder.next + done,
                                _mm512_add_epi64(sums, carry)); /* lanes past the count are overwritten later */
            carry = _mm512_add_epi64(carry, _mm512_permutexvar_epi64(_mm512_set1_epi64(LANES - 1), sums));
            varint_of_byte = _mm512_add_epi8(varint_of_byte, _mm512_set1_epi8(LANES));
        }
        decoder.next += count;
        decoder.sum = decoder.next[-1];
        decoder.rest = wp_span_after(decoder.rest, WINDOW - __builtin_clzll(ends));
    }
    return decoder;
}
#endif

static bool decode(WpSpan column, WpI64Vector *out, Decoder (*in_bulk)(Decoder))
{
    uint64_t *const first = (uint64_t *)wp_vector_reserve(out, column.size + LANES);
    Decoder decoder = {.rest = column, .next = first};
    for (uint64_t value; (decoder = in_bulk(decoder)).rest.size;) {
        if (!wp_varint_take(&decoder.rest, &value)) return false;
        *decoder.next++ = decoder.sum += wp_zigzag_decode(value);
    }
    out->count += decoder.next - first;
    return true;
}

bool wp_deltas_decode_portable(WpSpan column, WpI64Vector *out)
{
    return decode(column, out, decode_words);
}

bool wp_deltas_decode(WpSpan column, WpI64Vector *out)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512bw"))
        return decode(column, out, decode_avx512);
    if (__builtin_cpu_supports("avx2")) return decode(column, out, decode_avx2);
#endif
    return wp_deltas_decode_portable(column, out);
}
