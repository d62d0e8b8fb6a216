/* Counts of requests, for Prometheus. Any thread may call. */
#pragma once
#include "http/request.h"

WpMetrics *wp_metrics_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpMetrics, g_free)

void wp_metrics_record(WpMetrics *metrics, const WpRoute *route, unsigned status, int64_t took_us);
void wp_metrics_record_slow(WpMetrics *metrics);
void wp_metrics_write(const WpMetrics *metrics, WpBytes *out);

/* Appends a family's HELP and TYPE lines. */
void wp_metrics_describe(WpBytes *out, const char *name, const char *type, const char *help);
