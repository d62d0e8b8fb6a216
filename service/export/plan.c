#include "export/plan.h"
#include "base/text.h"
#include "export/filters.h"
#include "model/filter_parameters.h"
#include "model/names.h"

static const struct {
    const char *name, *members;
} destinations[WP_TO_END] = {{"hive", "format codec partition_by buckets"}, {"postgresql", "mode"}, {"hbase", ""}};

static const char *const mode_names[WP_MODE_END] = {NULL, "insert", "update", "upsert"};

static bool read_target(WpExportPlan *plan, json_t *request, const WpExportTargets *targets, GError **error)
{
    for (plan->to = 0; g_strcmp0(destinations[plan->to].name, wp_json_text(request, "to")) != 0;)
        if (++plan->to == WP_TO_END)
            return wp_fail(error, WP_ERROR_INVALID,
                           "to: give hive, postgresql or hbase, as in {\"to\": \"hive\", \"table\": \"cafes\"}");
    const char *name = destinations[plan->to].name, *member;
    const void *servers[WP_TO_END] = {targets->hive, targets->postgresql, targets->hbase};
    if (!servers[plan->to]) return wp_fail(error, WP_ERROR_INVALID, "to: this service was started without --%s", name);
    g_auto(WpBytes) members = {0};
    wp_bytes_add_text(&members, "to table replace columns ");
    wp_filter_parameters_add_names(&members);
    wp_bytes_printf(&members, "lat lon radius geometry %s", destinations[plan->to].members);
    json_t *value;
    json_object_foreach (request, member, value) {
        if (!*member || !wp_words_contain(wp_bytes_text(&members), member))
            return wp_fail(error, WP_ERROR_INVALID, "%.60s: an export to %s has no such member; it takes %s", member,
                           name, members.data);
        if (wp_words_contain("table format codec partition_by mode", member) && !json_is_string(value))
            return wp_fail(error, WP_ERROR_INVALID, "%s: give a string", member);
    }
    return true;
}

static bool read_table(WpExportPlan *plan, const json_t *request, GError **error)
{
    const json_t *replace = json_object_get(request, "replace");
    if (replace && !json_is_boolean(replace)) return wp_fail(error, WP_ERROR_INVALID, "replace: give true or false");
    plan->replace = json_is_true(replace);
    plan->table = wp_json_text(request, "table");
    if (!plan->table) return wp_fail(error, WP_ERROR_INVALID, "table: name the table to write");
    if (plan->to == WP_TO_HBASE && wp_words_contain("namespaces status version", plan->table))
        return wp_fail(error, WP_ERROR_INVALID, "table: HBase's gateway has a route called %s: choose another name",
                       plan->table);
    const char *dot = plan->to == WP_TO_POSTGRESQL ? strchr(plan->table, '.') : NULL;
    g_autofree char *schema = dot ? g_strndup(plan->table, dot - plan->table) : NULL;
    if (schema && g_str_has_prefix(schema, "pg_"))
        return wp_fail(error, WP_ERROR_INVALID, "table: schemas that begin with pg_ are PostgreSQL's own");
    return (!schema || wp_name_check("table", schema, error)) &&
           wp_name_check("table", dot ? dot + 1 : plan->table, error);
}

static bool read_mode(WpExportPlan *plan, const json_t *request, GError **error)
{
    while (g_strcmp0(mode_names[plan->mode], wp_json_text(request, "mode")) != 0)
        if (++plan->mode == WP_MODE_END) return wp_fail(error, WP_ERROR_INVALID, "mode: give insert, update or upsert");
    return !plan->replace || plan->mode == WP_MODE_CREATE ||
           wp_fail(error, WP_ERROR_INVALID,
                   "mode: it changes the table's rows, and replace drops the table: give only one");
}

static bool read_layout(WpExportPlan *plan, const json_t *request, GError **error)
{
    const json_int_t buckets = wp_json_integer(request, "buckets");
    if (json_object_get(request, "buckets") && (buckets < 1 || buckets > WP_BUCKETS_MAX))
        return wp_fail(error, WP_ERROR_INVALID, "buckets: give a whole number from 1 to %d", WP_BUCKETS_MAX);
    plan->buckets = buckets;
    const char *wanted = wp_json_text(request, "partition_by");
    if (g_strcmp0(wanted, "kind") == 0) plan->partition_by = wanted;
    WP_FOR_EACH (column, &plan->columns)
        if (g_strcmp0(wanted, column->name) == 0 || (!plan->partition_by && g_strcmp0(wanted, column->tag) == 0))
            plan->partition_by = column->name;
    return !wanted || plan->partition_by ||
           wp_fail(error, WP_ERROR_INVALID, "partition_by: give kind, or one of the names in columns, not \"%.60s\"",
                   wanted);
}

/* PostgreSQL has its own column for the geometry. */
static bool add_shape_column(WpExportPlan *plan, GError **error)
{
    g_auto(WpQuery) query = wp_query_of_all();
    const char *layer = wp_parameters_find(&plan->filters, "layer");
    if (layer) query.layer = wp_layer_named(layer);
    return wp_query_set_geometry(&query, wp_parameters_find(&plan->filters, "geometry"), error) &&
           (!query.with_shapes || plan->to == WP_TO_POSTGRESQL || wp_export_columns_add_shape(&plan->columns, error));
}

bool wp_export_plan_read(WpExportPlan *plan, json_t *request, const WpExportTargets *targets, GError **error)
{
    plan->request = json_incref(request);
    return read_target(plan, request, targets, error) && read_table(plan, request, error) &&
           wp_export_columns_read(json_object_get(request, "columns"), &plan->columns, error) &&
           read_mode(plan, request, error) && read_layout(plan, request, error) &&
           wp_hive_format_find(wp_json_text(request, "format"), wp_json_text(request, "codec"), &plan->format,
                               &plan->codec, error) &&
           wp_export_filters_read(request, &plan->filters, error) && add_shape_column(plan, error);
}

void wp_export_plan_clear(WpExportPlan *plan)
{
    wp_export_columns_clear(&plan->columns);
    wp_parameters_clear(&plan->filters);
    json_decref(plan->request);
}
