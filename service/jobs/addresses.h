/* Opens the datasets that an import geocodes its rows by. */
#pragma once
#include "catalog/version.h"
#include "ingest/geocoding.h"
#include "jobs/importer.h"

/* It borrows the importer and the deadline. */
typedef struct {
    WpAddressSource source;
    const WpImporter *importer;
    const WpDeadline *deadline;
    WpVersion *version; /* or NULL */
} WpJobAddresses;

WpJobAddresses wp_job_addresses(const WpImporter *importer, const WpDeadline *deadline);
void wp_job_addresses_clear(WpJobAddresses *addresses);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpJobAddresses, wp_job_addresses_clear)
