/* A file's contents as a stream, whether it is plain, compressed or in an archive. */
#pragma once
#include "base/source.h"

typedef struct WpUnpacker WpUnpacker;

/* It borrows the source. Refuses a packing that it cannot read by name. */
WP_MUST_USE WpUnpacker *wp_unpacker_new(const WpSource *source, GError **error);
void wp_unpacker_free(WpUnpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpUnpacker, wp_unpacker_free)

/* Moves to the next file, leaving out folders and hidden files. *name lasts until the next call, and is NULL at the
 * end. What is not an archive has one file, named "". */
WP_MUST_USE bool wp_unpacker_next(WpUnpacker *unpacker, const char **name, GError **error);

/* The file's next bytes, which last until the next call. None at its end. */
WP_MUST_USE bool wp_unpacker_read(WpUnpacker *unpacker, WpSpan *piece, GError **error);

/* How much of the source was read. */
uint64_t wp_unpacker_position(const WpUnpacker *unpacker);

/* Refuses a source as a bomb if it unpacks to this many bytes. */
WP_MUST_USE bool wp_unpacked_size_check(const WpSource *source, uint64_t size, GError **error);
