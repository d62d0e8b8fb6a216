/* Places in each of Nominatim's formats. */
#pragma once
#include "codec/nominatim/place.h"

typedef enum {
    WP_NOMINATIM_JSON,
    WP_NOMINATIM_JSONV2,
    WP_NOMINATIM_GEOJSON,
    WP_NOMINATIM_GEOCODEJSON,
    WP_NOMINATIM_XML,
    WP_NOMINATIM_END
} WpNominatimFormat;

/* What a reply has. It owns its places, and borrows the rest. */
typedef struct {
    WpNominatimFormat format;
    bool is_reverse; /* so it has one place, or says that there is none */
    bool with_address, with_extratags, with_names, with_geojson, with_wkt;
    const char *licence;
    const char *query, *more_url, *excluded, *viewbox; /* each may be NULL */
    WP_VECTOR(WpNominatimPlace) places;
} WpNominatimReply;

/* WP_NOMINATIM_END for an unknown name. */
WpNominatimFormat wp_nominatim_format_named(const char *name);

void wp_nominatim_reply_write(const WpNominatimReply *reply, WpBytes *out);
void wp_nominatim_reply_clear(WpNominatimReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpNominatimReply, wp_nominatim_reply_clear)
