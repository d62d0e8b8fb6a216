#include "ingest/read.h"
#include "codec/pbf/file.h"
#include "codec/unpack.h"
#include "geo/hilbert.h"
#include "ingest/csv.h"
#include "ingest/osm/osm.h"

static bool read_by_content(WpReading *reading, GError **error)
{
    g_auto(WpBytes) start = {0};
    g_autofree WpTagTally *tallies = reading->tallies =
        g_aligned_alloc0(reading->threads, sizeof *tallies, _Alignof(WpTagTally));
    if (!wp_source_read(reading->source, 0, 4, &start, error)) return false;
    if (!start.size)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the file is empty: check the download, and that curl has an @ before the file's name");
    if (!wp_pbf_begins(wp_bytes_span(&start))) return wp_read_table(reading, error);
    reading->attribution = "© OpenStreetMap contributors";
    return wp_read_osm(reading, error);
}

bool wp_read_places(WpReading *reading, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const bool read =
        read_by_content(reading, &cause) &&
        wp_source_crc32(reading->source, reading->threads, reading->watch, &reading->source_crc32, &cause);
    /* A file that changes looks damaged, and the change is the cause to name. */
    if (!wp_error_is(cause, WP_ERROR_CANCELLED) && !wp_source_check_unchanged(reading->source, error)) return false;
    return read || wp_fail_with(error, &cause);
}

bool wp_reading_add(const WpReading *reading, unsigned thread, WpKind kind, int64_t id, WpPoint point, WpSpan tags,
                    GError **error)
{
    /* A file has a key once, but each place gets its own copy. */
    if (!wp_unpacked_size_check(reading->source, reading->tallies[thread].bytes += tags.size, error))
        return wp_fail_within(error, "with each place's tags written out, ");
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
