#include "ingest/geocoding.h"
#include "search/geocode.h"

enum { SAME_HOUSE_MM = 60000 };

void wp_row_geocoder_choose_keys(WpReadContext *input)
{
    GStrv *keys = &input->result.address_keys;
    const json_t *stored = input->base ? json_object_get(input->base->json, "address_columns") : NULL;
    g_auto(GStrv) before = wp_json_strings(stored);
    /* An update may have only some of the dataset's columns. Its own count if it has its streets in another. */
    if (!input->options->address && (!*before || (*keys && !g_strv_contains((const char *const *)before, **keys))))
        return;
    g_strfreev(*keys);
    *keys = input->options->address ? wp_address_keys_parse(input->options->address) : g_steal_pointer(&before);
}

bool wp_row_geocoder_open(WpRowGeocoder *self, GError **error)
{
    WpReadContext *input = self->input;
    WpAddressSource *source = input->update.addresses;
    if (self->datasets) return true;
    if (!source)
        return wp_fail(error, WP_ERROR_INVALID,
                       "geocode: it needs the store, so use `waypost import` in place of `pump`");
    if (!(self->datasets = source->open(source, input->options->geocode, error))) return false;
    /* The positions are that data's work. */
    for (unsigned i = 0; i < self->datasets->count; i++)
        wp_read_add_attribution(input,
                                wp_index_layer(self->datasets->of[i].indexes[WP_LAYER_PLACES])->manifest->attribution);
    return true;
}

void wp_row_geocoder_clear(WpRowGeocoder *self)
{
    wp_bytes_clear(&self->text);
    wp_bytes_clear(&self->old_text);
    wp_bytes_clear(&self->old_tags);
    g_free(self->fault);
}

static bool find(WpRowGeocoder *self, WpBytes *text, GError **error)
{
    if (!wp_row_geocoder_open(self, error)) return false;
    const WpSearch search = {.datasets = self->datasets,
                             .filter = &(WpFilter){.type = WP_FILTER_AND},
                             .layers = (1U << WP_LAYER_END) - 1,
                             .deadline = self->input->deadline};
    g_auto(WpSearchAnswer) answer = {0};
    g_clear_pointer(&self->fault, g_free);
    if (!wp_geocode(search, wp_bytes_text(text), WP_CONFIDENCE_SURE, &answer, &self->fault, error)) return false;
    self->is_placed = !self->fault;
    if (self->is_placed) self->point = answer.found.items->point;
    return true;
}

static bool keep_position(WpRowGeocoder *self)
{
    self->is_placed = false;
    g_clear_pointer(&self->fault, g_free);
    return true;
}

bool wp_row_geocode(WpRowGeocoder *self, WpSpan tags, const WpHit *stored, bool repeats_position, GError **error)
{
    char *const *keys = self->input->result.address_keys;
    wp_geocode_text(&self->text, tags, keys);
    if (!stored->batch) return find(self, &self->text, error);
    wp_geocode_text(&self->old_text, wp_batch_place(stored->batch, stored->row, &self->old_tags).tags, keys);
    if (!self->text.size || wp_span_equal(wp_bytes_span(&self->text), wp_bytes_span(&self->old_text)))
        return keep_position(self);
    if (!repeats_position) return find(self, &self->text, error);
    /* A position that did not come from the old address is somebody's own. */
    const WpOrigin was = wp_origin_of(stored->batch->points[stored->row]);
    if (!find(self, &self->old_text, error)) return false;
    return self->is_placed && wp_distance_mm(&was, self->point) <= SAME_HOUSE_MM ? find(self, &self->text, error)
                                                                                 : keep_position(self);
}
