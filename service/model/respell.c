#include "model/respell.h"
#include "base/number.h"
#include "base/text.h"

#define QUOTES "\"'"

typedef struct {
    WpTagExists *exists;
    void *context;
    const WpFilter *tag;
} Speller;

typedef enum { AS_TYPED, LOWER_CASE, SNAKE_CASE, TITLE_CASE, UPPER_CASE, STYLE_END } Style;

/* Also drops what is left around a word by forms such as shop=="florist". */
static char *restyle(const char *text, Style style)
{
    g_autofree char *bare = g_strdup(text + strspn(text, "= " QUOTES));
    for (size_t size = strlen(bare); size && strchr(" " QUOTES, bare[size - 1]);)
        bare[--size] = '\0';
    if (style == AS_TYPED) return g_steal_pointer(&bare);
    if (style == UPPER_CASE) return g_utf8_strup(bare, -1);
    g_autofree char *lower = wp_text_lower(bare);
    if (style == SNAKE_CASE) g_strdelimit(lower, " -", '_');
    if (style != TITLE_CASE) return g_steal_pointer(&lower);
    GString *title = g_string_new(NULL);
    for (const char *at = lower; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(title,
                                at == lower || at[-1] == ' ' || at[-1] == '-' ? g_unichar_totitle(letter) : letter);
    }
    return g_string_free(title, FALSE);
}

/* The spelling that some place has: of `text` as a key if `key` is NULL, else as a value of that key. Or NULL. */
static char *find_spelling(const Speller *speller, const char *key, const char *text)
{
    if (speller->exists(speller->context, key ? key : text, key ? text : NULL)) return g_strdup(text);
    for (Style style = AS_TYPED; style < STYLE_END; style++) {
        g_autofree char *other = restyle(text, style);
        if (!g_str_equal(other, text) && speller->exists(speller->context, key ? key : other, key ? other : NULL))
            return g_steal_pointer(&other);
    }
    return NULL;
}

/* KEY=VALUE, from a text that has the two around one of the `separators`. NULL unless that is on some place. */
static char *find_pair(const Speller *speller, const char *text, const char *separators)
{
    const char *separator = strpbrk(text, separators);
    g_autofree char *typed_key = separator ? g_strndup(text, separator - text) : NULL;
    g_autofree char *key = typed_key ? find_spelling(speller, NULL, typed_key) : NULL;
    g_autofree char *value = key ? find_spelling(speller, key, separator + 1) : NULL;
    return value ? g_strconcat(key, "=", value, NULL) : NULL;
}

static void add_quoted(GString *out, const char *text, char quote)
{
    g_string_append_c(out, quote);
    for (; *text; text++)
        g_string_append_printf(out, *text == quote ? "%c%c" : "%c", *text, *text);
    g_string_append_c(out, quote);
}

static void add_where_key(GString *out, const char *key)
{
    if (g_regex_match_simple("^[a-z][a-z0-9_:]*\\z", key, 0, 0) &&
        !wp_words_contain("id kind lat lon and or not in is null like between", key))
        g_string_append(out, key);
    else
        add_quoted(out, key, '"');
}

/* For amenity!=bench, !wheelchair and population>1000, which only `where` can say. */
static char *respell_comparison(const Speller *speller)
{
    const WpFilter *tag = speller->tag;
    const bool absent = tag->key[0] == '!' && !tag->values;
    const char *start = tag->key + absent, *sign = start + strcspn(start, "!<>");
    g_autofree char *typed_key = g_strndup(start, sign - start);
    g_autofree char *key = absent || *sign ? find_spelling(speller, NULL, typed_key) : NULL;
    if (!key) return NULL;
    GString *where = g_string_new("where=");
    add_where_key(where, key);
    /* The second is amenity!=*, whose star the parser has dropped. */
    if (absent || (g_str_equal(sign, "!") && !tag->values))
        return g_string_free(g_string_append(where, " IS NULL"), FALSE);
    const size_t sign_size = strspn(sign, "!<>");
    g_autofree char *rest = restyle(sign + sign_size, AS_TYPED);
    const char *const *values = tag->values ? (const char *const *)tag->values : (const char *const[]){rest, NULL};
    const bool differs = *sign == '!' || g_str_has_prefix(sign, "<>"), listed = differs && values[1];
    if (differs)
        g_string_append(where, listed ? " NOT IN (" : " <> ");
    else
        g_string_append_printf(where, " %c%s ", *sign, tag->values ? "=" : "");
    for (size_t i = 0; values[i] && (listed || !i); i++) {
        g_string_append(where, i ? ", " : "");
        if (!differs && wp_number_is_plain(wp_span_of_text(values[i])))
            g_string_append(where, values[i]);
        else
            add_quoted(where, values[i], '\'');
    }
    return g_string_free(g_string_append(where, listed ? ")" : ""), FALSE);
}

/* For amenity,shop. */
static char *respell_key_list(const Speller *speller)
{
    g_auto(GStrv) typed = g_strsplit_set(speller->tag->key, ",|;", 16);
    g_autoptr(GString) all = g_string_new(NULL), any = g_string_new(NULL);
    bool some_exists = false;
    for (char **item = typed; typed[1] && *item; item++) {
        if (!*g_strstrip(*item)) continue;
        g_autofree char *found = find_spelling(speller, NULL, *item);
        some_exists |= found != NULL;
        g_string_append_printf(all, "%stag=%s", all->len ? "&" : "", found ? found : *item);
        g_string_append(any, any->len ? " OR " : "");
        add_where_key(any, found ? found : *item);
        g_string_append(any, " IS NOT NULL");
    }
    return some_exists
               ? g_strdup_printf("%s for places with every key, or where=%s for places with any", all->str, any->str)
               : NULL;
}

/* For the values of a key that exists: cafe|bar, Cafe, and a second tag after a comma. */
static char *respell_values(const Speller *speller, const char *key)
{
    g_autoptr(GString) values = g_string_new(NULL), other_tags = g_string_new(NULL);
    bool mended = !g_str_equal(key, speller->tag->key), some_exists = false;
    for (GStrv typed = speller->tag->values; *typed; typed++) {
        const bool right = speller->exists(speller->context, key, *typed);
        g_auto(GStrv) items = g_strsplit_set(*typed, right ? "" : "|;", 16);
        for (char **item = items; *item; item++) {
            if (!*g_strstrip(*item)) continue;
            g_autofree char *value = right ? g_strdup(*item) : find_spelling(speller, key, *item);
            g_autofree char *pair = value ? NULL : find_pair(speller, *item, "=");
            some_exists |= value || pair;
            mended |= !right && (value || pair);
            if (pair)
                g_string_append_printf(other_tags, "&tag=%s", pair);
            else
                g_string_append_printf(values, values->len ? ",%s" : "%s", value ? value : *item);
        }
    }
    if (!mended || !some_exists) return NULL;
    return g_strdup_printf("tag=%s%s%s%s%s", key, values->len ? "=" : "", values->str, other_tags->str,
                           other_tags->len ? " for places with every tag, or where= with OR for places with any" : "");
}

char *wp_tag_respell(const WpFilter *tag, WpTagExists *exists, void *context)
{
    /* Nearly every query is spelt right, so that case allocates nothing. */
    bool right = exists(context, tag->key, tag->values ? tag->values[0] : NULL);
    for (GStrv value = tag->values; right && value && value[1]; value++)
        right = exists(context, tag->key, value[1]);
    if (right) return NULL;

    const Speller speller = {.exists = exists, .context = context, .tag = tag};
    g_autofree char *key = find_spelling(&speller, NULL, tag->key);
    if (key) return tag->values ? respell_values(&speller, key) : g_strconcat("tag=", key, NULL);
    char *advice = respell_comparison(&speller);
    if (advice || tag->values) return advice;
    g_autofree char *pair = find_pair(&speller, tag->key, ": ");
    return pair ? g_strconcat("tag=", pair, NULL) : respell_key_list(&speller);
}
