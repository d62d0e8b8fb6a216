#include "http/geocoding.h"
#include "base/text.h"
#include "catalog/bind.h"
#include "model/name_keys.h"
#include "model/parse.h"
#include "search/search.h"

enum { ALL_LAYERS = (1 << WP_LAYER_END) - 1 };

WpSearch wp_query_request_search(const WpRequest *request, const WpQueryRequest *query_request,
                                 const WpDeadline *deadline)
{
    const WpQuery *query = &query_request->query;
    const bool is_one_layer = query->layer != WP_LAYER_PLACES || wp_request_parameter(request, "layer");
    return (WpSearch){.datasets = &query_request->version->datasets,
                      .language = wp_request_parameter(request, "lang"),
                      .filter = query->filter,
                      .layers = is_one_layer ? 1U << query->layer : ALL_LAYERS,
                      .origin = query_request->has_origin ? &query->origin : NULL,
                      .radius_mm = query_request->has_radius ? MAX(query->radius_mm, 1) : 0,
                      .time = query->time_parameters,
                      .limit = query->limit,
                      .deadline = deadline};
}

WpSearchForm wp_request_join_address(const WpRequest *request, const char *names, WpBytes *text)
{
    WpSearchForm form = WP_FORM_OF_AN_AREA;
    const char *separator = "";
    char name[32];
    for (WpSpan rest = wp_span_of_text(names), each; wp_text_next_item(&rest, ' ', &each);) {
        g_strlcpy(name, each.data, MIN(each.size + 1, sizeof name));
        const char *value = wp_request_parameter(request, name);
        if (!value || !*value) continue;
        wp_bytes_printf(text, "%s%s", separator, value);
        separator = g_str_equal(name, "housenumber") ? " " : ", ";
        if (g_str_equal(name, "street")) form = WP_FORM_OF_AN_ADDRESS;
    }
    return form;
}

bool wp_geocoder_request_open(WpGeocoderRequest *self, const char *language_parameter, uint32_t default_limit,
                              GError **error)
{
    WpRequest *request = self->request;
    const char *language = wp_request_parameter(request, language_parameter),
               *limit = wp_request_parameter(request, "limit");
    if (!language) language = wp_request_header(request, "Accept-Language");
    self->language = language ? g_strndup(language, strcspn(language, ",;")) : NULL;
    if (self->language && !wp_is_language(self->language)) g_clear_pointer(&self->language, g_free);
    self->query = wp_query_of_all();
    self->query.limit = default_limit;
    if (limit && !wp_parse_limit(limit, true, &self->query.limit, error)) return false;
    self->query.limit = MIN(self->query.limit, WP_SEARCH_LIMIT_MAX);
    return (self->version = wp_datasets_pin(request, request->captures[0], NULL, error)) != NULL;
}

void wp_geocoder_request_clear(WpGeocoderRequest *self)
{
    g_clear_pointer(&self->version, wp_version_unref);
    wp_query_clear(&self->query);
    g_free(self->language);
}

WpSearch wp_geocoder_request_search(const WpGeocoderRequest *self)
{
    return (WpSearch){.datasets = &self->version->datasets,
                      .language = self->language,
                      .filter = self->query.filter,
                      .layers = ALL_LAYERS,
                      .origin = self->has_origin ? &self->query.origin : NULL,
                      .time = wp_version_time_parameters(self->version),
                      .limit = self->query.limit,
                      .context = self,
                      .deadline = &self->request->deadline};
}

bool wp_search_without_guesses(const WpSearch *search, WpSearchAnswer *answer, GError **error)
{
    if (!wp_search(search, answer, error)) return false;
    for (size_t i = answer->found.count; i-- > 0;)
        if (answer->found.items[i].confidence < WP_CONFIDENCE_OF_A_GUESS) wp_vector_remove(&answer->found, i);
    return true;
}

char *wp_geocoder_request_time(const WpGeocoderRequest *self)
{
    int64_t newest = wp_manifest_time(self->version->manifest);
    WP_FOR_EACH (member, &self->version->members)
        newest = MAX(newest, wp_manifest_time((*member)->manifest));
    return wp_time_text(newest);
}
