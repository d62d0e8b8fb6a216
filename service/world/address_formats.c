#include "world/address_formats.h"
#include <unicode/uloc.h>

enum { LANGUAGE_MAX = 32, NAME_UNITS_MAX = 128 };

static int compare_codes(const void *code, const void *format)
{
    return strcmp(code, ((const WpAddressFormat *)format)->country);
}

const WpAddressFormat *wp_address_format(WpSpan country)
{
    if (country.size != 2) return wp_address_formats;
    const char code[] = {g_ascii_toupper(country.data[0]), g_ascii_toupper(country.data[1]), '\0'};
    const WpAddressFormat *found =
        bsearch(code, wp_address_formats, wp_address_format_count, sizeof *found, compare_codes);
    return found ? found : wp_address_formats;
}

static const char *ask_icu(const char *country, const char *language)
{
    UChar units[NAME_UNITS_MAX];
    UErrorCode status = U_ZERO_ERROR;
    const int32_t count =
        uloc_getDisplayCountry((char[]){'_', country[0], country[1], '\0'}, language, units, NAME_UNITS_MAX, &status);
    /* ICU would answer an unknown language in that of the machine, or with the code. */
    if (U_FAILURE(status) || status == U_USING_DEFAULT_WARNING)
        return g_str_equal(language, "en") ? NULL : ask_icu(country, "en");
    g_autofree char *name = g_utf16_to_utf8(units, count, NULL, NULL, NULL);
    return g_intern_string(name);
}

const char *wp_country_name(WpSpan country, const char *language)
{
    /* ICU takes microseconds, and the answers of one request mostly share a country. */
    static _Thread_local struct {
        const WpAddressFormat *format;
        char language[LANGUAGE_MAX];
        const char *name;
    } last;
    const WpAddressFormat *format = wp_address_format(country);
    if (!*format->country) return NULL;
    char asked[LANGUAGE_MAX];
    g_strlcpy(asked, language ? language : *format->languages ? format->languages : "en", sizeof asked);
    asked[strcspn(asked, " ")] = '\0';
    if (last.format != format || !g_str_equal(last.language, asked)) {
        last.format = format;
        memcpy(last.language, asked, sizeof asked);
        last.name = ask_icu(format->country, asked);
    }
    return last.name;
}
