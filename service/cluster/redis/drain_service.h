/* `waypost drain`: the writing half of every job that a pump advertises in Redis. */
#pragma once
#include "storage/storage.h"

/* Runs until the watch stops it. Fails only if Redis refuses it in a way that waiting cannot cure. */
WP_MUST_USE bool wp_drain_service_run(const WpSite *site, const WpWatch *watch, GError **error);
