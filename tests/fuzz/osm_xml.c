/* What stands inside the root element of OSM XML. */
#include "fuzz.h"
#include "ingest/osm/changes.h"
#include <sys/mman.h>

/* What a diff is consolidated to must read back. */
static void consolidate(WpSpan diff)
{
    g_auto(WpSource) source = {.fd = memfd_create("diff", 0), .size = diff.size, .name = g_strdup("diff")};
    g_assert(wp_file_write(source.fd, diff, source.name, NULL));
    g_autofree char *folder = scratch_path(".");
    const WpReadContext input = {.source = &source,
                                 .memory = 1 << 20,
                                 .work_folder = folder,
                                 .progress = &(WpProgress){0},
                                 .options = &(WpImportOptions){0}};
    g_auto(WpOpenFile) file = {0};
    g_auto(WpOsmChanges) first, second;
    wp_osm_changes_init(&first, &input);
    wp_osm_changes_init(&second, &input);
    if (!wp_open_file(&file, &source, NULL, NULL) || file.format != WP_FORMAT_OSM_CHANGE ||
        !wp_osm_changes_add_diff(&first, &file, &(int64_t){0}, NULL))
        return;
    g_assert(wp_osm_changes_finish(&first, NULL) &&
             wp_osm_changes_add_pbf(&second, &first.objects, WP_KEPT_CHANGES, NULL) &&
             wp_osm_changes_add_pbf(&second, &first.deletions, WP_KEPT_DELETIONS, NULL) &&
             wp_osm_changes_finish(&second, NULL));
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        g_assert(first.versions[kind].count == second.versions[kind].count);
}

static void run(WpSpan input)
{
    g_auto(WpBytes) file = {0};
    wp_bytes_add_text(&file, "<osm>");
    wp_bytes_add(&file, input.data, input.size);
    wp_bytes_add_text(&file, "</osm>");
    import_file(wp_bytes_span(&file), &(WpImportOptions){0}, 1 << 20);
    file.size = 0;
    wp_bytes_add_text(&file, "<osmChange>");
    wp_bytes_add(&file, input.data, input.size);
    wp_bytes_add_text(&file, "</osmChange>");
    consolidate(wp_bytes_span(&file));
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("<modify><node id='1' version='2' lat='1' lon='1'/><way id='1'><nd "
                         "ref='1'/></way></modify><delete><node id='1' version='3'/></delete>"));
    add_seed(
        seeds,
        SPAN("<node id='1' lat='1' lon='2' version='3'><tag k='a' v='&lt;'/></node><node id='-2' action='delete'/><way "
             "id='1'><center lat='1' lon='1'/><nd ref='1'/><tag k='shop' v='x'/></way><remark>ok</remark>"));
    add_seed(seeds, SPAN("<relation id='1'><member type='way' ref='1' role='inner'><nd lat='0' lon='0'/><nd lat='1' "
                         "lon='0'/><nd lat='1' lon='1'/><nd lat='0' lon='0'/></member><member type='node' ref='1' "
                         "lat='3' lon='3'/><tag k='type' v='site'/><tag k='shop' v='x'/></relation>"));
}

const Target osm_xml_target = {.name = "osm_xml", .run = run, .add_seeds = add_seeds};
