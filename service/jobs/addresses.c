#include "jobs/addresses.h"
#include "storage/versions.h"

static WpVersion *open_published(void *context, const char *dataset, const char *id G_GNUC_UNUSED, GError **error)
{
    const WpJobAddresses *self = context;
    const WpStorage *storage = self->storage;
    WpManifest *manifest = NULL;
    if (!wp_published_read(storage->store, dataset, &manifest, self->deadline, error)) return NULL;
    if (manifest) return wp_version_new(storage->store, storage->index_root, manifest);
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

WpJobAddresses wp_job_addresses(const WpStorage *storage, const WpDeadline *deadline)
{
    return (WpJobAddresses){.source = {open_datasets}, .storage = storage, .deadline = deadline};
}

void wp_job_addresses_clear(WpJobAddresses *addresses)
{
    g_clear_pointer(&addresses->version, wp_version_unref);
}
