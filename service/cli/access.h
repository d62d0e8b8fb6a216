/* The flags of `serve` that say who may do what. */
#pragma once
#include "cli/flags.h"
#include "http/request.h"

/* Sets those fields of the API, which starts as {0}. */
WP_MUST_USE bool wp_api_read_flags(WpApi *api, const WpFlags *flags, GError **error);
void wp_api_clear(WpApi *api);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpApi, wp_api_clear)
