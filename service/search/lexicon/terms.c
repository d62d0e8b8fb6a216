#include "search/lexicon/terms.h"
#include "search/lexicon/spelling.h"

static inline const WpTerm *read_terms(const WpLexicon *lexicon, uint32_t first, uint32_t count)
{
    static const WpTerm none[2];
    const WpTerm *terms = WP_CHECKED_ARRAY(lexicon->file, WpTerm, lexicon->at.terms + first * sizeof *terms, count);
    return terms ? terms : none;
}

static inline uint64_t head_at(const WpLexicon *lexicon, uint32_t number)
{
    const uint64_t *head = WP_CHECKED_ARRAY(lexicon->file, uint64_t, lexicon->at.heads + number * sizeof *head, 1);
    return head ? *head : 0;
}

/* What follows its head. */
static inline WpSpan tail_at(const WpLexicon *lexicon, uint32_t number)
{
    const WpTerm *term = read_terms(lexicon, number, 2);
    const uint32_t size = term[1].text - term[0].text;
    const char *text = size ? wp_checked_read(lexicon->file, lexicon->at.text + term->text, size) : NULL;
    return text ? (WpSpan){text, size} : (WpSpan){"", 0};
}

uint32_t wp_terms_entry_count(const WpLexicon *lexicon, WpTermRange terms)
{
    return terms.first == terms.end
               ? 0
               : read_terms(lexicon, terms.end, 1)->entries - read_terms(lexicon, terms.first, 1)->entries;
}

WpEntryIds wp_terms_entries(const WpLexicon *lexicon, WpTermRange terms)
{
    const uint32_t count = wp_terms_entry_count(lexicon, terms);
    if (!count) return (WpEntryIds){0};
    const uint64_t offset = lexicon->at.lists + read_terms(lexicon, terms.first, 1)->entries * sizeof(WpEntryId);
    const WpEntryId *ids = WP_CHECKED_ARRAY(lexicon->file, WpEntryId, offset, count);
    return (WpEntryIds){ids, ids ? count : 0};
}

enum { GONE_ENTRIES_MAX = 1024 };

const WpEntry *wp_terms_first_entry(const WpLexicon *lexicon, WpTermRange terms)
{
    const WpEntryIds ids = wp_terms_entries(lexicon, terms);
    WP_FOR_EACH (id, &ids) {
        const WpEntry *entry = wp_lexicon_entry(lexicon, *id);
        if (!entry || id - ids.items == GONE_ENTRIES_MAX || !wp_lexicon_entry_is_gone(lexicon, entry)) return entry;
    }
    return NULL;
}

/* Which words are known decides how a text is read, so the name of a removed place must not count. */
static bool are_gone(const WpLexicon *lexicon, WpTermRange terms)
{
    return lexicon->has_changes && wp_terms_entry_count(lexicon, terms) <= GONE_ENTRIES_MAX &&
           !wp_terms_first_entry(lexicon, terms);
}

/* A term's byte, or 0 beyond its end. */
static inline uint8_t byte_at(const WpLexicon *lexicon, uint32_t term, size_t position)
{
    if (position < sizeof(uint64_t)) return head_at(lexicon, term) >> (56 - 8 * position) & 0xff;
    const WpSpan tail = tail_at(lexicon, term);
    return position - sizeof(uint64_t) < tail.size ? tail.data[position - sizeof(uint64_t)] : 0;
}

/* The first of the terms whose byte at this position is at least the given one. They agree in the bytes before it. */
static inline uint32_t seek(const WpLexicon *lexicon, WpTermRange terms, size_t position, unsigned byte)
{
    for (uint32_t count = terms.end - terms.first; count; count /= 2)
        terms.first += byte_at(lexicon, terms.first + count / 2, position) < byte ? count - count / 2 : 0;
    return terms.first;
}

/* The end of those that have the byte there, if the first does. It is usually near, so the steps start small. */
static inline uint32_t skip(const WpLexicon *lexicon, WpTermRange terms, size_t position, unsigned byte)
{
    if (terms.first == terms.end || byte_at(lexicon, terms.first, position) != byte) return terms.first;
    uint32_t step = 1;
    for (; terms.end - terms.first > step && byte_at(lexicon, terms.first + step, position) == byte; step *= 4)
        terms.first += step;
    return seek(lexicon, (WpTermRange){terms.first + 1, terms.first + MIN(step, terms.end - terms.first)}, position,
                byte + 1);
}

/* The terms that go on with the text, of some that agree before this position. */
static WpTermRange narrow(const WpLexicon *lexicon, WpTermRange terms, size_t position, WpSpan text)
{
    for (size_t i = 0; i < text.size && terms.first < terms.end; i++) {
        terms.first = seek(lexicon, terms, position + i, (uint8_t)text.data[i]);
        terms.end = skip(lexicon, terms, position + i, (uint8_t)text.data[i]);
    }
    return terms;
}

static uint32_t seek_head(const WpLexicon *lexicon, WpTermRange terms, uint64_t head)
{
    for (uint32_t count = terms.end - terms.first; count; count /= 2)
        terms.first += head_at(lexicon, terms.first + count / 2) < head ? count - count / 2 : 0;
    return terms.first;
}

/* Those of the terms that are or begin with the text, which is not empty. */
static WpTermRange find_among(const WpLexicon *lexicon, WpTermRange terms, WpSpan text, bool as_prefix)
{
    const size_t in_head = MIN(text.size, sizeof(uint64_t));
    const uint64_t head = wp_term_head(text), beyond = head + ((uint64_t)1 << (64 - 8 * in_head));
    terms.first = seek_head(lexicon, terms, head);
    if (terms.first == terms.end || head_at(lexicon, terms.first) >= beyond)
        return (WpTermRange){terms.first, terms.first};
    /* The end is usually near, so the steps start small. */
    uint64_t step = 1;
    while (step < terms.end - terms.first && head_at(lexicon, terms.first + step) < beyond)
        step *= 4;
    terms.end = seek_head(lexicon, (WpTermRange){terms.first + step / 4, MIN(terms.first + step, terms.end)}, beyond);
    terms = narrow(lexicon, terms, in_head, wp_span_after(text, in_head));
    if (!as_prefix) terms.end = terms.first + (terms.first < terms.end && !byte_at(lexicon, terms.first, text.size));
    return are_gone(lexicon, terms) ? (WpTermRange){terms.first, terms.first} : terms;
}

WpTermRange wp_terms_find(const WpLexicon *lexicon, WpSpan word, bool whole, bool as_prefix)
{
    char room[WP_TERM_ROOM];
    const WpSpan text = wp_term_spell(word, whole, room);
    const WpTermRange all = {0, lexicon->at.term_count};
    return text.size ? find_among(lexicon, all, text, as_prefix) : as_prefix ? all : (WpTermRange){0};
}

WpTermRange wp_terms_find_prefix(const WpLexicon *lexicon, WpSpan word)
{
    char room[WP_TERM_ROOM];
    const WpSpan text = wp_term_of_prefix(word, room);
    return text.size ? find_among(lexicon, (WpTermRange){0, lexicon->at.term_count}, text, false) : (WpTermRange){0};
}

enum { SURE_LETTERS = 3, LETTER_BYTES_MAX = 4 };

/* A search for the terms near a word. It goes through the sorted terms as through a tree of their letters. */
typedef struct {
    const WpLexicon *lexicon;
    WpSpan word;
    bool whole;
    unsigned most;
    uint8_t highest_byte; /* that a letter may begin with; a typo does not lead into another script's longer letters */
    WpTermRanges *found;
    WpWorkMeter *meter;
    char path[1 + LETTER_BYTES_MAX * (WP_TYPO_LETTERS_MAX + WP_TYPOS_MAX)];
} Walk;

/* The terms that begin with so many bytes of the path, and what is left of the word. */
typedef struct {
    WpTermRange terms;
    size_t size;
    WpSpan rest;
} Branch;

static WpSpan take_letter(WpSpan *text)
{
    const WpSpan before = *text;
    if (text->size) wp_letter_take(text);
    return (WpSpan){before.data, before.size - text->size};
}

static Branch follow(Walk *self, Branch branch, WpSpan letter)
{
    branch.terms = narrow(self->lexicon, branch.terms, branch.size, letter);
    memcpy(self->path + branch.size, letter.data, letter.size);
    branch.size += letter.size;
    return branch;
}

/* With no typo to spare, the rest must be as it was typed. */
static void finish(Walk *self, Branch branch)
{
    memcpy(self->path + branch.size, branch.rest.data, branch.rest.size);
    const WpSpan text = {self->path, branch.size + branch.rest.size};
    const WpTermRange term =
        text.size > self->whole ? find_among(self->lexicon, branch.terms, text, false) : (WpTermRange){0};
    if (term.first == term.end || wp_typos_between(self->word, wp_span_after(text, self->whole)) < 0) return;
    WP_FOR_EACH (known, self->found)
        if (known->first == term.first) return;
    wp_vector_push(self->found, term);
}

static void walk(Walk *self, Branch branch, unsigned typos, unsigned letters);

/* Takes each letter that comes next in some term for a wrong one, and for one that was dropped. */
static void walk_other_letters(Walk *self, Branch branch, WpSpan after, unsigned typos, unsigned letters)
{
    for (WpTermRange terms = branch.terms; terms.first < terms.end;) {
        const uint8_t lead = byte_at(self->lexicon, terms.first, branch.size);
        if (lead > self->highest_byte) return;
        Branch child = {terms, branch.size, branch.rest};
        for (size_t i = 0; i < MIN((size_t)g_utf8_skip[lead], LETTER_BYTES_MAX); i++) {
            const uint8_t byte = byte_at(self->lexicon, terms.first, child.size);
            child.terms.end = skip(self->lexicon, child.terms, child.size, byte);
            self->path[child.size++] = (char)byte;
        }
        terms.first = MAX(child.terms.end, terms.first + 1);
        if (!lead || (!branch.size && (lead == WP_WHOLE_NAME_MARK || lead == WP_PREFIX_MARK))) continue;
        walk(self, child, typos, letters);
        child.rest = after;
        if (branch.rest.size) walk(self, child, typos, letters + 1);
    }
}

/* `letters` counts those of the word that are behind. */
static void walk(Walk *self, Branch branch, unsigned typos, unsigned letters)
{
    for (; branch.terms.first < branch.terms.end && wp_work_spend(self->meter, 2, NULL); letters++) {
        WpSpan after = branch.rest, later;
        const WpSpan letter = take_letter(&after);
        if (!typos || !letter.size) finish(self, branch);
        if (!typos) return;
        if (typos == self->most || letters >= SURE_LETTERS) {
            walk_other_letters(self, branch, after, typos - 1, letters);
            if (letter.size) walk(self, (Branch){branch.terms, branch.size, after}, typos - 1, letters + 1);
            later = after;
            const WpSpan next = take_letter(&later);
            if (next.size)
                walk(self, follow(self, follow(self, (Branch){branch.terms, branch.size, later}, next), letter),
                     typos - 1, letters + 2);
        }
        if (!letter.size) return;
        branch.rest = after;
        branch = follow(self, branch, letter);
    }
}

void wp_terms_find_similar(const WpLexicon *lexicon, WpSpan word, bool whole, unsigned most, WpTermRanges *found,
                           WpWorkMeter *meter)
{
    most = MIN(most, wp_typos_possible(word));
    if (!most || word.size > (size_t)LETTER_BYTES_MAX * WP_TYPO_LETTERS_MAX) return;
    Walk self = {.lexicon = lexicon,
                 .word = word,
                 .whole = whole,
                 .most = most,
                 .highest_byte = 0xdf,
                 .found = found,
                 .meter = meter,
                 .path = {WP_WHOLE_NAME_MARK}};
    for (size_t i = 0; i < word.size; i++)
        if ((uint8_t)word.data[i] > self.highest_byte) self.highest_byte = UINT8_MAX;
    walk(&self, (Branch){wp_terms_find(lexicon, (WpSpan){"", 0}, whole, true), whole, word}, self.most, 0);
}
