/* A row of a table or a feature of a GIS file, as its reader found it. */
#pragma once
#include "base/bytes.h"
#include "geo/geometry.h"

/* The tags that a file has columns for. An empty cell removes such a tag from a stored row, and other tags stay. */
typedef struct {
    GHashTable *keys;
    bool is_all_except; /* the file covers every tag but `keys` */
} WpRowColumns;

static inline bool wp_row_columns_have(const WpRowColumns *columns, const char *key)
{
    return !columns || g_hash_table_contains(columns->keys, key) != columns->is_all_except;
}

/* One row. Its texts are clean. */
typedef struct {
    uint64_t line;
    WpBytes *tags;               /* packed, and free to be changed */
    WpSpan name;                 /* for the tag `name`, if another column gives that; otherwise `data` is NULL */
    WpSpan key;                  /* it counts only if the rows have keys */
    WpGeometry *geometry;        /* free to be changed; NULL if an added row leaves its position out */
    const WpXy *point;           /* the coordinates that a download has beside its geometry, or NULL */
    const char *fault;           /* why it is no place, or NULL */
    const WpRowColumns *columns; /* NULL if it is the whole row */
    bool keeps_point;            /* `point` is exact, and stays the point of its shape */
    bool is_of_table;
    bool is_short; /* it has fewer cells than the header, so they may have slid to the left */
    bool is_own;   /* Waypost wrote it, so it is in degrees, and its tags have its name */
} WpRow;
