/* How likely a place is to be the one that somebody means, whatever they typed and wherever they are. */
#pragma once
#include "model/batch.h"

/* About 0 for a lamp, 0.5 for a shop and 1.5 for a city. */
float wp_notability(const WpBatch *batch, uint32_t row, WpLayer layer);

/* For a town or a part of one, how far from its node people still say that they are in it. Otherwise 0. */
int64_t wp_settlement_reach_mm(const WpBatch *batch, uint32_t row);

/* The distance within which the place counts as near. A city is known from much farther away than a shop. */
float wp_renown_m(const WpBatch *batch, uint32_t row);
