/* Finds the nearest places of a kind, and narrows a search by qualities, a time or an area. */
#pragma once
#include "search/parse/kind.h"
#include "search/task.h"

WpCategoryTest wp_task_category_test(WpTask *task);

/* A search's filter with more tests. It starts as {0}. */
typedef struct {
    WpQuery own;
    WpFilter *last; /* of its own tests, which the search's follow */
    WpParameters parameters;
    WpCategories categories;
} WpNarrowing;

/* Changes the task's filter to one that also has what the parsed kind asks for, within the area unless that is NULL. */
void wp_narrow(WpTask *task, const WpParsedKind *parsed, const WpFound *area, WpNarrowing *narrowing);
void wp_narrowing_clear(WpNarrowing *narrowing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpNarrowing, wp_narrowing_clear)

/* Appends the nearest places that pass the task's filter, each as a copy of `model`. */
void wp_find_nearest(const WpTask *task, const WpOrigin *start, const WpFound *model, WpFounds *answers);

/* The search's origin, or else a point among the dataset's places. */
WpOrigin wp_task_start(const WpTask *task);
