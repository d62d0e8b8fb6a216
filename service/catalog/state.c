#include "catalog/state.h"

#include "search/lexicon/lexicon.h"
#include "storage/notes.h"
#include "storage/versions.h"

/* The lexicon of so few rows is made in a moment, and the next edit may replace it unused. */
enum { FEW_ROWS = 256 };

WpVersion *wp_state_at(WpVersion *near, uint32_t change, const WpDeadline *deadline, GError **error)
{
    WpVersion *base = near->base;
    if (change == near->manifest->change) return wp_version_ref(near);
    if (!change) return wp_version_ref(base);
    WP_AUTO_VECTOR WpChanges path = {0};
    if (!wp_log_trace(base->log, near->manifest->change, change, &path))
        return wp_state_at(base, change, deadline, error);
    WpManifest *manifest =
        wp_deadline_may_block(deadline, error) ? wp_manifest_after(near->manifest, &path, error) : NULL;
    if (!manifest) return NULL;
    g_autoptr(WpVersion) state = g_new(WpVersion, 1);
    *state = (WpVersion){
        .manifest = manifest, .references = 1, .base = wp_version_ref(base), .mutex = PTHREAD_MUTEX_INITIALIZER};
    state->overlay = wp_overlay_new(near->indexes, near->overlay, &path, manifest, deadline, error);
    if (!state->overlay) return NULL;
    memcpy(state->indexes, state->overlay->indexes, sizeof state->indexes);
    state->datasets = (WpDatasets){1, {{state->indexes, &base->lexicon, state->overlay}}};
    return g_steal_pointer(&state);
}

static WpVersion *follow_log(WpVersion *near, unsigned threads, const WpDeadline *deadline, GError **error)
{
    WpLog *log = near->base->log;
    if (!wp_log_read(log, deadline, error)) return NULL;
    const uint32_t head = wp_log_end(log).head;
    if (head && !near->base->index_complete && !wp_version_complete_index(near, threads, deadline, error)) return NULL;
    return wp_state_at(near, head, deadline, error);
}

bool wp_state_read(const WpStateSource *source, WpVersion **state, const WpDeadline *deadline, GError **error)
{
    const WpStorage *storage = source->storage;
    g_autoptr(GError) cause = NULL;
    g_autofree char *id = wp_current_read(storage->store, source->dataset, deadline, &cause);
    *state = NULL;
    if (!id) return wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
    if (source->known && g_str_equal(source->known->manifest->version, id)) {
        *state = follow_log(source->known, source->threads, deadline, &cause);
        if (!wp_error_is(cause, WP_ERROR_GONE)) return *state || wp_fail_with(error, &cause);
    }
    g_autoptr(WpVersion) base =
        wp_version_open(storage->store, storage->index_root, source->dataset, id, deadline, error);
    return base && (*state = follow_log(base, source->threads, deadline, error));
}

bool wp_state_prepare_search(WpVersion *state, const WpDeadline *deadline, GError **error)
{
    for (unsigned i = 0; state->overlay && i < state->overlay->tier_count; i++) {
        WpTier *tier = state->overlay->tiers[i];
        if (tier->rows > FEW_ROWS && !wp_lexicon_open_tier(&(WpLexicon){0}, tier, state->indexes, deadline, error))
            return false;
    }
    return true;
}
