/* The names of datasets, versions and cells. They become paths and table names, so nothing else may pass for one. */
#pragma once
#include "base/error.h"

enum { WP_NAME_MAX = 48, WP_ID_MAX = 24, WP_LABEL_MAX = WP_ID_MAX + sizeof ".4294967295" - 1 };

/* [a-z][a-z0-9]*(_[a-z0-9]+)*, at most WP_NAME_MAX long. */
bool wp_name_is_valid(const char *name);

/* The same, with an error that begins with `what`. */
WP_MUST_USE bool wp_name_check(const char *what, const char *name, GError **error);

/* A valid name from a file's, without its endings. NULL when no letter or digit is left. */
char *wp_name_from_file(const char *file_name);

/* [a-z0-9]{1,24}: a version, a job or a cell. NULL is not valid. */
bool wp_id_is_valid(const char *id);

/* The UTC time to the second, then a random tail. */
char *wp_id_new(void);
bool wp_id_is_generated(const char *id);

/* A generated id that follows from another id and a number, with the same time if the other has one. */
char *wp_id_derive(const char *id, unsigned number);

/* The time in a generated id, as RFC 3339 text, or NULL for any other id. It is for people: clocks can go back. */
char *wp_id_time(const char *id);
/* The same text for seconds since 1970, or NULL for 0. */
char *wp_time_text(int64_t seconds);

/* A state of a dataset: a version, or one of the changes in its log. Its label is ID, or ID.N. */
typedef struct {
    char version[WP_ID_MAX + 1];
    uint32_t change; /* or 0 */
} WpLabel;

WP_MUST_USE bool wp_label_parse(const char *text, WpLabel *label);
void wp_label_format(const char *version, uint32_t change, char text[WP_LABEL_MAX + 1]);
