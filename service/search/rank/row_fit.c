#include "search/rank/row_fit.h"
#include "base/fold.h"
#include "model/name_keys.h"
#include "search/words/romanization.h"
#include "search/words/row_names.h"

#define ROMANIZED 0.02F
#define PREFIX_OF_TRANSLATION 0.15F
#define SCATTERED 0.05F /* other words or a comma lie between the name's */
#define FURTHER_NAME 0.98F

/* A bridge is a preset, but also a tag of the road that it carries. */
static bool is_of_kind(const WpHit *row, const WpMeaning *meaning)
{
    if (meaning->role == WP_ROLE_CUISINE) {
        const char *cuisine = wp_batch_text(row->batch, row->row, "cuisine");
        return cuisine && strstr(cuisine, meaning->value);
    }
    if (meaning->role != WP_ROLE_KIND) return false;
    const char *id = wp_category(meaning->category)->id, *slash = strrchr(id, '/');
    return wp_batch_has_category(row->batch, row->row, meaning->category) ||
           (slash && meaning->evidence > WP_BY_TERM &&
            !g_strcmp0(wp_batch_text(row->batch, row->row, slash + 1), "yes"));
}

WpWordSet wp_row_kind_words(const WpTyped *text, WpWordSet words, const WpHit *row, WpEvidence least)
{
    WpWordSet found = 0;
    WP_FOR_EACH (mention, &text->mentions)
        if (!(mention->words & ~words) && mention->words & ~found && mention->meaning->evidence >= least &&
            is_of_kind(row, mention->meaning))
            found |= mention->words;
    return found;
}

/* Whether the words only say what the thing is, as "Museum" or "Rua de" do. A street is given as a NULL row. */
static bool are_generic(const WpTyped *text, const WpPhrase *name, WpWordSet words, const WpHit *row)
{
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    WP_FOR_EACH_WORD (word, words) {
        bool is_generic = false;
        meanings.count = 0;
        wp_vocabulary_find(text->vocabulary, wp_phrase_word(name, word), &meanings);
        WP_FOR_EACH (meaning, &meanings)
            is_generic |= (*meaning)->role == WP_ROLE_FILLER ||
                          (row ? is_of_kind(row, *meaning) : (*meaning)->role == WP_ROLE_STREET);
        if (!is_generic) return false;
    }
    return true;
}

static bool is_better(const WpTyped *text, WpWordSet words, float score, const WpRowFit *best)
{
    const unsigned size = wp_phrase_size_of(&text->phrase, words),
                   other = wp_phrase_size_of(&text->phrase, best->words);
    return words && (size != other ? size > other : score > best->score);
}

/* One name that may be the best. */
typedef struct {
    WpSpan folded;
    float loss;
    const WpHit *row;
    bool is_translation;
} Name;

static void try_name(const WpTyped *text, WpWordSet available, Name name, unsigned allowed, WpRowFit *best)
{
    WpPhrase phrase;
    wp_phrase_init_folded(&phrase, name.folded);
    WpNameFit fit = wp_name_fit(text, available, &phrase, allowed);
    if (!fit.words) return;
    const WpWordSet part = wp_typed_part(text, wp_first_word(fit.words));
    if (fit.words & ~part && !wp_name_fit_is_whole(fit)) fit = wp_name_fit(text, available & part, &phrase, allowed);
    if (!fit.words) return;
    const WpWordSet between = wp_first_to_last(fit.words) & ~fit.words;
    const float score = fit.score - name.loss - (name.is_translation && fit.is_prefix ? PREFIX_OF_TRANSLATION : 0) -
                        (between & ~text->roles[WP_ROLE_FILLER] ? SCATTERED : 0);
    if (!is_better(text, fit.words, score, best)) return;
    *best = (WpRowFit){.words = fit.words,
                       .score = score,
                       .in_order = fit.in_order,
                       .doubts = (fit.is_prefix ? WP_DOUBT_PREFIX : 0) | (fit.has_typo ? WP_DOUBT_TYPO : 0)};
    if (fit.missing && (fit.is_prefix || !are_generic(text, &phrase, fit.missing, name.row)))
        best->doubts |= WP_DOUBT_PART;
}

static float weight_of(const WpBatch *batch, uint32_t row, uint32_t pair)
{
    const WpKnownKey key = wp_batch_pair_info(batch, pair).known;
    /* A shop is not the building that it is in. */
    if (key == WP_KEY_ADDR_HOUSENAME && wp_batch_search(batch, row).data) return WP_FIT_OF_A_PREFIX;
    return key == WP_KEY_NAME        ? 1
           : wp_is_further_name(key) ? FURTHER_NAME
                                     : wp_name_key_weight(wp_batch_key(batch, pair).data);
}

/* Whether some word of the name begins as a typed word does. A city has hundreds of names, and few pass this. */
static bool may_fit(const uint64_t initials[4], WpSpan name)
{
    for (const char *at = name.data, *end = at + name.size; at < end; at++) {
        if (initials[(uint8_t)*at / 64] >> (uint8_t)*at % 64 & 1) return true;
        if (!(at = memchr(at, ' ', end - at))) break;
    }
    return false;
}

WpRowFit wp_row_fit(const WpTyped *text, WpWordSet available, const WpFound *row, unsigned allowed)
{
    WpRowFit best = {0};
    g_auto(WpRowNames)
        names = {.skips_translations = wp_phrase_size_of(&text->phrase, available) < WP_TRANSLATION_PREFIX_MIN};
    const bool tries_all = allowed & WP_ALLOW_TYPOS || available & text->unspaced;
    for (wp_row_names_begin(&names, row->hit.batch, row->hit.row);
         (best.words != available || best.score < 1) && wp_row_names_next(&names);) {
        if (!tries_all && !may_fit(text->initials, names.folded)) continue;
        const float loss =
            1 - weight_of(row->hit.batch, row->hit.row, names.pair) + (names.is_romanized ? ROMANIZED : 0);
        try_name(text, available,
                 (Name){names.folded, loss, row->layer == WP_LAYER_STREETS ? NULL : &row->hit, names.is_translation},
                 allowed, &best);
    }
    return best;
}

WpRowFit wp_text_fit(const WpTyped *text, WpWordSet available, WpSpan value, unsigned allowed)
{
    WpRowFit best = {0};
    g_auto(WpBytes) folded = {0}, latin = {0};
    wp_text_add_folded(&folded, value);
    if (folded.size) try_name(text, available, (Name){.folded = wp_bytes_span(&folded)}, allowed, &best);
    if (folded.size && (uint8_t)*folded.data >= 0x80 && wp_romanize(&latin, wp_bytes_span(&folded)))
        try_name(text, available, (Name){.folded = wp_bytes_span(&latin), .loss = ROMANIZED}, allowed, &best);
    return best;
}
