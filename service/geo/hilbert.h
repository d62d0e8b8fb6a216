/* The Hilbert curve over the globe. The points of a cell share the leading bits of their keys. */
#pragma once
#include "geo/box.h"

uint64_t wp_hilbert_key(WpPoint point);
