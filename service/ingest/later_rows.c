#include "ingest/later_rows.h"
#include "base/sort/id_table.h"

enum { MEMORY_SHARES = 16 };

struct WpLaterRows {
    WpSorter *gathered_keys, *gathered_placed;
    WpIdTable keys, placed; /* the ids of the rows, and of those that have a position */
    WpRowColumns columns;
};

WpLaterRows *wp_later_rows_new(const WpReadContext *input)
{
    WpLaterRows *self = g_new(WpLaterRows, 1);
    *self = (WpLaterRows){.gathered_keys = wp_sorter_new(input->work_folder, input->memory / MEMORY_SHARES, 1),
                          .gathered_placed = wp_sorter_new(input->work_folder, input->memory / MEMORY_SHARES, 1),
                          .columns = {.keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)}};
    return self;
}

void wp_later_rows_free(WpLaterRows *self)
{
    wp_sorter_free(self->gathered_keys);
    wp_sorter_free(self->gathered_placed);
    wp_id_table_clear(&self->keys);
    wp_id_table_clear(&self->placed);
    g_hash_table_unref(self->columns.keys);
    g_free(self);
}

static void add_columns(WpRowColumns *all, const WpRowColumns *columns)
{
    all->are_left_out |= !columns || columns->are_left_out;
    if (all->are_left_out) {
        g_hash_table_remove_all(all->keys);
        return;
    }
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(columns->keys, NULL);
    for (const char **key = keys; *key; key++)
        g_hash_table_add(all->keys, g_strdup(*key));
}

bool wp_later_rows_add(WpLaterRows *self, const WpRow *row, bool is_first, GError **error)
{
    if (is_first) add_columns(&self->columns, row->columns);
    const uint64_t key = wp_id_key(wp_key_id(row->key));
    return row->fault || (wp_sorter_add(self->gathered_keys, 0, key, 0, error) &&
                          (!row->geometry || wp_sorter_add(self->gathered_placed, 0, key, 0, error)));
}

bool wp_later_rows_finish(WpLaterRows *self, const WpReadContext *input, GError **error)
{
    const uint64_t share = input->memory / MEMORY_SHARES;
    return wp_id_table_init(&self->keys, self->gathered_keys, input->work_folder, share, input->deadline, error) &&
           wp_id_table_init(&self->placed, self->gathered_placed, input->work_folder, share, input->deadline, error);
}

const WpRowColumns *wp_later_rows_columns(const WpLaterRows *self, WpSpan key, bool *has_position)
{
    const int64_t id = wp_key_id(key);
    *has_position = wp_id_table_find(&self->placed, id, &(size_t){0});
    return wp_id_table_find(&self->keys, id, &(size_t){0}) ? &self->columns : NULL;
}
