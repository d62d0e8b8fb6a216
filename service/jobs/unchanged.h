/* Whether an import would only make again what is published. */
#pragma once
#include "catalog/site.h"

/* Whether the version is sound, and was made from the order's very file in this very way. False after any error. */
bool wp_import_is_unchanged(const WpSite *site, const WpManifest *manifest, const json_t *order, const WpWatch *stop);
