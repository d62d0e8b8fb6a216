/* The files of a source that is a folder, or that lies on another server. Any thread may read them. */
#pragma once
#include "base/bytes.h"
#include "base/deadline.h"

/* One file. */
typedef struct {
    char *name;  /* its path within the folder, which is empty if the source is this one file */
    char *stamp; /* it changes with the content */
    uint64_t size;
} WpSourcePart;

typedef struct WpSourceParts WpSourceParts;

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

void wp_source_parts_free(WpSourceParts *parts);

/* The CRC-32 of the parts' names, sizes and stamps. It stands in for that of their bytes, which may never be read. */
uint32_t wp_source_parts_crc32(const WpSourceParts *parts);

/* Always false. */
bool wp_source_part_refuse_change(const WpSourceParts *parts, const WpSourcePart *part, GError **error);
