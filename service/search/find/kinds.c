#include "search/find/kinds.h"
#include "base/number.h"
#include "codec/geojson.h"
#include "index/queries.h"
#include "model/filter_parameters.h"
#include "model/importance.h"
#include "search/parse/kind_filter.h"
#include "search/rank/ranking.h"
#include "world/zones.h"

enum { ROWS_MAX = 2000 };

static bool has_category(void *context, WpCategory category)
{
    const WpTask *task = context;
    const WpDatasets *datasets = task->search.datasets;
    bool is_there = false;
    for (unsigned i = 0; i < datasets->count && !is_there; i++)
        if (!(task->search.layers & 1U << WP_LAYER_PLACES) || !wp_task_goes_on(task) ||
            !wp_index_has_category(datasets->of[i].indexes[WP_LAYER_PLACES], category, &is_there, task->meter,
                                   task->error))
            return false;
    return is_there;
}

WpCategoryTest wp_task_category_test(WpTask *task)
{
    return (WpCategoryTest){has_category, task};
}

/* The middle of the stored order lies among the places, whereas that of their box may be at sea. */
WpOrigin wp_task_start(const WpTask *task)
{
    if (task->search.origin) return *task->search.origin;
    WpPoint middle;
    const bool is_found =
        wp_task_goes_on(task) && wp_index_middle(task->search.datasets->of[0].indexes[WP_LAYER_PLACES], &middle,
                                                 task->search.deadline, task->error);
    return wp_origin_of(is_found ? middle : (WpPoint){0});
}

static void add_time(const WpTask *task, const WpTypedTime *time, const WpFound *area, WpParameters *parameters)
{
    const WpTimeParameters *given = &task->search.time;
    const WpOrigin start = wp_task_start(task);
    GTimeZone *here = wp_zone_rules(wp_zone_at(area ? area->point : wp_box_centre(start.box)));
    g_autoptr(GTimeZone) zone = given->zone ? g_time_zone_new_identifier(given->zone)
                                : here      ? g_time_zone_ref(here)
                                            : NULL;
    g_autoptr(GDateTime) today = zone ? g_date_time_new_now(zone) : g_date_time_new_now_utc();
    g_autofree char *value = wp_typed_time_value(time, today);
    wp_parameters_add(parameters, "open_at", value);
}

/* A town that is only a node has a square around it. */
static void add_area(const WpFound *area, WpNarrowing *narrowing)
{
    const WpShape *shape = wp_batch_shape(area->hit.batch, area->hit.row);
    g_auto(WpBytes) text = {0};
    if (shape && wp_shape_has_area(shape)) {
        wp_feature_add_id(&text, area->hit.batch, area->hit.row);
        wp_parameters_add(&narrowing->parameters, "within", wp_bytes_text(&text));
        WpFilter *within = wp_filter_new(WP_FILTER_WITHIN);
        within->extent = (WpExtent){.boxes = {shape->box}, .count = 1};
        within->regions = wp_regions_of_shape("", shape);
        wp_filter_add(narrowing->own.filter, within);
        return;
    }
    const WpOrigin centre = wp_origin_of(area->point);
    const WpExtent extent =
        wp_extent_around(&centre, wp_importance(area->hit.batch, area->hit.row, area->layer).reach_mm);
    const WpBox box = extent.boxes[0], other = extent.boxes[extent.count - 1];
    const int32_t edges[] = {MAX(box.west, other.west), box.south, MIN(box.east, other.east), box.north};
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++) {
        if (i) wp_bytes_add_byte(&text, ',');
        wp_number_add_fixed(&text, edges[i], 7);
    }
    wp_parameters_add(&narrowing->parameters, "bbox", wp_bytes_text(&text));
}

static bool asks_what_is_open(const WpFilter *all)
{
    for (const WpFilter *test = all->children; test; test = test->next)
        if (test->type == WP_FILTER_OPEN) return true;
    return false;
}

void wp_narrow(WpTask *task, const WpParsedKind *parsed, const WpFound *area, WpNarrowing *narrowing)
{
    WpQuery *own = &narrowing->own;
    *own = wp_query_of_all();
    own->time_parameters = task->search.time;
    own->time_parameters.at = NULL;
    wp_parsed_kind_filter(parsed, task->text, &narrowing->categories, &narrowing->parameters);
    if (parsed->time.words && !asks_what_is_open(task->search.filter))
        add_time(task, &parsed->time, area, &narrowing->parameters);
    if (area) add_area(area, narrowing);
    WpFilterParser parser = {.all = own->filter, .time = &own->time_parameters};
    WP_FOR_EACH (parameter, &narrowing->parameters)
        if (!g_str_equal(parameter->name, "within") &&
            !(wp_task_goes_on(task) && wp_filter_parse(&parser, parameter->name, parameter->value, task->error)))
            return;
    if (!wp_task_goes_on(task) || !wp_query_set_time(own, task->error) || !own->filter->children) return;
    for (narrowing->last = own->filter->children; narrowing->last->next;)
        narrowing->last = narrowing->last->next;
    narrowing->last->next = task->search.filter->children;
    task->search.filter = own->filter;
}

void wp_narrowing_clear(WpNarrowing *narrowing)
{
    if (narrowing->last) narrowing->last->next = NULL;
    wp_query_clear(&narrowing->own);
    wp_parameters_clear(&narrowing->parameters);
    wp_vector_clear(&narrowing->categories);
}

static bool find_page(const WpSearch *search, const WpQuery *query, WpHits *hits, GError **error)
{
    if (search->find_nearest && search->origin) return search->find_nearest(search, query, hits, error);
    return wp_datasets_nearest(search->datasets, WP_LAYER_PLACES, query, hits, search->deadline, error);
}

void wp_find_nearest(const WpTask *task, const WpOrigin *start, const WpFound *model, WpFounds *answers)
{
    const WpSearch *search = &task->search;
    /* A few more than are needed, since some rows turn out to be one place. */
    WpQuery query = {.filter = (WpFilter *)search->filter,
                     .origin = *start,
                     .limit = search->limit + 2,
                     .after = {.distance_mm = -1},
                     .radius_mm = search->radius_mm && search->origin ? search->radius_mm : WP_ANYWHERE_MM};
    for (; answers->count < search->limit && query.limit <= ROWS_MAX && search->layers & 1U << WP_LAYER_PLACES;
         query.limit *= 4) {
        g_auto(WpHits) hits = {0};
        if (!wp_task_goes_on(task) || !find_page(search, &query, &hits, task->error)) return;
        for (size_t i = 0; i < wp_hits_count(&hits) && answers->count < search->limit; i++) {
            WpFound found =
                wp_found_of(wp_hits_at(&hits, i)->batch, wp_hits_at(&hits, i)->row, WP_LAYER_PLACES, WP_MATCH_PLACE);
            found.doubts = model->doubts;
            found.ignored = model->ignored;
            wp_answers_add(answers, task, found);
        }
        if (wp_hits_count(&hits) < query.limit) return;
        query.after = wp_hits_at(&hits, query.limit - 1)->key;
        query.after_dataset = wp_datasets_number_of(search->datasets, wp_hits_at(&hits, query.limit - 1)->batch);
    }
}
