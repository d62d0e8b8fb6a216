/* The table of routes. api/openapi.yaml describes the same ones. */
#pragma once
#include "http/request.h"

extern const WpRoute wp_routes[];
extern const size_t wp_route_count;

/* Sets the request's route and captures. A route is set even when this fails: the one that stands for all unknown. */
WP_MUST_USE bool wp_route_find(WpRequest *request, GError **error);
