#include "ingest/later_rows.h"
#include "base/sort/id_table.h"

#include <xxhash.h>

/* Each distinct header has a bit in a row's marks. Any beyond those share the last one. */
enum { MEMORY_SHARES = 8, HEADERS_MAX = 63, SLICE_ROWS = 1 << 16 };
#define HAS_POSITION ((uint64_t)1 << HEADERS_MAX)

struct WpLaterRows {
    WpSorter *gathered; /* the marks of each row, by the hash of its key */
    WpIdTable marks;
    WpRowColumns headers[HEADERS_MAX];
    unsigned header_count, header; /* the latter is that of the file in hand */
    WpRowColumns united;           /* of the headers in `united_marks` */
    uint64_t united_marks;
};

/* All 64 bits, since two keys may share an id. */
static int64_t hash_of(WpSpan key)
{
    return (int64_t)XXH64(key.data, key.size, 0);
}

static WpRowColumns no_columns(void)
{
    return (WpRowColumns){.keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

WpLaterRows *wp_later_rows_new(const WpReadContext *input)
{
    WpLaterRows *self = g_new(WpLaterRows, 1);
    *self = (WpLaterRows){.gathered = wp_sorter_new(input->work_folder, input->memory / MEMORY_SHARES, 1),
                          .united = no_columns()};
    return self;
}

void wp_later_rows_free(WpLaterRows *self)
{
    wp_sorter_free(self->gathered);
    wp_id_table_clear(&self->marks);
    for (unsigned i = 0; i < self->header_count; i++)
        g_hash_table_unref(self->headers[i].keys);
    g_hash_table_unref(self->united.keys);
    g_free(self);
}

static void add_columns(WpRowColumns *all, const WpRowColumns *columns)
{
    all->is_all_except |= !columns || columns->is_all_except;
    if (all->is_all_except) {
        g_hash_table_remove_all(all->keys);
        return;
    }
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(columns->keys, NULL);
    for (const char **key = keys; *key; key++)
        g_hash_table_add(all->keys, g_strdup(*key));
}

static bool are_same(const WpRowColumns *header, const WpRowColumns *columns)
{
    if (!columns || columns->is_all_except) return header->is_all_except;
    if (header->is_all_except || g_hash_table_size(header->keys) != g_hash_table_size(columns->keys)) return false;
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(columns->keys, NULL);
    for (const char **key = keys; *key; key++)
        if (!g_hash_table_contains(header->keys, *key)) return false;
    return true;
}

static void begin_file(WpLaterRows *self, const WpRowColumns *columns)
{
    for (self->header = 0; self->header < MIN(self->header_count, HEADERS_MAX - 1); self->header++)
        if (are_same(&self->headers[self->header], columns)) return;
    if (self->header == self->header_count) self->headers[self->header_count++] = no_columns();
    add_columns(&self->headers[self->header], columns);
}

bool wp_later_rows_add(WpLaterRows *self, const WpRow *row, bool is_first, GError **error)
{
    if (is_first) begin_file(self, row->columns);
    if (row->fault) return true;
    uint64_t *marks = wp_sorter_add(self->gathered, 0, wp_id_key(hash_of(row->key)), sizeof *marks, error);
    if (marks) *marks = (uint64_t)1 << self->header | (row->geometry ? HAS_POSITION : 0);
    return marks != NULL;
}

bool wp_later_rows_finish(WpLaterRows *self, const WpReadContext *input, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_id_table_init(&self->marks, self->gathered, input->work_folder, input->memory / MEMORY_SHARES,
                          input->deadline, error) ||
        !wp_sorter_cut(self->gathered, SLICE_ROWS, &slices, error))
        return false;
    size_t at = 0;
    WP_FOR_EACH (slice, &slices) {
        g_autofree WpSortEntry *entries = wp_sorter_collect(self->gathered, *slice, NULL);
        for (size_t i = 0; i < slice->count; i++) {
            at += wp_id_key(self->marks.ids[at]) != entries[i].key;
            self->marks.values[at] |= *(const uint64_t *)entries[i].record;
        }
    }
    return true;
}

const WpRowColumns *wp_later_rows_columns(WpLaterRows *self, WpSpan key, bool *has_position)
{
    const uint64_t *marks = wp_id_table_find(&self->marks, hash_of(key), &(size_t){0});
    *has_position = marks && *marks & HAS_POSITION;
    if (!marks) return NULL;
    if (*marks == self->united_marks) return &self->united;
    self->united_marks = *marks;
    self->united.is_all_except = false;
    g_hash_table_remove_all(self->united.keys);
    for (unsigned header = 0; header < self->header_count; header++)
        if (*marks >> header & 1) add_columns(&self->united, &self->headers[header]);
    return &self->united;
}
