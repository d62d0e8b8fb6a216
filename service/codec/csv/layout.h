/* Finds how a CSV file is laid out, from its first lines. */
#pragma once
#include "codec/csv/reader.h"

enum { WP_HEADER_LINES_MAX = 100 };

/* The headers of coordinates that need no option. */
#define WP_USUAL_LAT "lat latitude y"
#define WP_USUAL_LON "lon lng long longitude x"

/* What the job's options say about the file. Each member may be NULL or 0. */
typedef struct {
    const char *lat, *lon;
    char delimiter;
    bool unquoted;
} WpCsvHints;

/* Where a CSV file's header is, and what its columns are. It starts as {0}. */
typedef struct {
    WpCsvDialect dialect;
    size_t offset;    /* where the header begins in the text */
    uint64_t line;    /* and on which line */
    bool is_geonames; /* then there is no header, and the data begins there */
    GStrv keys;       /* for each column, distinct and not empty */
    size_t lat, lon;  /* columns */
} WpCsvLayout;

/* `head` is the text's first megabyte or more, or all of it. */
WP_MUST_USE bool wp_csv_layout_find(WpCsvLayout *layout, WpSpan head, const WpCsvHints *hints, GError **error);
void wp_csv_layout_clear(WpCsvLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpCsvLayout, wp_csv_layout_clear)

/* Always false. */
bool wp_csv_refuse_encoding(uint64_t line, GError **error);
