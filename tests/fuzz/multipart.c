/* A request's body: a Content-Type, a NUL and a form; or a stored set of regions, which begins with a brace. */
#include "codec/multipart.h"
#include "fuzz.h"
#include "geo/regions.h"
#include "model/names.h"

/* An upload's dataset is named after its file. */
static void check_file_name(const char *file_name)
{
    g_assert(g_utf8_validate(file_name, -1, NULL));
    g_autofree char *dataset = wp_name_from_file(file_name);
    g_assert(!dataset || wp_name_is_valid(dataset));
}

static void read_form(WpSpan input)
{
    g_autofree char *content_type = take_text(&input);
    g_autoptr(GError) error = NULL;
    g_auto(WpForm) fields = {0};
    const bool parsed = wp_multipart_parse(content_type, input, &fields, &error);
    if (!check_outcome(parsed, error)) return;
    g_assert(fields.count <= WP_FORM_FIELDS_MAX);
    const char *free_from = input.data;
    for (unsigned i = 0; i < fields.count; i++) {
        const WpFormField field = fields.items[i];
        g_assert(g_utf8_validate(field.name, -1, NULL));
        if (field.file_name) check_file_name(field.file_name);
        g_assert(field.content.data > free_from);
        free_from = field.content.data + field.content.size;
        g_assert(free_from < input.data + input.size);
    }
}

static void read_regions(WpSpan input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) json = wp_json_parse(input, &error);
    g_autoptr(WpRegions) regions = json ? wp_regions_new(json, &error) : NULL;
    if (!check_outcome(regions, error) || !json_array_size(json_object_get(json, "features"))) return;
    const WpCoverage around = wp_regions_cover(regions, 0, (WpBox){5000000, 5000000, 15000000, 15000000});
    const bool inside = wp_regions_first_at(regions, 1, 1) == 0;
    g_assert(around != (inside ? WP_COVERAGE_NONE : WP_COVERAGE_ALL));
}

static void run(WpSpan input)
{
    (wp_span_starts_with(input, "{") ? read_regions : read_form)(input);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("multipart/form-data; boundary=b\0--b\r\nContent-Disposition: form-data; name=\"file\"; "
                         "filename=\"7 Ærø 東.csv.gz\"\r\n\r\nx\r\n--b--\r\n"));
    add_seed(seeds, SPAN(";Boundary = \"\"\0note\r\n--\r\n;name=a\r\n\r\n\r\n--\r\n;NAME=é\r\n\r\n1\r\n----"));
    add_seed(seeds, SPAN("{\"features\":[{\"properties\":{\"label\":\"7\"},\"geometry\":{\"type\":\"MultiPolygon\","
                         "\"coordinates\":[[[[0,0],[9,0],[0,9],[0,0]]],[]]}}]}"));
}

const Target multipart_target = {.name = "multipart", .run = run, .add_seeds = add_seeds};
