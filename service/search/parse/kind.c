#include "search/parse/kind.h"
#include "base/text.h"
#include "search/words/typos.h"

enum { PREFIX_LETTERS_MIN = 3, PREFIX_WORDS_MAX = 4, LIKELY_LETTERS_MIN = 6 };

typedef struct {
    const WpTyped *text;
    WpCategoryTest test;
    WpParsedKind *parsed;
} Reader;

const char *wp_own_filter(const WpTyped *text, const char *name)
{
    return g_hash_table_lookup(text->vocabulary->items[0]->filters, name);
}

/* A cuisine or a quality is wider than a preset that the same words name as surely, so it comes first. */
static unsigned rank_of(const WpMeaning *meaning)
{
    return meaning->role > WP_ROLE_CUISINE ? 0 : 2 * meaning->evidence + (meaning->role != WP_ROLE_KIND);
}

static bool is_there(const Reader *self, const WpMeaning *meaning)
{
    return meaning->role != WP_ROLE_KIND || wp_own_filter(self->text, wp_category(meaning->category)->id) ||
           self->test.has(self->test.context, meaning->category);
}

/* Takes the surest of the meanings that the dataset has, and returns their rank. */
static unsigned take_meanings(const Reader *self, WpWordSet words, const WpMeanings *meanings)
{
    WpParsedKind *parsed = self->parsed;
    unsigned surest = 0, taken = 0;
    WP_FOR_EACH (meaning, meanings)
        surest = MAX(surest, rank_of(*meaning));
    /* Where a town has no bank, "bank" still does not mean whatever has that among its terms. */
    const unsigned lowest = 2 * (surest >= 2 * WP_BY_ALIAS ? WP_BY_MINOR_NAME : WP_BY_TERM);
    for (unsigned rank = surest; rank >= lowest; rank--)
        WP_FOR_EACH (meaning, meanings) {
            /* A preset's own name always finds it. */
            const bool is_wanted = !taken || (taken == rank && rank % 2 == 0) ||
                                   (taken == 2 * WP_BY_VOCABULARY && rank == 2 * WP_BY_NAME) ||
                                   (taken == 2 * WP_BY_ALIAS && rank == 2 * WP_BY_MINOR_NAME);
            if (rank_of(*meaning) != rank || !is_wanted || parsed->count == WP_KIND_MEANINGS_MAX ||
                !is_there(self, *meaning))
                continue;
            taken = MAX(taken, rank);
            parsed->meanings[parsed->count++] = *meaning;
            if ((*meaning)->role == WP_ROLE_QUALITY)
                parsed->qualities |= words;
            else
                parsed->kinds |= words;
            if ((*meaning)->role == WP_ROLE_CUISINE) parsed->cuisines |= words;
            parsed->rest &= ~words;
        }
    return taken;
}

static void drop_kinds(WpParsedKind *parsed, size_t first, size_t end)
{
    size_t count = first;
    for (size_t i = first; i < parsed->count; i++)
        if (i >= end || parsed->meanings[i]->role != WP_ROLE_KIND) parsed->meanings[count++] = parsed->meanings[i];
    parsed->count = count;
}

static bool is_group(const WpMeaning *meaning)
{
    return meaning->category < WP_CATEGORY_GROUPS;
}

bool wp_is_list(const WpTyped *text, WpWordSet words)
{
    const WpWordSet between = wp_first_to_last(words);
    return (text->roles[WP_ROLE_AND] & between & ~words & ~text->roles[WP_ROLE_NEAR]) ||
           (text->after_and | text->after_comma) & between & (between - 1);
}

bool wp_has_cuisine_as_alternative(const WpParsedKind *parsed, const WpTyped *text)
{
    const WpWordSet cuisines = parsed->kinds & parsed->cuisines, others = parsed->kinds & ~cuisines;
    /* Without an "or" it is more likely one place, as in "bar & pizza" and "restaurant, sushi". */
    if (!cuisines || !others || !(text->roles[WP_ROLE_OR] & wp_first_to_last(parsed->kinds))) return false;
    WP_FOR_EACH_WORD (cuisine, cuisines)
        WP_FOR_EACH_WORD (other, others)
            if (!wp_is_list(text, (WpWordSet)1 << cuisine | (WpWordSet)1 << other)) return false;
    return true;
}

/* Two kinds are alternatives if "or" is between them. Otherwise one describes the other, as in "hotel bar". */
static void choose_between_kinds(const Reader *self, WpWordSet earlier, WpWordSet words, size_t first)
{
    WpParsedKind *parsed = self->parsed;
    const WpMeaning *old_kind = NULL, *new_kind = parsed->meanings[first];
    for (size_t i = 0; i < first && !old_kind; i++)
        if (parsed->meanings[i]->role == WP_ROLE_KIND) old_kind = parsed->meanings[i];
    if (!old_kind || new_kind->role != WP_ROLE_KIND) return;
    const bool is_later = words > earlier;
    if (wp_is_list(self->text, earlier | words)) return;
    bool has_noun_first = false;
    /* The first two lists are the common one and English. */
    for (size_t i = 2; i < self->text->vocabulary->count; i++)
        has_noun_first |= self->text->vocabulary->items[i]->has_noun_first;
    const bool is_new_better = is_group(old_kind) != is_group(new_kind)
                                   ? is_group(old_kind)
                                   : new_kind->evidence >= WP_BY_ALIAS && is_later != has_noun_first;
    bool agree = is_group(old_kind) || is_group(new_kind);
    for (size_t i = 0; i < first; i++)
        for (size_t k = first; k < parsed->count; k++)
            agree |= parsed->meanings[i]->role == WP_ROLE_KIND &&
                     g_str_has_prefix(wp_category(parsed->meanings[i]->category)->id,
                                      wp_category(parsed->meanings[k]->category)->id);
    if (!agree) parsed->unused |= is_new_better ? earlier : words;
    drop_kinds(parsed, is_new_better ? 0 : first, is_new_better ? first : parsed->count);
}

/* A missing tag does not say no, so "without wifi" cannot be asked. It must not be read as "wifi" either. */
static WpWordSet negated_words(const WpTyped *text)
{
    return text->roles[WP_ROLE_NOT] << 1 & ~text->after_comma;
}

/* Takes the longest phrases first. */
static void take_mentions(const Reader *self, WpEvidence least, WpWordSet skipped)
{
    WpParsedKind *parsed = self->parsed;
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    const WpWordSet negated = negated_words(self->text);
    unsigned longest = 0;
    WP_FOR_EACH (mention, &self->text->mentions)
        longest = MAX(longest, wp_word_count(mention->words));
    if (!longest) return;
    const WpMention *mentions = self->text->mentions.items, *end = mentions + self->text->mentions.count;
    for (unsigned size = longest; size && parsed->rest; size--)
        for (const WpMention *at = mentions; at < end;) {
            const WpWordSet words = at->words, earlier = parsed->kinds;
            bool is_enough = false;
            for (meanings.count = 0; at < end && at->words == words; at++) {
                if (wp_word_count(words) != size || words & ~parsed->rest || !(words & ~skipped) ||
                    !rank_of(at->meaning) || (at->meaning->role == WP_ROLE_QUALITY && wp_first_of(words) & negated))
                    continue;
                wp_vector_push(&meanings, at->meaning);
                is_enough |= at->meaning->evidence >= (size > 1 ? MIN(least, WP_BY_MINOR_NAME) : least);
            }
            const size_t first = parsed->count;
            const unsigned evidence = is_enough ? take_meanings(self, words, &meanings) / 2 : 0;
            if (!evidence) continue;
            /* A word such as "free" alone is as likely the start of a name. */
            const bool is_vague =
                !(parsed->kinds & words) && size == 1 && !g_str_has_prefix(parsed->meanings[first]->value, "diet:");
            const WpKindStrength strength = evidence == WP_BY_TERM || is_vague ? WP_KIND_LOOSE
                                            : evidence == WP_BY_MINOR_NAME     ? WP_KIND_MINOR
                                                                               : WP_KIND_SURE;
            parsed->strength = MAX(parsed->strength, strength);
            parsed->phrases++;
            choose_between_kinds(self, earlier, words, first);
        }
}

static void ignore(WpParsedKind *parsed, WpWordSet words)
{
    parsed->ignored |= words & parsed->rest;
    parsed->rest &= ~words;
}

static bool is_everyday(const WpMeaning *meaning)
{
    return meaning->evidence == WP_BY_VOCABULARY || meaning->role == WP_ROLE_CUISINE ||
           (meaning->role == WP_ROLE_KIND && g_str_has_prefix(wp_category(meaning->category)->id, "amenity/"));
}

/* A start is taken for the shortest of the phrases that people say most. */
static int cost_of_guess(const WpMeaning *meaning)
{
    return (int)strlen(meaning->key) + (is_everyday(meaning) ? 0 : 5);
}

/* What is being typed after a kind changes nothing until it means something. */
static void take_prefix(const Reader *self, WpWordSet words)
{
    WpParsedKind *parsed = self->parsed;
    const unsigned end = self->text->phrase.count;
    WP_AUTO_VECTOR WpMeanings meanings = {0}, shortest = {0};
    const bool is_short =
        parsed->strength == WP_KIND_SURE && wp_typed_word(self->text, end - 1).size < PREFIX_LETTERS_MIN;
    for (unsigned first = end - MIN(end, PREFIX_WORDS_MAX); first < end && parsed->rest; first++) {
        const WpWordSet tail = wp_word_range(first, end);
        if (tail & ~words || parsed->rest & ~tail || (tail & parsed->kinds && (tail != words || is_short))) continue;
        const WpSpan start = wp_typed_span(self->text, tail);
        if (start.size < PREFIX_LETTERS_MIN && !(parsed->kinds & ~tail)) continue;
        meanings.count = shortest.count = 0;
        wp_vocabulary_complete(self->text->vocabulary, start,
                               start.size < LIKELY_LETTERS_MIN ? WP_BY_ALIAS : WP_BY_MINOR_NAME, &meanings);
        bool only_asks = false, is_near = false;
        WP_FOR_EACH (meaning, &meanings) {
            only_asks |= !rank_of(*meaning);
            is_near |= (*meaning)->role == WP_ROLE_NEAR && *(*meaning)->value;
            const int order = shortest.count ? cost_of_guess(*meaning) - cost_of_guess(shortest.items[0]) : -1;
            if (!rank_of(*meaning) || order > 0 || (!order && !g_str_equal((*meaning)->key, shortest.items[0]->key)) ||
                start.size < PREFIX_LETTERS_MIN || !is_there(self, *meaning))
                continue;
            shortest.count = order ? 0 : shortest.count;
            wp_vector_push(&shortest, *meaning);
        }
        const WpWordSet earlier = parsed->kinds & ~tail;
        if (only_asks && (earlier || (parsed->qualities & ~tail && start.size < PREFIX_LETTERS_MIN))) {
            parsed->ends_near = is_near;
            ignore(parsed, tail);
        } else if (shortest.count) {
            if (tail == words) *parsed = (WpParsedKind){.rest = words, .time.minute = -1};
            const size_t before = parsed->count;
            take_meanings(self, tail, &shortest);
            if (parsed->count > before) choose_between_kinds(self, earlier, tail, before);
            parsed->ignored &= ~tail;
            parsed->is_prefix = true;
            parsed->is_likely = is_everyday(shortest.items[0]) && (start.size >= LIKELY_LETTERS_MIN || earlier);
            parsed->strength = WP_KIND_LOOSE;
        }
    }
}

/* "Pizza Hut" asks for no hut. */
static bool has_misplaced_cuisine(const WpParsedKind *parsed)
{
    bool has_cuisine = false, has_kind = false, has_food = false;
    for (size_t i = 0; i < parsed->count; i++) {
        const WpMeaning *meaning = parsed->meanings[i];
        has_cuisine |= meaning->role == WP_ROLE_CUISINE;
        if (meaning->role != WP_ROLE_KIND) continue;
        const WpCategory group = is_group(meaning) ? meaning->category : wp_category(meaning->category)->group;
        has_kind = true;
        has_food |= group != WP_NO_CATEGORY && wp_words_contain("food shopping", wp_category(group)->id);
    }
    return has_cuisine && has_kind && !has_food;
}

static bool has_group(const WpParsedKind *parsed)
{
    for (size_t i = 0; i < parsed->count; i++)
        if (parsed->meanings[i]->role == WP_ROLE_KIND && is_group(parsed->meanings[i])) return true;
    return false;
}

static bool names_a_kind(const WpTyped *text, WpWordSet words)
{
    WP_FOR_EACH (mention, &text->mentions)
        if (mention->words == words && mention->meaning->role == WP_ROLE_KIND &&
            mention->meaning->evidence >= WP_BY_MINOR_NAME)
            return true;
    return false;
}

static bool is_by_term(const WpParsedKind *parsed)
{
    for (size_t i = 0; i < parsed->count; i++)
        if (parsed->meanings[i]->role != WP_ROLE_QUALITY && parsed->meanings[i]->evidence > WP_BY_TERM) return false;
    return parsed->kinds;
}

WpParsedKind wp_read_kind(const WpTyped *text, WpWordSet words, WpCategoryTest test)
{
    WpParsedKind parsed = {.rest = words};
    const Reader self = {text, test, &parsed};
    const WpWordSet here = wp_typed_covered(text, WP_ROLE_HERE, words), idle = wp_typed_idle(text, words);
    take_mentions(&self, idle == words ? WP_BY_MINOR_NAME : WP_BY_ALIAS, here | (idle == words ? 0 : idle));
    parsed.time = wp_read_time(text, parsed.rest & ~here & ~negated_words(text));
    if (!parsed.time.says_open && !parsed.count) parsed.time = (WpTypedTime){.minute = -1};
    parsed.rest &= ~parsed.time.words;
    /* Most of an everyday word is more likely that than another kind's term. */
    WpParsedKind completed = parsed;
    if ((parsed.rest & ~idle) == wp_typed_last(text) && !names_a_kind(text, wp_typed_last(text)) &&
        wp_typed_span(text, wp_typed_last(text)).size >= LIKELY_LETTERS_MIN) {
        ignore(&completed, idle);
        take_prefix(&(Reader){text, test, &completed}, words);
    }
    if (completed.is_likely && !completed.rest) parsed = completed;
    take_mentions(&self, WP_BY_TERM, idle | text->roles[WP_ROLE_NEAR] | text->roles[WP_ROLE_AND]);
    if (parsed.time.says_open && wp_word_count(words) > 1) parsed.strength = MAX(parsed.strength, WP_KIND_MINOR);
    if (parsed.strength || parsed.rest & ~idle) ignore(&parsed, idle | text->roles[WP_ROLE_AND]);
    /* A word such as "near" or "on" with no place after it says nothing. */
    const WpWordSet near = wp_typed_covered(text, WP_ROLE_NEAR, words);
    if (parsed.strength && !(parsed.rest & ~near) &&
        (!near || !((parsed.kinds | parsed.qualities) >> wp_first_word(near))))
        ignore(&parsed, near);
    parsed.ends_near = (here | near) & wp_typed_last(text);
    if (parsed.rest) take_prefix(&self, words);
    /* One or two letters are the start of a word that is still to come. */
    if (parsed.strength && parsed.rest == wp_typed_last(text) && !(parsed.rest & text->numbers) &&
        wp_typed_span(text, parsed.rest).size < PREFIX_LETTERS_MIN)
        ignore(&parsed, parsed.rest);
    parsed.rest |= parsed.unused;
    parsed.kinds &= ~parsed.unused;
    parsed.is_by_term = is_by_term(&parsed);
    /* No filter can say "pizza or shopping", and half of it would be a wrong answer. */
    const bool is_misread =
        wp_has_cuisine_as_alternative(&parsed, text) ? has_group(&parsed) : has_misplaced_cuisine(&parsed);
    return is_misread ? (WpParsedKind){.rest = words} : parsed;
}

void wp_read_mistyped_kind(const WpTyped *text, WpCategoryTest test, WpParsedKind *parsed)
{
    const Reader self = {text, test, parsed};
    const WpWordSet words = parsed->rest, earlier = parsed->kinds;
    if (!words || parsed->unused || words & text->numbers || words != wp_first_to_last(words)) return;
    const WpSpan typed = wp_typed_span(text, words);
    WP_AUTO_VECTOR WpMeanings meanings = {0}, nearest = {0};
    /* The first letter is seldom the wrong one. */
    wp_vocabulary_complete(text->vocabulary, (WpSpan){typed.data, (size_t)g_utf8_skip[(uint8_t)*typed.data]},
                           WP_BY_ALIAS, &meanings);
    int fewest = WP_TYPOS_MAX;
    WP_FOR_EACH (meaning, &meanings) {
        const WpSpan key = wp_span_of_text((*meaning)->key);
        const int typos = rank_of(*meaning) && key.size + 4 >= typed.size && typed.size + 4 >= key.size
                              ? wp_typos_between(typed, key)
                              : -1;
        if (typos <= 0 || typos > fewest) continue;
        nearest.count = typos < fewest ? 0 : nearest.count;
        fewest = typos;
        wp_vector_push(&nearest, *meaning);
    }
    const size_t before = parsed->count;
    if (!take_meanings(&self, words, &nearest)) return;
    choose_between_kinds(&self, earlier, words, before);
    parsed->strength = WP_KIND_LOOSE;
    parsed->rest |= parsed->unused;
}
