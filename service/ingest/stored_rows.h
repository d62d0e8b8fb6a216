/* The published rows of a keyed dataset, while a file is added to it. Those that the file does not replace are carried
 * over. */
#pragma once
#include "ingest/outliers.h"
#include "ingest/read_context.h"
#include "model/columns.h"
#include "model/query.h"

/* It looks the rows of `input->base` up in its index, and borrows the context. */
WP_MUST_USE WpStoredRows *wp_stored_rows_open(const WpReadContext *input, GError **error);
void wp_stored_rows_free(WpStoredRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpStoredRows, wp_stored_rows_free)

/* The hit has no batch if there is no such row. */
WP_MUST_USE bool wp_stored_rows_find(const WpStoredRows *rows, WpSpan key, WpHit *hit, GError **error);
/* It also gives the row's id, or one that no stored row has. */
WP_MUST_USE bool wp_stored_rows_find_with_id(const WpStoredRows *self, WpSpan key, WpHit *hit, int64_t *id,
                                             GError **error);

/* Whether a row has this key. A failed look-up counts as no. */
bool wp_stored_rows_have_key(const WpStoredRows *rows, WpSpan key);

/* A download has a row's key twice: as its id, and in the key's own column or tag. Where those differ, somebody has
 * made a new row from a copy, and *key becomes the one that is new. Gives NULL, or the reason why it cannot tell. */
const char *wp_stored_rows_resolve_key(const WpStoredRows *rows, WpSpan id, WpSpan *key);

/* Whether any row has a tag with this key. */
bool wp_stored_rows_have_tag(const WpStoredRows *rows, const char *key);
/* The column whose text is also a row's name, or NULL. */
const char *wp_stored_rows_name_column(const WpStoredRows *rows);
const WpPositionCensus *wp_stored_rows_census(const WpStoredRows *rows);
/* The tags that a download gives as columns. */
WP_MUST_USE bool wp_stored_rows_columns(const WpStoredRows *rows, WpTagColumns *columns, GError **error);

/* Notes that any row with this key goes, and what takes its place. That is NULL for nothing. */
WP_MUST_USE bool wp_stored_rows_replace(WpStoredRows *rows, WpSpan key, const WpPlaceView *place, GError **error);
/* Undoes every wp_stored_rows_replace, so that the file can be read again. */
void wp_stored_rows_undo_replacements(WpStoredRows *rows);

/* Adds the other rows to the sorter. It sets `input->result.unchanged` instead if the result would equal the version,
 * or if the changed rows go to a log. */
WP_MUST_USE bool wp_stored_rows_carry_over(WpStoredRows *rows, WpReadContext *input, GError **error);
