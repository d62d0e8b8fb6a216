/* A place as Nominatim knows it: by a main tag, a rank, and the areas around it. */
#pragma once
#include "base/json.h"
#include "codec/main_tag.h"
#include "model/address.h"

/* Ranks fall as things get larger. */
enum { WP_RANK_COUNTRY = 4, WP_RANK_CITY = 16, WP_RANK_STREET = 26, WP_RANK_PATH = 27, WP_RANK_HOUSE = 30 };

/* What it is made from. It borrows everything. */
typedef struct {
    WpHit hit;
    WpLayer layer;
    WpPoint point;
    WpBox extent;
    bool is_postcode;
    const char *name;  /* or NULL */
    const char *place; /* the `place` of the node that a boundary stands in for, or NULL */
    const WpPostalAddress *address;
    const WpHits *boundaries; /* around it, the smallest first */
    const char *const *boundary_names;
    const char *quarter, *quarter_name; /* the `place` and the name of the node for its part of town, or NULL */
    double importance;
} WpNominatimSource;

/* It owns its JSON, and borrows the rest from the row. */
typedef struct {
    WpHit hit;
    int64_t place_id;
    const char *osm_type; /* or NULL */
    WpPoint point;
    WpBox box;
    WpMainTag tag;
    unsigned rank;
    double importance;
    const char *name; /* or NULL */
    char *address_type, *display_name;
    json_t *address;        /* by Nominatim's labels, from the smallest */
    json_t *levels, *admin; /* the same by the labels of GeocodeJSON, and by admin_level */
} WpNominatimPlace;

WpNominatimPlace wp_nominatim_place_of(const WpNominatimSource *source);
void wp_nominatim_place_clear(WpNominatimPlace *place);

unsigned wp_nominatim_rank(const WpHit *hit, WpLayer layer);
int64_t wp_nominatim_place_id(const WpHit *hit);

/* What GeocodeJSON calls a place of this rank. */
const char *wp_nominatim_level(unsigned rank);

/* Whether it lies in the layer with this name, such as "poi". */
bool wp_nominatim_is_in_layer(const WpHit *hit, WpLayer layer, const char *name);

/* A new object with the place's names, or with its further tags. It is JSON's null if there are none. */
json_t *wp_nominatim_tags(const WpNominatimPlace *place, bool wants_names);
