#include "search/words/row_names.h"
#include "base/fold.h"
#include "base/text.h"
#include "search/words/romanization.h"

enum { FEW_NAMES_BYTES = 160 };

void wp_row_names_begin(WpRowNames *names, const WpBatch *batch, uint32_t row)
{
    names->batch = batch;
    names->tags = wp_batch_tags(batch, row);
    names->lines = wp_batch_search(batch, row);
    names->has_many = names->lines.size > FEW_NAMES_BYTES;
    names->items = names->folded = (WpSpan){0};
}

static void fold(WpRowNames *names, WpSpan text)
{
    names->own.size = 0;
    wp_text_add_folded(&names->own, text);
    names->folded = wp_bytes_span(&names->own);
}

/* The row's names lie folded in the order of its tags, one on each line. */
static WpSpan take_line(WpSpan *lines)
{
    const char *end = lines->size ? memchr(lines->data, '\n', lines->size) : NULL;
    const WpSpan line = {lines->data, end ? (size_t)(end - lines->data) : lines->size};
    if (lines->size) *lines = wp_span_after(*lines, line.size + (end != NULL));
    return line;
}

static bool take_name(WpRowNames *names)
{
    WpSpan item;
    if (wp_text_next_item(&names->items, ';', &item)) {
        fold(names, item);
        return true;
    }
    while (names->tags.first < names->tags.end) {
        names->pair = wp_packed_at(names->batch->tags, names->tags.first++);
        const WpPairInfo info = wp_batch_pair_info(names->batch, names->pair);
        if (!info.is_name && !wp_is_further_name(info.known)) continue;
        if (info.is_name) names->folded = take_line(&names->lines);
        const char *key = names->has_many ? wp_dictionary_get(&names->batch->keys, info.key).data : "";
        names->is_translation = strncmp(key, "name:", strlen("name:")) == 0 && strcmp(key, "name:en") != 0;
        if (names->is_translation && names->skips_translations) continue;
        const WpSpan value = wp_batch_value(names->batch, names->pair);
        if (!info.is_name) fold(names, value);
        if (memchr(value.data, ';', value.size)) names->items = value;
        return true;
    }
    return false;
}

bool wp_row_names_next(WpRowNames *names)
{
    /* The scripts that have Latin forms begin with these bytes. */
    const bool may_romanize =
        names->folded.size && !names->is_romanized && !names->is_translation && (uint8_t)*names->folded.data >= 0xce;
    names->romanized.size = 0;
    names->is_romanized = may_romanize && wp_romanize(&names->romanized, names->folded);
    if (names->is_romanized) {
        names->folded = wp_bytes_span(&names->romanized);
        return true;
    }
    while (take_name(names))
        if (names->folded.size) return true;
    return false;
}
