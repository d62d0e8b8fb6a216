/* What a user may say about an import. The one table in options.c serves flags, query strings, forms and JSON. */
#pragma once
#include "base/json.h"
#include "geo/box.h"
#include "model/place_rule.h"
#include "model/rights.h"

enum { WP_IMPORT_OPTIONS_MAX = 32 };

/* One import's options, checked and typed. It starts as {0}, which is every default. The texts belong to `given`, and
 * are NULL where there is no option. */
typedef struct {
    const char *dataset, *time_zone;
    bool force; /* the new version may have fewer than half the places of the old */
    WpPlaceRule rule;
    bool dry_run, updatable;
    bool reset; /* a replacement inherits nothing */
    WpVisibility visibility;
    bool adds;      /* mode=add */
    bool is_logged; /* checkpoint=false */
    WpExtent bbox;  /* it has no boxes if none was given */
    const char *lat, *lon, *position, *name, *key, *crs, *source_layer, *encoding;
    const char *geocode, *address;
    bool needs_address; /* the rows are asked about by their addresses, whatever positions they have */
    char delimiter;     /* or 0, to find it from the header */
    bool unquoted;
    WpParameters given; /* as the user wrote them, for the journal and the manifest */
} WpImportOptions;

/* The kinds of source that an option says how to read. An option with none of these is for any job. */
enum { WP_FOR_OSM = 1, WP_FOR_CSV = 2, WP_FOR_POSTGRESQL = 4 };

/* One row of the table of options. */
typedef struct {
    const char *name;
    const char *value_name; /* for --help; NULL for a switch, whose values are true and false */
    const char *help;
    unsigned sources;
    /* Checks the text and sets the option's member. The text lives as long as the options. */
    bool (*parse)(WpImportOptions *options, const char *text, GError **error);
    bool repeatable;
    bool has_no_flag; /* only a job of a service takes it */
} WpImportOption;

/* The table. Its last row has a NULL name. */
extern const WpImportOption wp_import_options[];

/* The row with this name, or NULL. */
const WpImportOption *wp_import_option_find(const char *name);

/* Appends the names, each followed by a space. */
void wp_import_options_add_names(WpBytes *out);

/* Checks an option and sets it. Two different values for one option are refused, unless it is repeatable. */
WP_MUST_USE bool wp_import_options_set(WpImportOptions *options, const char *name, const char *text, GError **error);

void wp_import_options_clear(WpImportOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpImportOptions, wp_import_options_clear)

/* A new JSON object with the given options that are for these sources, or for 0 with all of them. */
json_t *wp_import_options_json(const WpImportOptions *options, unsigned sources);

/* Sets an option from a JSON string, a switch from a boolean too, and a repeatable option from a list. */
WP_MUST_USE bool wp_import_options_set_json(WpImportOptions *options, const char *name, const json_t *value,
                                            GError **error);

/* The options that decide what a file becomes, beside `objects`, as a manifest records them. */
json_t *wp_import_options_for_manifest(const WpImportOptions *options, const char *objects);
