/* Places as rows of CSV. */
#pragma once
#include "codec/place_format.h"
#include "codec/result_writer.h"

/* An answer has distances, and `tags` with every tag. A download has none, and ends with the tags that its columns
 * could not give back to an import. */
typedef enum { WP_CSV_ANSWER, WP_CSV_DOWNLOAD } WpCsvPurpose;

GStrv wp_csv_place_header(const WpPlaceFormat *format, WpCsvPurpose purpose);

/* Appends the cells, and does not end the row. */
void wp_csv_add_place(WpResultWriter *result, const WpHit *hit, const WpPlaceFormat *format, WpCsvPurpose purpose);

/* The cells `travel_s` and `travel_m`. */
void wp_csv_add_travel(WpResultWriter *result, int32_t ms, int32_t cm);
