/* Columns of zigzag varints that each add to the one before: most of the bytes in a PBF. */
#pragma once
#include "base/bytes.h"

/* Appends the running sums to `out` as int64_t. They wrap, as an encoder's differences do. False for a cut or overlong
 * varint. */
bool wp_deltas_decode(WpSpan column, WpBytes *out);
