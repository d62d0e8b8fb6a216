/* Encodes one part from the sorted places: its Parquet and its index. It goes one row group at a time, so its memory
 * does not depend on the size of the part. */
#pragma once
#include "base/deadline.h"
#include "base/sort/sorter.h"
#include "codec/parquet/compression.h"
#include "ingest/version_terms.h"
#include "model/manifest.h"
#include "model/progress.h"
#include "travel/edges.h"

/* One part to encode, and how. */
typedef struct {
    const WpSorter *sorter;
    WpSlice slice;
    const char *cell;
    WpParquetCodec codec;
    const char *work_folder;
    size_t parquet_allowance;      /* a larger file is written to the work folder, and mapped */
    const char *index_path;        /* or NULL, for no index */
    const WpVersionTerms *terms;   /* which get the index's segments, or NULL */
    const WpNetworkParts *network; /* which get the roads, or NULL */
    WpLayer layer;
    uint32_t number; /* within the layer */
    unsigned thread;
    WpProgress *progress;
    const WpDeadline *deadline;
} WpPartTask;

/* What is learnt of a part while it is encoded. */
typedef struct {
    WpPartInfo info;
    uint64_t repeated_keys;
} WpEncodedPart;

/* Returns the Parquet. The builder is the thread's scratch space. Roads have no index of their own. */
WP_MUST_USE GBytes *wp_encode_part(const WpPartTask *task, WpBatchBuilder *builder, WpEncodedPart *encoded,
                                   GError **error);

/* Returns the same Parquet once more, from the part's index. It needs no sorter. */
WP_MUST_USE GBytes *wp_encode_from_index(const WpPartTask *task, WpCheckedFile *index, const WpPartInfo *part,
                                         GError **error);
