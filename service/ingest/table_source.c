#include "ingest/table_source.h"
#include "base/number.h"

bool wp_table_overlap(const WpTableSource *source, bool is_time, double *amount, GError **error)
{
    const char *text = source->overlap ? source->overlap : is_time ? "5m" : "0";
    return (is_time && !g_str_equal(text, "0") ? wp_number_parse_duration(text, amount)
                                               : wp_number_parse(wp_span_of_text(text), amount) && *amount >= 0) ||
           wp_fail(error, WP_ERROR_INVALID, "overlap: for %s, give %s", source->since,
                   is_time ? "a time such as 30s or 5m" : "a number");
}
