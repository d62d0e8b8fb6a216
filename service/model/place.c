#include "model/place.h"
#include "base/sort/radix.h"
#include "geo/hilbert.h"
#include <xxhash.h>

int64_t wp_row_key_id(WpSpan key)
{
    enum { DIGITS_MAX = 19 };
    /* 007 is another key than 7, and so is -0 than 0. */
    const bool is_negative = wp_span_starts_with(key, "-");
    const WpSpan digits = wp_span_after(key, is_negative);
    bool is_integer = digits.size && digits.size <= DIGITS_MAX && (digits.data[0] != '0' || key.size == 1);
    uint64_t number = 0;
    for (size_t i = 0; is_integer && i < digits.size; i++) {
        is_integer = g_ascii_isdigit(digits.data[i]);
        number = 10 * number + (digits.data[i] - '0');
    }
    if (is_integer && number <= (uint64_t)INT64_MAX + is_negative) return (int64_t)(is_negative ? -number : number);
    /* JavaScript's numbers hold 53 bits. */
    return (int64_t)(XXH64(key.data, key.size, 0) & ((UINT64_C(1) << 53) - 1));
}

int64_t wp_row_key_second_id(WpSpan key)
{
    return -(int64_t)(XXH64(key.data, key.size, 1) >> 11 | 1);
}

void wp_tags_set(WpBytes *tags, const char *key, const char *value)
{
    WpBytes changed = {0};
    for (WpSpan rest = wp_bytes_span(tags), pair; wp_tags_next(&rest, &pair);) {
        const char *own = g_str_equal(pair.data, key) ? g_steal_pointer(&value) : wp_pair_value(pair);
        if (own) wp_tags_add(&changed, wp_span_of_text(pair.data), wp_span_of_text(own));
    }
    if (value) wp_tags_add(&changed, wp_span_of_text(key), wp_span_of_text(value));
    wp_bytes_clear(tags);
    *tags = changed;
}

uint64_t wp_place_digest(const WpPlaceView *view)
{
    const uint64_t digest = XXH64(view->tags.data, view->tags.size, wp_load_u64(&view->point));
    return (view->shape ? XXH64(view->shape, wp_shape_words(view->shape) * sizeof(uint32_t), digest) : digest) | 1;
}

uint64_t wp_place_sort_key(const WpPlaceView *view)
{
    return view->shape ? wp_hilbert_key_of_shape(view->point, view->shape->box) : wp_hilbert_key(view->point);
}

size_t wp_place_record_size(const WpPlaceView *view)
{
    const size_t text = view->tags.size + view->key.size;
    return sizeof(WpPlace) +
           (view->shape ? wp_place_shape_offset(text) + wp_shape_words(view->shape) * sizeof(uint32_t) : text);
}

void wp_place_record_write(WpPlace *place, const WpPlaceView *view)
{
    const size_t words = view->shape ? wp_shape_words(view->shape) : 0;
    *place = (WpPlace){.id = view->id,
                       .point = view->point,
                       .kind = view->kind,
                       .shape_words = words,
                       .tags_size = view->tags.size,
                       .key_size = view->key.size};
    memcpy(place->tags, view->tags.data, view->tags.size);
    if (view->key.size) memcpy(place->tags + view->tags.size, view->key.data, view->key.size);
    if (words) memcpy((void *)wp_place_shape(place), view->shape, words * sizeof(uint32_t));
}

int wp_compare_places(const void *left, const void *right)
{
    const WpPlace *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->id > b->id) - (a->id < b->id);
}
