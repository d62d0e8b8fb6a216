/* What the notes of a log's changes say, and what they make of their version's manifest. */
#pragma once

#include "codec/change.h"
#include "model/manifest.h"

/* What a version or a change that edits made gives as its source. */
#define WP_EDITS_NAME "edits"

/* A new JSON object. That of an edit has only the name of its source. NULL if the note is damaged. */
json_t *wp_change_note(const WpChange *change);
/* The name of the file that a note's change came from. */
const char *wp_note_source(const json_t *note);

/* A copy of the manifest after these changes, of which there is at least one. It borrows the parts. Its layers are
 * left as they were, since only the index can tell what becomes of them. */
WP_MUST_USE WpManifest *wp_manifest_after(const WpManifest *before, const WpChanges *changes, GError **error);
