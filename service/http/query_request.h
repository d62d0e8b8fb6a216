/* The parameters that all queries share, read once into what an engine is handed. */
#pragma once
#include "http/request.h"
#include "index/queries.h"

/* Where a page of places begins, from the `next` parameter. /near uses the first member, and the OGC routes the second.
 */
typedef struct {
    WpRank after;
    WpPosition from;
} WpCursor;

/* A query with its dataset's version and its engine. It starts as {0}. */
typedef struct {
    WpQuery query;
    bool has_origin, has_radius, has_cursor;
    WpCursor cursor;
    WpEngine *engine;
    WpVersion *version;
} WpQuestion;

/* A route that has the dataset in its path always uses the local index. */
WP_MUST_USE bool wp_question_read(WpRequest *request, WpQuestion *question, GError **error);
void wp_question_clear(WpQuestion *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpQuestion, wp_question_clear)

/* The named engine, or for NULL the default. It moves the request to that engine's lane. */
WP_MUST_USE bool wp_engine_choose(WpRequest *request, const char *name, WpEngine **engine, GError **error);

/* Appends the members "dataset", "version" and "engine". */
void wp_question_add_members(const WpQuestion *question, WpBytes *out);

/* Appends the URL of the page at this cursor. */
void wp_question_add_next_url(const WpRequest *request, const WpQuestion *question, const WpCursor *cursor,
                              WpBytes *out);
