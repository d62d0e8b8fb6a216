#include "search/made_rows.h"
#include "base/number.h"
#include "codec/geojson.h"
#include "search/address.h"

/* Appends its id, and its name or its number. */
static void describe(const WpTask *task, const WpFound *found, WpBytes *id, WpBytes *name)
{
    const WpHit *hit = &found->hit, *other = &found->other;
    if (other->batch) {
        wp_feature_add_id(id, hit->batch, hit->row);
        wp_bytes_add_byte(id, '-');
        wp_feature_add_id(id, other->batch, other->row);
    }
    if (found->level == WP_MATCH_CROSSING)
        wp_bytes_printf(name, "%s & %s", wp_row_name(hit, task->search.language),
                        wp_row_name(other, task->search.language));
    if (found->level == WP_MATCH_POSITION) {
        wp_number_add_fixed(name, found->point.lat_e7, 7);
        wp_bytes_add_byte(name, ',');
        wp_number_add_fixed(name, found->point.lon_e7, 7);
    }
    WpSpan text = {0};
    if (found->level == WP_MATCH_POSTCODE) text = found->address.of[WP_ADDRESS_POSTCODE];
    if (found->level == WP_MATCH_INTERPOLATED) text = wp_typed_span(task->text, found->parts[WP_ADDRESS_HOUSENUMBER]);
    wp_bytes_add(name, text.data, text.size);
    if (found->level == WP_MATCH_CROSSING) return;
    if (id->size) wp_bytes_add_byte(id, '-');
    wp_bytes_add(id, name->data, name->size);
}

void wp_make_row(const WpTask *task, WpFound *found, WpSearchAnswer *answer)
{
    if (wp_match_is_stored(found->level) || !wp_task_goes_on(task)) return;
    WpSpan *address = found->address.of;
    const bool is_house = found->level == WP_MATCH_INTERPOLATED;
    g_auto(WpBytes) id = {0}, name = {0}, tags = {0};
    describe(task, found, &id, &name);
    wp_tags_add(&tags, wp_span_of_text(is_house ? "addr:housenumber" : "name"), wp_bytes_span(&name));
    if (is_house && address[WP_ADDRESS_STREET].data)
        wp_tags_add(&tags, wp_span_of_text("addr:street"), address[WP_ADDRESS_STREET]);
    const WpHit from = found->hit;
    const WpPlaceView place = {.kind = from.batch ? wp_batch_kind(from.batch, from.row) : WP_KIND_ROW,
                               .id = from.batch ? wp_batch_id(from.batch, from.row) : 0,
                               .point = found->point,
                               .tags = wp_bytes_span(&tags),
                               .key = wp_bytes_span(&id)};
    WpBatchBuilder *builder = wp_batch_builder_new();
    wp_vector_push(&answer->made, builder);
    if (!wp_batch_builder_add(builder, &place, task->error)) return;
    wp_batch_builder_set_dataset(builder, from.batch ? from.batch->dataset : NULL);
    found->hit.batch = wp_batch_builder_view(builder);
    found->hit.row = 0;
    if (found->level == WP_MATCH_POSITION) return;
    address[WP_ADDRESS_HOUSENUMBER] =
        is_house ? wp_batch_value(found->hit.batch, wp_batch_pair(found->hit.batch, 0, 0)) : (WpSpan){0};
    if (found->level == WP_MATCH_POSTCODE) address[WP_ADDRESS_STREET] = (WpSpan){0};
}
