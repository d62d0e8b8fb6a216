/* Who may use a road, and how fast. These are pure functions of tags, and docs/travel.md has their tables. */
#pragma once
#include "model/travel.h"
#include <stdbool.h>

enum { WP_WALK_KMH = 5, WP_FERRY_KMH_MAX = 80 };

/* The keys that the roads' layer keeps. */
typedef enum {
    WP_ROAD_HIGHWAY,
    WP_ROAD_ROUTE,
    WP_ROAD_MAN_MADE,
    WP_ROAD_RAILWAY,
    WP_ROAD_ACCESS,
    WP_ROAD_FOOT,
    WP_ROAD_VEHICLE,
    WP_ROAD_BICYCLE,
    WP_ROAD_MOTOR_VEHICLE,
    WP_ROAD_MOTORCAR,
    WP_ROAD_MOTORROAD,
    WP_ROAD_SERVICE,
    WP_ROAD_ONEWAY,
    WP_ROAD_ONEWAY_BICYCLE,
    WP_ROAD_JUNCTION,
    WP_ROAD_CYCLEWAY,
    WP_ROAD_CYCLEWAY_LEFT,
    WP_ROAD_CYCLEWAY_RIGHT,
    WP_ROAD_MAXSPEED,
    WP_ROAD_SURFACE,
    WP_ROAD_TRACKTYPE,
    WP_ROAD_SAC_SCALE,
    WP_ROAD_TUNNEL,
    WP_ROAD_LEVEL,
    WP_ROAD_DURATION,
    WP_ROAD_BARRIER,
    WP_ROAD_LOCKED,
    WP_ROAD_RESTRICTION,
    WP_ROAD_RESTRICTION_MOTOR_VEHICLE,
    WP_ROAD_RESTRICTION_MOTORCAR,
    WP_ROAD_EXCEPT,
    WP_ROAD_NAME,
    WP_ROAD_REF,
    /* An import makes these three from a restriction's members, and never takes them from its tags. */
    WP_ROAD_FROM,
    WP_ROAD_VIA,
    WP_ROAD_TO,
    WP_ROAD_KEY_END
} WpRoadKey;

const char *wp_road_key_name(WpRoadKey key);

/* WP_ROAD_KEY_END for any other key. */
WpRoadKey wp_road_key_named(const char *name);

/* An object's value for each key, or NULL. The last member takes the values of all other keys. */
typedef struct {
    const char *of[WP_ROAD_KEY_END + 1];
} WpRoadTags;

/* Whether a way is a road, a path or a ferry, whoever may use it. */
bool wp_is_road(const WpRoadTags *tags);

bool wp_is_ferry(const WpRoadTags *tags);

/* Whether one can step onto it from beside it, which is not so for a ferry, a bare pier or what is underground. */
bool wp_road_can_be_joined(const WpRoadTags *tags);

bool wp_is_roundabout(const WpRoadTags *tags);

/* How one mode may use a way. */
typedef struct {
    float kmh; /* 0 if it may not */
    bool forward, backward;
} WpPassage;

/* The way's length matters only to a ferry with a `duration`. */
WpPassage wp_road_passage(const WpRoadTags *tags, WpTravelMode mode, double length_m);

/* No road is faster, though a ferry may be. */
float wp_mode_top_kmh(WpTravelMode mode);

/* A bit for each WpTravelMode that a node stops. */
unsigned wp_barrier_stops(const WpRoadTags *tags);

/* What a relation means for a car. */
typedef struct {
    bool applies;
    bool is_only; /* the turn is the only one allowed, as opposed to forbidden */
    bool is_u_turn;
} WpRestrictionKind;

WpRestrictionKind wp_restriction_kind(const WpRoadTags *tags);
