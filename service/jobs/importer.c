#include "jobs/importer.h"

#include "catalog/state.h"

enum { LOG_SHARES = 4, CHANGE_MAX = 256 << 20 };

bool wp_importer_read_state(const WpImporter *importer, const char *dataset, WpVersion **state,
                            const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpVersion) known =
        importer->catalog ? wp_catalog_pin(importer->catalog, WP_READS_ALL, dataset, NULL) : NULL;
    const WpStateSource source = {
        .storage = importer->storage, .dataset = dataset, .known = known, .threads = importer->limits.threads};
    return wp_state_read(&source, state, deadline, error);
}

bool wp_importer_may_log(const WpImporter *importer, const WpVersion *state)
{
    return !importer->storage->hooks && state->manifest->format >= 3;
}

uint64_t wp_importer_log_limit(const WpImporter *importer)
{
    return importer->limits.memory / LOG_SHARES;
}

uint64_t wp_importer_log_room(const WpImporter *importer, const WpVersion *state)
{
    const uint64_t memory = importer->limits.memory, used = MIN(wp_log_end(state->base->log).size, memory);
    return MIN(MIN(wp_importer_log_limit(importer), memory - used), CHANGE_MAX);
}
