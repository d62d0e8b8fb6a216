/* The PBF decoder that an import uses. */
#pragma once
#include "codec/pbf/decoder.h"
#include "ingest/read_context.h"

/* It classifies keys by the import's rule for places, and so borrows the options. */
static inline WpPbfDecoder *wp_osm_decoder_new(const WpReadContext *input, WpPbfFile *file)
{
    return wp_pbf_decoder_new(file,
                              (WpKeyClassifier){.bits_of = wp_place_rule_key_bits, .context = &input->options->rule});
}
