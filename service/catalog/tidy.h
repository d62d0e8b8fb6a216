/* Removes versions, from the store and from everything derived from it. */
#pragma once
#include "catalog/site.h"

/* Removes the dataset's expired and unfinished versions, unless a job is writing it. */
WP_MUST_USE bool wp_tidy(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error);

/* The same for a job that holds the lease, sparing its own version. An import is the cure for a damaged dataset, so
 * this fails only for one that is, or may be, in a newer format. */
WP_MUST_USE bool wp_tidy_before_job(const WpSite *site, const char *dataset, const char *version, const WpWatch *watch,
                                    GError **error);

/* Removes a failed job's version, which is not the published one. The caller holds the lease. */
WP_MUST_USE bool wp_tidy_after_job(const WpSite *site, const char *dataset, const char *version, const WpWatch *watch,
                                   GError **error);

/* Whether it has versions, published or not, as after a removal that was cut short. */
bool wp_dataset_has_remains(const WpSite *site, const char *dataset, const WpWatch *watch);

/* Removes the whole dataset. Fails with WP_ERROR_CONFLICT while a job is writing it. */
WP_MUST_USE bool wp_dataset_remove(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error);
