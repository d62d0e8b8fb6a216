/* Places and filters, written as text. */
#pragma once
#include "model/filter_parameters.h"
#include "unit.h"

/* The tags are written as key=value|key=value. */
static inline void add_place(WpBatchBuilder *builder, WpKind kind, int64_t id, WpPoint point, const char *tags)
{
    g_auto(WpBytes) packed = {0};
    g_auto(GStrv) pairs = g_strsplit(tags, "|", -1);
    for (char **pair = pairs; *pair; pair++) {
        const char *equals = strchr(*pair, '=');
        wp_tags_add(&packed, (WpSpan){*pair, equals - *pair}, wp_span_of_text(equals + 1));
    }
    assert_true(wp_batch_builder_add(
        builder, &(WpPlaceView){.kind = kind, .id = id, .point = point, .tags = wp_bytes_span(&packed)}, NULL));
}

/* The parameters are written as name=value&name=value, with no percent-encoding. */
static inline bool parse_filters(const char *parameters, WpFilter *all, GError **error)
{
    g_auto(GStrv) list = g_strsplit(parameters, "&", -1);
    for (char **parameter = list; *parameter; parameter++) {
        g_auto(GStrv) halves = g_strsplit(*parameter, "=", 2);
        if (!wp_filter_parse(&(WpFilterParser){.all = all}, halves[0], halves[1], error)) return false;
    }
    return true;
}
