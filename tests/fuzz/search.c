/* Any text is refused or answered, with no place twice and none that fails the filter. */
#include "search/search.h"
#include "base/fold.h"
#include "base/text.h"
#include "catalog/version.h"
#include "fuzz.h"
#include "search/lexicon/lexicon.h"

enum { WITH_ORIGIN = 1, IN_GERMAN = 2, FILTERED = 4, LIMIT = 5 };

static WpVersion *sample_version(void)
{
    static WpVersion version;
    for (WpLayer layer = 0; !version.manifest && layer < WP_LAYER_END; layer++)
        version.indexes[layer] =
            wp_index_new(sample()->index_root, &sample()->manifest->layers[layer], sample()->store);
    if (!version.manifest) wp_lexicon_file_init(&version.lexicon, version.indexes);
    version.manifest = sample()->manifest;
    return &version;
}

static void run(WpSpan input)
{
    const uint8_t flags = take_byte(&input);
    g_autofree char *text = take_text(&input);
    if (!wp_text_is_clean(wp_span_of_text(text))) return;
    g_auto(WpBytes) folded = {0};
    wp_text_add_folded(&folded, wp_span_of_text(text));
    g_assert(wp_text_is_clean(wp_bytes_span(&folded)) && !strstr(wp_bytes_text(&folded), "  ") &&
             !strchr(folded.data, '\n'));

    g_auto(WpQuery) query = wp_query_of_all();
    if (flags & FILTERED) wp_filter_add(query.filter, wp_filter_new_tag("level", NULL));
    const WpOrigin origin = wp_origin_at(1, 1);
    const WpDeadline deadline = {0};
    const WpSearch search = {.datasets = &(WpDatasets){1, {{sample_version()->indexes, &sample_version()->lexicon}}},
                             .text = text,
                             .language = flags & IN_GERMAN ? "de" : NULL,
                             .filter = query.filter,
                             .layers = (1U << WP_LAYER_END) - 1,
                             .origin = flags & WITH_ORIGIN ? &origin : NULL,
                             .limit = LIMIT,
                             .deadline = &deadline};
    g_auto(WpSearchAnswer) answer = {0};
    g_autoptr(GError) error = NULL;
    const bool answered = wp_search(&search, &answer, &error);
    if (!check_outcome(answered, error)) return;
    g_assert(answer.found.count <= LIMIT);
    WP_FOR_EACH (found, &answer.found) {
        g_assert(found->confidence && found->confidence <= 100);
        if (!wp_match_is_stored(found->level)) continue;
        g_assert(wp_filter_matches(query.filter, found->hit.batch, found->hit.row, &(WpWorkMeter){0}));
        for (const WpFound *other = answer.found.items; other < found; other++)
            g_assert(other->hit.batch != found->hit.batch || other->hit.row != found->hit.row);
    }
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("\1cafés near the Café Ærx"));
    add_seed(seeds, SPAN("\1best vegan pizza or bars open sunday 9:30pm near 1.5,-2.25"));
    add_seed(seeds, SPAN("\3Say Hi Str. 12-14 b, Apt #3, FL-9490 Ærx, Oregon, USA"));
    add_seed(seeds, SPAN("\1corner of say & hi, 4000-123"));
    add_seed(seeds, SPAN("\6bar in say hi st 12 a"));
    add_seed(seeds, SPAN("\0京 😀 close to hauptstrasse"));
}

const Target search_target = {.name = "search", .run = run, .add_seeds = add_seeds};
