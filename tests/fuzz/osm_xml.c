/* What stands inside the root element of OSM XML. */
#include "fuzz.h"

static void run(WpSpan input)
{
    g_auto(WpBytes) file = {0};
    wp_bytes_add_text(&file, "<osm>");
    wp_bytes_add(&file, input.data, input.size);
    wp_bytes_add_text(&file, "</osm>");
    import_file(wp_bytes_span(&file), &(WpImportOptions){0}, 1 << 20);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(
        seeds,
        SPAN("<node id='1' lat='1' lon='2' version='3'><tag k='a' v='&lt;'/></node><node id='-2' action='delete'/><way "
             "id='1'><center lat='1' lon='1'/><nd ref='1'/><tag k='shop' v='x'/></way><remark>ok</remark>"));
    add_seed(seeds, SPAN("<relation id='1'><member type='way' ref='1' role='inner'><nd lat='0' lon='0'/><nd lat='1' "
                         "lon='0'/><nd lat='1' lon='1'/><nd lat='0' lon='0'/></member><member type='node' ref='1' "
                         "lat='3' lon='3'/><tag k='type' v='site'/><tag k='shop' v='x'/></relation>"));
}

const Target osm_xml_target = {.name = "osm_xml", .run = run, .add_seeds = add_seeds};
