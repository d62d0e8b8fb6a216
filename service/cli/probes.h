/* The probes of the servers that the flags name. */
#pragma once
#include "catalog/health.h"
#include "cli/setup.h"

/* Returns how many there are. They borrow from the setup. */
size_t wp_probes_list(const WpSetup *setup, WpProbe probes[WP_PROBES_MAX]);
