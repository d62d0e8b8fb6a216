/* Large tables that begin as zeros, in memory or in a nameless file. */
#pragma once
#include "base/error.h"

/* It lies in `folder` if it is larger than `memory`. Give it back with munmap. */
WP_MUST_USE void *wp_map_zeros(size_t size, const char *folder, uint64_t memory, GError **error);
