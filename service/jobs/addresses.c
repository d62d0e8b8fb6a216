#include "jobs/addresses.h"

static WpVersion *open_published(void *context, const char *dataset, const char *id G_GNUC_UNUSED, GError **error)
{
    const WpJobAddresses *self = context;
    WpVersion *state = NULL;
    if (!wp_importer_read_state(self->importer, dataset, &state, self->deadline, error) || state) return state;
    wp_error_set(error, WP_ERROR_INVALID, "geocode: there is no dataset %s: import an extract of the area first",
                 dataset);
    return NULL;
}

static const WpDatasets *open_datasets(WpAddressSource *source, const char *names, GError **error)
{
    WpJobAddresses *self = (WpJobAddresses *)source;
    if (!self->version) self->version = wp_version_join(names, NULL, open_published, self, error);
    return self->version ? &self->version->datasets : NULL;
}

WpJobAddresses wp_job_addresses(const WpImporter *importer, const WpDeadline *deadline)
{
    return (WpJobAddresses){.source = {open_datasets}, .importer = importer, .deadline = deadline};
}

void wp_job_addresses_clear(WpJobAddresses *addresses)
{
    g_clear_pointer(&addresses->version, wp_version_unref);
}
