/* The ways of large relations, with the positions of their nodes. A border's nodes lie in nearly every block of an
 * extract, so without these a diff that moves one of them would read it all. */
#pragma once

#include "ingest/osm/links.h"
#include "ingest/osm/object_shape.h"

/* Adds the object's ways to the tables, if it is such a relation. */
WP_MUST_USE bool wp_lookup_tables_add_members(WpLookupTables *tables, unsigned thread, WpObjectAssembler *assembler,
                                              const WpLinkedObject *object, GError **error);
/* Writes them to a temporary source, each once, in blocks that it lists. */
WP_MUST_USE bool wp_lookup_tables_write_members(WpLookupTables *tables, WpSource *file, const WpDeadline *deadline,
                                                GError **error);
