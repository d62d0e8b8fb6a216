/* Splits the text of `where` into tokens. */
#pragma once
#include "base/bytes.h"

/* The kinds of token. */
typedef enum {
    WP_TOKEN_END,
    WP_TOKEN_WORD,   /* a keyword or a bare key */
    WP_TOKEN_KEY,    /* in double quotes */
    WP_TOKEN_STRING, /* in single quotes */
    WP_TOKEN_NUMBER,
    WP_TOKEN_SYMBOL,
    WP_TOKEN_UNCLOSED,
} WpTokenType;

/* One token, which borrows from the text. */
typedef struct {
    WpTokenType type;
    WpSpan source; /* with any quotes */
} WpToken;

/* The token at or after `text`, which is clean and ends in a NUL. */
WpToken wp_token_at(const char *text);

/* Whether it is this keyword, in any case, or this symbol. */
bool wp_token_is(WpToken token, const char *text);

/* Without its quotes. */
char *wp_token_text(WpToken token);
