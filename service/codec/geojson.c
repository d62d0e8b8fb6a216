#include "codec/geojson.h"
#include "base/json.h"
#include "base/number.h"

void wp_feature_add_id(WpBytes *out, const WpTable *table, uint32_t row)
{
    if (table->kinds[row] != WP_KIND_ROW) wp_bytes_add_byte(out, wp_kind_name(table->kinds[row])[0]);
    wp_number_add_integer(out, table->ids[row]);
}

bool wp_feature_parse_id(const char *text, WpKind *kind, int64_t *id)
{
    for (*kind = WP_KIND_NODE; *kind < WP_KIND_ROW && *text != wp_kind_name(*kind)[0];)
        ++*kind;
    return g_ascii_string_to_signed(text + (*kind != WP_KIND_ROW), 10, INT64_MIN, INT64_MAX, id, NULL);
}

static inline void add_string(WpBytes *out, WpSpan text, bool plain)
{
    if (!plain) {
        wp_json_add_string(out, text);
        return;
    }
    char *at = wp_bytes_extend(out, text.size + 2);
    *at = '"';
    *(char *)mempcpy(at + 1, text.data, text.size) = '"';
}

void wp_feature_prefetch(const WpTable *table, uint32_t row, WpPrefetchStep step)
{
    if (step == WP_PREFETCH_TAGS) __builtin_prefetch(&table->tags[table->tag_starts[row]]);
    for (uint32_t i = table->tag_starts[row]; step != WP_PREFETCH_TAGS && i < table->tag_starts[row + 1]; i++) {
        const uint32_t pair = table->tags[i];
        __builtin_prefetch(step == WP_PREFETCH_PAIRS ? (const void *)&table->pairs.starts[pair]
                                                     : table->pairs.text + table->pairs.starts[pair]);
        __builtin_prefetch(&table->pair_facts[pair]);
    }
}

void wp_feature_add_tags(WpBytes *out, const WpTable *table, uint32_t row)
{
    wp_bytes_add_byte(out, '{');
    for (uint32_t i = table->tag_starts[row]; i < table->tag_starts[row + 1]; i++) {
        if (i > table->tag_starts[row]) wp_bytes_add_byte(out, ',');
        const uint32_t pair = table->tags[i];
        add_string(out, wp_table_key(table, pair), table->pair_facts[pair].plain);
        wp_bytes_add_byte(out, ':');
        add_string(out, wp_table_value(table, pair), table->pair_facts[pair].plain);
    }
    wp_bytes_add_byte(out, '}');
}

void wp_feature_add(WpBytes *out, const WpTable *table, uint32_t row, int64_t distance_mm)
{
    wp_bytes_add_text(out, "{\"type\":\"Feature\",\"id\":\"");
    wp_feature_add_id(out, table, row);
    wp_bytes_add_text(out, "\",\"geometry\":{\"type\":\"Point\",\"coordinates\":[");
    wp_number_add_fixed(out, table->points[row].lon_e7, 7);
    wp_bytes_add_byte(out, ',');
    wp_number_add_fixed(out, table->points[row].lat_e7, 7);
    wp_bytes_add_text(out, "]},\"properties\":{\"name\":");
    const uint32_t name = wp_table_pair(table, row, table->name_key);
    if (name != WP_ABSENT)
        add_string(out, wp_table_value(table, name), table->pair_facts[name].plain);
    else
        wp_bytes_add_text(out, "null");
    if (distance_mm >= 0) {
        wp_bytes_add_text(out, ",\"distance_m\":");
        wp_number_add_fixed(out, distance_mm, 3);
    }
    wp_bytes_add_text(out, ",\"tags\":");
    wp_feature_add_tags(out, table, row);
    wp_bytes_add_text(out, "}}");
}
