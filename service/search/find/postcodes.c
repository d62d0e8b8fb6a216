/* Finds the middle of the houses that have a postcode. */
#include "search/find/find.h"
#include "search/parse/address.h"
#include "search/rank/explain.h"
#include "search/rank/row_fit.h"

/* Each tenfold of houses adds this to a score, so that a stray address does not stand for the postcode. */
#define PER_TENFOLD 1.0F
#define TENFOLDS_MAX 3.0F

enum { TRIES = 64 };

static void visit(WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, unsigned allowed G_GNUC_UNUSED)
{
    const WpTask *task = query->task;

    const WpSpan postcode = wp_batch_value(rows->batch, rows->pair);
    if (entry->key == WP_KEY_ADDR_CITY) return;
    int64_t lon = 0, lat = 0, count = 0, nearest = INT64_MAX;
    WP_FOR_EACH_ROW (each, entry, rows) {
        lon += each.ref.batch->points[each.ref.row].lon_e7;
        lat += each.ref.batch->points[each.ref.row].lat_e7;
        count++;
    }
    WpRowRef middle = {0};
    WP_FOR_EACH_ROW (each, entry, rows) {
        const WpPoint point = each.ref.batch->points[each.ref.row];
        const int64_t away = count ? llabs(point.lon_e7 - lon / count) + llabs(point.lat_e7 - lat / count) : 0;
        if (away >= nearest || !wp_task_wants(task, rows->layer, each.ref.batch, each.ref.row)) continue;
        nearest = away;
        middle = each.ref;
    }
    task->meter->steps += count / 4;
    if (!middle.batch) return;
    WpFound found = wp_found_of(middle.batch, middle.row, rows->layer, WP_MATCH_POSTCODE);
    const WpRowFit fit = wp_text_fit(task->text, query->core, postcode, 0);
    found.name = found.parts[WP_ADDRESS_POSTCODE] = *(const WpWordSet *)query->context;
    found.fit = fit.doubts ? WP_FIT_OF_A_PREFIX : 1;
    found.doubts = fit.doubts ? WP_DOUBT_PREFIX : 0;
    found.address.of[WP_ADDRESS_POSTCODE] = postcode;
    wp_explain(task, &found, query->words & ~found.name);
    const float tenfolds = rows->layer == WP_LAYER_BOUNDARIES ? TENFOLDS_MAX : MIN(log10f((float)count), TENFOLDS_MAX);
    found.notability = PER_TENFOLD * tenfolds;
    wp_ranking_offer(query->ranking, task, &found,
                     wp_entry_bonus(entry, found.extent, wp_task_viewpoint(task)) +
                         PER_TENFOLD * tenfolds / TENFOLDS_MAX);
}

void wp_find_postcodes(const WpTask *task, WpWordSet words, WpRanking *ranking)
{
    const WpTyped *text = task->text;
    WpWordSet postcode = wp_read_postcode(text, words);
    if (!postcode && !(words & ~text->numbers)) postcode = words;
    if (!postcode) return;
    WpNameQuery query = {.task = task,
                         .ranking = ranking,
                         .words = words,
                         .core = wp_postcode_without_country(text, postcode),
                         .classes = 1U << WP_CLASS_POSTAL,
                         .passes = WP_PASS_WHOLE,
                         .loss = -PER_TENFOLD / WP_FIT_WEIGHT,
                         .tries = TRIES,
                         .visit = visit,
                         .context = &postcode};
    wp_name_query_run(&query);
    query.passes = WP_PASS_NAME_PREFIX;
    if (postcode == words && !wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE)) wp_name_query_run(&query);
}
