/* The list of targets, and libFuzzer's way in. FUZZ_TARGET names the one to run. */
#include "fuzz.h"

const Target *const targets[] = {&pbf_target,
                                 &parquet_target,
                                 &thrift_target,
                                 &index_target,
                                 &buffer_target,
                                 &where_target,
                                 &multipart_target,
                                 &query_target,
                                 &table_target,
                                 &url_target,
                                 &export_target,
                                 &assembler_target,
                                 &hours_target,
                                 &polyline_target,
                                 &search_target,
                                 &geojson_target,
                                 &osm_xml_target,
                                 &lexicon_target,
                                 &workbook_target,
                                 &log_target,
                                 &lake_target,
                                 &roads_target,
                                 NULL};

const Target *target_named(const char *name)
{
    for (const Target *const *target = targets; *target; target++)
        if (g_strcmp0((*target)->name, name) == 0) return *target;
    g_printerr("there is no fuzz target called \"%s\"\n", name ? name : "");
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Target *target;
    if (!target) {
        target = target_named(g_getenv("FUZZ_TARGET"));
        g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    }
    target->run((WpSpan){(const char *)data, size});
    return 0;
}
