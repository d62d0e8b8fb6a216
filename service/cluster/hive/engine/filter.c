/* The filter tree as Hive's SQL. */
#include "base/number.h"
#include "cluster/hive/engine/private.h"
#include "model/table_columns.h"

#define SPACES "[ \\t\\n\\f\\r]*"
#define PLAIN_DECIMAL "\\A[+-]?(?:[0-9]+(?:\\.[0-9]*)?|\\.[0-9]+)\\z"
#define NEGATIVE_DECIMAL "\\A-[0.]*[1-9]"
#define WHOLE_DIGITS "\\A[+-]?0*([0-9]*)"
#define FRACTION_DIGITS "\\.([0-9]*[1-9])"

enum { LENGTH_DIGITS = 10 };

static void add_literal(const char *text, WpBytes *sql)
{
    wp_hive_add_literal(sql, wp_span_of_text(text));
}

void wp_hive_add_tag_value(const char *key, WpBytes *sql)
{
    wp_bytes_add_text(sql, "tags[");
    add_literal(key, sql);
    wp_bytes_add_byte(sql, ']');
}

static void add_list(GStrv values, WpBytes *sql)
{
    wp_bytes_add_text(sql, " IN (");
    for (; *values; values++) {
        add_literal(*values, sql);
        wp_bytes_add_text(sql, values[1] ? ", " : ")");
    }
}

/* Java's regular expression for exactly this character. */
static void add_pattern_character(const char *at, WpBytes *pattern)
{
    wp_bytes_printf(pattern, g_ascii_isalnum(*at) ? "%c" : "\\x{%x}", g_utf8_get_char(at));
}

static void add_tag(const WpFilter *tag, WpBytes *sql)
{
    wp_hive_add_tag_value(tag->key, sql);
    if (!tag->values) {
        wp_bytes_add_text(sql, " IS NOT NULL");
        return;
    }
    add_list(tag->values, sql);
    g_auto(WpBytes) items = {0};
    for (GStrv value = tag->values; *value; value++) {
        if (strchr(*value, ';')) continue; /* it can only be a whole value */
        if (items.size) wp_bytes_add_byte(&items, '|');
        for (const char *at = *value; *at; at = g_utf8_next_char(at))
            add_pattern_character(at, &items);
    }
    if (!items.size) return;
    g_autofree char *pattern =
        g_strdup_printf("(?s)\\A(?:.*;)?" SPACES "(?:%s)" SPACES "(?:;.*)?\\z", wp_bytes_text(&items));
    wp_bytes_add_text(sql, " OR ");
    wp_hive_add_tag_value(tag->key, sql);
    wp_bytes_add_text(sql, " RLIKE ");
    add_literal(pattern, sql);
}

/* Hive's DOUBLE keeps 15 digits and its DECIMAL 38, so numbers are compared as sort keys, which are texts in the order
 * of the numbers. A key is the count of the whole digits, and then all the digits. That of a negative number begins
 * with N rather than P, has each digit taken from 9, and ends in a letter, which sorts after any further digit. */
static void add_sort_key_of_decimal(const char *plain, WpBytes *sql)
{
    const WpDecimal number = wp_number_split(wp_span_of_text(plain));
    g_autofree char *digits = g_strdup_printf("%0*zu%.*s%.*s", LENGTH_DIGITS, number.whole.size, (int)number.whole.size,
                                              number.whole.data, (int)number.fraction.size, number.fraction.data);
    for (char *digit = digits; number.negative && *digit; digit++)
        *digit = (char)('9' - (*digit - '0'));
    wp_bytes_printf(sql, number.negative ? "'N%sZ'" : "'P%s'", digits);
}

static char *literal_of(const char *text)
{
    g_auto(WpBytes) literal = {0};
    add_literal(text, &literal);
    return g_strdup(wp_bytes_text(&literal));
}

/* It is NULL unless the value is a plain decimal. */
static void add_sort_key_of_tag(const char *key, WpBytes *sql)
{
    g_auto(WpBytes) value = {0};
    wp_hive_add_tag_value(key, &value);
    const char *tag = wp_bytes_text(&value);
    g_autofree char *plain = literal_of(PLAIN_DECIMAL), *negative = literal_of(NEGATIVE_DECIMAL),
                    *whole = literal_of(WHOLE_DIGITS), *fraction = literal_of(FRACTION_DIGITS);
    g_autofree char *digits =
        g_strdup_printf("concat(lpad(cast(length(regexp_extract(%s, %s, 1)) AS STRING), %d, '0'), "
                        "regexp_extract(%s, %s, 1), regexp_extract(%s, %s, 1))",
                        tag, whole, LENGTH_DIGITS, tag, whole, tag, fraction);
    wp_bytes_printf(sql,
                    "if(%s RLIKE %s, if(%s RLIKE %s, concat('N', translate(%s, '0123456789', '9876543210'), 'Z'), "
                    "concat('P', %s)), cast(NULL AS STRING))",
                    tag, plain, tag, negative, digits, digits);
}

static void add_number(const WpFilter *test, unsigned index, WpBytes *sql)
{
    if (test->decimals)
        add_sort_key_of_decimal(test->decimals[index], sql);
    else
        wp_hive_add_double(test->numbers.items[index], sql);
}

static void add_operand(const WpFilter *test, WpBytes *sql)
{
    if (test->operand != WP_OPERAND_TAG) {
        wp_bytes_add_text(sql, (const char *[]){"", "kind", "category", "lat", "lon"}[test->operand]);
    } else if (test->numbers.count) {
        add_sort_key_of_tag(test->key, sql);
    } else {
        /* Java lowers these two letters by their surroundings, or into two. */
        wp_bytes_add_text(sql, test->lowered ? "lower(replace(replace(" : "");
        wp_hive_add_tag_value(test->key, sql);
        wp_bytes_add_text(sql, test->lowered ? ", '\\u0130', 'i'), '\\u03a3', '\\u03c3'))" : "");
    }
}

/* Hive's LIKE cannot express a backslash before a wildcard. Each stretch between two % is matched as early as it can be
 * and never tried again, or a few wildcards could keep Java busy for years. */
static void add_like(const WpFilter *test, WpBytes *sql)
{
    g_auto(WpBytes) pattern = {0};
    wp_bytes_add_text(&pattern, "(?s)\\A(?>");
    for (const char *at = test->text; *at; at = g_utf8_next_char(at)) {
        if (*at == '%' || *at == '_') {
            wp_bytes_add_text(&pattern, *at == '%' ? ")(?>.*?" : ".");
            continue;
        }
        at += *at == '\\';
        add_pattern_character(at, &pattern);
    }
    wp_bytes_add_text(&pattern, "\\z)");
    add_operand(test, sql);
    wp_bytes_add_text(sql, " RLIKE ");
    add_literal(wp_bytes_text(&pattern), sql);
}

static void add_comparison(const WpFilter *test, WpBytes *sql)
{
    /* Java may order strings by UTF-16 units. Their hexadecimal is in the order of the bytes. */
    const bool by_bytes = test->values && test->order != WP_EQUAL && test->order != (WP_LESS | WP_GREATER);
    wp_bytes_add_text(sql, by_bytes ? "hex(" : "");
    add_operand(test, sql);
    wp_bytes_printf(sql, "%s %s ", by_bytes ? ")" : "",
                    (const char *[]){"", "<", "=", "<=", ">", "<>", ">="}[test->order]);
    if (!test->values) {
        add_number(test, 0, sql);
        return;
    }
    g_auto(WpBytes) hex = {0};
    for (const char *at = test->values[0]; *at && by_bytes; at++)
        wp_bytes_printf(&hex, "%02X", (uint8_t)*at);
    add_literal(by_bytes ? wp_bytes_text(&hex) : test->values[0], sql);
}

static void add_membership(const WpFilter *test, WpBytes *sql)
{
    add_operand(test, sql);
    if (test->values) add_list(test->values, sql);
    for (unsigned i = 0; i < test->numbers.count; i++) {
        wp_bytes_add_text(sql, i ? ", " : " IN (");
        add_number(test, i, sql);
        wp_bytes_add_text(sql, i + 1 == test->numbers.count ? ")" : "");
    }
}

static bool is_asked_for(const WpFilter *filter, WpCategory preset)
{
    const WpCategory group = wp_category(preset)->group;
    WP_FOR_EACH (category, &filter->categories)
        if (*category == preset || *category == group || (*category == WP_CATEGORY_POI && group != WP_NO_CATEGORY))
            return true;
    return false;
}

/* The column has only a place's best preset. So this selects the rows that have the first key of any preset that was
 * asked for, with its value if only one preset was, and leaves the rest to the caller. */
static void add_categories(const WpFilter *filter, WpBytes *sql)
{
    const WpCategoryTable *table = wp_categories();
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    const WpPresetTag *tag = NULL;
    size_t presets = 0;
    for (WpCategory preset = WP_CATEGORY_GROUPS; preset < table->categories.count; preset++) {
        if (!is_asked_for(filter, preset)) continue;
        tag = &table->tags.items[table->categories.items[preset].tags.items[0]];
        if (!g_ptr_array_find_with_equal_func(keys, tag->key, g_str_equal, NULL))
            g_ptr_array_add(keys, (char *)tag->key);
        presets++;
    }
    for (unsigned i = 0; i < keys->len; i++) {
        g_autoptr(WpFilter) test =
            wp_filter_new_tag(keys->pdata[i], presets == 1 && tag->value ? (const char *[]){tag->value, NULL} : NULL);
        wp_bytes_add_text(sql, i ? " OR " : "");
        if (g_str_equal(test->key, "addr:*"))
            wp_bytes_add_text(sql, "size(tags) > 0");
        else
            add_tag(test, sql);
    }
}

static void add_journey(const WpJourney *journey, bool has_shapes, WpBytes *sql)
{
    WpExtent extents[16];
    const size_t count = wp_journey_cover(journey, extents, G_N_ELEMENTS(extents));
    for (size_t i = 0; i < count; i++) {
        wp_bytes_add_text(sql, i ? " OR " : "");
        wp_hive_add_extent(&extents[i], has_shapes, sql);
    }
}

void wp_hive_add_filter(const WpFilter *filter, bool has_shapes, WpBytes *sql)
{
    wp_bytes_add_byte(sql, '(');
    switch (filter->type) {
    case WP_FILTER_AND:
    case WP_FILTER_OR:
    case WP_FILTER_NOT:
        wp_bytes_add_text(sql, filter->type == WP_FILTER_NOT ? "NOT " : "");
        for (const WpFilter *child = filter->children; child; child = child->next) {
            wp_hive_add_filter(child, has_shapes, sql);
            if (child->next) wp_bytes_add_text(sql, filter->type == WP_FILTER_AND ? " AND " : " OR ");
        }
        break;
    case WP_FILTER_UNLISTED: /* only the local index makes these */
        g_assert_not_reached();
    case WP_FILTER_OPEN: /* by its keys only: the caller reads the hours */
        for (const char *const *key = wp_hours_keys; *key; key++) {
            wp_bytes_add_text(sql, key == wp_hours_keys ? "" : " OR ");
            add_tag(&(WpFilter){.type = WP_FILTER_TAG, .key = (char *)*key}, sql);
        }
        break;
    case WP_FILTER_TAG:
        add_tag(filter, sql);
        break;
    case WP_FILTER_TEXT:
        wp_bytes_add_text(sql, "instr(search, ");
        add_literal(filter->text, sql);
        wp_bytes_add_text(sql, ") > 0");
        break;
    case WP_FILTER_BOX:
    case WP_FILTER_WITHIN: /* by boxes only: the caller tests the polygon */
        wp_hive_add_extent(&filter->extent, filter->by_shape && has_shapes, sql);
        break;
    case WP_FILTER_ALONG:
        add_journey(filter->journey, has_shapes, sql);
        break;
    case WP_FILTER_CATEGORY:
        add_categories(filter, sql);
        break;
    case WP_FILTER_IS_NULL:
        add_operand(filter, sql);
        wp_bytes_add_text(sql, " IS NULL");
        break;
    case WP_FILTER_COMPARE:
        add_comparison(filter, sql);
        break;
    case WP_FILTER_IN:
        add_membership(filter, sql);
        break;
    case WP_FILTER_LIKE:
        add_like(filter, sql);
        break;
    }
    wp_bytes_add_byte(sql, ')');
}
