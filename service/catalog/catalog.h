/* The datasets that this process serves. A thread follows the store, so it sees other processes' commits too. */
#pragma once
#include "catalog/version.h"
#include "model/rights.h"
#include "storage/storage.h"

typedef struct WpCatalog WpCatalog;

/* Opens what is published, without reading any index. It borrows the storage, and builds indexes on so many threads. */
WpCatalog *wp_catalog_new(const WpStorage *storage, unsigned threads);
void wp_catalog_free(WpCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpCatalog, wp_catalog_free)

/* A reference to the state that is being served. A NULL `dataset` means the only one. Here and below, a dataset that
 * the rights do not allow is like one that does not exist. */
WP_MUST_USE WpVersion *wp_catalog_pin(WpCatalog *catalog, const WpReadRights *rights, const char *dataset,
                                      GError **error);
/* The same for the state with this label, unless that is NULL. It may be one that was replaced within the grace period.
 */
WP_MUST_USE WpVersion *wp_catalog_pin_label(WpCatalog *catalog, const WpReadRights *rights, const char *dataset,
                                            const char *label, const WpDeadline *deadline, GError **error);
/* The same after wp_catalog_refresh, with all rights. */
WP_MUST_USE WpVersion *wp_catalog_pin_fresh(WpCatalog *catalog, const char *dataset, const WpDeadline *deadline,
                                            GError **error);
/* Every current version, by name. */
GPtrArray *wp_catalog_pin_all(WpCatalog *catalog, const WpReadRights *rights);

/* The dataset's setting, as it was last read. */
WpVisibility wp_catalog_visibility(WpCatalog *catalog, const char *dataset);
/* Stores the setting, which this process heeds at once. */
WP_MUST_USE bool wp_catalog_set_visibility(WpCatalog *catalog, const char *dataset, WpVisibility visibility,
                                           const WpDeadline *deadline, GError **error);

/* Follows the dataset's CURRENT and its log now. On success, that state's index is whole and it is being served. */
WP_MUST_USE bool wp_catalog_refresh(WpCatalog *catalog, const char *dataset, const WpDeadline *deadline,
                                    GError **error);

/* A sentence for each reason why the store or a dataset cannot be read, and for each damaged version. */
json_t *wp_catalog_problems(WpCatalog *catalog, const WpReadRights *rights);

/* Whether the store was read, and every published dataset is ready to be queried. */
WP_MUST_USE bool wp_catalog_ready(WpCatalog *catalog, GError **error);
