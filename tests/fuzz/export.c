/* The body of a request for an export, a NUL, and a tag's value for its typed columns. No server is asked. */
#include "base/text.h"
#include "export/filters.h"
#include "export/plan.h"
#include "fuzz.h"

/* These names go between the quotes of three languages. */
static void check_fit_for_a_statement(const char *name)
{
    g_assert(*name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")]);
}

/* What a conversion writes is already in its type's form. */
static void check_conversion(const WpExportColumnType *type, WpSpan value)
{
    g_auto(WpBytes) once = {0}, twice = {0};
    if (!type->convert(value, &once)) return;
    g_assert(type->convert(wp_bytes_span(&once), &twice) && wp_span_equal(wp_bytes_span(&once), wp_bytes_span(&twice)));
}

static void read_plan(json_t *request, WpSpan value)
{
    /* A plan only asks whether each server was named. */
    static max_align_t named;
    const WpExportTargets servers = {.hive = (void *)&named, .postgresql = (void *)&named, .hbase = (void *)&named};
    g_auto(WpExportPlan) plan = {0};
    g_autoptr(GError) error = NULL;
    const bool read = wp_export_plan_read(&plan, request, &servers, &error);
    if (!check_outcome(read, error)) return;
    g_assert(plan.format && plan.codec && plan.buckets <= WP_BUCKETS_MAX);
    check_fit_for_a_statement(plan.table);
    if (plan.partition_by) check_fit_for_a_statement(plan.partition_by);
    WP_FOR_EACH (column, &plan.columns) {
        check_fit_for_a_statement(column->name);
        if (column->type->convert && wp_text_is_clean(value)) check_conversion(column->type, value);
    }
}

static void read_filters(json_t *request)
{
    json_object_del(request, "within"); /* it needs stored regions, which the query target has */
    g_auto(WpQuery) query = wp_query_of_all();
    g_autoptr(GError) error = NULL;
    WpParameters filters = {0};
    const bool read = wp_export_filters_read(request, &filters, &error) &&
                      wp_export_filters_apply(&filters, &query, NULL, NULL, &error);
    wp_parameters_clear(&filters);
    check_outcome(read, error);
}

static void run(WpSpan input)
{
    g_autofree char *body = take_text(&input);
    g_autoptr(json_t) request = wp_json_parse(wp_span_of_text(body), NULL);
    if (!request) return;
    read_plan(request, input);
    read_filters(request);
}

#define JSON(...) #__VA_ARGS__ "\0"

static void add_seeds(GPtrArray *seeds)
{
    /* clang-format off */
    add_seed(seeds, SPAN(JSON({"to":"hive","table":"a","format":"orc","codec":"zstd","buckets":4,"partition_by":"a:b",
                               "columns":{"a:b":"int","c":"bigint","d":"double"},"replace":true}) " -12"));
    add_seed(seeds, SPAN(JSON({"to":"postgresql","table":"s.t","mode":"upsert","tag":["a=b,c","d"],"q":"e",
                               "columns":{"o":{"tag":"x y","type":"date"}}}) "2024-02-29"));
    add_seed(seeds, SPAN(JSON({"to":"hbase","table":"t","columns":{"b":"boolean","s":"string"},"bbox":[0,0,1.5,2],
                               "where":"a<1","lat":1,"lon":"2","radius":"5km"}) "Yes"));
    /* clang-format on */
}

const Target export_target = {.name = "export", .run = run, .add_seeds = add_seeds};
