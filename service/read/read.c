#include "read/read.h"
#include "base/text.h"
#include "formats/pbf/file.h"
#include "geo/hilbert.h"
#include "read/osm.h"

enum { SNIFFED_BYTES = 1024 };

/* What people send by mistake, and the cure. */
static const char *describe(WpSpan start)
{
    g_autofree char *lower = g_ascii_strdown(start.data, (gssize)start.size);
    if (!start.size) return "the file is empty: check the download, and that curl has an @ before the file's name";
    if (strstr(lower, "<html") || strstr(lower, "<!doctype html"))
        return "this is an HTML page, not a PBF: the download probably failed, so fetch the file again";
    if (strstr(lower, "<osm") || strstr(lower, "<?xml"))
        return "this is OSM XML, not a PBF: convert it with `osmium cat FILE -o places.osm.pbf`";
    if (wp_span_starts_with(start, "version https://git-lfs"))
        return "this is a Git LFS pointer, not the file itself: run `git lfs pull`";
    if (wp_span_starts_with(start, "\x1f\x8b") || wp_span_starts_with(start, "BZh") ||
        wp_span_starts_with(start, "PK\3\4"))
        return "this is a gzip, bzip2 or zip file, not a PBF: unpack it, or convert packed OSM XML with "
               "`osmium cat FILE -o places.osm.pbf`";
    return "this is not an OSM PBF file: there is no blob header at offset 0. With curl, use --data-binary @FILE";
}

bool wp_read_places(WpReading *reading, GError **error)
{
    g_auto(WpBytes) start = {0};
    if (!wp_source_read(reading->source, 0, SNIFFED_BYTES, &start, error)) return false;
    if (!wp_pbf_begins(wp_bytes_span(&start)))
        return wp_fail(error, WP_ERROR_INVALID, "%s", describe(wp_bytes_span(&start)));
    reading->attribution = "© OpenStreetMap contributors";
    return wp_read_osm(reading, error);
}

bool wp_reading_add(const WpReading *reading, unsigned thread, WpKind kind, int64_t id, WpPoint point, WpSpan tags,
                    GError **error)
{
    WpPlace *place = wp_sorter_add(reading->sorter, thread, wp_hilbert_key(point), sizeof *place + tags.size, error);
    if (!place) return false;
    *place = (WpPlace){id, point, kind, (uint32_t)tags.size};
    memcpy(place->tags, tags.data, tags.size);
    return true;
}

int wp_compare_places(const void *left, const void *right)
{
    const WpPlace *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->id > b->id) - (a->id < b->id);
}
