/* What decoder.c and shapes.c share. */
#pragma once
#include "codec/pbf/file.h"
#include "codec/pbf/objects.h"
#include "osm.pb-c.h"

/* The state of one thread's decoder. */
typedef struct WpPbfDecoder {
    WpPbfFile *file;
    WpKeyClassifier classifier;
    WpPbfInflater *inflater;
    WpArena arena, shape_arena;
    WpPbfObjects objects;
    size_t blob;
    const Osm__Block *message;
    WpBytes known_clean; /* a flag for each string */
    WpBytes key_bits;    /* for each string, what the classifier gave, or 0 if it was not asked */
    WpBytes repaired_key, repaired_value;
} WpPbfDecoder;
