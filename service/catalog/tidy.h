/* Removes versions, from the store and from everything derived from it. */
#pragma once
#include "catalog/site.h"

/* Removes the dataset's expired and unfinished versions. The caller holds its lease. Fails with WP_ERROR_CONFLICT,
 * touching nothing, if the dataset is in a newer format. */
WP_MUST_USE bool wp_tidy_leased(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error);

/* The same, if there is something to remove and no job is writing the dataset. */
WP_MUST_USE bool wp_tidy(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error);

/* Removes the whole dataset. Fails with WP_ERROR_CONFLICT while a job is writing it. */
WP_MUST_USE bool wp_dataset_remove(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error);
