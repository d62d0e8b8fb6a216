/* What a column is for, by its header. */
#pragma once
#include "codec/csv/coordinate.h"

/* The headers of coordinates that a table in a database needs no option for. */
#define WP_USUAL_LAT "lat latitude y"
#define WP_USUAL_LON "lon lng long longitude x"

/* What a header can stand for. The first two are those of WpAxis. */
typedef enum {
    WP_HEADER_LAT,
    WP_HEADER_LON,
    WP_HEADER_HEMISPHERE,
    WP_HEADER_POSITION,
    WP_HEADER_LON_LAT,
    WP_HEADER_OTHER
} WpHeaderRole;

/* The rank of headers such as "Breite" and "Länge", which also mean a width and a length. Any column of positions
 * outranks them. */
enum { WP_RANK_OF_A_SIZE = 8 };

/* What one header says. */
typedef struct {
    WpHeaderRole role;
    unsigned rank; /* the lower, the surer */
    /* A hash of its other words, such as the "stop" of stop_lat. Both coordinates must have the same. */
    uint32_t subject;
    bool is_negative; /* it counts south or west, as "Longitude (W)" does */
} WpHeaderMeaning;

/* The header is clean text, in the case that it was written in. */
WpHeaderMeaning wp_header_meaning(const char *header);

bool wp_header_is_address(const char *header);

/* Which of these keys, in lower case, names a row: `name`, or `title`, or `label`, or the only one that ends in "name".
 * -1 if none does. */
int wp_name_column(const char *const *keys, size_t count);
