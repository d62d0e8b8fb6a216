#include "ingest/key_clashes.h"
#include "base/threads.h"
#include "model/place.h"

void wp_key_clashes_clear(WpKeyClashes *self)
{
    g_clear_pointer(&self->keys, g_hash_table_unref);
    g_clear_pointer(&self->ids, g_hash_table_unref);
}

bool wp_key_clashes_note(WpKeyClashes *self, const char *one, const char *other)
{
    WP_LOCKED(&self->mutex);
    if (self->are_settled) return false;
    if (!self->keys) {
        self->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        self->ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    }
    /* The order of the rows must not matter. A key that is a number keeps that as its id. */
    const int64_t id = wp_row_key_id(wp_span_of_text(one));
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, id);
    const bool one_stays = g_str_equal(one, number) || (!g_str_equal(other, number) && strcmp(one, other) < 0);
    g_hash_table_add(self->keys, g_strdup(one_stays ? other : one));
    g_hash_table_add(self->ids, g_memdup2(&id, sizeof id));
    return true;
}

bool wp_key_clashes_have(const WpKeyClashes *self, int64_t id, WpSpan key)
{
    if (!self->keys || !g_hash_table_contains(self->ids, &id)) return false;
    g_autofree char *text = g_strndup(key.data, key.size);
    return g_hash_table_contains(self->keys, text);
}
