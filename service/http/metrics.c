#include "http/metrics.h"
#include "http/routes.h"

static const int64_t bucket_ends_us[] = {100, 1000, 10000, 100000, 1000000, 10000000, INT64_MAX};
enum { BUCKETS = G_N_ELEMENTS(bucket_ends_us), FIRST_STATUS = 200, STATUSES = 400 };

typedef struct {
    _Atomic uint64_t buckets[BUCKETS], took_us, statuses[STATUSES];
} RouteMetrics;

struct WpMetrics {
    _Atomic uint64_t slow_queries;
    RouteMetrics routes[];
};

WpMetrics *wp_metrics_new(void)
{
    return g_malloc0(sizeof(WpMetrics) + wp_route_count * sizeof(RouteMetrics));
}

void wp_metrics_record(WpMetrics *metrics, const WpRoute *route, unsigned status, int64_t took_us)
{
    RouteMetrics *counts = &metrics->routes[route - wp_routes];
    size_t bucket = 0;
    while (took_us > bucket_ends_us[bucket])
        bucket++;
    counts->buckets[bucket]++;
    counts->took_us += took_us;
    counts->statuses[status - FIRST_STATUS]++;
}

void wp_metrics_record_slow(WpMetrics *metrics)
{
    metrics->slow_queries++;
}

void wp_metrics_describe(WpBytes *out, const char *name, const char *type, const char *help)
{
    wp_bytes_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static char *labels_of(size_t route)
{
    return g_strdup_printf("route=\"%s\",method=\"%s\"", wp_routes[route].path, wp_routes[route].methods);
}

void wp_metrics_write(const WpMetrics *metrics, WpBytes *out)
{
    wp_metrics_describe(out, "waypost_slow_requests_total", "counter", "Requests that were handed to a worker.");
    wp_bytes_printf(out, "waypost_slow_requests_total %" G_GUINT64_FORMAT "\n", (uint64_t)metrics->slow_queries);
    wp_metrics_describe(out, "waypost_requests_total", "counter", "Requests answered.");
    for (size_t route = 0; route < wp_route_count; route++) {
        g_autofree char *labels = labels_of(route);
        for (int status = 0; status < STATUSES; status++) {
            const uint64_t count = metrics->routes[route].statuses[status];
            if (count)
                wp_bytes_printf(out, "waypost_requests_total{%s,status=\"%d\"} %" G_GUINT64_FORMAT "\n", labels,
                                FIRST_STATUS + status, count);
        }
    }
    wp_metrics_describe(out, "waypost_request_seconds", "histogram", "Time from a request's headers to its reply.");
    for (size_t route = 0; route < wp_route_count; route++) {
        const RouteMetrics *counts = &metrics->routes[route];
        g_autofree char *labels = labels_of(route);
        uint64_t total = 0;
        for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
            g_autofree char *end =
                bucket + 1 < BUCKETS ? g_strdup_printf("%g", (double)bucket_ends_us[bucket] / 1e6) : g_strdup("+Inf");
            total += counts->buckets[bucket];
            wp_bytes_printf(out, "waypost_request_seconds_bucket{%s,le=\"%s\"} %" G_GUINT64_FORMAT "\n", labels, end,
                            total);
        }
        wp_bytes_printf(out, "waypost_request_seconds_sum{%s} %f\n", labels, (double)counts->took_us / 1e6);
        wp_bytes_printf(out, "waypost_request_seconds_count{%s} %" G_GUINT64_FORMAT "\n", labels, total);
    }
}
