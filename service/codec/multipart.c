#include "codec/multipart.h"

enum { HEADERS_MAX = 8192 };

/* A parameter such as `; name="value"` in header text, or NULL. */
static char *find_parameter(const char *header, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(header, -1);
    g_autofree char *pattern = g_strdup_printf(";\\s*%s\\s*=\\s*(?|\"([^\"]*)\"|([^;\\s]+))", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, valid, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Takes what comes before the marker, and the marker. */
static bool take_until(WpSpan *rest, const char *marker, WpSpan *before)
{
    const char *found = memmem(rest->data, rest->size, marker, strlen(marker));
    if (!found) return false;
    *before = (WpSpan){rest->data, found - rest->data};
    *rest = wp_span_after(*rest, before->size + strlen(marker));
    return true;
}

void wp_form_clear(WpForm *fields)
{
    WP_FOR_EACH (field, fields) {
        g_free(field->name);
        g_free(field->file_name);
    }
    wp_vector_clear(fields);
}

static bool read_fields(WpSpan rest, const char *delimiter, WpForm *fields, GError **error)
{
    WpSpan preamble, headers, content;
    if (!take_until(&rest, delimiter + strlen("\r\n"), &preamble))
        return wp_fail(error, WP_ERROR_INVALID, "the form lacks the boundary that its Content-Type names");
    while (!wp_span_starts_with(rest, "--")) {
        if (!take_until(&rest, "\r\n\r\n", &headers) || !take_until(&rest, delimiter, &content))
            return wp_fail(error, WP_ERROR_INVALID, "the form is cut short before its closing boundary: send it again");
        if (headers.size > HEADERS_MAX || fields->count == WP_FORM_FIELDS_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE, "a form may have %d fields, each with %d bytes of headers",
                           WP_FORM_FIELDS_MAX, HEADERS_MAX);
        g_autofree char *text = g_strndup(headers.data, headers.size);
        const WpFormField field = {
            .name = find_parameter(text, "name"), .file_name = find_parameter(text, "filename"), .content = content};
        wp_vector_push(fields, field);
        if (!field.name) return wp_fail(error, WP_ERROR_INVALID, "field %zu of the form has no name", fields->count);
    }
    return true;
}

bool wp_multipart_parse(const char *content_type, WpSpan body, WpForm *fields, GError **error)
{
    g_autofree char *boundary = find_parameter(content_type, "boundary");
    if (!boundary)
        return wp_fail(error, WP_ERROR_INVALID, "the form's Content-Type names no boundary: let the client set it");
    g_autofree char *delimiter = g_strconcat("\r\n--", boundary, NULL);
    return read_fields(body, delimiter, fields, error);
}
