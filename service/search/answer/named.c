#include "search/answer/named.h"
#include "search/find/find.h"
#include "search/rank/same_place.h"

enum { NEAR_M = 20000 };

bool wp_is_near(const WpTask *task, const WpFound *found)
{
    return !task->search.origin || wp_gap_m(task->search.origin->box, found->extent) <= NEAR_M;
}

/* In a large dataset, a mistyped word is often the prefix of some name far away, so such a match is not enough. */
static bool needs_typos(const WpTask *task, WpWordSet words, const WpRanking *ranking)
{
    const WpFound *whole = wp_ranking_best(ranking, WP_DOUBTS_UNSURE),
                  *best = wp_ranking_best(ranking, WP_DOUBTS_OF_A_MISS);
    if (best && best->doubts & WP_DOUBT_TYPO) return best->name != words;
    if (best && best->parts[WP_ADDRESS_HOUSENUMBER] && !(best->doubts & WP_DOUBTS_OF_THE_NAME)) return false;
    return !(whole && whole->name == words) && !(best && wp_is_near(task, best));
}

static bool has_answer(const WpRanking *ranking)
{
    return wp_ranking_best(ranking, WP_DOUBTS_OF_A_MISS) != NULL;
}

void wp_find_typos(const WpQuestion *question, const WpTask *task, WpRanking *ranking)
{
    const WpWordSet words = question->words;
    for (unsigned pass = WP_PASS_TYPO; pass <= WP_PASS_TWO_TYPOS; pass *= 2) {
        if (pass == WP_PASS_TYPO ? !needs_typos(task, words, ranking) : has_answer(ranking)) return;
        const WpFound *house =
            wp_ranking_best(ranking, WP_DOUBTS_OF_THE_NAME | WP_DOUBT_MOST_WORDS | WP_DOUBT_NO_HOUSE);
        if (house && house->level == WP_MATCH_HOUSE && wp_word_count(house->name) > 1) return;
        if (words & task->text->numbers) wp_find_houses(task, words, pass, ranking);
        if (pass != WP_PASS_TYPO || !question->has_tried_typo) wp_find_whole_names(task, words, pass, ranking);
        if (pass == WP_PASS_TYPO && !wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE) && wp_word_count(words) > 1)
            wp_find_described_names(task, words, pass, ranking);
    }
}

void wp_find_other_forms(const WpTask *task, WpWordSet words, WpRanking *ranking)
{
    const bool has_number = words & task->text->numbers, is_one_word = wp_word_count(words) == 1;
    if (!is_one_word && (has_number || !wp_ranking_best(ranking, WP_DOUBTS_UNSURE)))
        wp_find_named_houses(task, words, ranking);
    if (has_number && !is_one_word) wp_find_houses(task, words, WP_PASSES_EXACT, ranking);
    if (!is_one_word) wp_find_crossings(task, words, ranking);
    if (has_number && (is_one_word || !wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE)))
        wp_find_postcodes(task, words, ranking);
    if (has_number && is_one_word && !ranking->found.count) wp_find_numbers(task, words, ranking);
    const WpFound *best = wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBT_NAMESAKE);
    const WpFound *first = wp_ranking_best(ranking, WP_DOUBTS_OF_THE_NAME | WP_DOUBT_SOME_WORDS | WP_DOUBT_MOST_WORDS);
    const bool is_an_address = first && first->parts[WP_ADDRESS_HOUSENUMBER] && first->level != WP_MATCH_STREET;
    if (!is_one_word && !is_an_address &&
        !(best && best->name == words &&
          (wp_is_near(task, best) || !(best->doubts & WP_DOUBTS_OF_THE_NAME & ~WP_DOUBT_TYPO))))
        wp_find_described_names(task, words, WP_PASSES_EXACT, ranking);
}

void wp_add_names(const WpQuestion *question, const WpTask *task, WpRanking *names, size_t limit)
{
    WpFounds *found = &question->answer->found;
    WP_FOR_EACH (name, &names->found)
        name->doubts |= question->doubts;
    wp_ranking_finish(names, task, limit, found);
}
