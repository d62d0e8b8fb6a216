/* What a version is stored as. The first byte tells a manifest from a history, from a part, and from the unpacked
 * pages of a part. */
#include "codec/parquet/parquet.h"
#include "codec/geojson.h"
#include "codec/parquet/footer.h"
#include "codec/thrift/compact.h"
#include "fuzz.h"
#include "storage/history.h"
#include <zstd.h>

static void read_manifest(WpSpan text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WpManifest) manifest = wp_manifest_parse(text, &error);
    if (!check_outcome(manifest, error)) return;
    g_assert(manifest->parquet_size <= INT64_MAX);
    for (const WpPartInfo *part = manifest->parts; part < manifest->parts + manifest->part_count; part++)
        g_assert(part->rows && !wp_box_is_empty(part->box) && wp_box_contains(WP_BOX_WORLD, part->box));
}

/* Whatever the record says, the published version is never retired. */
static void read_history(WpSpan text)
{
    g_auto(WpHistory) history = {0}, copy = {0};
    if (!wp_history_parse(&history, text)) return;
    wp_history_publish(&history, "b");
    wp_history_retire(&history, 1, (WpUptime){0});
    g_assert(wp_history_find(&history, "b")->state == WP_VERSION_KEPT);
    g_assert(g_strcmp0(wp_history_previous(&history), "b") != 0);
    g_autoptr(GBytes) written = wp_history_format(&history);
    g_assert(!wp_history_parse(&copy, wp_span_of_gbytes(written)) || copy.count == history.count);
}

static GBytes *features_of(const WpBatch *batch)
{
    WpBytes out = {0};
    for (uint32_t row = 0; row < batch->rows; row++)
        wp_feature_add(&out, &(WpHit){.batch = batch, .row = row, .key.distance_mm = -1},
                       &(WpPlaceFormat){.with_shapes = true});
    return wp_bytes_steal(&out);
}

/* What was read must survive being written and read again. */
static void read_part(WpSpan file)
{
    g_autoptr(WpBatchBuilder) first = wp_batch_builder_new(), second = wp_batch_builder_new();
    g_autoptr(GError) error = NULL;
    const bool read = wp_parquet_read(file, first, &error);
    if (!check_outcome(read, error) || !wp_batch_builder_view(first)->rows) return;
    g_autoptr(GBytes) written = wp_parquet_write(wp_batch_builder_view(first), WP_PARQUET_ZSTD);
    g_assert(wp_parquet_read(wp_span_of_gbytes(written), second, NULL));
    g_autoptr(GBytes) before = features_of(wp_batch_builder_view(first));
    g_autoptr(GBytes) after = features_of(wp_batch_builder_view(second));
    g_assert(g_bytes_equal(before, after));
}

/* Takes a byte for the number of values, a byte for the size, and the content. Returns the page's offset. */
static int64_t add_page(WpBytes *file, int type, bool has_dictionary, WpSpan *input)
{
    const size_t offset = file->size, values = take_byte(input);
    const WpSpan content = take_bytes(input, take_byte(input));
    char packed[ZSTD_COMPRESSBOUND(UINT8_MAX)];
    const size_t size = ZSTD_compress(packed, sizeof packed, content.data, content.size, 1);
    WpCompactWriter header = {.out = file};
    wp_compact_i32(&header, 1, type);
    wp_compact_i32(&header, 2, (int64_t)content.size);
    wp_compact_i32(&header, 3, (int64_t)size);
    wp_compact_begin(&header, type == WP_PARQUET_DATA_PAGE ? 5 : 7);
    wp_compact_i32(&header, 1, (int64_t)values);
    wp_compact_i32(&header, 2, has_dictionary ? WP_PARQUET_RLE_DICTIONARY : WP_PARQUET_PLAIN);
    wp_compact_end(&header);
    wp_compact_end(&header);
    wp_bytes_add(file, packed, size);
    return (int64_t)offset;
}

/* Few changes to a whole file get past zstd, so this packs the pages itself. A byte for the rows comes first. */
static void read_pages(WpSpan input)
{
    g_auto(WpBytes) file = {0};
    wp_bytes_add_text(&file, WP_PARQUET_MAGIC);
    WpRowGroup group = {.rows = take_byte(&input)};
    for (WpParquetColumn column = 0; column < WP_COLUMN_GEOMETRY; column++) {
        if (column == WP_COLUMN_NAME || column == WP_COLUMN_SEARCH) continue;
        WpParquetChunk *chunk = &group.chunks[column];
        if (wp_parquet_column_type(column).is_text)
            chunk->offset = add_page(&file, WP_PARQUET_DICTIONARY_PAGE, false, &input);
        chunk->values = input.size ? (uint8_t)*input.data : 0;
        chunk->data_offset = add_page(&file, WP_PARQUET_DATA_PAGE, wp_parquet_column_type(column).is_text, &input);
    }
    /* The other columns are all null. */
    const size_t start = file.size;
    add_page(&file, WP_PARQUET_DATA_PAGE, false, &(WpSpan){(const char[]){(char)group.rows, 6, 2, 0, 0, 0, 126, 0}, 8});
    for (WpParquetColumn column = 0; column < WP_COLUMN_END; column++)
        if (!group.chunks[column].data_offset)
            group.chunks[column] = (WpParquetChunk){(int64_t)start, (int64_t)start, .values = group.rows};
    wp_parquet_add_footer(&file, &(WpParquetContents){.groups = {&group, 1, 1}, .rows = group.rows});
    read_part(wp_bytes_span(&file));
}

static void run(WpSpan input)
{
    if (wp_span_starts_with(input, "{"))
        read_manifest(input);
    else if (wp_span_starts_with(input, " "))
        read_history(input);
    else if (wp_span_starts_with(input, "="))
        read_pages(wp_span_after(input, 1));
    else
        read_part(input);
}

#define TWO_ZEROS "\2\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"

static void add_seeds(GPtrArray *seeds)
{
    for (WpParquetCodec codec = 0; codec < WP_PARQUET_CODEC_END; codec++)
        g_ptr_array_add(seeds, wp_parquet_write(sample()->batch, codec));
    g_autoptr(json_t) members = json_deep_copy(sample()->manifest->json);
    g_ptr_array_add(seeds, wp_manifest_write(members, sample()->manifest->parts, 1, 1));
    add_seed(seeds,
             SPAN(" {\"versions\":[{\"version\":\"a\",\"state\":\"retired\",\"turn\":1,\"retired\":{\"boot\":\"x\","
                  "\"uptime_us\":5}},{\"version\":\"b\",\"state\":\"kept\",\"turn\":2,\"replaced\":\"a\"}]}"));
    add_seed(seeds, SPAN("=\2"
                         "\1\7\3\0\0\0way\2\3\1\4\0" TWO_ZEROS TWO_ZEROS TWO_ZEROS
                         "\2\x0d\4\0\0\0name\1\0\0\0k\3\x10\2\0\0\0\3\2\3\0\0\0\3\x0a\0\1\3\2"
                         "\1\6\2\0\0\0\xc3\xa9\3\x10\2\0\0\0\3\2\3\0\0\0\3\x0f\0\1\4\0"));
}

const Target parquet_target = {.name = "parquet", .run = run, .add_seeds = add_seeds};
