#include "codec/name_column.h"
#include "base/text.h"

#define NAME_WORDS                                                                                                     \
    "name nom nombre nome naam namn navn nimi nazwa název nazev név isim adı nama tên bezeichnung denominazione "  \
    "denominación denominacion название наименование назва όνομα 名称 名前 名稱 이름 명칭"
/* A column with one of these for its header names the place, unless its cells are kinds or numbers. */
#define PLACE_WORDS                                                                                                    \
    "shop store company business place site venue facility organisation organization restaurant hotel school station " \
    "stop branch outlet firma geschäft filiale magasin entreprise empresa tienda negozio yritys myymälä"
/* Beside a word for "name", these show that it is the name of something else. */
#define OTHER_SUBJECTS                                                                                                 \
    "contact first last sur owner manager user file street road city town commune county state country region "        \
    "district category type alt old ascii"
#define NO_NAME_WORDS                                                                                                  \
    "id code uuid guid ref phone tel telephone fax mobile email mail url web website link hours open opening date "    \
    "type kind category class status amenity shop tourism leisure highway building note notes comment comments "       \
    "remark remarks"

enum { COLUMNS_MAX = 4096, NAME_SIZE_MAX = 200 };

/* How surely a header says "name", the surest first. */
typedef enum { NAME, TITLE, LABEL, TRANSLATED, PLACE_NAME, SOME_NAME, PLACE, OTHER_NAME, NO_NAME } Rank;

/* What the sample has of one column. */
typedef struct {
    char *key;
    unsigned filled, words, tag_values;
    GHashTable *distinct; /* the hashes of its cells */
} Column;

struct WpNameSample {
    WP_VECTOR(Column) columns;
    GHashTable *numbers; /* each column's position plus one, by its key */
    unsigned rows;
};

WpNameSample *wp_name_sample_new(void)
{
    WpNameSample *sample = g_new0(WpNameSample, 1);
    sample->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    return sample;
}

void wp_name_sample_free(WpNameSample *sample)
{
    WP_FOR_EACH (column, &sample->columns) {
        g_free(column->key);
        g_hash_table_unref(column->distinct);
    }
    wp_vector_clear(&sample->columns);
    g_hash_table_unref(sample->numbers);
    g_free(sample);
}

static bool has_clock_time(const char *text)
{
    for (const char *at = text; (at = strpbrk(at, ":.")); at++)
        if (at > text && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]) && g_ascii_isdigit(at[2])) return true;
    return false;
}

/* As in "Mon-Fri 9-5", "9am - 5pm" and "24/7". */
static bool has_range_of_hours(const char *text)
{
    return strstr(text, "24/7") || (strpbrk(text, "0123456789") &&
                                    g_regex_match_simple("\\d ?([ap]m|h)? ?(-|–|to) ?\\d", text, G_REGEX_CASELESS, 0));
}

static bool is_link(const char *text)
{
    const char *dot = strchr(text, '.');
    return strstr(text, "://") || (!strchr(text, ' ') && (strchr(text, '@') || (dot && g_ascii_islower(dot[1]))));
}

static bool is_words(const char *text)
{
    unsigned letters = 0, digits = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        letters += g_unichar_isalpha(g_utf8_get_char(at));
        digits += g_unichar_isdigit(g_utf8_get_char(at));
    }
    const bool is_code = digits && !strchr(text, ' ') && g_str_is_ascii(text);
    return letters > MAX(digits, 1) && !is_code && !strchr("{[<", *text) && !is_link(text) && !has_clock_time(text) &&
           !has_range_of_hours(text);
}

void wp_name_sample_add(WpNameSample *sample, const char *key, WpSpan value)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(sample->numbers, key));
    if (!number && sample->columns.count == COLUMNS_MAX) return;
    if (!number) {
        wp_vector_push(&sample->columns, (Column){.key = g_strdup(key), .distinct = g_hash_table_new(NULL, NULL)});
        number = sample->columns.count;
        g_hash_table_insert(sample->numbers, sample->columns.items[number - 1].key, GSIZE_TO_POINTER(number));
    }
    Column *column = &sample->columns.items[number - 1];
    column->filled += value.size > 0;
    if (!value.size || value.size > NAME_SIZE_MAX || !wp_text_is_clean(value)) return;
    g_autofree char *text = g_strndup(value.data, value.size);
    column->words += is_words(text);
    column->tag_values += !text[strspn(text, "abcdefghijklmnopqrstuvwxyz_;")];
    g_hash_table_add(column->distinct, GUINT_TO_POINTER(wp_crc32(0, value)));
}

bool wp_name_sample_end_row(WpNameSample *sample)
{
    return ++sample->rows < WP_NAME_SAMPLE_ROWS && !g_hash_table_contains(sample->numbers, "name");
}

static unsigned count_among(char *const *words, const char *known)
{
    unsigned count = 0;
    for (; *words; words++)
        count += **words && wp_words_contain(known, *words);
    return count;
}

/* The header's words. A "name" at its end is one of them, since a key has lost the capital of storeName. */
static GStrv words_of(const char *key)
{
    const size_t size = strlen(key), stem = g_str_has_suffix(key, "name") ? size - strlen("name") : size;
    g_autofree char *spaced = g_strdup_printf("%.*s %s", (int)stem, key, key + stem);
    return g_strsplit_set(spaced, " _-.:/()'", -1);
}

static Rank rank_of(const Column *column)
{
    static const char *const usual[] = {"name", "title", "label"};
    const char *key = column->key;
    for (Rank rank = NAME; rank <= LABEL; rank++)
        if (g_str_equal(key, usual[rank])) return rank;
    const bool ends_in_name = g_str_has_suffix(key, "name"), is_one_word = *key && !strchr(key, ' ');
    /* "Nombre" is also French for a number, and "Store" may be one. */
    if (2 * column->words < column->filled) return ends_in_name ? OTHER_NAME : NO_NAME;
    if (is_one_word && wp_words_contain(NAME_WORDS, key)) return TRANSLATED;
    if (is_one_word && wp_words_contain(PLACE_WORDS, key))
        return 2 * column->tag_values < column->filled ? PLACE : NO_NAME;

    g_auto(GStrv) words = words_of(key);
    if (!count_among(words, NAME_WORDS)) return NO_NAME;
    if (count_among(words, OTHER_SUBJECTS)) return ends_in_name ? OTHER_NAME : NO_NAME;
    return count_among(words, PLACE_WORDS) ? PLACE_NAME : SOME_NAME;
}

static bool has_distinct_words(const Column *column, unsigned rows)
{
    g_auto(GStrv) words = words_of(column->key);
    return column->filled && 2 * column->filled >= rows && 5 * column->words >= 4 * column->filled &&
           5 * g_hash_table_size(column->distinct) >= 4 * column->filled && !count_among(words, NO_NAME_WORDS);
}

const char *wp_name_sample_choose(const WpNameSample *sample, const char *row_key, bool may_guess)
{
    const Column *best = NULL;
    Rank best_rank = NO_NAME;
    unsigned rivals = 0;
    WP_FOR_EACH (column, &sample->columns) {
        const Rank rank = rank_of(column);
        rivals = rank < best_rank ? 0 : rivals + (rank == best_rank);
        if (rank < best_rank) best = column;
        best_rank = MIN(best_rank, rank);
    }
    if (best && (best_rank < OTHER_NAME || !rivals)) return best->key;
    WP_FOR_EACH (column, &sample->columns)
        if (may_guess && g_strcmp0(column->key, row_key) != 0 && has_distinct_words(column, sample->rows))
            return column->key;
    return NULL;
}
