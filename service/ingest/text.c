#include "ingest/text.h"
#include "codec/unpack.h"
#include <errno.h>

struct WpSourceText {
    WpUnpacker *unpacker;
    const char *encoding;
    GIConv converter;
    WpBytes pending; /* a character can be split between two pieces */
    uint64_t converted;
    bool begun;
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
        if (!name || count == 5)
            return count == 1 || wp_fail(error, WP_ERROR_INVALID,
                                         count ? "the archive has several files (%s): send the table alone"
                                               : "the packed file is empty or cut short%s",
                                         names->str);
        g_string_append_printf(names, count ? ", %.80s" : "%.80s", name);
    }
    return false;
}

WpSourceText *wp_source_text_open(const WpSource *source, const char *encoding, GError **error)
{
    WpUnpacker *unpacker = check_one_table(source, error) ? wp_unpacker_new(source, error) : NULL;
    if (!unpacker) return NULL;
    g_autoptr(WpSourceText) text = g_new(WpSourceText, 1);
    *text = (WpSourceText){
        .unpacker = unpacker, .encoding = encoding, .converter = encoding ? g_iconv_open("UTF-8", encoding) : NULL};
    const char *name;
    return next_table(unpacker, &name, error) ? g_steal_pointer(&text) : NULL;
}

void wp_source_text_free(WpSourceText *text)
{
    if (text->encoding) g_iconv_close(text->converter);
    wp_unpacker_free(text->unpacker);
    wp_bytes_clear(&text->pending);
    g_free(text);
}

static bool convert(WpSourceText *text, WpSpan piece, WpBytes *out, GError **error)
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

static const char *encoding_by_mark(WpSpan start)
{
    if (start.size >= 4 && (memcmp(start.data, "\xff\xfe\0\0", 4) == 0 || memcmp(start.data, "\0\0\xfe\xff", 4) == 0))
        return "UTF-32";
    if (wp_span_starts_with(start, WP_UTF8_BOM)) return "UTF-8";
    return wp_span_starts_with(start, "\xff\xfe") || wp_span_starts_with(start, "\xfe\xff") ? "UTF-16" : NULL;
}

static void use_encoding(WpSourceText *text, const char *encoding)
{
    if (text->encoding) g_iconv_close(text->converter);
    text->encoding = encoding;
    if (encoding) text->converter = g_iconv_open("UTF-8", encoding);
}

bool wp_source_text_read(WpSourceText *text, WpBytes *out, GError **error)
{
    const size_t before = out->size;
    WpSpan piece;
    do {
        if (!wp_unpacker_read(text->unpacker, &piece, error)) return false;
        const char *marked = text->begun ? NULL : encoding_by_mark(piece);
        if (marked) use_encoding(text, g_str_equal(marked, "UTF-8") ? NULL : marked);
        text->begun = true;
        if (!text->encoding)
            wp_bytes_add(out, piece.data, piece.size);
        else if (!convert(text, piece, out, error))
            return false;
    } while (piece.size && out->size == before);
    return true;
}

uint64_t wp_source_text_position(const WpSourceText *text)
{
    return wp_unpacker_position(text->unpacker);
}

bool wp_source_text_read_head(WpSourceText *text, WpBytes *out, GError **error)
{
    enum { HEAD_SIZE = 2 << 20 };
    for (size_t before = SIZE_MAX; out->size != before && out->size < HEAD_SIZE;) {
        before = out->size;
        if (!wp_source_text_read(text, out, error)) return false;
    }
    return true;
}

bool wp_source_text_is_converted(const WpSourceText *text)
{
    return text->encoding != NULL;
}
