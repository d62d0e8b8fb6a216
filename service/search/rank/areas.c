#include "search/rank/areas.h"
#include "base/text.h"
#include "model/importance.h"
#include "search/address.h"
#include "search/parse/address.h"
#include "search/rank/row_fit.h"

/* What each takes from a fit. */
#define AGREES 0.003F
#define AGREES_WIDELY 0.012F /* a county, say, of the same name as the town that was typed */
#define UNKNOWN 0.03F
#define DISAGREES 0.08F
#define ELSEWHERE 0.2F
#define CONTRADICTS 0.25F

enum { TOWN_LEVEL = 7, CODE_LETTERS_MAX = 3 };

/* Whether some area has the words as its own name. Among hundreds of translations, most starts are one. */
static bool is_area_name(const WpAccount *self, WpWordSet words)
{
    WP_FOR_EACH (mention, wp_typed_terms_names(self->task->terms)) {
        if (!mention->is_area || mention->words != words) continue;
        g_auto(WpLookup) lookup = wp_task_lookup_terms(self->task, 1U << WP_CLASS_AREA, &mention->terms);
        WpEntryRows rows;
        const WpEntry *entry = wp_lookup_next(&lookup, -INFINITY);
        const char *name = entry && wp_task_rows(self->task, entry, &rows)
                               ? wp_batch_known(rows.batch, rows.first, WP_KEY_NAME)
                               : NULL;
        const WpRowFit fit = name ? wp_text_fit(self->text, words, wp_span_of_text(name), 0) : (WpRowFit){0};
        return fit.words == words && !fit.doubts;
    }
    return false;
}

static bool is_part_of_area_name(const WpAccount *self, WpWordSet words)
{
    WP_FOR_EACH (mention, wp_typed_terms_names(self->task->terms))
        if (mention->is_area && mention->words != words && !(words & ~mention->words) &&
            !(mention->words & ~self->left))
            return true;
    return false;
}

/* Triesen is no start of Triesenberg if it is a town itself. "Baltimore" will do for "Baltimore City". */
static WpWordSet take_fit(WpAccount *self, WpRowFit fit, WpAddressPart part, float loss)
{
    const WpTyped *text = self->text;
    if (!(fit.words & ~(text->roles[WP_ROLE_FILLER] | text->numbers)) || is_part_of_area_name(self, fit.words))
        return 0;
    const bool is_last = fit.words & wp_typed_last(text),
               is_alone = fit.words == (wp_typed_part(text, wp_first_word(fit.words)) & self->left);
    if (fit.doubts & (WP_DOUBT_PREFIX | WP_DOUBT_TYPO) && is_area_name(self, fit.words)) return 0;
    if (fit.doubts & WP_DOUBT_PART && !(is_alone && (fit.in_order || is_last))) return 0;
    if (fit.doubts & WP_DOUBT_PART && !is_last && wp_phrase_size_of(&text->phrase, fit.words) <= CODE_LETTERS_MAX)
        return 0;
    const unsigned doubts = fit.doubts & WP_DOUBT_TYPO ? WP_DOUBT_TYPO : fit.doubts ? WP_DOUBT_SLIGHT : 0;
    self->found->parts[part] |= fit.words;
    return wp_account_take(self, fit.words,
                           loss + (doubts == WP_DOUBT_TYPO ? 1 - WP_FIT_OF_A_TYPO
                                   : doubts                ? AGREES_WIDELY
                                                           : 0),
                           doubts);
}

static void take_tags(WpAccount *self)
{
    static const WpKnownKey keys[] = {WP_KEY_ADDR_CITY,          WP_KEY_ADDR_SUBURB,  WP_KEY_ADDR_QUARTER,
                                      WP_KEY_ADDR_NEIGHBOURHOOD, WP_KEY_ADDR_PLACE,   WP_KEY_ADDR_DISTRICT,
                                      WP_KEY_ADDR_STATE,         WP_KEY_ADDR_PROVINCE};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && self->left; i++) {
        const char *name = wp_known_tag(&self->tags, keys[i]);
        const bool is_town = keys[i] < WP_KEY_ADDR_STATE;
        if (name && take_fit(self, wp_text_fit(self->text, self->left, wp_span_of_text(name), WP_ALLOW_TYPOS),
                             is_town ? WP_ADDRESS_CITY : WP_ADDRESS_STATE, AGREES))
            self->town_agrees |= is_town;
    }
}

static unsigned level_of(const WpHit *boundary)
{
    const char *level = wp_batch_known(boundary->batch, boundary->row, WP_KEY_ADMIN_LEVEL);
    return level ? MIN(g_ascii_strtoull(level, NULL, 10), 99) : TOWN_LEVEL;
}

static const WpShape *find_municipality(const WpAccount *self)
{
    WP_FOR_EACH (boundary, &self->around.boundaries.heap) {
        WpKnownTags tags;
        wp_known_tags_init(&tags, boundary->batch, boundary->row);
        if (wp_is_municipality(&tags)) return wp_batch_shape(boundary->batch, boundary->row);
    }
    return NULL;
}

static void take_boundaries(WpAccount *self, unsigned allowed)
{
    WP_FOR_EACH (boundary, &self->around.boundaries.heap) {
        const unsigned level = level_of(boundary);
        const WpFound row = {.hit = *boundary, .layer = WP_LAYER_BOUNDARIES};
        const bool is_town =
            level >= TOWN_LEVEL || wp_batch_shape(boundary->batch, boundary->row) == find_municipality(self);
        /* Hundreds of names make a typo in a country's too costly to look for, and too likely. */
        if (!self->left || (allowed && !is_town)) continue;
        const WpAddressPart part = level <= 2               ? WP_ADDRESS_COUNTRY
                                   : level <= 4 && !is_town ? WP_ADDRESS_STATE
                                                            : WP_ADDRESS_CITY;
        if (take_fit(self, wp_row_fit(self->text, self->left, &row, allowed), part, is_town ? AGREES : AGREES_WIDELY))
            self->town_agrees |= is_town;
    }
}

static bool is_own_town(const WpAccount *self, const WpHit *town)
{
    const char *city = self->found->address.of[WP_ADDRESS_CITY].data;
    return city && (!g_strcmp0(wp_row_name(town, self->task->search.language), city) ||
                    !g_strcmp0(wp_row_name(town, NULL), city));
}

/* A town that is mapped as a node has no edge. The municipality gives it one, or else the answer's own city does. */
static bool lies_in_town(const WpAccount *self, const WpHit *town)
{
    const WpFound *found = self->found;
    const WpPoint centre = town->batch->points[town->row];
    const WpOrigin from = wp_origin_of(found->point);
    const WpImportance importance = wp_importance(town->batch, town->row, WP_LAYER_PLACES);
    const WpShape *municipality = find_municipality(self);

    if (wp_batch_distance_mm(town->batch, town->row, &from) >
        (wp_batch_shape(town->batch, town->row) ? 0 : importance.reach_mm))
        return false;

    if (municipality) return wp_shape_cover(municipality, wp_box_of_point(centre)) != WP_COVERAGE_NONE;
    const char *place = wp_batch_known(town->batch, town->row, WP_KEY_PLACE);
    return !wp_known_tag(&self->tags, WP_KEY_ADDR_CITY) || !place || !wp_words_contain("city town municipality", place);
}

/* Takes the towns that are only nodes, and the counties and states whose boundaries the extract cuts. */
static void take_mentioned(WpAccount *self)
{
    const WpBox spot = wp_box_of_point(self->found->point);
    WP_FOR_EACH (mention, wp_typed_terms_names(self->task->terms)) {
        if (!mention->is_area || mention->words & ~self->left || is_part_of_area_name(self, mention->words)) continue;
        g_auto(WpLookup) lookup = wp_task_lookup_terms(self->task, 1U << WP_CLASS_AREA, &mention->terms);
        lookup.regions = &spot;
        lookup.region_count = 1;
        WpEntryRows rows;
        bool is_town = false, is_own = false, is_wider = false;
        for (const WpEntry *entry;
             !is_town && (entry = wp_lookup_next(&lookup, -INFINITY)) && wp_task_rows(self->task, entry, &rows);) {
            const WpHit area = {.batch = rows.batch, .row = rows.first};
            const WpShape *shape = wp_batch_shape(area.batch, area.row);
            /* A country does not lie in a village. */
            if (self->found->level == WP_MATCH_AREA && wp_entry_notability(entry) < self->found->notability) continue;
            is_own = rows.layer == WP_LAYER_PLACES && is_own_town(self, &area);
            is_town = is_own || (rows.layer == WP_LAYER_PLACES && lies_in_town(self, &area));
            is_wider |= rows.layer == WP_LAYER_BOUNDARIES && shape && !wp_shape_has_area(shape) &&
                        (level_of(&area) < TOWN_LEVEL || !wp_known_tag(&self->tags, WP_KEY_ADDR_CITY)) &&
                        !find_municipality(self);
        }
        if (is_town || is_wider)
            self->found->parts[WP_ADDRESS_CITY] |=
                wp_account_take(self, mention->words, is_own ? AGREES : UNKNOWN, is_own ? 0 : WP_DOUBT_SLIGHT);
        self->town_agrees |= is_town;
    }
}

/* Whether the houses around have the postcode, for an answer that has none. */
static bool is_postcode_around(const WpAccount *self, WpWordSet words)
{
    const WpBox spot = wp_box_widened(wp_box_of_point(self->found->point), 20000);
    g_auto(WpWordTerms) terms = {0};
    wp_typed_terms_whole(self->task->terms, wp_postcode_without_country(self->text, words), WP_TERMS_PREFIX, &terms);
    g_auto(WpLookup) lookup = wp_task_lookup_terms(self->task, 1U << WP_CLASS_POSTAL, &terms);
    lookup.regions = &spot;
    lookup.region_count = 1;
    return wp_lookup_next(&lookup, -INFINITY) != NULL;
}

static void take_postcode(WpAccount *self)
{
    const WpWordSet words = self->found->parts[WP_ADDRESS_POSTCODE];
    const WpSpan own = self->found->address.of[WP_ADDRESS_POSTCODE];
    if (!words) return;
    self->left |= words;
    self->postcode_agrees = own.data && wp_postcode_fits(self->text, words, own);
    /* There, a number that is no postcode around is that of a house. */
    const bool is_beside_street =
        (self->found->level == WP_MATCH_STREET || self->found->name & self->text->roles[WP_ROLE_STREET]) &&
        !self->found->parts[WP_ADDRESS_HOUSENUMBER] && (words << 1 | words >> 1) & self->found->name &&
        !(words & self->text->after_comma);
    if (self->postcode_agrees)
        wp_account_take(self, words, AGREES, 0);
    else if (is_beside_street && !is_postcode_around(self, words))
        wp_account_take(self, words, CONTRADICTS, WP_DOUBT_NO_HOUSE);
    else if (own.data)
        wp_account_take(self, words, UNKNOWN + AGREES, WP_DOUBT_POSTCODE);
    else
        wp_account_take(self, words, is_postcode_around(self, words) ? AGREES_WIDELY : UNKNOWN, 0);
}

static bool is_code_of(WpSpan code, const char *other)
{
    return code.size == 2 && g_ascii_strncasecmp(code.data, other, 2) == 0;
}

/* Whether the code, such as US-MD, is that of the answer's state. It is -1 if that is not known. */
static int is_own_state(const WpAccount *self, const char *code)
{
    int verdict = -1;
    WP_FOR_EACH (boundary, &self->around.boundaries.heap) {
        const char *own = wp_batch_known(boundary->batch, boundary->row, WP_KEY_ISO_SUBDIVISION);
        if (own && verdict < 1) verdict = g_str_equal(own, code);
    }
    const WpSpan state = self->found->address.of[WP_ADDRESS_STATE];
    if (verdict > 0 || !state.data) return verdict;
    g_auto(WpBytes) scratch = {0};
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    WpPhrase name;
    wp_phrase_init(&name, state, &scratch);
    wp_vocabulary_find(self->text->vocabulary, wp_phrase_whole(&name), &meanings);
    WP_FOR_EACH (meaning, &meanings)
        if ((*meaning)->role == WP_ROLE_STATE && verdict < 1) verdict = g_str_equal((*meaning)->value, code);
    return verdict;
}

static void take_codes(WpAccount *self)
{
    const WpSpan country = self->found->address.of[WP_ADDRESS_COUNTRYCODE];
    /* The longest come last among those that begin with one word. */
    for (size_t i = self->text->mentions.count; i-- > 0;) {
        const WpMention *mention = &self->text->mentions.items[i];
        const WpRole role = mention->meaning->role;
        if ((role != WP_ROLE_COUNTRY && role != WP_ROLE_STATE) || mention->words & ~self->left ||
            !is_code_of(country, mention->meaning->value))
            continue;
        if (role == WP_ROLE_COUNTRY || is_own_state(self, mention->meaning->value) > 0) {
            WpWordSet words = mention->words;
            for (size_t k = 0; k < i; k++) {
                const WpMention *longer = &self->text->mentions.items[k];
                if (longer->meaning->value == mention->meaning->value && longer->words & words) words |= longer->words;
            }
            self->found->parts[role == WP_ROLE_COUNTRY ? WP_ADDRESS_COUNTRY : WP_ADDRESS_STATE] |=
                wp_account_take(self, words, AGREES, 0);
        }
    }
    WP_FOR_EACH_WORD (word, self->left)
        if (wp_typed_word(self->text, word).size == 2 && is_code_of(country, wp_typed_word(self->text, word).data))
            self->found->parts[WP_ADDRESS_COUNTRY] |= wp_account_take(self, 1U << word, AGREES, 0);
}

void wp_account_for_areas(WpAccount *account)
{
    WpFound *found = account->found;
    found->parts[WP_ADDRESS_POSTCODE] |= wp_account_take(account, wp_read_postcode(account->text, account->left), 0, 0);
    const WpWordSet postcode = found->level == WP_MATCH_POSTCODE ? 0 : found->parts[WP_ADDRESS_POSTCODE];
    take_tags(account);
    if ((!account->left && !postcode) || !wp_task_locate(account->task, found, &account->around)) return;
    if (postcode) take_postcode(account);
    take_codes(account);
    take_boundaries(account, 0);
    if (account->left) take_mentioned(account);
    if (!account->town_agrees) take_boundaries(account, WP_ALLOW_TYPOS);
    const WpFound town = {.hit = account->around.town};
    if (account->left && town.hit.batch && !account->town_agrees)
        account->town_agrees = take_fit(account, wp_row_fit(account->text, account->left, &town, WP_ALLOW_TYPOS),
                                        WP_ADDRESS_CITY, AGREES_WIDELY);
}

/* The nearest town is the answer's own only if that is within its reach. */
static bool is_town_known(const WpAccount *self)
{
    const WpHit *town = &self->around.town;
    return town->batch ? town->key.distance_mm <= wp_importance(town->batch, town->row, WP_LAYER_PLACES).reach_mm
                       : self->found->address.of[WP_ADDRESS_CITY].data != NULL;
}

static void take_other_states(WpAccount *self, WpWordSet trailing)
{
    const WpSpan country = self->found->address.of[WP_ADDRESS_COUNTRYCODE];
    WpWordSet *parts = self->found->parts;
    for (WpRole role = WP_ROLE_STATE; role <= WP_ROLE_COUNTRY; role++)
        WP_FOR_EACH (mention, &self->text->mentions) {
            const WpWordSet words = mention->words;
            if (mention->meaning->role != role || words & ~(self->left & trailing)) continue;
            const bool is_code = wp_phrase_size_of(&self->text->phrase, words) <= 2,
                       is_at_home = is_code_of(country, mention->meaning->value);
            /* A name with no town before it is more likely a town, as Washington is. */
            const bool follows_town = self->town_agrees || self->found->level == WP_MATCH_AREA ||
                                      self->left & trailing & ~self->text->numbers & (wp_first_of(words) - 1) ||
                                      parts[WP_ADDRESS_POSTCODE];
            const WpWordSet beside = (words << 1 | words >> 1) & ~words & self->left & ~self->text->numbers &
                                     wp_typed_part(self->text, wp_first_word(words));
            if (role == WP_ROLE_STATE && is_at_home &&
                (is_code || (!beside && follows_town && (self->town_agrees || !(words & self->task->terms->areas))))) {
                const bool differs = is_own_state(self, mention->meaning->value) == 0;
                parts[WP_ADDRESS_STATE] |=
                    wp_account_take(self, words, differs ? DISAGREES : AGREES_WIDELY, differs ? WP_DOUBT_AREA : 0);
            }
            if (role == WP_ROLE_COUNTRY && country.data && (!beside || words & wp_typed_last(self->text)) &&
                (!is_code || words & wp_typed_last(self->text)) && !parts[WP_ADDRESS_COUNTRY])
                parts[WP_ADDRESS_COUNTRY] |= wp_account_take(self, words, CONTRADICTS, WP_DOUBT_COUNTRY);
        }
}

void wp_account_for_other_areas(WpAccount *account)
{
    const WpTyped *text = account->text;
    WpFound *found = account->found;
    if (!account->left) return;
    const WpWordSet own = found->name | found->parts[WP_ADDRESS_HOUSENUMBER],
                    areas = wp_typed_terms_areas(account->task->terms) & account->left,
                    after = text->all & ~wp_word_range(0, wp_end_word(own)),
                    apart = ~wp_typed_part(text, wp_end_word(own) - 1);
    take_other_states(account, after);
    /* After a name, a word with no comma before it is more likely a part of it that is missing. */
    const bool is_address = found->level != WP_MATCH_PLACE && found->level != WP_MATCH_AREA;
    WpWordSet abbreviations = text->roles[WP_ROLE_STREET] & ~apart;
    WP_FOR_EACH_WORD (word, account->left & ~apart)
        abbreviations |=
            (WpWordSet)(wp_typed_word(text, word).size <= CODE_LETTERS_MAX && (text->numbers << 1) >> word & 1) << word;
    const WpWordSet towns = account->left & ~text->numbers & ~wp_typed_idle(text, account->left) &
                            (areas | (after & ~abbreviations & (is_address ? text->all : apart)));
    if (account->town_agrees) {
        wp_account_take(account, towns & areas, DISAGREES, WP_DOUBT_AREA);
        wp_account_take(account, towns & apart, UNKNOWN, WP_DOUBT_SLIGHT);
        return;
    }
    found->parts[WP_ADDRESS_CITY] |= towns;
    if (account->postcode_agrees || found->level == WP_MATCH_POSTCODE)
        wp_account_take(account, towns, DISAGREES, WP_DOUBT_POSTCODE);
    else if (is_town_known(account))
        wp_account_take(account, towns, CONTRADICTS, WP_DOUBT_TOWN);
    else if (towns & (areas | ~apart))
        wp_account_take(account, towns, ELSEWHERE, WP_DOUBT_AREA);
    else
        wp_account_take(account, towns, UNKNOWN, WP_DOUBT_SLIGHT);
}
