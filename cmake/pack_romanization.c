/* A step of the build. It asks ICU how each letter of the other scripts is written in Latin letters, and writes the
 * table that search/words/romanization.h declares.
 *
 *   pack_romanization TABLE.c */
#include <stdio.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utrans.h>

enum { UNITS_MAX = 64, LETTERS_MAX = 7 };

/* The rules of the gazetteers are nearer to what people type than ICU's own, which can be reversed. */
#define RULES u"Russian-Latin/BGN; Ukrainian-Latin/BGN; Greek-Latin/UNGEGN; Any-Latin; Latin-ASCII; Lower"

/* Scripts that leave out their vowels, or fold them into signs, cannot be spelt letter by letter. */
static UBool is_spelt_by_letter(UChar32 letter)
{
    const UScriptCode script = uscript_getScript(letter, &(UErrorCode){U_ZERO_ERROR});
    return u_isalpha(letter) && (script == USCRIPT_CYRILLIC || script == USCRIPT_GREEK || script == USCRIPT_ARMENIAN ||
                                 script == USCRIPT_GEORGIAN || script == USCRIPT_HAN || script == USCRIPT_HANGUL ||
                                 script == USCRIPT_HIRAGANA);
}

/* A letter is asked for after a consonant, since some rules spell the first of a word in another way. */
static void write_letter(FILE *out, const UTransliterator *rules, UChar letter, UErrorCode *status)
{
    const UBool is_cyrillic = uscript_getScript(letter, status) == USCRIPT_CYRILLIC;
    UChar units[UNITS_MAX] = {is_cyrillic ? u'\u043c' : u' ', letter};
    int32_t count = 2, limit = 2;
    utrans_transUChars(rules, units, &count, UNITS_MAX, 0, &limit, status);
    for (int32_t i = 1, written = 0; i < count && written < LETTERS_MAX; i++)
        if (units[i] >= 'a' && units[i] <= 'z') written += fputc(units[i], out) != EOF;
}

int main(int argc, char **argv)
{
    UErrorCode status = U_ZERO_ERROR;
    UTransliterator *rules = utrans_openU(RULES, -1, UTRANS_FORWARD, NULL, 0, NULL, &status);
    FILE *out = argc == 2 && U_SUCCESS(status) ? fopen(argv[1], "w") : NULL;
    if (!out) return 1;
    fputs("#include \"search/words/romanization.h\"\nconst char wp_romanizations[WP_ROMANIZED_END][8] = {\n", out);
    for (UChar32 letter = 0x80; letter < 0xd800; letter++) {
        if (!is_spelt_by_letter(letter)) continue;
        fprintf(out, "[%d] = \"", letter);
        write_letter(out, rules, (UChar)letter, &status);
        fputs("\",\n", out);
    }
    fputs("};\n", out);
    utrans_close(rules);
    return fclose(out) != 0 || U_FAILURE(status);
}
