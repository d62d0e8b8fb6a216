/* A byte that chooses the job's options, and then GeoJSON. */
#include "fuzz.h"

static void run(WpSpan input)
{
    const uint8_t choice = take_byte(&input);
    const WpImportOptions options = {.key = choice & 1 ? "id" : NULL, .name = choice & 2 ? "A" : NULL};
    /* Any other start would make it another format. */
    if (wp_span_starts_with(input, "{")) import_file(input, &options, 1 << 20);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("\3{\"features\":[{\"id\":\"x\",\"properties\":{\"A\":\"\\u0000é\",\"b\":[{\"c\":null},1.5]},"
                         "\"geometry\":{\"coordinates\":[[[0,0],[9,0],[9,9]],[[170,1],[190,1],[190,2]]],\"type\":"
                         "\"Polygon\"},\"type\":\"Feature\"}]}"));
    add_seed(seeds, SPAN("\0{\"type\":\"GeometryCollection\",\"geometries\":[{\"type\":\"MultiPoint\",\"coordinates\":["
                         "[1,2,3],[3,4]]},{\"type\":\"LineString\",\"coordinates\":[[1,2],[3,4]]}]}\n{\"type\":"
                         "\"Point\",\"coordinates\":[200,0]}"));
}

const Target geojson_target = {.name = "geojson", .run = run, .add_seeds = add_seeds};
