/* Any Parquet file, as a job imports it. A first byte of '<' makes the input one of S3's replies instead. */
#include "codec/flat_xml.h"
#include "codec/parquet/metadata.h"
#include "codec/parquet/parquet.h"
#include "fuzz.h"

enum { WITH_BOX = 1, WITH_KEY = 2, MEMORY = 8 << 20 };

static void run(WpSpan input)
{
    if (wp_span_starts_with(input, "<")) {
        json_decref(wp_flat_xml_parse(input));
        return;
    }
    const uint8_t choices = take_byte(&input);
    g_auto(WpImportOptions) options = {0};
    g_assert(!(choices & WITH_BOX) || wp_import_options_set(&options, "bbox", "0,0,20,50", NULL));
    g_assert(!(choices & WITH_KEY) || wp_import_options_set(&options, "key", "name", NULL));
    if (wp_parquet_begins(input)) import_file(input, &options, MEMORY);
}

static void add_seeds(GPtrArray *seeds)
{
    g_auto(WpBytes) seed = {0};
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    g_auto(WpBytes) tags = {0};
    for (uint32_t row = 0; row < 5; row++) {
        const WpPlaceView place = wp_batch_place(sample()->batch, row, &tags);
        g_assert(wp_batch_builder_add(builder, &place, NULL));
    }
    g_autoptr(GBytes) part = wp_parquet_write(wp_batch_builder_view(builder), WP_PARQUET_SNAPPY);
    wp_bytes_add_byte(&seed, 0);
    wp_bytes_add(&seed, g_bytes_get_data(part, NULL), g_bytes_get_size(part));
    add_seed(seeds, wp_bytes_span(&seed));
    add_seed(seeds, SPAN("<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>a&amp;b</Key></Contents>"
                         "</ListBucketResult>"));
}

const Target lake_target = {.name = "lake", .run = run, .add_seeds = add_seeds};
