/* Finds how a CSV file is laid out, from its first lines. */
#pragma once
#include "codec/csv/reader.h"
#include "model/table_columns.h"

enum { WP_HEADER_LINES_MAX = 100 };

#define WP_NO_COLUMN SIZE_MAX
/* In a CSV that Waypost wrote, these columns are no tags. */
#define WP_CSV_OWN_COLUMNS                                                                                             \
    "id lat lon distance_m along_m travel_s travel_m wkt hours_state hours_until category_name tags"

/* What the job's options say about the file. Each member may be NULL or 0. */
typedef struct {
    const char *lat, *lon, *position;
    const char *key; /* if it is set, a header with this column needs no position */
    enum { WP_ADDRESS_IGNORED, WP_ADDRESS_WILL_DO, WP_ADDRESS_NEEDED } addresses; /* in place of a position */
    const char *address; /* the headers of its columns, with commas between them */
    char delimiter;
    bool unquoted;
    bool has_no_tags_column; /* the dataset has none, so one with JSON is that of a download, wherever it has moved */
} WpCsvHints;

/* Where a CSV file's header is, and what its columns are. It starts as {0}. */
typedef struct {
    WpCsvDialect dialect;
    size_t offset;    /* where the header begins in the text */
    uint64_t line;    /* and on which line */
    bool is_geonames; /* then there is no header, and the data begins there */
    GStrv keys;       /* for each column, distinct and not empty */
    /* These are columns, or WP_NO_COLUMN. There is a position or both coordinates, unless the hints have a key or an
     * address. */
    size_t coordinates[2], hemispheres[2]; /* by WpAxis */
    size_t position;
    bool lon_first;      /* in the position */
    bool is_negative[2]; /* by axis: its header says that it counts south or west */
    size_t tags;         /* in a CSV that Waypost wrote, the column that has tags as JSON */

    WpAddressColumns address; /* none unless they made the row a header */
    bool may_be_sizes;        /* the coordinates' headers also mean a width and a length */
    bool begins_as_own;       /* its first columns are those of every CSV that Waypost writes */
} WpCsvLayout;

/* `head` is the text's first megabyte or more, or all of it. Fails with WP_ERROR_NOT_FOUND if it has no header. */
WP_MUST_USE bool wp_csv_layout_find(WpCsvLayout *layout, WpSpan head, const WpCsvHints *hints, GError **error);
/* The layout of a table with these headers, and no column for a position. */
WpCsvLayout wp_csv_layout_of_headers(const GPtrArray *headers);
/* The same for the widest of a text's first rows. It has no keys if none of those has two cells. */
WpCsvLayout wp_csv_layout_guess(WpSpan head);
void wp_csv_layout_clear(WpCsvLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpCsvLayout, wp_csv_layout_clear)

/* Finds the column that an option names by its header. */
WP_MUST_USE bool wp_csv_find_column(const WpCsvLayout *layout, const char *option, const char *header, size_t *column,
                                    GError **error);

/* Gives the keys of the columns of an address by their headers, or NULL. Towns alone count only if they made the row a
 * header. */
WP_MUST_USE bool wp_csv_address_keys(const WpCsvLayout *layout, GStrv *keys, GError **error);

/* Always false. */
bool wp_csv_refuse_encoding(uint64_t line, GError **error);
