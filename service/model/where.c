#include "model/where.h"
#include "base/number.h"
#include "base/text.h"
#include "model/where_tokens.h"

typedef struct {
    WpToken token;
    int depth;
    const char *fault; /* the first one; `token` then stays where it was found */
} Parser;

static bool fail(Parser *parser, const char *fault)
{
    if (!parser->fault) parser->fault = parser->token.type == WP_TOKEN_UNCLOSED ? "this quote is never closed" : fault;
    return false;
}

static WpToken peek(const Parser *parser)
{
    return wp_token_at(parser->token.source.data + parser->token.source.size);
}

static bool accept(Parser *parser, const char *text)
{
    if (!wp_token_is(parser->token, text)) return false;
    parser->token = peek(parser);
    return true;
}

static bool accept_lowering(Parser *parser)
{
    return wp_token_is(peek(parser), "(") && (accept(parser, "CASEI") || accept(parser, "LOWER")) &&
           accept(parser, "(");
}

static bool is_truth_value(WpToken token)
{
    return wp_token_is(token, "TRUE") || wp_token_is(token, "FALSE");
}

static bool close_bracket(Parser *parser)
{
    return accept(parser, ")") || fail(parser, "expected )");
}

static bool read_subject(Parser *parser, WpFilter *test)
{
    test->lowered = accept_lowering(parser);
    const WpToken token = parser->token;
    g_autofree char *upper = g_ascii_strup(token.source.data, (gssize)token.source.size);
    if (token.type != WP_TOKEN_KEY &&
        (token.type != WP_TOKEN_WORD || wp_words_contain("AND OR NOT IN IS NULL LIKE BETWEEN", upper)))
        return fail(parser, "expected a tag's key, such as amenity or \"opening hours\"");
    test->key = wp_token_text(token);
    test->quoted = token.type == WP_TOKEN_KEY;
    if (token.type == WP_TOKEN_WORD)
        test->operand = g_str_equal(test->key, "kind")  ? WP_OPERAND_KIND
                        : g_str_equal(test->key, "lat") ? WP_OPERAND_LAT
                        : g_str_equal(test->key, "lon") ? WP_OPERAND_LON
                                                        : WP_OPERAND_TAG;
    if (test->lowered && test->operand >= WP_OPERAND_LAT) return fail(parser, "CASEI takes text, and this is a number");
    parser->token = peek(parser);
    return !test->lowered || close_bracket(parser);
}

/* It takes the text over. */
static void append(GStrv *list, char *text)
{
    const size_t count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = text;
    (*list)[count + 1] = NULL;
}

static bool read_number(Parser *parser, WpFilter *test)
{
    if (test->operand == WP_OPERAND_KIND || test->lowered || test->values || test->type == WP_FILTER_LIKE)
        return fail(parser, "expected a string in single quotes, not a number");

    if (test->operand == WP_OPERAND_TAG) {
        char *decimal = wp_number_to_plain(parser->token.source);
        if (!decimal) return fail(parser, "this number is too close to zero");
        append(&test->decimals, decimal);
    }
    const double number = g_ascii_strtod(parser->token.source.data, NULL) + 0.0; /* -0 becomes 0 */
    wp_vector_push(&test->numbers, number);
    parser->token = peek(parser);
    return true;
}

/* Appends to the test's values or numbers. */
static bool read_literal(Parser *parser, WpFilter *test)
{
    if (parser->token.type == WP_TOKEN_NUMBER) return read_number(parser, test);
    if (test->operand >= WP_OPERAND_LAT || test->numbers.count) return fail(parser, "expected a number");
    /* Tags are text, and so are these literals of CQL2. */
    const bool is_time = wp_token_is(peek(parser), "(") && (accept(parser, "DATE") || accept(parser, "TIMESTAMP")) &&
                         accept(parser, "(");
    const bool lowered = accept_lowering(parser), is_boolean = is_truth_value(parser->token);
    if (parser->token.type != WP_TOKEN_STRING && !is_boolean)
        return fail(parser, "expected a number, or a string in single quotes such as 'cafe'");
    g_autofree char *text = wp_token_text(parser->token);
    if (test->type == WP_FILTER_LIKE && !g_regex_match_simple("^(?:[^\\\\]|\\\\.)*+\\z", text, G_REGEX_DOTALL, 0))
        return fail(parser, "this pattern ends in a lone backslash");
    append(&test->values, lowered || is_boolean ? wp_text_lower(text) : g_strdup(text));
    parser->token = peek(parser);
    return (!lowered || close_bracket(parser)) && (!is_time || close_bracket(parser));
}

static WpFilter *wrap(WpFilterType type, WpFilter *child)
{
    WpFilter *parent = wp_filter_new(type);
    wp_filter_add(parent, child);
    return parent;
}

static bool read_list(Parser *parser, WpFilter *test)
{
    test->type = WP_FILTER_IN;
    if (!accept(parser, "(")) return fail(parser, "expected ( and a list");
    do
        if (!read_literal(parser, test)) return false;
    while (accept(parser, ","));
    return accept(parser, ")") || fail(parser, "expected a comma or )");
}

static bool read_pattern(Parser *parser, WpFilter *test)
{
    test->type = WP_FILTER_LIKE;
    if (test->operand >= WP_OPERAND_LAT) return fail(parser, "LIKE takes text, and lat and lon are numbers");
    if (!read_literal(parser, test)) return false;
    test->text = g_strdup(test->values[0]);
    return true;
}

/* Replaces *test with an AND of two comparisons. */
static bool read_range(Parser *parser, WpFilter **test)
{
    WpFilter *low = *test, *high = wp_filter_new(WP_FILTER_COMPARE);
    *high = (WpFilter){.type = WP_FILTER_COMPARE,
                       .operand = low->operand,
                       .lowered = low->lowered,
                       .quoted = low->quoted,
                       .order = WP_LESS | WP_EQUAL,
                       .key = g_strdup(low->key)};
    low->order = WP_GREATER | WP_EQUAL;
    *test = wrap(WP_FILTER_AND, low);
    wp_filter_add(*test, high);
    if (!read_literal(parser, low)) return false;
    if (!accept(parser, "AND")) return fail(parser, "expected AND");
    if ((low->numbers.count > 0) != (parser->token.type == WP_TOKEN_NUMBER))
        return fail(parser, "expected two numbers or two strings");
    return read_literal(parser, high);
}

static unsigned accept_comparison(Parser *parser)
{
    static const char *const symbols[] = {[WP_LESS] = "<",
                                          [WP_EQUAL] = "=",
                                          [WP_LESS | WP_EQUAL] = "<=",
                                          [WP_GREATER] = ">",
                                          [WP_LESS | WP_GREATER] = "<>",
                                          [WP_GREATER | WP_EQUAL] = ">="};
    for (unsigned order = WP_LESS; order < G_N_ELEMENTS(symbols); order++)
        if (accept(parser, symbols[order])) return order;
    return accept(parser, "!=") ? WP_LESS | WP_GREATER : 0;
}

static bool read_null(Parser *parser, WpFilter *test)
{
    test->type = WP_FILTER_IS_NULL;
    return accept(parser, "NULL") || fail(parser, "expected NULL");
}

static bool read_predicate(Parser *parser, WpFilter **test, bool negated)
{
    if (accept(parser, "IN")) return read_list(parser, *test);
    if (accept(parser, "LIKE")) return read_pattern(parser, *test);
    if (accept(parser, "BETWEEN")) return read_range(parser, test);
    return fail(parser,
                negated ? "expected IN, LIKE or BETWEEN" : "expected =, <>, <, <=, >, >=, IN, LIKE, BETWEEN or IS");
}

static WpFilter *read_test(Parser *parser)
{
    g_autoptr(WpFilter) test = wp_filter_new(WP_FILTER_COMPARE);
    const WpToken next = peek(parser);
    if (is_truth_value(parser->token) &&
        (next.type == WP_TOKEN_END || wp_token_is(next, "AND") || wp_token_is(next, "OR") || wp_token_is(next, ")"))) {
        /* TRUE becomes lat < 100 and FALSE becomes lat > 100, so no engine needs a node for constants. */
        test->operand = WP_OPERAND_LAT;
        test->order = wp_token_is(parser->token, "TRUE") ? WP_LESS : WP_GREATER;
        wp_vector_push(&test->numbers, 100);
        parser->token = next;
        return g_steal_pointer(&test);
    }
    if (!read_subject(parser, test)) return NULL;
    test->order = accept_comparison(parser);
    if (test->order) return read_literal(parser, test) ? g_steal_pointer(&test) : NULL;
    const bool has_is = accept(parser, "IS"), negated = accept(parser, "NOT");
    if (has_is ? !read_null(parser, test) : !read_predicate(parser, &test, negated)) return NULL;
    return negated ? wrap(WP_FILTER_NOT, g_steal_pointer(&test)) : g_steal_pointer(&test);
}

static WpFilter *read_chain(Parser *parser, WpFilterType type);

static WpFilter *read_factor(Parser *parser)
{
    if (!wp_token_is(parser->token, "NOT") && !wp_token_is(parser->token, "(")) return read_test(parser);
    if (parser->depth == WP_WHERE_DEPTH_MAX) {
        fail(parser, "brackets and NOT are nested past the depth limit of 32");
        return NULL;
    }
    parser->depth++;
    const bool negated = accept(parser, "NOT");
    g_autoptr(WpFilter) inner =
        !negated && accept(parser, "(") ? read_chain(parser, WP_FILTER_OR) : read_factor(parser);
    parser->depth--;
    if (!inner || (!negated && !close_bracket(parser))) return NULL;
    return negated ? wrap(WP_FILTER_NOT, g_steal_pointer(&inner)) : g_steal_pointer(&inner);
}

/* An OR of ANDs, or an AND of factors. A chain of one is that one. */
static WpFilter *read_chain(Parser *parser, WpFilterType type)
{
    g_autoptr(WpFilter) chain = wp_filter_new(type);
    do {
        WpFilter *link = type == WP_FILTER_OR ? read_chain(parser, WP_FILTER_AND) : read_factor(parser);
        if (!link) return NULL;
        wp_filter_add(chain, link);
    } while (accept(parser, type == WP_FILTER_OR ? "OR" : "AND"));
    return chain->children->next ? g_steal_pointer(&chain) : g_steal_pointer(&chain->children);
}

bool wp_parse_where(const char *text, WpFilter *all, unsigned *position, GError **error)
{
    if (strlen(text) > WP_WHERE_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "where: it is %zu bytes long, and the limit is %d", strlen(text),
                       WP_WHERE_MAX);
    Parser parser = {.token = wp_token_at(text)};
    if (parser.token.type == WP_TOKEN_END) return true; /* an empty text filters nothing */
    g_autoptr(WpFilter) filter = read_chain(&parser, WP_FILTER_OR);
    if (filter && (parser.token.type == WP_TOKEN_END || fail(&parser, "expected AND, OR or the end"))) {
        wp_filter_add(all, g_steal_pointer(&filter));
        return true;
    }
    *position = (unsigned)g_utf8_pointer_to_offset(text, parser.token.source.data) + 1;
    return wp_fail(error, WP_ERROR_INVALID, "where: at position %u: %s", *position, parser.fault);
}
