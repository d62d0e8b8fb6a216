/* A PBF file as a list of data blobs. */
#pragma once
#include "base/source.h"
#include "geo/box.h"

enum { WP_PBF_HEADER_MAX = 64 << 10, WP_PBF_BLOB_MAX = 32 << 20, WP_PBF_SLACK = 32 };

/* Where one compressed block lies in the file. */
typedef struct {
    uint64_t offset;
    uint32_t size, header_size; /* the header comes before the offset */
    uint32_t crc;               /* of both, once it was read */
    bool was_read;              /* and so is counted in the file's `unpacked` */
} WpPbfBlob;

/* Where a block with objects of one kind lies, and which ids it spans. Arrays of these are stored. */
typedef struct {
    int64_t low, high;
    uint64_t offset;    /* of the header before the blob */
    uint32_t size, crc; /* of both */
    uint8_t kind, is_sorted;
    uint8_t file; /* which of several files it is in */
    uint8_t unused[5];
} WpBlockRange;
typedef WP_VECTOR(WpBlockRange) WpBlockRanges;

/* An open PBF file whose blob headers have been read. */
typedef struct {
    const WpSource *source;
    WP_VECTOR(WpPbfBlob) blobs;
    bool sorted;           /* it declares Sort.Type_then_ID, and is not several files joined */
    int64_t sequence;      /* of the last diff that is in it, or -1 if its header does not say */
    int64_t timestamp;     /* of its data, in seconds since 1970, or 0 */
    char *replication_url; /* the folder that `sequence` counts in, or NULL */
    WpExtent extent; /* that its header states; it has no boxes if that does not, or if it is several files joined */
    _Atomic uint64_t unpacked;
} WpPbfFile;

/* One thread's buffers for unpacking blobs. */
typedef struct WpPbfInflater WpPbfInflater;

/* Whether a file's first bytes are those of a PBF. */
bool wp_pbf_begins(WpSpan start);

/* Walks every blob header, so a cut file fails here. Refuses history and unknown required features. It borrows
 * `source`.
 */
WP_MUST_USE WpPbfFile *wp_pbf_file_open(const WpSource *source, const WpDeadline *deadline, GError **error);
void wp_pbf_file_free(WpPbfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpPbfFile, wp_pbf_file_free)

/* Replaces `sums` with those of the blobs that were read. */
void wp_pbf_file_list_sums(const WpPbfFile *file, WpCrcRanges *sums);

WpPbfInflater *wp_pbf_inflater_new(void);
void wp_pbf_inflater_free(WpPbfInflater *inflater);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpPbfInflater, wp_pbf_inflater_free)

/* `block` lasts until the inflater's next use, and WP_PBF_SLACK bytes after it are readable. Threads may inflate
 * different blobs of one file at once. */
WP_MUST_USE bool wp_pbf_inflate(WpPbfInflater *inflater, WpPbfFile *file, WpPbfBlob *blob, WpSpan *block,
                                GError **error);

/* The same for the bytes of a WpBlockRange. */
WP_MUST_USE bool wp_pbf_inflate_bytes(WpPbfInflater *inflater, WpSpan bytes, WpSpan *block, GError **error);

/* Always false. */
bool wp_pbf_refuse_history(GError **error);
