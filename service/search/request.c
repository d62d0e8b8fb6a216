#include "search/request.h"

void wp_search_answer_clear(WpSearchAnswer *answer)
{
    wp_vector_clear(&answer->found);
    wp_vector_clear(&answer->categories);
    wp_vector_clear(&answer->ignored);
    g_free(answer->what);
    wp_parameters_clear(&answer->filter);
    wp_local_time_clear(&answer->time);
    WP_FOR_EACH (builder, &answer->made)
        wp_batch_builder_free(*builder);
    wp_vector_clear(&answer->made);
    g_free(answer->without_travel);
    *answer = (WpSearchAnswer){0};
}
