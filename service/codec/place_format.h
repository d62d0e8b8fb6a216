/* What a reply gives of each place, whatever its format. */
#pragma once
#include "model/columns.h"
#include "model/query.h"
#include "model/travel.h"

/* How the tags are given, beside any columns. */
typedef enum { WP_TAGS_AS_OBJECT, WP_TAGS_AS_TEXT, WP_TAGS_LEFT_OUT } WpTagsForm;

/* It starts as {0}, which is a place's name, category and tags. It owns all but the names of the categories. */
typedef struct {
    bool with_shapes;
    bool names_dataset;                /* since several were asked */
    bool is_along;                     /* the hits are beside a journey */
    bool is_travel;                    /* their keys are from wp_travel_key */
    WpLocalTime time;                  /* for `hours`; day 0 for none */
    char *name_keys[2];                /* of the names to prefer, or NULL */
    const char *const *category_names; /* or NULL */
    WpTagColumns columns;
    bool has_own_category; /* a column of that name takes the place of the preset */
    WpTagsForm tags;
} WpPlaceFormat;

static inline void wp_place_format_clear(WpPlaceFormat *format)
{
    wp_local_time_clear(&format->time);
    g_free(format->name_keys[0]);
    g_free(format->name_keys[1]);
    wp_tag_columns_clear(&format->columns);
    *format = (WpPlaceFormat){0};
}

/* An import recognises a reply with only some tags by its `category`. If a column has taken that name, the reply has
 * `tags` as null instead. */
static inline bool wp_place_has_tags_member(const WpPlaceFormat *format)
{
    return format->tags != WP_TAGS_LEFT_OUT || format->has_own_category;
}

/* The row's pair with its name, or WP_ABSENT. */
static inline uint32_t wp_place_name_pair(const WpPlaceFormat *format, const WpBatch *batch, uint32_t row)
{
    for (int i = 0; i < 2 && format->name_keys[i]; i++) {
        const uint32_t pair =
            wp_batch_pair(batch, row, wp_dictionary_find(&batch->keys, wp_span_of_text(format->name_keys[i])));
        if (pair != WP_ABSENT) return pair;
    }
    return wp_batch_pair(batch, row, batch->name_key);
}

/* In these, `data` is NULL where the row has none. */
static inline WpSpan wp_place_name(const WpPlaceFormat *format, const WpBatch *batch, uint32_t row)
{
    const uint32_t pair = wp_place_name_pair(format, batch, row);
    return pair == WP_ABSENT ? (WpSpan){0} : wp_batch_value(batch, pair);
}

static inline WpSpan wp_place_category_name(const WpPlaceFormat *format, const WpBatch *batch, uint32_t row)
{
    const WpCategoryList categories = wp_batch_categories(batch, row);
    return categories.count ? wp_span_of_text(format->category_names[categories.items[0]]) : (WpSpan){0};
}

/* Fills in the row's value for each column. It goes by the row's tags, since most columns of an extract are empty. */
static inline void wp_place_cells(const WpPlaceFormat *format, const WpBatch *batch, uint32_t row,
                                  WpSpan cells[WP_TAG_COLUMNS_MAX])
{
    if (!format->columns.count) return;
    memset(cells, 0, format->columns.count * sizeof *cells);
    WP_FOR_EACH_PAIR (pair, batch, row) {
        const uint32_t column = wp_dictionary_find(&format->columns.keys, wp_batch_key(batch, pair));
        if (column != WP_ABSENT) cells[column] = wp_batch_value(batch, pair);
    }
}

/* The distance from the origin or the journey. It is negative if there is neither. */
static inline int64_t wp_place_distance_mm(const WpPlaceFormat *format, const WpHit *hit)
{
    if (format->is_travel) return (uint32_t)hit->key.distance_mm;
    return format->is_along ? hit->key.area : hit->key.distance_mm;
}
