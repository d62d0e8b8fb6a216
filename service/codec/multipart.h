/* multipart/form-data (RFC 7578), read from a body that is already whole. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum { WP_FORM_FIELDS_MAX = 32 };

/* One field of a form, which may be a file. */
typedef struct {
    char *name, *file_name; /* valid UTF-8; `file_name` is NULL unless it is a file */
    WpSpan content;         /* within the body */
} WpFormField;

/* It starts as {0}. */
typedef WP_VECTOR(WpFormField) WpForm;

void wp_form_clear(WpForm *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpForm, wp_form_clear)

/* Appends the body's fields. */
WP_MUST_USE bool wp_multipart_parse(const char *content_type, WpSpan body, WpForm *fields, GError **error);
