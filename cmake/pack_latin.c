/* A step of the build. It asks ICU how each Latin letter is spelt in ASCII, and writes the table that base/latin.h
 * declares. Starting ICU's transliterator would take a tenth of a small import.
 *
 *   pack_latin TABLE.c */
#include <stdio.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utrans.h>

enum { UNITS_MAX = 64 };

int main(int argc, char **argv)
{
    UErrorCode status = U_ZERO_ERROR;
    UTransliterator *to_ascii = utrans_openU(u"Latin-ASCII", -1, UTRANS_FORWARD, NULL, 0, NULL, &status);
    FILE *out = argc == 2 && U_SUCCESS(status) ? fopen(argv[1], "w") : NULL;
    if (!out) return 1;
    fputs("#include \"base/latin.h\"\nconst WpLatinLetter wp_latin_letters[] = {\n", out);
    for (UChar32 letter = 0x80; letter <= UINT16_MAX; letter++) {
        if (uscript_getScript(letter, &status) != USCRIPT_LATIN) continue;
        UChar units[UNITS_MAX] = {(UChar)letter};
        int32_t count = 1, limit = 1;
        utrans_transUChars(to_ascii, units, &count, UNITS_MAX, 0, &limit, &status);
        fprintf(out, "{%d, {", letter);
        for (int32_t i = 0; i < count; i++)
            if (u_isalpha(units[i])) fprintf(out, "%d, ", u_tolower(units[i]));
        fputs("0}},\n", out);
    }
    fputs("};\nconst size_t wp_latin_letter_count = sizeof wp_latin_letters / sizeof *wp_latin_letters;\n", out);
    utrans_close(to_ascii);
    return fclose(out) != 0 || U_FAILURE(status);
}
