/* The parameters that choose places, such as `tag` and `bbox`. Every route that takes filters, and every export, reads
 * them through the one table in filter_parameters.c. */
#pragma once
#include "model/filter.h"

enum { WP_TAG_VALUES_MAX = 256 };

/* The state for reading one request's filters. */
typedef struct {
    WpFilter *all;           /* the AND that each parameter is added to */
    WpLayer layer;           /* set by `layer` */
    WpTimeParameters *time;  /* set by the parameters about opening hours, whose texts it borrows */
    WpRegionSource *regions; /* for `within` */
    const WpDeadline *deadline;
    unsigned error_position; /* set to a position in the text, from 1, by an error that has one */
} WpFilterParser;

/* One row of the table of filters. */
typedef struct {
    const char *name;
    bool repeatable;
    bool (*parse)(WpFilterParser *parser, const char *text, GError **error);
} WpFilterParameter;

/* The table. Its last row has a NULL name. */
extern const WpFilterParameter wp_filter_parameters[];

/* The row with this name, or NULL. */
const WpFilterParameter *wp_filter_parameter_find(const char *name);

/* Adds the filter of a parameter that the table has. The text is clean (see text.h), and an error begins with the name.
 */
WP_MUST_USE bool wp_filter_parse(WpFilterParser *parser, const char *name, const char *text, GError **error);

/* Appends the names, each followed by a space. */
void wp_filter_parameters_add_names(WpBytes *out);
