/* The files of a source that is a folder, or that lies on another server. Any thread may read them. */
#pragma once
#include "base/source.h"

enum { WP_SOURCE_PARTS_MAX = 100000, WP_SOURCE_DEPTH_MAX = 8 };

/* One file. */
typedef struct {
    char *name;  /* its path within the folder, which is empty if the source is this one file */
    char *stamp; /* it changes with the content */
    uint64_t size;
} WpSourcePart;

struct WpSourceParts {
    WP_VECTOR(WpSourcePart) files;
    char *root;
    bool is_remote;
    /* Replaces the contents of `out` with bytes that lie within the part. Fails if it has changed. */
    bool (*read)(const WpSourceParts *parts, const WpSourcePart *part, uint64_t offset, size_t size, WpBytes *out,
                 GError **error);
    const void *server;
    const WpDeadline *deadline;
};

/* Makes it a source with no parts so far, and returns those. */
WpSourceParts *wp_source_open_parts(WpSource *source, const char *name, WpSourceParts settings);
void wp_source_parts_free(WpSourceParts *parts);

/* Whether a path is to be left out, as Hadoop leaves out _SUCCESS and hidden files. A table format that lists its own
 * files is refused, since its folder also has rows that were deleted. */
WP_MUST_USE bool wp_source_part_is_hidden(const char *name, bool *is_hidden, GError **error);

/* Leaves out a file that is hidden or empty. */
WP_MUST_USE bool wp_source_add_part(WpSource *source, const char *name, uint64_t size, const char *stamp,
                                    GError **error);

/* Puts the parts in the order of their names. Fails if there are none. */
WP_MUST_USE bool wp_source_end_parts(WpSource *source, GError **error);

/* Opens a local file, or a folder with the files in and below it. With `is_confined`, the path is a real one, and no
 * link in the folder may lead out of it. */
WP_MUST_USE bool wp_source_open_file_or_folder(WpSource *source, const char *path, bool is_confined, GError **error);

/* The CRC-32 of the parts' names, sizes and stamps. It stands in for that of their bytes, which may never be read. */
uint32_t wp_source_parts_crc32(const WpSourceParts *parts);

/* Always false. */
bool wp_source_part_refuse_change(const WpSourceParts *parts, const WpSourcePart *part, GError **error);
