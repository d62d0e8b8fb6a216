#include "ingest/version_terms.h"
#include "search/lexicon/entries.h"

void wp_version_terms_init(WpVersionTerms *terms, const uint64_t rows[WP_LAYER_END], WpBuildLimits limits)
{
    enum { SHARES = 16, SHARES_OF_NAMES = 10, SHARES_OF_PLACES = 4 };
    const uint64_t share = limits.memory / SHARES;
    terms->entries = wp_sorter_new(limits.folder, SHARES_OF_NAMES * share, limits.threads);
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {
        limits.memory = layer == WP_LAYER_PLACES ? SHARES_OF_PLACES * share : share;
        terms->directories[layer] = wp_directory_terms_new(rows[layer], limits);
    }
}

void wp_version_terms_clear(WpVersionTerms *terms)
{
    g_clear_pointer(&terms->entries, wp_sorter_free);
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        g_clear_pointer(&terms->directories[layer], wp_directory_terms_free);
}

bool wp_version_terms_add(const WpVersionTerms *terms, unsigned thread, WpLayer layer, const WpSegment *segment,
                          GError **error)
{
    return wp_directory_add(terms->directories[layer], thread, segment, error) &&
           wp_entries_add(terms->entries, thread, segment, layer, error);
}
