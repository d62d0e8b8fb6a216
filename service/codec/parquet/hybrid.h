/* Parquet's mix of run-length and bit-packed integers, used for levels and dictionary indexes. */
#pragma once
#include "base/bytes.h"

/* Every value fits in `bits`, from 1 to 32. */
void wp_hybrid_encode(WpBytes *out, const uint32_t *values, size_t count, unsigned bits);

/* False unless the bytes hold `count` values. */
bool wp_hybrid_decode(WpSpan bytes, unsigned bits, uint32_t *values, size_t count);
