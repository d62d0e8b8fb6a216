#include "ingest/parquet/parquet.h"
#include "base/text.h"
#include "base/threads.h"
#include "codec/unpack.h"
#include "ingest/parquet/part_input.h"
#include "ingest/parquet/row_maker.h"
#include "ingest/row_block.h"
#include "ingest/rows.h"

enum { SCHEMAS_MAX = 100, ROWS_PER_BYTE_MAX = 20, ANY_ROWS_UP_TO = 1000000 };
/* Some writers put a whole column of a row group into one page, and those must be read with any --memory. */
#define PAGES_ALWAYS_FIT ((uint64_t)256 << 20)

/* One file. */
typedef struct {
    WpParquetMetadata metadata; /* only its row groups */
    WpParquetTable *table;
    WpBytes folder_tags;
} Part;

/* One row group that is to be read. */
typedef struct {
    size_t part;
    const WpParquetGroup *group;
    uint64_t rows_before, size;
} Task;

/* What one thread has in hand. */
typedef struct {
    _Alignas(64) WpPartInput input;
    WpRowMaker maker;
    WpBytes block;
    WpRowBuffer buffer;
} Reader;

typedef struct {
    WpReadContext *input;
    WP_VECTOR(Part) parts;
    GPtrArray *tables;
    WP_VECTOR(Task) tasks;
    Reader *readers;

    pthread_mutex_t taking; /* for the next three */
    WpRows *rows;
    unsigned taker;
    uint64_t unpacked;

    pthread_mutex_t mutex; /* for the rest */
    pthread_cond_t changed;
    unsigned active;
    uint64_t pages_size; /* the most that a row group has needed, or 0 while that is unknown */
} Import;

static void import_clear(Import *self)
{
    g_clear_pointer(&self->rows, wp_rows_free);
    for (Reader *reader = self->readers; reader < self->readers + self->input->threads; reader++) {
        wp_part_input_clear(&reader->input);
        wp_row_maker_clear(&reader->maker);
        wp_bytes_clear(&reader->block);
        wp_row_buffer_clear(&reader->buffer);
    }
    g_aligned_free(self->readers);
    WP_FOR_EACH (part, &self->parts) {
        wp_parquet_metadata_clear(&part->metadata);
        wp_bytes_clear(&part->folder_tags);
    }
    wp_vector_clear(&self->parts);
    wp_vector_clear(&self->tasks);
    g_ptr_array_unref(self->tables);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

/* A partitioned table has some columns only in the names of its folders, as in country=FI/part-0.parquet. */
static void add_folder_tags(WpBytes *tags, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (char **name = names; name[0] && name[1]; name++) {
        g_autofree char *text = g_uri_unescape_string(*name, NULL);
        const char *sign = text && wp_text_is_clean(wp_span_of_text(text)) ? strchr(text, '=') : NULL;
        if (!sign || sign == text || !sign[1] || g_str_equal(sign + 1, "__HIVE_DEFAULT_PARTITION__")) continue;
        g_autofree char *key = g_utf8_strdown(text, sign - text);
        wp_tags_add(tags, wp_span_of_text(key), wp_span_of_text(sign + 1));
    }
}

static bool find_table(Import *self, Part *part, GError **error)
{
    g_autoptr(WpParquetTable) table = wp_parquet_table_new(self->input, &part->metadata, error);
    if (!table) return false;
    for (unsigned i = 0; i < self->tables->len; i++) {
        WpParquetTable *known = self->tables->pdata[i];
        if (g_strcmp0(known->geo.crs, table->geo.crs) != 0)
            return wp_fail(error, WP_ERROR_INVALID, "its reference system is not that of the first part");
        if (known->schema.schema_digest == table->schema.schema_digest) return (part->table = known) != NULL;
    }
    g_ptr_array_add(self->tables, part->table = g_steal_pointer(&table));
    return self->tables->len <= SCHEMAS_MAX ||
           wp_fail(error, WP_ERROR_TOO_LARGE, "the parts have over %d schemas, which is the limit", SCHEMAS_MAX);
}

static bool read_footer(void *context, size_t number, unsigned thread, GError **error)
{
    Import *self = context;
    WpPartInput *input = &self->readers[thread].input;
    Part *part = &self->parts.items[number];
    wp_part_input_open(input, number);
    if (input->part) add_folder_tags(&part->folder_tags, input->part->name);
    return wp_parquet_metadata_read(&part->metadata, &input->bytes, error) || wp_part_input_explain(input, error);
}

static bool take_footer(void *context, size_t number, unsigned thread, GError **error)
{
    Import *self = context;
    Part *part = &self->parts.items[number];
    return find_table(self, part, error) || wp_part_input_explain(&self->readers[thread].input, error);
}

static bool open_group(const Import *self, Reader *reader, size_t part, const WpParquetGroup *group, GError **error)
{
    const WpParquetField *root = self->parts.items[part].table->schema.fields.items;
    wp_part_input_open(&reader->input, part);
    wp_records_open(&reader->maker.records, &reader->input.bytes, root, group,
                    MAX(self->input->memory, PAGES_ALWAYS_FIT));
    return wp_part_input_fetch(&reader->input, group, root->column_count, error);
}

static bool settle(Import *self, size_t part, const WpParquetGroup *group, GError **error)
{
    WpParquetTable *table = self->parts.items[part].table;
    Reader *reader = self->readers;
    const bool has_sample = group && wp_parquet_table_needs_sample(table);
    wp_part_input_open(&reader->input, part);
    return ((!has_sample || open_group(self, reader, part, group, error)) &&
            wp_parquet_table_settle(table, self->input, has_sample ? &reader->maker.records : NULL, error)) ||
           wp_part_input_explain(&reader->input, error);
}

/* An update must see the rows that have moved out of the box, so as to remove them. */
static bool is_outside(const Import *self, const WpParquetTable *table, const WpParquetGroup *group)
{
    const WpReadContext *input = self->input;
    return input->options->bbox.count && !input->stored && !input->options->crs && !input->options->geocode &&
           wp_parquet_table_is_outside(table, group, &input->options->bbox);
}

static bool plan_tasks(Import *self, uint64_t *bytes, GError **error)
{
    WpReadContext *input = self->input;
    uint64_t rows = 0, end;
    for (size_t number = 0; number < self->parts.count; number++) {
        const Part *part = &self->parts.items[number];
        WP_FOR_EACH (group, &part->metadata.groups) {
            if (!part->table->is_settled && !is_outside(self, part->table, group) &&
                !settle(self, number, group, error))
                return false;
            Task task = {.part = number, .group = group, .rows_before = rows};
            rows += group->rows;
            if (is_outside(self, part->table, group)) {
                input->progress->counts[WP_COUNT_OUTSIDE_BBOX] += group->rows;

                continue;
            }
            wp_parquet_group_range(group, part->table->schema.fields.items->column_count, &task.size, &end);
            *bytes += task.size = end - task.size;
            wp_vector_push(&self->tasks, task);
        }
    }
    if (rows > MAX(ANY_ROWS_UP_TO, ROWS_PER_BYTE_MAX * input->source->size))
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the file has over %d rows for each of its bytes, which is the limit",
                       ROWS_PER_BYTE_MAX);
    return self->tasks.count || self->parts.items->table->is_settled || settle(self, 0, NULL, error);
}

/* The size of a row group's pages shows only once they are read, so the threads join in as that allows. */
static void await_memory(Import *self)
{
    WP_LOCKED(&self->mutex);
    while (self->active && (!self->pages_size || (self->active + 1) * self->pages_size > self->input->memory / 4 * 3))
        pthread_cond_wait(&self->changed, &self->mutex);
    self->active++;
}

static void note_memory(Import *self, Reader *reader, bool has_ended)
{
    WpRecords *records = &reader->maker.records;
    WP_LOCKED(&self->mutex);
    self->pages_size = MAX(self->pages_size, records->pages.memory + records->pages.packed.capacity + 1);
    self->active -= has_ended;
    /* This thread may be the next to wait. */
    if (has_ended && self->input->threads * self->pages_size > self->input->memory / 4 * 3) wp_records_clear(records);
    pthread_cond_broadcast(&self->changed);
}

static bool take_row(void *context, const WpRow *row, GError **error)
{
    const Import *self = context;
    return wp_rows_add_numbered(self->rows, self->taker, row, error);
}

static bool hand_over(Import *self, Reader *reader, uint64_t cells, GError **error)
{
    const WpSpan block = wp_bytes_span(&reader->block);
    reader->block.size = 0;
    note_memory(self, reader, false);
    const unsigned thread = reader - self->readers;
    WpSorter *sorter = self->input->sorters[WP_LAYER_PLACES];
    if (sorter && !wp_sorter_make_room(sorter, thread, block.size, error)) return false;
    WP_LOCKED(&self->taking);
    self->taker = thread;
    return wp_deadline_check(self->input->deadline, error) &&
           wp_unpacked_size_check(self->input->source, self->unpacked += block.size / 2 + cells, error) &&
           wp_row_block_take(block, &reader->buffer, take_row, self, error);
}

static bool read_rows(Import *self, Reader *reader, const Task *task, GError **error)
{
    const Part *part = &self->parts.items[task->part];
    WpProgress *progress = self->input->progress;
    int64_t since_us = wp_now_us();
    if (!open_group(self, reader, task->part, task->group, error) ||
        !wp_row_maker_begin(&reader->maker, part->table, self->input, wp_bytes_span(&part->folder_tags), error))
        return false;
    for (uint64_t done = 0, handed = 0; done < task->group->rows;) {
        WpRow row;
        if (!wp_row_maker_next(&reader->maker, &row, error))
            return wp_fail_prefixed(error, "row %" G_GUINT64_FORMAT ": ", task->rows_before + done + 1);
        row.line = task->rows_before + ++done;
        wp_row_block_add(&reader->block, &row);
        if (reader->block.size < WP_ROW_BLOCK_BYTES && done < task->group->rows) continue;
        if (!hand_over(self, reader, (done - handed) * part->table->columns.count, error)) return false;
        progress->steps_done += (uint64_t)((double)task->size * (double)(done - handed) / (double)task->group->rows);
        wp_progress_worked(progress, WP_STAGE_READ, &since_us);
        handed = done;
    }
    return wp_records_check(&reader->maker.records, true, error);
}

static bool read_group(void *context, size_t number, unsigned thread, GError **error)
{
    Import *self = context;
    Reader *reader = &self->readers[thread];
    await_memory(self);
    const bool is_read = read_rows(self, reader, &self->tasks.items[number], error);
    note_memory(self, reader, true);
    return is_read || wp_part_input_explain(&reader->input, error);
}

static bool set_crs(Import *self, GError **error)
{
    const char *crs = self->parts.items->table->geo.crs;
    if (!crs || (self->input->options->crs && !wp_read_inherits(self->input, "crs"))) return true;
    return g_str_has_prefix(crs, "EPSG:")
               ? wp_rows_set_crs(self->rows, crs, error)
               : wp_fail(error, WP_ERROR_INVALID,
                         "the file's reference system is \"%.80s\", which is no EPSG code: give one with crs=", crs);
}

bool wp_read_parquet(WpReadContext *input, GError **error)
{
    g_auto(Import) self = {.input = input,
                           .tables = g_ptr_array_new_with_free_func((GDestroyNotify)wp_parquet_table_free),
                           .readers = g_aligned_alloc0(input->threads, sizeof(Reader), _Alignof(Reader)),
                           .taking = PTHREAD_MUTEX_INITIALIZER,
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    for (unsigned thread = 0; thread < input->threads; thread++)
        self.readers[thread].input = WP_PART_INPUT_OF(input->source, input->work_folder);
    while (self.parts.count < (input->source->parts ? input->source->parts->files.count : 1))
        wp_vector_push(&self.parts, (Part){0});
    uint64_t bytes = 0;
    if (!wp_parallel_in_order(self.parts.count, input->threads, (WpLoopSteps){read_footer, take_footer}, &self,
                              input->deadline, error) ||
        !plan_tasks(&self, &bytes, error) ||
        !(self.rows = wp_rows_new(input, "row", input->options->key != NULL, error)) || !set_crs(&self, error))
        return false;
    wp_progress_begin(input->progress, WP_STAGE_READ, bytes);
    /* These depend on the order of the rows. */
    const bool is_serial = input->stored || input->preview || input->options->geocode;
    wp_records_clear(&self.readers->maker.records);
    if (!wp_parallel_for(self.tasks.count, is_serial ? 1 : input->threads, read_group, &self, input->deadline, error))
        return false;
    for (unsigned thread = 0; thread < input->threads; thread++)
        wp_records_clear(&self.readers[thread].maker.records);
    return wp_rows_finish(self.rows, NULL, error);
}
