#include "search/words/typed.h"
#include "base/fold.h"

enum { MENTION_WORDS_MAX = 6 };

/* Every one of these folds to a space, so to cut at them changes no word. */
#define SEPARATORS " \t\r\n,;#&+@/-.:()"

typedef struct {
    WpTyped *text;
    WpNameMeasure measure;
    const void *context;
} Cutter;

static void add_word(WpTyped *text, WpSpan word, WpSpan typed)
{
    WpPhrase *phrase = &text->phrase;
    const size_t start = phrase->starts[phrase->count];
    if (phrase->count == WP_PHRASE_WORDS_MAX || start + word.size > WP_PHRASE_BYTES_MAX) return;
    for (const char *at = word.data; at < word.data + word.size; at = g_utf8_next_char(at)) {
        text->numbers |= (WpWordSet)g_ascii_isdigit(*at) << phrase->count;
        text->unspaced |= (WpWordSet)wp_is_unspaced(at) << phrase->count;
    }
    text->typed[phrase->count] = typed;
    memcpy(phrase->text + start, word.data, word.size);
    phrase->starts[++phrase->count] = start + word.size;
}

static void cut_word(const Cutter *self, WpSpan word, WpSpan typed)
{
    while (word.size) {
        const size_t known = self->measure && wp_is_unspaced(word.data) ? self->measure(self->context, word) : 0;
        const WpSpan piece = {word.data, known ? known : word.size};
        add_word(self->text, piece, typed);
        word = wp_span_after(word, piece.size);
    }
}

static void note_separators(WpTyped *text, WpSpan between)
{
    const WpWordSet next = 1U << text->phrase.count;
    for (size_t i = 0; i < between.size; i++) {
        const char mark = between.data[i];
        text->after_comma |= strchr(",;\n()", mark) ? next : 0;
        text->after_hash |= mark == '#' ? next : 0;
        text->after_and |= strchr("&+@/", mark) ? next : 0;
        text->joined |= between.size == 1 && strchr("-/", mark) ? next : 0;
    }
}

static void cut_words(const Cutter *self)
{
    g_auto(WpBytes) folded = {0};
    for (const char *at = self->text->source; *at;) {
        const WpSpan between = {at, strspn(at, SEPARATORS)},
                     typed = {at + between.size, strcspn(at + between.size, SEPARATORS)};
        at = typed.data + typed.size;
        if (!typed.size) break;
        note_separators(self->text, between);
        WpPhrase words;
        wp_phrase_init(&words, typed, &folded);
        for (unsigned word = 0; word < words.count; word++)
            cut_word(self, wp_phrase_word(&words, word), typed);
    }
}

static void find_mentions(WpTyped *text)
{
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    for (unsigned first = 0; first < text->phrase.count; first++)
        for (unsigned end = first + 1; end <= text->phrase.count; end++) {
            const bool is_all = end - first == text->phrase.count;
            if (end - first > MENTION_WORDS_MAX && !is_all) continue;
            meanings.count = 0;
            wp_vocabulary_find(text->vocabulary, wp_phrase_span(&text->phrase, first, end), &meanings);
            WP_FOR_EACH (meaning, &meanings) {
                /* A phrase may be split once, but short words run together into others by chance. */
                const WpRole role = (*meaning)->role;
                const bool is_split = end - first > (*meaning)->word_count;
                if (is_split && (end - first > (*meaning)->word_count + 1U || role >= WP_ROLE_FILLER ||
                                 text->roles[WP_ROLE_FILLER] >> first & 1))
                    continue;
                if (role == WP_ROLE_FILLER
                        ? end - first > 1
                        : !(is_all && role == WP_ROLE_KIND) && text->after_comma & wp_word_range(first + 1, end))
                    continue;
                wp_vector_push(&text->mentions, (WpMention){wp_word_range(first, end), *meaning});
                text->roles[role] |= (WpWordSet)(end - first == 1) << first;
            }
        }
}

bool wp_typed_read(WpTyped *text, const char *source, const WpVocabulary *vocabulary, WpNameMeasure measure,
                   const void *context, GError **error)
{
    if (!wp_phrase_parse_query(&text->phrase, source, error)) return false;
    text->source = source;
    text->vocabulary = vocabulary;
    text->phrase.count = 0;
    cut_words(&(Cutter){text, measure, context});
    if (!text->phrase.count) return wp_phrase_parse_query(&text->phrase, "", error);
    text->all = wp_word_range(0, text->phrase.count);
    find_mentions(text);

    text->spelt = g_string_chunk_new(256);
    for (unsigned word = 0; word < text->phrase.count; word++) {
        WpSpellingList list = {.spelt = text->spelt, .word = wp_typed_word(text, word)};
        wp_spellings_list(&list, text->typed[word], vocabulary);
        for (size_t i = 0; i <= list.count; i++) {
            const uint8_t initial = *(i < list.count ? list.items[i].text : list.word).data;
            text->initials[initial / 64] |= (uint64_t)1 << initial % 64;
            if (i < list.count) wp_vector_push(&text->spellings, list.items[i]);
        }
        text->spelling_starts[word + 1] = text->spellings.count;
    }
    return true;
}

void wp_typed_clear(WpTyped *text)
{
    wp_vector_clear(&text->mentions);
    wp_vector_clear(&text->spellings);
    g_clear_pointer(&text->spelt, g_string_chunk_free);
}

WpWordSet wp_typed_part(const WpTyped *text, unsigned word)
{
    const WpWordSet before = text->after_comma & wp_word_range(0, word + 1),
                    after = text->after_comma & text->all & ~before;
    return wp_word_range(before ? wp_end_word(before) - 1 : 0, after ? wp_first_word(after) : text->phrase.count);
}

WpWordSet wp_typed_covered(const WpTyped *text, WpRole role, WpWordSet words)
{
    WpWordSet covered = 0;
    WP_FOR_EACH (mention, &text->mentions)
        if (mention->meaning->role == role && !(mention->words & ~words)) covered |= mention->words;
    return covered;
}

WpWordSet wp_typed_idle(const WpTyped *text, WpWordSet words)
{
    WpWordSet idle = 0;
    WP_FOR_EACH (mention, &text->mentions) {
        const WpRole role = mention->meaning->role;
        if ((role == WP_ROLE_IDLE || role == WP_ROLE_FILLER || role == WP_ROLE_HERE || role == WP_ROLE_IN) &&
            !(mention->words & ~words))
            idle |= mention->words;
    }
    return idle;
}

char *wp_typed_replace(const WpTyped *text, WpWordSet words, WpWordSet replaced, const char *other)
{
    GString *rest = g_string_new(NULL);
    const char *at = text->source;
    WP_FOR_EACH_WORD (word, words) {
        const WpSpan typed = text->typed[word];
        if (typed.data > at && !(words << 1 >> word & 1)) g_string_append_len(rest, at, typed.data - at);
        while (rest->len && strchr(" ,", rest->str[rest->len - 1]))
            g_string_truncate(rest, rest->len - 1);
        if (replaced >> word & 1) g_string_append_printf(rest, " %s", other);
        at = MAX(at, typed.data + typed.size);
    }
    if (!(words & wp_typed_last(text))) g_string_append(rest, at);
    return g_strstrip(g_string_free(rest, FALSE));
}
