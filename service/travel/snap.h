/* Finds where a point joins the network. */
#pragma once
#include "travel/network.h"

enum { WP_JOIN_METRES_MAX = 1000 };

/* False if no road that the mode can join is near enough. */
bool wp_snap(WpNetwork *network, WpPoint point, WpSpot *spot);

/* The same for the point of a place, which other queries will ask for too. */
bool wp_snap_place(WpNetwork *network, WpPoint point, WpSpot *spot);

WpPoint wp_spot_on_road(WpNetwork *network, const WpSpot *spot);

/* Whether an edge belongs to a short fragment that is cut off from other roads. No point joins such an edge. */
bool wp_is_fragment(WpNetwork *network, uint32_t edge);

/* Whether some ferry's line may come within the distance. */
bool wp_has_ferry_near(WpNetwork *network, WpPoint point, double metres);
