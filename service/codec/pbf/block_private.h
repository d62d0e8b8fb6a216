/* What block.c and shapes.c share. */
#pragma once
#include "codec/pbf/block.h"
#include "osm.pb-c.h"

struct WpPbfBlock {
    WpPbfFile *file;
    WpPbfInflater *inflater;
    WpArena arena, shape_arena;
    WpPbfObjects objects;
    size_t blob;
    const Osm__Block *message;
    WpBytes known_clean; /* a flag for each string */
    WpBytes key_roles;   /* for each string, what it means as a key to the rule for places */
    WpBytes repaired_key, repaired_value;
};

/* Adds the offset to the error. Always false. */
bool wp_pbf_fail_in_blob(const WpPbfBlock *block, GError **error);
