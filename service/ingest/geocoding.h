/* Gives the rows of an import their positions from their addresses, for the option `geocode`. */
#pragma once
#include "index/datasets.h"
#include "ingest/read_context.h"

/* Opens the datasets that the option names, when they are first needed. They last as long as it does. */
typedef struct WpAddressSource {
    const WpDatasets *(*open)(struct WpAddressSource *source, const char *names, GError **error);
} WpAddressSource;

/* It starts with `input` set. */
typedef struct {
    WpReadContext *input;

    const WpDatasets *datasets;
    WpBytes text, old_text, old_tags;
    /* The outcome for the latest row. With neither, it keeps the position that it has. */
    bool is_placed;
    WpPoint point;
    char *fault;
} WpRowGeocoder;

/* Settles the keys of the address in the context's result, where a table has put those of its own header. */
void wp_row_geocoder_choose_keys(WpReadContext *input);

WP_MUST_USE bool wp_row_geocoder_open(WpRowGeocoder *self, GError **error);
void wp_row_geocoder_clear(WpRowGeocoder *self);

/* For a row that brings no new position. `stored` has no batch for a new row, and `repeats_position` says that the row
 * brings its stored one. */
WP_MUST_USE bool wp_row_geocode(WpRowGeocoder *self, WpSpan tags, const WpHit *stored, bool repeats_position,
                                GError **error);
