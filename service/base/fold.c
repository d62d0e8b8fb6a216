#include "base/fold.h"
#include "base/latin.h"
#include <stdatomic.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>

/* No character grows to more UTF-16 units than this. */
enum { UNITS_MAX = 64 };
enum { FIRST_KATAKANA = 0x30a1, LAST_KATAKANA = 0x30f6, KATAKANA_TO_HIRAGANA = 0x60, TATWEEL = 0x640 };

static UScriptCode script_of(UChar32 character)
{
    return uscript_getScript(character, &(UErrorCode){U_ZERO_ERROR});
}

static const UNormalizer2 *caseless_normalizer(void)
{
    return unorm2_getNFKCCasefoldInstance(&(UErrorCode){U_ZERO_ERROR});
}

static bool is_apostrophe(UChar32 character)
{
    static const UChar32 apostrophes[] = {'\'',  '`',   0xb4,  0x2b9,  0x2bb,  0x2bc, 0x2be,
                                          0x2bf, 0x5f3, 0x5f4, 0x2018, 0x2019, 0x2032};
    for (size_t i = 0; i < G_N_ELEMENTS(apostrophes); i++)
        if (character == apostrophes[i]) return true;
    return false;
}

/* People type these scripts without their marks. In others, a mark makes another letter. */
static bool drops_marks(UChar32 character)
{
    static const UScriptCode scripts[] = {USCRIPT_LATIN, USCRIPT_GREEK, USCRIPT_CYRILLIC, USCRIPT_ARABIC,
                                          USCRIPT_HEBREW};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        if (uscript_hasScript(character, scripts[i])) return true;
    /* The accents that all scripts share. */
    return script_of(character) == USCRIPT_INHERITED && !uscript_hasScript(character, USCRIPT_HIRAGANA);
}

static void add_character(WpBytes *out, UChar32 character)
{
    out->size += g_unichar_to_utf8(character, wp_bytes_reserve(out, 6));
}

static int compare_letters(const void *letter, const void *entry)
{
    return *(const UChar *)letter - ((const WpLatinLetter *)entry)->letter;
}

/* Appends the ASCII for a letter such as ħ, or the letter itself if it has none. */
static void add_latin(WpBytes *out, UChar letter)
{
    /* ICU keeps these, which are common in West Africa and Azerbaijan. */
    if (letter == u'ɔ' || letter == u'ə' || letter == u'ǝ') {
        wp_bytes_add_byte(out, letter == u'ɔ' ? 'o' : 'e');
        return;
    }
    const WpLatinLetter *found =
        bsearch(&letter, wp_latin_letters, wp_latin_letter_count, sizeof *found, compare_letters);
    for (const uint16_t *unit = found ? found->spelling : (uint16_t[]){letter, 0}; *unit; unit++)
        add_character(out, *unit);
}

/* The character is normalised and has no case. */
static void add_plain(WpBytes *out, UChar32 character)
{
    const uint32_t category = U_GET_GC_MASK(character);
    if (is_apostrophe(character) || character == TATWEEL || (category & U_GC_M_MASK && drops_marks(character))) return;
    UChar parts[UNITS_MAX];
    UErrorCode status = U_ZERO_ERROR;
    if (category & U_GC_L_MASK && drops_marks(character) && U_IS_BMP(character) &&
        unorm2_getDecomposition(unorm2_getNFDInstance(&status), character, parts, UNITS_MAX, &status) > 0)
        character = parts[0];
    if (category & U_GC_ND_MASK)
        wp_bytes_add_byte(out, '0' + u_charDigitValue(character));
    else if (category & (U_GC_P_MASK | U_GC_Z_MASK | U_GC_CC_MASK | U_GC_SM_MASK | U_GC_SK_MASK | U_GC_SC_MASK))
        wp_bytes_add_byte(out, ' ');
    else if (character >= FIRST_KATAKANA && character <= LAST_KATAKANA)
        add_character(out, character - KATAKANA_TO_HIRAGANA);
    else if (character >= 0x80 && U_IS_BMP(character) && script_of(character) == USCRIPT_LATIN)
        add_latin(out, character);
    else
        add_character(out, character);
}

/* Folds any text, but leaves a space for each separator. */
static void fold_with_icu(WpBytes *out, WpSpan text)
{
    WP_AUTO_VECTOR WP_VECTOR(UChar) units = {0};
    for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char(at)) {
        /* Normalising would turn some apostrophes into a space. */
        const UChar32 character = (UChar32)g_utf8_get_char(at);
        (void)wp_vector_reserve(&units, 2);
        if (!is_apostrophe(character)) U16_APPEND_UNSAFE(units.items, units.count, character);
    }
    const int32_t room = unorm2_normalize(caseless_normalizer(), units.items, (int32_t)units.count, NULL, 0,
                                          &(UErrorCode){U_ZERO_ERROR});
    g_autofree UChar *normal = g_new(UChar, room + 1);
    const int32_t count = unorm2_normalize(caseless_normalizer(), units.items, (int32_t)units.count, normal, room,
                                           &(UErrorCode){U_ZERO_ERROR});
    for (int32_t at = 0; at < count;) {
        UChar32 character;
        U16_NEXT_UNSAFE(normal, at, character);
        add_plain(out, character);
    }
}

/* ICU takes a microsecond for a name, so each character's folding is cached. An entry has up to seven bytes, and in its
 * highest byte their count plus one. That byte is NEEDS_CONTEXT for a character that may combine with the last. */
enum { CACHED_CHARACTERS = 0x10000, NEEDS_CONTEXT = 0xff };

static uint64_t fold_character(UChar32 character, WpSpan utf8)
{
    g_auto(WpBytes) folded = {0};
    fold_with_icu(&folded, utf8);
    if (folded.size > 7 || !unorm2_hasBoundaryBefore(caseless_normalizer(), character))
        return (uint64_t)NEEDS_CONTEXT << 56;
    uint64_t packed = (uint64_t)(folded.size + 1) << 56;
    memcpy(&packed, wp_bytes_text(&folded), folded.size);
    return packed;
}

static bool fold_by_character(WpBytes *out, WpSpan text)
{
    static _Atomic uint64_t cache[CACHED_CHARACTERS];
    /* A character of one byte stays one, and any other has at least two and becomes at most seven. */
    char *end = wp_bytes_reserve(out, 4 * text.size + sizeof(uint64_t));
    for (const char *at = text.data; at < text.data + text.size;
         at = G_LIKELY((uint8_t)*at < 0x80) ? at + 1 : g_utf8_next_char(at)) {
        const gunichar character = (uint8_t)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        if (character >= CACHED_CHARACTERS) return false;
        uint64_t packed = cache[character];
        if (!packed)
            cache[character] = packed = fold_character((UChar32)character, (WpSpan){at, g_utf8_next_char(at) - at});
        if (packed >> 56 == NEEDS_CONTEXT) return false;
        memcpy(end, &packed, sizeof packed);
        end += (packed >> 56) - 1;
    }
    out->size = end - out->data;
    return true;
}

void wp_text_add_folded(WpBytes *out, WpSpan text)
{
    const size_t start = out->size;
    if (!fold_by_character(out, text)) fold_with_icu(out, text);
    char *const text_start = out->data + start, *end = text_start;
    bool after_space = true;
    for (const char *at = text_start, *last = out->data + out->size; at < last; at++) {
        const bool is_space = (*end = *at) == ' ';
        end += !(is_space & after_space);
        after_space = is_space;
    }
    out->size = end - out->data - (after_space && end > text_start);
}

bool wp_is_unspaced(const char *character)
{
    if ((uint8_t)*character < 0xe0) return false;
    const UChar32 code = (UChar32)g_utf8_get_char(character);
    const UScriptCode script = script_of(code);
    /* Korean has spaces, but names are often written without them. */
    return script == USCRIPT_HAN || script == USCRIPT_HANGUL || script == USCRIPT_TIBETAN ||
           uscript_hasScript(code, USCRIPT_HIRAGANA) ||
           u_getIntPropertyValue(code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}
