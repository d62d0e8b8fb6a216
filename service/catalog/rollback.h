/* A dataset's kept versions: listing them, verifying them, and publishing one again. */
#pragma once
#include "storage/storage.h"

/* An array of {"version", "places", "source", "created", "current"} for the kept versions and their latest changes, the
 * newest first. */
WP_MUST_USE json_t *wp_dataset_versions(WpStore *store, const char *dataset, bool only_osm, const WpDeadline *deadline,
                                        GError **error);

/* An array with a sentence for each kept version that has a missing manifest, or a part of the wrong size. */
WP_MUST_USE json_t *wp_dataset_damage(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error);

/* Publishes the state with this label if it is whole, or for NULL the one before the last change or import. It removes
 * nothing, and returns {"version", "places", "source"}. */
WP_MUST_USE json_t *wp_dataset_roll_back(const WpStorage *storage, const char *dataset, const char *label,
                                         const WpDeadline *deadline, GError **error);
