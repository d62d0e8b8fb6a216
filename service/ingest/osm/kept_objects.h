/* The OSM objects of a dataset as they are now: those of its extracts, with every diff so far. Only those that were
 * fetched are at hand. */
#pragma once

#include "ingest/read_context.h"

typedef struct WpKeptObjects WpKeptObjects;

/* Those of `input->base`. It borrows the context. */
WP_MUST_USE WpKeptObjects *wp_kept_objects_open(const WpReadContext *input, GError **error);
void wp_kept_objects_free(WpKeptObjects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpKeptObjects, wp_kept_objects_free)

/* The ids may be in any order, and be repeated. */
WP_MUST_USE bool wp_kept_objects_fetch(WpKeptObjects *objects, WpKind kind, const WpI64Vector *ids, GError **error);
/* For the members of relations, whose ids are sorted. From then on, fetching one of those or of their nodes is quick,
 * but may give only its parts or its position. */
WP_MUST_USE bool wp_kept_objects_prepare_members(WpKeptObjects *objects, const WpI64Vector *ways, GError **error);
/* The newest version, which may be a deletion, or NULL. */
const WpObjectRecord *wp_kept_objects_get(const WpKeptObjects *objects, WpKind kind, int64_t id);
/* Makes the record the newest version, and borrows it. */
void wp_kept_objects_put(WpKeptObjects *objects, const WpObjectRecord *record);

/* Appends the ids of the ways and the relations that these parts have links to. It sorts the parts. */
WP_MUST_USE bool wp_kept_objects_follow_links(WpKeptObjects *objects, WpKind kind, WpI64Vector *parts,
                                              WpI64Vector wholes[WP_KIND_ROW], GError **error);

/* The bits of each key of a way or a relation, as the place rule needs them. Returns all of them together. */
unsigned wp_object_key_bits(const WpPlaceRule *rule, WpSpan tags, WpPbfObject *room);
