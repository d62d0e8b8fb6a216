#include "model/names.h"
#include "base/text.h"

enum { ID_TIME_SIZE = 14 };
#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789"

bool wp_name_is_valid(const char *name)
{
    const size_t size = strlen(name);
    return g_ascii_islower(name[0]) && size <= WP_NAME_MAX && strspn(name, ID_CHARACTERS "_") == size &&
           name[size - 1] != '_' && !strstr(name, "__");
}

bool wp_name_check(const char *what, const char *name, GError **error)
{
    return wp_name_is_valid(name) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "%s: \"%.60s\" is not a name. Use up to %d lower-case letters, digits and single underscores, "
                   "beginning with a letter, as in central_helsinki",
                   what, name, WP_NAME_MAX);
}

static void drop_endings(char *name)
{
    static const char *const endings[] = {
        ".pbf",   ".osm",    ".osh", ".csv",     ".tsv",        ".txt",      ".gz",       ".bz2",
        ".xz",    ".zst",    ".lz4", ".zip",     ".geojson",    ".geojsonl", ".geojsons", ".json",
        ".jsonl", ".ndjson", ".xml", ".gpkg",    ".shp",        ".fgb",      ".kml",      ".kmz",
        ".gpx",   ".xlsx",   ".ods", ".parquet", ".geoparquet", ".zstd",     ".snappy",   NULL};
    for (char *dot; (dot = strrchr(name, '.')) && g_strv_contains(endings, dot);)
        *dot = '\0';
}

/* It differs from the folding for search, which may change. A file must keep the name of its dataset. */
static void add_plain_spelling(WpBytes *out, const char *text)
{
    static const char letters[] = "øłđıæœ", *const spellings[] = {"o", "l", "d", "i", "ae", "oe"};
    g_autofree char *decomposed = g_utf8_normalize(text, -1, G_NORMALIZE_NFKD),
                    *lower = g_utf8_casefold(decomposed, -1);
    for (const char *at = lower; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const char *letter = g_utf8_strchr(letters, -1, character);
        if (letter)
            wp_bytes_add_text(out, spellings[g_utf8_pointer_to_offset(letters, letter)]);
        else if (character < 0x300 || character > 0x36f)
            wp_bytes_add(out, at, g_utf8_next_char(at) - at);
    }
}

char *wp_name_from_file(const char *file_name)
{
    g_auto(WpBytes) folded = {0};
    add_plain_spelling(&folded, file_name);
    drop_endings(wp_bytes_text(&folded));
    const bool has_other_script = g_regex_match_simple("[^\\P{L}a-z]", folded.data, 0, 0);
    const uint32_t checksum = wp_crc32(0, wp_span_of_text(folded.data));
    g_auto(GStrv) words = g_strsplit(g_strcanon(folded.data, ID_CHARACTERS, ' '), " ", -1);
    g_autoptr(GString) name = g_string_new(NULL);
    for (char **word = words; *word; word++)
        if (**word) g_string_append_printf(name, name->len ? "_%s" : "%s", *word);
    if (!name->len && !has_other_script) return NULL;
    if (!name->len) g_string_append(name, "places");
    if (g_ascii_isdigit(name->str[0])) g_string_prepend(name, "places_");
    /* Other scripts and the end of a long name are dropped, so a checksum keeps two such names apart. */
    g_autofree char *mark =
        has_other_script || name->len > WP_NAME_MAX ? g_strdup_printf("_%08x", checksum) : g_strdup("");
    g_string_truncate(name, WP_NAME_MAX - strlen(mark));
    return g_strdup_printf("%.*s%s", (int)name->len - (name->str[name->len - 1] == '_'), name->str, mark);
}

bool wp_id_is_valid(const char *id)
{
    return id && *id && strlen(id) <= WP_ID_MAX && strspn(id, ID_CHARACTERS) == strlen(id);
}

char *wp_id_new(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d%H%M%S");
    return g_strdup_printf("%s%08x", time, g_random_int());
}

bool wp_id_is_generated(const char *id)
{
    return strlen(id) == ID_TIME_SIZE + 8 && strspn(id, "0123456789") >= ID_TIME_SIZE &&
           !id[strspn(id, "0123456789abcdef")];
}

char *wp_id_derive(const char *id, unsigned number)
{
    return g_strdup_printf("%.*s%08x", ID_TIME_SIZE, wp_id_is_generated(id) ? id : "19700101000000",
                           wp_crc32(number, wp_span_of_text(id)));
}

char *wp_id_time(const char *id)
{
    if (!wp_id_is_generated(id)) return NULL;
    return g_strdup_printf("%.4s-%.2s-%.2sT%.2s:%.2s:%.2sZ", id, id + 4, id + 6, id + 8, id + 10, id + 12);
}

bool wp_label_parse(const char *text, WpLabel *label)
{
    const size_t size = strcspn(text, ".");
    uint64_t change = 0;
    if (size > WP_ID_MAX ||
        (text[size] &&
         (text[size + 1] == '0' || !g_ascii_string_to_unsigned(text + size + 1, 10, 1, UINT32_MAX, &change, NULL))))
        return false;
    *label = (WpLabel){.change = change};
    memcpy(label->version, text, size);
    return wp_id_is_valid(label->version);
}

void wp_label_format(const char *version, uint32_t change, char text[WP_LABEL_MAX + 1])
{
    g_snprintf(text, WP_LABEL_MAX + 1, change ? "%s.%u" : "%s", version, change);
}

char *wp_time_text(int64_t seconds)
{
    g_autoptr(GDateTime) time = seconds ? g_date_time_new_from_unix_utc(seconds) : NULL;
    return time ? g_date_time_format_iso8601(time) : NULL;
}
