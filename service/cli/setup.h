/* From flags to what the commands work with. A wrong flag fails with WP_ERROR_INVALID. */
#pragma once
#include "base/json.h"
#include "cli/flags.h"
#include "storage/storage.h"

char *wp_data_folder(const WpFlags *flags);

/* Touches no server. `site` starts as {0}, and borrows from the flags. */
WP_MUST_USE bool wp_site_init(WpSite *site, const WpFlags *flags, GError **error);
void wp_site_clear(WpSite *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSite, wp_site_clear)

/* The order (see job.h) to import the command's FILE. */
WP_MUST_USE json_t *wp_order_from_flags(const WpFlags *flags, GError **error);
