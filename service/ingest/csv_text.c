#include "ingest/csv_text.h"
#include "codec/unpack.h"
#include <errno.h>

struct WpCsvText {
    WpUnpacker *unpacker;
    const char *encoding;
    GIConv converter;
    WpBytes pending; /* a character can be split between two pieces */
    uint64_t converted;
};

static bool is_notes(const char *path)
{
    return g_regex_match_simple("(^|/)(read_?me|licen[cs]e|copying)[^/]*$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool next_table(WpUnpacker *unpacker, const char **name, GError **error)
{
    do
        if (!wp_unpacker_next(unpacker, name, error)) return false;
    while (*name && is_notes(*name));
    return true;
}

static bool check_one_table(const WpSource *source, GError **error)
{
    g_autoptr(WpUnpacker) unpacker = wp_unpacker_new(source, error);
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned count = 0;
    for (const char *name; unpacker && next_table(unpacker, &name, error); count++) {
        if (name && !*name) return true;
        if (name && (g_str_has_prefix(name, "xl/") || g_str_equal(name, "[Content_Types].xml") ||
                     g_str_equal(name, "mimetype")))
            return wp_fail(error, WP_ERROR_INVALID,
                           "this is an Excel (xlsx) or OpenDocument workbook: save the sheet as CSV");
        if (!name || count == 5)
            return count == 1 || wp_fail(error, WP_ERROR_INVALID,
                                         count ? "the archive has several files (%s): send the table alone"
                                               : "the packed file is empty%s",
                                         names->str);
        g_string_append_printf(names, count ? ", %.80s" : "%.80s", name);
    }
    return false;
}

WpCsvText *wp_csv_text_open(const WpSource *source, const char *encoding, GError **error)
{
    WpUnpacker *unpacker = check_one_table(source, error) ? wp_unpacker_new(source, error) : NULL;
    if (!unpacker) return NULL;
    g_autoptr(WpCsvText) text = g_new(WpCsvText, 1);
    *text = (WpCsvText){
        .unpacker = unpacker, .encoding = encoding, .converter = encoding ? g_iconv_open("UTF-8", encoding) : NULL};
    const char *name;
    return next_table(unpacker, &name, error) ? g_steal_pointer(&text) : NULL;
}

void wp_csv_text_free(WpCsvText *text)
{
    if (text->encoding) g_iconv_close(text->converter);
    wp_unpacker_free(text->unpacker);
    wp_bytes_clear(&text->pending);
    g_free(text);
}

static bool convert(WpCsvText *text, WpSpan piece, WpBytes *out, GError **error)
{
    wp_bytes_add(&text->pending, piece.data, piece.size);
    size_t left = text->pending.size, room = 12 * left;
    char *from = wp_bytes_text(&text->pending), *to = wp_bytes_reserve(out, room);
    const bool stuck =
        g_iconv(text->converter, &from, &left, &to, &room) == (size_t)-1 && (errno != EINVAL || !piece.size);
    out->size = to - out->data;
    text->converted += text->pending.size - left;
    memmove(text->pending.data, from, text->pending.size = left);
    return !stuck ||
           wp_fail(error, WP_ERROR_INVALID,
                   "byte %" G_GUINT64_FORMAT " is not %s: try another encoding=", text->converted, text->encoding);
}

bool wp_csv_text_read(WpCsvText *text, WpBytes *out, GError **error)
{
    const size_t before = out->size;
    WpSpan piece;
    do {
        if (!wp_unpacker_read(text->unpacker, &piece, error)) return false;
        if (!text->encoding)
            wp_bytes_add(out, piece.data, piece.size);
        else if (!convert(text, piece, out, error))
            return false;
    } while (piece.size && out->size == before);
    return true;
}

uint64_t wp_csv_text_position(const WpCsvText *text)
{
    return wp_unpacker_position(text->unpacker);
}
