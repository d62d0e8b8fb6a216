/* The states of a dataset: a version, or that after some of the changes in its log. */
#pragma once

#include "catalog/version.h"
#include "storage/storage.h"

/* A reference to the state after this change in the log of `near`, which has been read that far. It costs only the
 * changes in between if it builds on `near`. */
WP_MUST_USE WpVersion *wp_state_at(WpVersion *near, uint32_t change, const WpDeadline *deadline, GError **error);

/* Where to find a dataset's published state. It borrows everything. */
typedef struct {
    const WpStorage *storage;
    const char *dataset;
    WpVersion *known; /* an earlier state, which saves work if it is of the same version; or NULL */
    unsigned threads; /* for the version's index, which changes need whole */
} WpStateSource;
/* Reads CURRENT and the log, and sets *state to a reference, or to NULL if nothing is published. */
WP_MUST_USE bool wp_state_read(const WpStateSource *source, WpVersion **state, const WpDeadline *deadline,
                               GError **error);

/* Builds the lexicons of many changed rows now, so that no search has to wait for them. */
WP_MUST_USE bool wp_state_prepare_search(WpVersion *state, const WpDeadline *deadline, GError **error);
