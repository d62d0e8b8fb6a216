/* What the fuzz targets share. A target that finds a promise broken aborts, as a sanitizer does. */
#pragma once
#include "base/json.h"
#include "index/index.h"
#include "ingest/options.h"

typedef struct {
    const char *name;
    void (*run)(WpSpan input);
    /* Appends sound inputs, as GBytes. Those that take Python to make are in seeds.py. */
    void (*add_seeds)(GPtrArray *seeds);
} Target;

extern const Target pbf_target, parquet_target, thrift_target, index_target, lexicon_target, buffer_target,
    where_target, multipart_target, query_target, table_target, url_target, export_target, assembler_target,
    hours_target, polyline_target, search_target, geojson_target, osm_xml_target, workbook_target, log_target,
    lake_target, roads_target;

/* targets.c: all of them, and then NULL. */
extern const Target *const targets[];
const Target *target_named(const char *name);

/* support.c */

/* A literal, with any NULs in it. */
#define SPAN(literal) ((WpSpan){literal, sizeof(literal) - 1})

void add_seed(GPtrArray *seeds, WpSpan seed);

/* These take from the front of the input, and give zero or less than was asked for at its end. */
uint8_t take_byte(WpSpan *input);
WpSpan take_bytes(WpSpan *input, size_t size);
char *take_text(WpSpan *input); /* up to a NUL, which is dropped */

/* A path in a folder that is removed at exit. */
char *scratch_path(const char *name);

/* A call fails exactly when it sets an error, and the message is fit for a JSON reply. Returns `succeeded`. */
bool check_outcome(bool succeeded, const GError *error);

void check_json(WpSpan text);

/* sample.c: one part of a few hundred varied places. */
typedef struct {
    const WpBatch *batch;
    WpManifest *manifest;
    WpStore *store;
    char *index_root, *segment_path;
} Sample;

/* Made at the first call, the same each time. Its index is not built. */
const Sample *sample(void);

/* import.c: reads the bytes as a job with these options would, and checks the places that come out. */
void import_file(WpSpan content, const WpImportOptions *options, uint64_t memory);
