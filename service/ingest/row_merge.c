#include "ingest/row_merge.h"
#include "base/text.h"
#include "codec/result_writer.h"

/* It marks the keys that the stored row has. */
static const char done[] = "";

void wp_row_merge_clear(WpRowMerge *self)
{
    wp_vector_clear(&self->sent);
    wp_bytes_clear(&self->tags);
}

/* A value loses its outer spaces on the way through a table, and may gain a guard against formulas. */
static bool is_unedited(const WpRow *row, const char *sent, WpSpan stored)
{
    const WpSpan value = wp_span_of_text(sent);
    return row->is_of_table && (wp_span_equal(wp_text_trim(value), wp_text_trim(wp_csv_unguard(stored))) ||
                                wp_span_equal(value, wp_text_trim(stored)) ||
                                wp_span_equal(wp_text_trim(wp_csv_unguard(value)), wp_text_trim(stored)));
}

static bool is_frozen(const WpRowColumns *frozen, const char *key)
{
    return frozen && wp_row_columns_have(frozen, key);
}

static void merge_columns(WpRowMerge *self, const WpRow *row, WpSpan sent, const WpHit *stored,
                          const WpRowColumns *frozen)
{
    const WpBatch *batch = stored->batch;

    while (self->sent.count <= batch->keys.count)
        wp_vector_push(&self->sent, NULL);
    const char **values = self->sent.items;
    WpSpan pair;
    for (WpSpan rest = sent; wp_tags_next(&rest, &pair);) {
        const uint32_t key = wp_dictionary_find(&batch->keys, wp_span_of_text(pair.data));
        if (key != WP_ABSENT) values[key] = wp_pair_value(pair);
    }

    WP_FOR_EACH_PAIR (own, batch, stored->row) {
        const char *key = wp_batch_key(batch, own).data, **value = &values[wp_batch_pair_info(batch, own).key];
        const WpSpan old = wp_batch_value(batch, own);
        if (is_frozen(frozen, key) ||
            (*value ? is_unedited(row, *value, old) : !wp_row_columns_have(row->columns, key)))
            wp_tags_add(&self->tags, wp_span_of_text(key), old);
        else if (*value)
            wp_tags_add(&self->tags, wp_span_of_text(key), wp_span_of_text(*value));
        *value = done;
    }

    for (WpSpan rest = sent; wp_tags_next(&rest, &pair);) {
        const uint32_t key = wp_dictionary_find(&batch->keys, wp_span_of_text(pair.data));
        if (key != WP_ABSENT && values[key] == done) continue;
        if (key != WP_ABSENT) values[key] = NULL;
        if (!is_frozen(frozen, pair.data))
            wp_tags_add(&self->tags, wp_span_of_text(pair.data), wp_span_of_text(wp_pair_value(pair)));
    }
    WP_FOR_EACH_PAIR (own, batch, stored->row)
        values[wp_batch_pair_info(batch, own).key] = NULL;
}

static const char *stored_text(const WpHit *stored, const char *key)
{
    return stored->batch ? wp_batch_text(stored->batch, stored->row, key) : NULL;
}

/* The name follows its column, unless it was changed itself. */
static void follow_name_column(WpRowMerge *self, const WpRow *row, const WpHit *stored)
{
    const char *name = wp_tags_find(wp_bytes_span(&self->tags), "name"),
               *column = wp_tags_find(wp_bytes_span(&self->tags), self->name_column);
    const bool has_changed = g_strcmp0(column, stored_text(stored, self->name_column)) != 0,
               is_left_out = !name && !row->columns && !row->is_own;
    if (g_strcmp0(name, column) == 0 ||
        !(is_left_out || (has_changed && g_strcmp0(name, stored_text(stored, "name")) == 0)))
        return;
    if (name || !column) {
        wp_tags_set(&self->tags, "name", column);
        return;
    }
    /* An import puts the name first, and the same row must have the same bytes. */
    WpBytes named = {0};
    wp_tags_add(&named, wp_span_of_text("name"), wp_span_of_text(column));
    wp_bytes_add(&named, self->tags.data, self->tags.size);
    wp_bytes_clear(&self->tags);
    self->tags = named;
}

WpSpan wp_row_merge(WpRowMerge *self, const WpRow *row, WpSpan sent, const WpHit *stored, const WpRowColumns *frozen)
{
    /* The key is no column to change: a row has it as a tag if it had, or if the other rows have. */
    const char *column = self->key_column;
    const bool has_key_tag = column && (!stored->batch || stored_text(stored, column));
    const char *sent_key = column ? wp_tags_find(sent, column) : NULL;
    g_auto(WpBytes) with_key = {0};
    if (has_key_tag ? !sent_key || !wp_span_equal(wp_span_of_text(sent_key), row->key) : sent_key != NULL) {
        g_autofree char *key = g_strndup(row->key.data, row->key.size);
        wp_bytes_add(&with_key, sent.data, sent.size);
        wp_tags_set(&with_key, column, has_key_tag ? key : NULL);
        sent = wp_bytes_span(&with_key);
    }

    self->tags.size = 0;
    if (stored->batch)
        merge_columns(self, row, sent, stored, frozen);
    else
        wp_bytes_add(&self->tags, sent.data, sent.size);
    if (self->name_column && !g_str_equal(self->name_column, "name")) follow_name_column(self, row, stored);
    return wp_bytes_span(&self->tags);
}
