/* Gives the places of Overture and Foursquare the tags that OSM would have for them, beside their own columns. */
#pragma once
#include "codec/parquet/records.h"
#include "ingest/parquet/category_mapper.h"

/* The columns that are looked at. */
typedef enum {
    WP_OPEN_NAME,
    WP_OPEN_BRAND,
    WP_OPEN_BRAND_WIKIDATA,
    WP_OPEN_CITY,
    WP_OPEN_POSTCODE,
    WP_OPEN_STATE,
    WP_OPEN_COUNTRY,
    WP_OPEN_PHONE,
    WP_OPEN_WEBSITE,
    WP_OPEN_EMAIL,
    WP_OPEN_ADDRESS, /* those before this are copied to a tag */
    WP_OPEN_LANGUAGES,
    WP_OPEN_TRANSLATIONS,
    WP_OPEN_VARIANTS,
    WP_OPEN_OTHER_NAMES,
    WP_OPEN_CATEGORY,
    WP_OPEN_TAXON,
    WP_OPEN_BASIC_CATEGORY,
    WP_OPEN_HIERARCHY,
    WP_OPEN_LABELS,
    WP_OPEN_STATUS,
    WP_OPEN_DATE_CLOSED,
    WP_OPEN_END
} WpOpenColumn;

/* What is known of a file from one of the two. */
typedef struct {
    const char *key, *attribution;
    const WpParquetField *leaves[WP_OPEN_END]; /* NULL for one that it lacks */
} WpOpenPlaces;

/* False for a file from anywhere else. */
bool wp_open_places_find(WpOpenPlaces *places, const WpParquetField *root);

/* Asks records that were just opened for copies of those columns. */
void wp_open_places_prepare(const WpOpenPlaces *places, WpRecords *records);

/* Appends to the packed tags of a row whose columns have all been taken. */
void wp_open_places_add_tags(const WpOpenPlaces *places, WpRecords *records, WpCategoryMapper *categories,
                             WpBytes *tags);
