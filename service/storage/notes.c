#include "storage/notes.h"

#include "storage/kept.h"

json_t *wp_change_note(const WpChange *change)
{
    const WpSpan text = change->sections[WP_SECTION_NOTE];
    g_autoptr(json_t) note =
        text.size ? wp_json_parse(text, NULL) : json_pack("{s:{s:{s:s}}}", "members", "update", "name", WP_EDITS_NAME);
    return wp_note_source(note) ? g_steal_pointer(&note) : NULL;
}

const char *wp_note_source(const json_t *note)
{
    return wp_json_text(json_object_get(json_object_get(note, "members"), "update"), "name");
}

static bool apply_note(json_t *members, const WpChange *change)
{
    g_autoptr(json_t) note = wp_change_note(change);
    json_t *diff = json_object_get(note, "diff");
    if (diff) {
        /* The members are shared with earlier states, so what changes is copied. */
        json_t *kept = json_copy(json_object_get(members, "kept"));
        if (json_object_set_new(members, "kept", kept) != 0) return false;
        if (json_object_get(kept, "diffs"))
            json_object_set_new(kept, "diffs", json_copy(json_object_get(kept, "diffs")));
        wp_kept_add_diff(kept, diff);
    }
    return json_object_update(members, json_object_get(note, "members")) == 0;
}

WpManifest *wp_manifest_after(const WpManifest *before, const WpChanges *changes, GError **error)
{
    const WpChange *last = &changes->items[changes->count - 1];
    g_autoptr(json_t) members = json_copy(before->json);
    bool is_sound = true;
    /* An edit has no note, and sets only the name of the source, so it matters only if it is the last. */
    WP_FOR_EACH (change, changes)
        if (change == last || change->sections[WP_SECTION_NOTE].size) is_sound &= apply_note(members, change);
    WpManifest *after = is_sound ? wp_manifest_copy(before, g_steal_pointer(&members)) : NULL;
    if (!after) {
        wp_error_set(error, WP_ERROR_DAMAGED, "%s/%s/log is damaged: restore it, or import the file again",
                     before->dataset, before->version);
        return NULL;
    }
    after->change = last->number;
    after->pending_changes += changes->count;
    after->changed_at = last->time;
    after->places = last->places;
    wp_label_format(after->version, after->change, after->label);
    return after;
}
