/* Columns of zigzag varints that each add to the one before: most of the bytes in a PBF. */
#pragma once
#include "base/bytes.h"

/* Appends the running sums to `out`. They wrap, as an encoder's differences do. False for a cut or overlong
 * varint. It uses AVX-512 where the processor has it. */
bool wp_deltas_decode(WpSpan column, WpI64Vector *out);

/* The same on any processor. */
bool wp_deltas_decode_portable(WpSpan column, WpI64Vector *out);
