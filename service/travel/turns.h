/* Turn restrictions. One that goes by way of other roads is followed from edge to edge as a trail. */
#pragma once
#include "travel/network.h"

/* The first rule whose ways begin with those driven since it was met, and their number. It is 0 for none. */
typedef uint32_t WpTrail;

/* A car at a junction. */
typedef struct {
    uint32_t end; /* at which it has arrived */
    WpTrail trail;
} WpApproach;

/* Whether it may go on by this arc. If so, *trail is the one that it is on then. */
bool wp_turn_is_allowed(WpNetwork *network, WpApproach approach, uint32_t arc, WpTrail *trail);
