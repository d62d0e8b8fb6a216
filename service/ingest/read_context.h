/* What the reader of every file format is given, and how it hands its places to the sorter. */
#pragma once
#include "base/sort/sorter.h"
#include "base/source.h"
#include "ingest/options.h"
#include "ingest/preview.h"
#include "model/filter.h"
#include "model/place.h"
#include "model/progress.h"

/* The bytes of tags and shapes that one thread has read, for the limit on unpacking. */
typedef struct {
    _Alignas(64) uint64_t bytes; /* a cache line to each thread */
} WpTagBytes;

/* The file to read, the sorter to fill, and the limits to keep to. */
typedef struct {
    const WpSource *source;
    WpSorter *sorters[WP_LAYER_END]; /* made for `threads`; only objects=all needs more than the first */
    unsigned threads;
    uint64_t memory;
    const char *work_folder;
    WpProgress *progress;
    const WpDeadline *deadline;
    const WpImportOptions *options;
    const char *objects;     /* set by the reader: what the places are, for the manifest */
    const char *attribution; /* set by the reader, if the data needs one */
    const char *format;      /* set by wp_read_places */
    bool keyed;              /* set by the reader, if its rows have keys */
    WpPreview *preview;      /* for a dry run, which has no sorters; otherwise NULL */
    bool has_layers;         /* set by the reader, if it looks for streets and boundaries */
    const WpFilter *filter;  /* if set, only a CSV file's rows that pass it are places */
    uint32_t source_crc32;   /* set by wp_read_places */
    WpTagBytes *tag_bytes;   /* private */
} WpReadContext;

/* Orders two WpSortEntry of places that lie on one spot. */
int wp_compare_places(const void *left, const void *right);

/* Adds a place to a layer's sorter, as a WpPlace under its Hilbert key. */
WP_MUST_USE bool wp_read_add_place(const WpReadContext *input, unsigned thread, WpLayer layer, const WpPlaceView *view,
                                   GError **error);

/* The size of the record for a place, and writes that into so many bytes. */
size_t wp_place_record_size(const WpPlaceView *view);
void wp_place_record_write(WpPlace *place, const WpPlaceView *view);
