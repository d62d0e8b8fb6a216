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
    const void *server; /* for `read`, in a remote source */
    const WpDeadline *deadline;
};

void wp_source_parts_free(WpSourceParts *parts);

/* A CRC-32 of the parts' names and bytes. A remote part's stamp stands in for its bytes, which may never be fetched. */
WP_MUST_USE bool wp_source_parts_crc32(const WpSourceParts *parts, const WpDeadline *deadline, uint32_t *crc,
                                       GError **error);

/* Fails with WP_ERROR_CONFLICT, saying that the part changed during the job. */
bool wp_source_part_refuse_change(const WpSourceParts *parts, const WpSourcePart *part, GError **error);
