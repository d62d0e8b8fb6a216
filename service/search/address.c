#include "search/address.h"
#include "base/text.h"
#include "model/table_columns.h"
#include "world/address_formats.h"
#include "world/countries.h"

/* Fills a part that is still unknown from a row's tag. */
static void take(WpPostalAddress *address, WpAddressPart part, const WpKnownTags *tags, WpKnownKey key)
{
    const char *text = address->of[part].data ? NULL : wp_known_tag(tags, key);
    if (text && *text) address->of[part] = wp_span_of_text(text);
}

static bool has_value(const WpKnownTags *tags, WpKnownKey key, const char *values)
{
    const char *value = wp_known_tag(tags, key);
    return value && *value && wp_words_contain(values, value);
}

static const char *translated_name(const WpHit *row, const char *language)
{
    if (!language) return NULL;
    char key[40] = "name:";
    g_strlcat(key, language, sizeof key);
    const char *name = wp_batch_text(row->batch, row->row, key);
    char *region = strpbrk(key, "-_");
    if (name || !region) return name;
    *region = '\0';
    return wp_batch_text(row->batch, row->row, key);
}

const char *wp_row_name(const WpHit *row, const char *language)
{
    const WpKnownKey keys[] = {WP_KEY_NAME, WP_KEY_BRAND, WP_KEY_OPERATOR, WP_KEY_ADDR_HOUSENAME};
    const char *name = translated_name(row, language);
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !name; i++)
        name = wp_batch_known(row->batch, row->row, keys[i]);
    return name;
}

/* A municipality has level 8 in most countries, and 7 in some. A city that is also a state or a county says so. */
bool wp_is_municipality(const WpKnownTags *boundary)
{
    return has_value(boundary, WP_KEY_ADMIN_LEVEL, "7 8") || has_value(boundary, WP_KEY_PLACE, "city town") ||
           has_value(boundary, WP_KEY_BORDER_TYPE, "city town");
}

static void take_name(WpPostalAddress *address, WpAddressPart part, const WpKnownTags *boundary, const char *translated)
{
    take(address, part, boundary, WP_KEY_NAME);
    if (translated && !g_strcmp0(address->of[part].data, wp_known_tag(boundary, WP_KEY_NAME)))
        address->of[part] = wp_span_of_text(translated);
}

static void take_boundary(WpPostalAddress *address, const WpHit *hit, const char *language)
{
    WpKnownTags tags;
    wp_known_tags_init(&tags, hit->batch, hit->row);
    const WpKnownTags *boundary = &tags;
    take(address, WP_ADDRESS_POSTCODE, boundary, WP_KEY_POSTAL_CODE);
    if (wp_is_municipality(boundary)) take_name(address, WP_ADDRESS_CITY, boundary, translated_name(hit, language));
    if (has_value(boundary, WP_KEY_ADMIN_LEVEL, "4"))
        take_name(address, WP_ADDRESS_STATE, boundary, translated_name(hit, language));
    if (has_value(boundary, WP_KEY_ADMIN_LEVEL, "2")) {
        take_name(address, WP_ADDRESS_COUNTRY, boundary, translated_name(hit, language));
        take(address, WP_ADDRESS_COUNTRYCODE, boundary, WP_KEY_ISO_COUNTRY_ALPHA2);
        take(address, WP_ADDRESS_COUNTRYCODE, boundary, WP_KEY_ISO_COUNTRY);
    }
    /* The code of a subdivision, such as FI-18, begins with its country's. */
    const char *subdivision = wp_known_tag(boundary, WP_KEY_ISO_SUBDIVISION);
    if (subdivision && g_str_is_ascii(subdivision) && strchr(subdivision, '-') == subdivision + 2 &&
        !address->of[WP_ADDRESS_COUNTRYCODE].data)
        address->of[WP_ADDRESS_COUNTRYCODE] = (WpSpan){subdivision, 2};
}

/* In a table, a column such as `number` may hold something else. Its name and the columns beside it decide. */
static bool has_house_number(const WpHit *place, const WpKnownTags *tags)
{
    const WpBatch *batch = place->batch;
    if (wp_batch_kind(batch, place->row) != WP_KIND_ROW) return true;
    bool is_house = false;
    const WpRange own = wp_batch_tags(batch, place->row);
    for (uint32_t at = own.first; at < own.end; at++) {
        const uint32_t pair = wp_packed_at(batch->tags, at);
        if (wp_batch_pair_info(batch, pair).known != WP_KEY_ADDR_HOUSENUMBER) continue;
        bool is_beside = false;
        for (uint32_t other = at - 1; at > own.first && other <= at + 1 && other < own.end; other += 2)
            is_beside |= wp_batch_pair_info(batch, wp_packed_at(batch->tags, other)).known == WP_KEY_ADDR_STREET;
        is_house =
            wp_column_numbers_house(wp_batch_key(batch, pair).data, wp_known_tag(tags, WP_KEY_ADDR_STREET), is_beside);
    }
    return is_house;
}

WpPostalAddress wp_address_of(const WpHit *place, WpLayer layer, const WpHits *boundaries, const char *language)
{
    WpPostalAddress address = {0};
    WpKnownTags tags;
    wp_known_tags_init(&tags, place->batch, place->row);
    if (layer == WP_LAYER_PLACES && has_house_number(place, &tags))
        take(&address, WP_ADDRESS_HOUSENUMBER, &tags, WP_KEY_ADDR_HOUSENUMBER);
    if (layer != WP_LAYER_BOUNDARIES) {
        take(&address, WP_ADDRESS_STREET, &tags, layer == WP_LAYER_STREETS ? WP_KEY_NAME : WP_KEY_ADDR_STREET);
        take(&address, WP_ADDRESS_STREET, &tags, WP_KEY_ADDR_PLACE);
        take(&address, WP_ADDRESS_STREET, &tags, WP_KEY_ADDR_FULL);
        take(&address, WP_ADDRESS_POSTCODE, &tags, WP_KEY_ADDR_POSTCODE);
        take(&address, WP_ADDRESS_POSTCODE, &tags, WP_KEY_POSTAL_CODE);
        take(&address, WP_ADDRESS_CITY, &tags, WP_KEY_ADDR_CITY);
        take(&address, WP_ADDRESS_STATE, &tags, WP_KEY_ADDR_STATE);
        take(&address, WP_ADDRESS_STATE, &tags, WP_KEY_ADDR_PROVINCE);
    }
    /* The point of a boundary that the extract cuts may lie beyond it. */
    if (layer == WP_LAYER_BOUNDARIES) take_boundary(&address, place, language);
    WP_FOR_EACH (boundary, &boundaries->heap)
        take_boundary(&address, boundary, language);
    take(&address, WP_ADDRESS_COUNTRYCODE, &tags, WP_KEY_ADDR_COUNTRY);
    if (address.of[WP_ADDRESS_COUNTRYCODE].size != 2) {
        const char *code = wp_country_at(place->batch->points[place->row]);
        address.of[WP_ADDRESS_COUNTRYCODE] = code ? wp_span_of_text(code) : (WpSpan){0};
    }
    const char *country =
        address.of[WP_ADDRESS_COUNTRY].data ? NULL : wp_country_name(address.of[WP_ADDRESS_COUNTRYCODE], language);
    if (country) address.of[WP_ADDRESS_COUNTRY] = wp_span_of_text(country);
    return address;
}

void wp_found_add_label(WpBytes *label, const WpFound *found, const char *language, const char *const *category_names)
{
    const WpHit *hit = &found->hit;
    const WpCategoryList categories = wp_batch_categories(hit->batch, hit->row);
    const char *name = found->level == WP_MATCH_POSTCODE ? NULL : wp_row_name(hit, language);
    WpPostalAddress shown = found->address;
    if (found->layer == WP_LAYER_STREETS) shown.of[WP_ADDRESS_STREET] = (WpSpan){0};
    if (found->level == WP_MATCH_AREA) shown.of[WP_ADDRESS_POSTCODE] = (WpSpan){0};
    if (!name && found->level == WP_MATCH_PLACE && categories.count)
        name = category_names ? category_names[categories.items[0]] : wp_category(categories.items[0])->name;
    wp_address_add_label(label, &shown, name);
}

void wp_reverse_add_label(WpBytes *label, const WpHit *found, const WpPostalAddress *address)
{
    /* The name of a shop at that address would only mislead, so it serves only where the street is not known. */
    wp_address_add_label(label, address,
                         address->of[WP_ADDRESS_STREET].data ? NULL : wp_batch_text(found->batch, found->row, "name"));
}
