/* The parameters that all queries share, read once into what an engine is handed. */
#pragma once
#include "http/request.h"

/* Starts as {0}. */
typedef struct {
    WpQuery query;
    bool has_origin, has_radius, has_cursor;
    int64_t cursor[3]; /* for /near the last place's distance, kind and id; for items the next one's part, 0 and row */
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
void wp_question_add_next_url(const WpRequest *request, const WpQuestion *question, const int64_t cursor[3],
                              WpBytes *out);
