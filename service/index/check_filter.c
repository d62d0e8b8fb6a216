#include "index/queries.h"
#include "model/respell.h"

/* Without a directory, reading the whole index of a large dataset could take longer than the query is worth. */
#define LOADING_MAX_S 2.0

typedef struct {
    WpIndex *index;
    WpWorkMeter meter;
    WpBytes pair;
    GError *error;
} Lookup;

/* After an error it says that every tag exists, which ends the search for another spelling. */
static bool tag_exists(void *context, const char *key, const char *value)
{
    Lookup *lookup = context;
    lookup->pair.size = 0;
    if (value) wp_pair_add(&lookup->pair, wp_span_of_text(key), wp_span_of_text(value));
    bool found;
    return lookup->error ||
           !wp_index_has_text(lookup->index, value ? wp_bytes_span(&lookup->pair) : wp_span_of_text(key), &found,
                              &lookup->meter, &lookup->error) ||
           found;
}

static bool check_tag(WpIndex *index, const WpFilter *tag, const WpDeadline *deadline, GError **error)
{
    const WpDeadline brief = {.parent = deadline,
                              .at_us = deadline->nonblocking ? 0 : wp_seconds_from_now(LOADING_MAX_S),
                              .nonblocking = deadline->nonblocking};
    Lookup lookup = {.index = index, .meter = {.deadline = &brief}};
    g_autofree char *advice = wp_tag_respell(tag, tag_exists, &lookup);
    wp_bytes_clear(&lookup.pair);
    /* Any other failure is the query's to report, if it needs that part. */
    g_autoptr(GError) cause = lookup.error;
    if (cause) return !wp_error_is(cause, WP_ERROR_SLOW) || wp_fail_with(error, &cause);
    if (!advice) return true;
    g_autofree char *values = tag->values ? g_strjoinv(",", tag->values) : NULL;
    return wp_fail(error, WP_ERROR_INVALID, "tag: \"%.100s%s%.200s\" is not how this dataset spells it. Write %.1000s",
                   tag->key, values ? "=" : "", values ? values : "", advice);
}

static bool tests_bare_id(const WpFilter *filter)
{
    for (const WpFilter *child = filter->children; child; child = child->next)
        if (tests_bare_id(child)) return true;
    return filter->type >= WP_FILTER_IS_NULL && !filter->quoted && g_strcmp0(filter->key, "id") == 0;
}

bool wp_index_check_filter(WpIndex *index, const WpFilter *all, const WpDeadline *deadline, GError **error)
{
    const WpLayerInfo *layer = wp_index_layer(index);
    for (const WpFilter *filter = all->children; filter; filter = filter->next)
        if (filter->type == WP_FILTER_TAG && !check_tag(index, filter, deadline, error)) return false;
    if (!tests_bare_id(all)) return true;
    const bool is_table = wp_manifest_is_table(layer->manifest);
    Lookup lookup = {.index = index, .meter = {.deadline = deadline}};
    const bool is_column = is_table && tag_exists(&lookup, "id", NULL);
    if (lookup.error) return wp_fail_with(error, &lookup.error);
    if (is_column) return true;
    return wp_fail(
        error, WP_ERROR_INVALID,
        "where: a place's id is not a tag. Get one place from /collections/%s/items/%s, or use POST /sql. For a "
        "tag with this key, write \"id\" in double quotes",
        layer->name, is_table ? "123" : "n123 (w123 for a way, r123 for a relation)");
}
