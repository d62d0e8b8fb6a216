/* What decoder.c and shapes.c share. */
#pragma once
#include "codec/pbf/file.h"
#include "codec/pbf/objects.h"

/* After the tags, a way lists its nodes, latitudes and longitudes, and a relation its roles, members and types. */
enum { WP_PBF_KEYS, WP_PBF_VALUES, WP_PBF_FIRST, WP_PBF_SECOND, WP_PBF_THIRD, WP_PBF_LIST_END };

/* The state of one thread's decoder. */
typedef struct WpPbfDecoder {
    WpPbfFile *file;
    WpKeyClassifier classifier;
    WpPbfInflater *inflater;
    WpArena arena;
    WpPbfObjects objects;
    size_t blob;
    WpSpans strings, groups; /* in the inflater's block */
    int32_t granularity;
    int64_t lon_offset, lat_offset;
    WpBytes known_clean;          /* a flag for each string */
    WP_VECTOR(uint16_t) key_bits; /* for each string, what the classifier gave, or 0 if it was not asked */
    WpBytes repaired_key, repaired_value;
    WpI64Vector lists[WP_PBF_LIST_END]; /* the repeated fields of the way or the relation in hand */
    WP_VECTOR(WpPbfTag) tags;
} WpPbfDecoder;
