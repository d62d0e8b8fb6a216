#include "ingest/parquet/open_places.h"
#include "base/text.h"
#include "model/place.h"
#include "model/street_line.h"

/* A path leaves out the levels that make a list or a map. */
static const struct {
    const char *tag, *overture, *foursquare;
} columns[WP_OPEN_END] = {
    [WP_OPEN_NAME] = {"name", "names.primary"},
    [WP_OPEN_BRAND] = {"brand", "brand.names.primary"},
    [WP_OPEN_BRAND_WIKIDATA] = {"brand:wikidata", "brand.wikidata"},
    [WP_OPEN_CITY] = {"addr:city", "addresses.locality", "locality"},
    [WP_OPEN_POSTCODE] = {"addr:postcode", "addresses.postcode", "postcode"},
    [WP_OPEN_STATE] = {"addr:state", "addresses.region", "region"},
    [WP_OPEN_COUNTRY] = {"addr:country", "addresses.country", "country"},
    [WP_OPEN_PHONE] = {"phone", "phones", "tel"},
    [WP_OPEN_WEBSITE] = {"website", "websites"},
    [WP_OPEN_EMAIL] = {"email", "emails"},
    [WP_OPEN_ADDRESS] = {NULL, "addresses.freeform", "address"},
    [WP_OPEN_LANGUAGES] = {.overture = "names.common.key"},
    [WP_OPEN_TRANSLATIONS] = {.overture = "names.common.value"},
    [WP_OPEN_VARIANTS] = {.overture = "names.rules.variant"},
    [WP_OPEN_OTHER_NAMES] = {.overture = "names.rules.value"},
    [WP_OPEN_CATEGORY] = {.overture = "categories.primary"},
    [WP_OPEN_TAXON] = {.overture = "taxonomy.primary"},
    [WP_OPEN_BASIC_CATEGORY] = {.overture = "basic_category"},
    [WP_OPEN_HIERARCHY] = {.overture = "taxonomy.hierarchy"},
    [WP_OPEN_LABELS] = {.foursquare = "fsq_category_labels"},
    [WP_OPEN_STATUS] = {.overture = "operating_status"},
    [WP_OPEN_DATE_CLOSED] = {.foursquare = "date_closed"},
};

static const WpParquetField *leaf_at(const WpParquetField *field, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path ? path : "", ".", -1);
    for (char **name = names; field && *name; name++) {
        /* Writers name the two halves of an entry as they like. */
        const bool is_value = field->meaning == WP_FIELD_ENTRY && g_str_equal(*name, "value");
        field = field->meaning == WP_FIELD_ENTRY ? field + 1 + (is_value ? field[1].size : 0)
                                                 : wp_field_child(field, *name);
        while (field && (field->meaning == WP_FIELD_WRAPPER || field->meaning == WP_FIELD_MAP))
            field++;
    }
    return field && wp_field_is_leaf(field) ? field : NULL;
}

bool wp_open_places_find(WpOpenPlaces *self, const WpParquetField *root)
{
    const bool is_foursquare = leaf_at(root, "fsq_place_id"),
               has_categories = leaf_at(root, "categories.primary") || leaf_at(root, "taxonomy.primary");
    if (!is_foursquare && !(leaf_at(root, "names.primary") && (has_categories || leaf_at(root, "sources.dataset"))))
        return false;
    /* Overture's other themes are partly made from OSM. */
    *self = (WpOpenPlaces){.key = is_foursquare         ? "fsq_place_id"
                                  : leaf_at(root, "id") ? "id"
                                                        : NULL,
                           .attribution = is_foursquare    ? "Foursquare OS Places (Apache 2.0)"
                                          : has_categories ? "Overture Maps Foundation"
                                                           : "© OpenStreetMap contributors, Overture Maps Foundation"};
    for (WpOpenColumn column = 0; column < WP_OPEN_END; column++) {
        const char *tag = columns[column].tag;
        if (!tag || !wp_field_child(root, tag) || !wp_field_is_leaf(wp_field_child(root, tag)))
            self->leaves[column] = leaf_at(root, is_foursquare ? columns[column].foursquare : columns[column].overture);
    }
    return true;
}

void wp_open_places_prepare(const WpOpenPlaces *self, WpRecords *records)
{
    for (WpOpenColumn column = 0; column < WP_OPEN_END; column++)
        if (self->leaves[column]) records->columns.items[self->leaves[column]->column].is_copied = true;
}

/* Takes the next of a column's values, which is empty after the last. */
static WpSpan next_value(WpSpan *values)
{
    if (!values->size) return (WpSpan){"", 0};
    const WpSpan value = wp_span_of_text(values->data);
    *values = wp_span_after(*values, value.size + 1);
    return wp_text_trim(value);
}

static WpSpan first_value(WpSpan values)
{
    return next_value(&values);
}

static void add_address(WpSpan line, WpSpan country, WpBytes *tags)
{
    WpSpan street, number;
    if (wp_street_line_split(line, country, &street, &number)) {
        wp_tags_add(tags, wp_span_of_text("addr:street"), street);
        wp_tags_add(tags, wp_span_of_text("addr:housenumber"), number);
    } else if (line.size) {
        wp_tags_add(tags, wp_span_of_text("addr:full"), line);
    }
}

static void add_other_names(const WpSpan *values, WpBytes *scratch, WpBytes *tags)
{
    for (WpSpan languages = values[WP_OPEN_LANGUAGES], names = values[WP_OPEN_TRANSLATIONS]; languages.size;) {
        const WpSpan language = next_value(&languages), name = next_value(&names);
        if (!language.size || !name.size) continue;
        scratch->size = 0;
        wp_bytes_add_text(scratch, "name:");
        wp_bytes_add(scratch, language.data, language.size);
        wp_tags_add(tags, wp_bytes_span(scratch), name);
    }
    static const char *const keys[] = {"official_name", "short_name", "alt_name"};
    for (size_t key = 0; values[WP_OPEN_OTHER_NAMES].size > 1 && key < G_N_ELEMENTS(keys); key++) {
        scratch->size = 0;
        for (WpSpan variants = values[WP_OPEN_VARIANTS], names = values[WP_OPEN_OTHER_NAMES]; names.size;) {
            const WpSpan variant = next_value(&variants), name = next_value(&names);
            if (!name.size || key != (wp_span_starts_with(variant, "official") ? 0U
                                      : wp_span_starts_with(variant, "short")  ? 1U
                                                                               : 2U))
                continue;
            if (scratch->size) wp_bytes_add_byte(scratch, ';');
            wp_bytes_add(scratch, name.data, name.size);
        }
        if (scratch->size) wp_tags_add(tags, wp_span_of_text(keys[key]), wp_bytes_span(scratch));
    }
}

static void add_last_first(WpBytes *names, WpSpan list, char separator)
{
    for (size_t end = list.size; end;) {
        const char *before = memrchr(list.data, separator, end);
        const size_t start = before ? before + 1 - list.data : 0;
        wp_bytes_add(names, list.data + start, end - start);
        wp_bytes_add_byte(names, '\n');
        end = start - (start > 0);
    }
}

void wp_open_places_add_tags(const WpOpenPlaces *self, WpRecords *records, WpCategoryMapper *categories, WpBytes *tags)
{
    WpSpan values[WP_OPEN_END] = {0};
    for (WpOpenColumn column = 0; column < WP_OPEN_END; column++) {
        if (!self->leaves[column]) continue;
        WpBytes *copies = &records->columns.items[self->leaves[column]->column].copies;
        values[column] = wp_bytes_span(copies);
        copies->size = 0;
        const WpSpan first = column < WP_OPEN_ADDRESS ? first_value(values[column]) : (WpSpan){0};
        if (first.size) wp_tags_add(tags, wp_span_of_text(columns[column].tag), first);
    }
    add_address(first_value(values[WP_OPEN_ADDRESS]), first_value(values[WP_OPEN_COUNTRY]), tags);
    WpBytes *scratch = &records->scratch;
    add_other_names(values, scratch, tags);
    if (first_value(values[WP_OPEN_DATE_CLOSED]).size ||
        (values[WP_OPEN_STATUS].size && strstr(values[WP_OPEN_STATUS].data, "closed"))) {
        wp_tags_add(tags, wp_span_of_text("disused"), wp_span_of_text("yes"));
        return;
    }
    scratch->size = 0;
    for (WpOpenColumn column = WP_OPEN_CATEGORY; column <= WP_OPEN_HIERARCHY; column++)
        add_last_first(scratch, values[column], '\0');
    /* A label is such as "Dining and Drinking > Restaurant > Pizzeria". */
    while (values[WP_OPEN_LABELS].size)
        add_last_first(scratch, next_value(&values[WP_OPEN_LABELS]), '>');
    const WpSpan kind = wp_category_mapper_tags(categories, wp_bytes_text(scratch));
    wp_bytes_add(tags, kind.data, kind.size);
}
