/* Decides what each column of a Parquet file is for. */
#pragma once
#include "codec/csv/layout.h"
#include "codec/parquet/geo.h"
#include "ingest/parquet/open_places.h"
#include "ingest/read_context.h"
#include "ingest/row.h"

/* A field that is no struct, and lies in no list. It is what a cell is in any other table. */
typedef struct {
    const WpParquetField *field;
    WpSpan key;  /* for a map, what comes before each of its own keys */
    bool is_map; /* its entries become tags */
    bool is_tag;
} WpTableColumn;

/* The plan for every part that has the same schema. */
typedef struct {
    WpParquetMetadata schema; /* with no row groups */
    WpParquetGeo geo;
    WP_VECTOR(WpTableColumn) columns;
    WpCsvLayout layout; /* it has a position only if `geo` has none */
    GStringChunk *prefixes;
    size_t name, key; /* columns, or WP_NO_COLUMN */
    WpRowColumns mentioned;
    bool is_open_places, is_settled;
    WpOpenPlaces open_places;
    /* These are set only for a file that Waypost wrote. */
    const WpParquetField *own_shape, *own_key;
    bool is_own;
} WpParquetTable;

/* Takes the schema from the metadata, and does what needs no rows. */
WP_MUST_USE WpParquetTable *wp_parquet_table_new(const WpReadContext *input, WpParquetMetadata *metadata,
                                                 GError **error);
void wp_parquet_table_free(WpParquetTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpParquetTable, wp_parquet_table_free)

/* Whether wp_parquet_table_settle wants rows to look at. */
static inline bool wp_parquet_table_needs_sample(const WpParquetTable *table)
{
    return !table->is_open_places || !table->geo.field;
}

/* Finds the position, the key and the name, and notes them in the context. `sample` is NULL, or was just opened. */
WP_MUST_USE bool wp_parquet_table_settle(WpParquetTable *table, WpReadContext *input, WpRecords *sample,
                                         GError **error);

/* Whether the statistics show that no row of the group lies in the extent. */
bool wp_parquet_table_is_outside(const WpParquetTable *table, const WpParquetGroup *group, const WpExtent *extent);
