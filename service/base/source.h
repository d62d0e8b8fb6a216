/* An input file, or the range of an upload's body that holds one. Any thread may read it. */
#pragma once
#include "base/deadline.h"
#include "base/files.h"
#include "base/source_parts.h"
#include <sys/stat.h>

/* An open input file, of which only `size` bytes from `offset` count. It starts as {.fd = -1}. */
typedef struct {
    WpFd fd;
    uint64_t offset, size;
    char *name; /* for messages and the manifest: clean text, and no folder */
    char *path;
    struct stat opened;   /* the file's state when it was opened */
    WpSourceParts *parts; /* or NULL. A source with these has no `fd`, and its bytes are read through them. */
} WpSource;

/* Opens a whole regular file. */
WP_MUST_USE bool wp_source_open(WpSource *source, const char *path, GError **error);
/* An empty file with no name, to be written through `fd`. It is named for messages after `like`. */
WP_MUST_USE bool wp_source_open_temporary(WpSource *source, const char *folder, const WpSource *like, GError **error);
/* A file that lies only in memory. */
WP_MUST_USE bool wp_source_open_bytes(WpSource *source, const char *name, WpSpan bytes, GError **error);
/* Sets the size of a temporary source to what was written to it. */
void wp_source_end_writing(WpSource *source);
void wp_source_clear(WpSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSource, wp_source_clear)

/* Fails if the file was written to since it was opened. Renaming or replacing it does no harm, and passes. */
WP_MUST_USE bool wp_source_check_unchanged(const WpSource *source, GError **error);

/* Replaces the contents of `out` with up to `size` bytes: fewer only at the end. */
WP_MUST_USE bool wp_source_read(const WpSource *source, uint64_t offset, size_t size, WpBytes *out, GError **error);

/* Some bytes of a source, and their CRC-32. */
typedef struct {
    uint64_t offset, size;
    uint32_t crc;
} WpCrcRange;
typedef WP_VECTOR(WpCrcRange) WpCrcRanges;

/* The CRC-32 of all of it. It reads only what lies between the known sums, which are in order and do not overlap. */
WP_MUST_USE bool wp_source_complete_crc32(const WpSource *source, const WpCrcRanges *known, unsigned threads,
                                          const WpDeadline *deadline, uint32_t *crc, GError **error);

/* The same where none are known. */
WP_MUST_USE bool wp_source_crc32(const WpSource *source, unsigned threads, const WpDeadline *deadline, uint32_t *crc,
                                 GError **error);
