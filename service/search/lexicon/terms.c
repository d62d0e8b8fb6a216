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

static inline WpSpan term_at(const WpLexicon *lexicon, uint32_t number)
{
    const WpTerm *term = read_terms(lexicon, number, 2);
    const uint64_t size = term[1].text - term[0].text;
    const char *text = wp_checked_read(lexicon->file, lexicon->at.text + term->text, size);
    return text ? (WpSpan){text, size} : (WpSpan){"", 0};
}

uint64_t wp_terms_name_count(const WpLexicon *lexicon, WpTermRange terms)
{
    return terms.first == terms.end
               ? 0
               : read_terms(lexicon, terms.end, 1)->names - read_terms(lexicon, terms.first, 1)->names;
}

void wp_terms_list_names(const WpLexicon *lexicon, WpTermRange terms, size_t most, WpU32Vector *names)
{
    const uint64_t all = wp_terms_name_count(lexicon, terms), count = MIN(all, most);
    if (!count) return;
    const uint64_t offset = lexicon->at.name_ids + read_terms(lexicon, terms.first, 1)->names * sizeof(WpNameId);
    const WpNameId *ids = WP_CHECKED_ARRAY(lexicon->file, WpNameId, offset, count);
    if (!ids) return;
    memcpy(wp_vector_reserve(names, count), ids, count * sizeof *ids);
    names->count += count;
}

/* A term's byte, or 0 beyond its end. */
static inline uint8_t byte_at(const WpLexicon *lexicon, uint32_t term, size_t position)
{
    if (position < sizeof(uint64_t)) return head_at(lexicon, term) >> (56 - 8 * position) & 0xff;
    const WpSpan text = term_at(lexicon, term);
    return position < text.size ? text.data[position] : 0;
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

WpTermRange wp_terms_find(const WpLexicon *lexicon, WpSpan word, bool whole, bool begun)
{
    char room[WP_TERM_ROOM];
    const WpSpan text = wp_term_spell(word, whole, room);
    const size_t in_head = MIN(text.size, sizeof(uint64_t));
    WpTermRange terms = {0, lexicon->at.term_count};
    if (!text.size) return (WpTermRange){0, begun ? terms.end : 0};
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
    if (!begun) terms.end = terms.first + (terms.first < terms.end && !byte_at(lexicon, terms.first, text.size));
    return terms;
}

/* A search for the terms near a word. It goes through the sorted terms as through a tree of their letters. */
typedef struct {
    const WpLexicon *lexicon;
    WpSlipTable table;
    uint8_t highest_byte; /* that a letter may begin with; a slip does not lead into another script's longer letters */
    bool skips_names;
    WpTermRanges *found;
    WpWorkMeter *meter;
} Walk;

/* The terms share so many bytes, which are so many letters, and the table has the rows for those. */
static void walk(Walk *self, WpTermRange terms, size_t position, unsigned letters);

static void walk_every_letter(Walk *self, WpTermRange terms, size_t position, unsigned letters)
{
    while (terms.first < terms.end) {
        const uint8_t lead = byte_at(self->lexicon, terms.first, position);
        if (lead > self->highest_byte) return;
        WpTermRange alike = terms;
        uint32_t letter = 0;
        const size_t size = (uint8_t)g_utf8_skip[lead];
        for (size_t i = 0; i < MIN(size, sizeof letter); i++) {
            const uint8_t byte = byte_at(self->lexicon, terms.first, position + i);
            letter = letter << 8 | byte;
            alike.end = skip(self->lexicon, alike, position + i, byte);
        }
        if (wp_work_spend(self->meter, 1, NULL) && !(self->skips_names && !position && lead == WP_WHOLE_NAME) &&
            wp_slip_table_step(&self->table, letters, letter))
            walk(self, alike, position + size, letters + 1);
        terms.first = MAX(alike.end, terms.first + 1);
    }
}

/* With no slip to spare, the next letter must be one that was typed near this place. */
static void walk_typed_letters(Walk *self, WpTermRange terms, size_t position, unsigned letters)
{
    WpSlipTable *table = &self->table;
    const unsigned first = letters - MIN(letters, table->most), end = MIN(letters + table->most + 1, table->count);
    for (unsigned i = first; i < end; i++) {
        const uint32_t letter = table->letters[i], bytes = GUINT32_TO_BE(letter);
        unsigned earlier = first;
        while (table->letters[earlier] != letter)
            earlier++;
        if (earlier < i || !wp_slip_table_step(table, letters, letter)) continue;
        const size_t size = (g_bit_storage(letter) + 7) / 8;
        walk(self, narrow(self->lexicon, terms, position, (WpSpan){(const char *)&bytes + sizeof bytes - size, size}),
             position + size, letters + 1);
    }
}

static void walk(Walk *self, WpTermRange terms, size_t position, unsigned letters)
{
    if (terms.first >= terms.end || !wp_work_spend(self->meter, 1, NULL)) return;
    if (!byte_at(self->lexicon, terms.first, position)) {
        if (wp_slip_table_result(&self->table, letters) >= 0)
            wp_vector_push(self->found, (WpTermRange){terms.first, terms.first + 1});
        terms.first++;
    }
    if (self->table.least[letters] < self->table.most || terms.end - terms.first <= 2)
        walk_every_letter(self, terms, position, letters);
    else
        walk_typed_letters(self, terms, position, letters);
}

void wp_terms_find_similar(const WpLexicon *lexicon, WpSpan word, bool whole, unsigned most, WpTermRanges *found,
                           WpWorkMeter *meter)
{
    Walk self = {.lexicon = lexicon, .highest_byte = 0xdf, .skips_names = !whole, .found = found, .meter = meter};
    if (!wp_slip_table_init(&self.table, word, most)) return;
    for (size_t i = 0; i < word.size; i++)
        if ((uint8_t)word.data[i] > self.highest_byte) self.highest_byte = UINT8_MAX;
    walk(&self, wp_terms_find(lexicon, (WpSpan){"", 0}, whole, true), whole, 0);
}
