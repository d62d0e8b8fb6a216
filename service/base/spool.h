/* Bytes that are gathered in memory up to an allowance, and beyond that in a nameless file. */
#pragma once
#include "base/files.h"

/* Append to `bytes`, and call wp_spool_spill now and then. It starts as {folder, allowance, .file = -1}. */
typedef struct {
    const char *folder;
    size_t allowance;
    WpBytes bytes;
    WpFd file;
} WpSpool;

void wp_spool_clear(WpSpool *spool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSpool, wp_spool_clear)

/* Moves `bytes` to the file, if there is one or they are over the allowance. */
WP_MUST_USE bool wp_spool_spill(WpSpool *spool, GError **error);

/* All that was appended. What went to the file is mapped. */
WP_MUST_USE GBytes *wp_spool_finish(WpSpool *spool, GError **error);
