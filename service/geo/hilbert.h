/* The Hilbert curve over the globe. The points of a cell share the leading bits of their keys. */
#pragma once
#include "geo/box.h"

uint64_t wp_hilbert_key(WpPoint point);

/* The same for a place whose shape has this box. Wide shapes come after all else, in a few classes of size, each along
 * the curve. Among their neighbours, they would widen the box of every node above them. */
uint64_t wp_hilbert_key_of_shape(WpPoint point, WpBox box);
