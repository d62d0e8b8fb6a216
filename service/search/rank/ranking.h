/* Keeps the best answers so far, each real place once, and tells a look-up how good an entry must be to matter. */
#pragma once
#include "search/rank/doubts.h"
#include "search/task.h"

/* A score is the fit times this, and an entry's bonus. */
#define WP_FIT_WEIGHT 10.0F

/* It starts as {0}. */
typedef struct {
    WpFounds found; /* the best first */
    float best_fit;
} WpRanking;

static inline void wp_ranking_clear(WpRanking *ranking)
{
    wp_vector_clear(&ranking->found);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpRanking, wp_ranking_clear)

/* No score up to this can be among the answers. */
float wp_ranking_floor(const WpRanking *ranking, const WpTask *task);

/* Gives the answer its score, and keeps it if it is good enough. */
void wp_ranking_offer(WpRanking *ranking, const WpTask *task, WpFound *found, float bonus);

/* The best answer that has none of these doubts, or NULL. */
const WpFound *wp_ranking_best(const WpRanking *ranking, unsigned doubts);

/* Appends the best to the answers, up to so many in all. */
void wp_ranking_finish(WpRanking *ranking, const WpTask *task, size_t limit, WpFounds *answers);

/* Appends it, with its address, distance and confidence, unless the search refuses it or it is there already. */
void wp_answers_add(WpFounds *answers, const WpTask *task, WpFound found);
