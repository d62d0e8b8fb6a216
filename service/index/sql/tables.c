/* Each layer of a dataset as a virtual table, and the table function `nearby`. Both list rows of the index, as runs. */
#include "codec/geojson.h"
#include "codec/geometry.h"
#include "index/queries.h"
#include "index/sql/private.h"
#include <math.h>
#include <stdlib.h>

#define PLACE_COLUMNS "kind TEXT, id INTEGER, lat REAL, lon REAL, name TEXT, search TEXT, tags TEXT"
/* `SELECT *` leaves these out, since a shape can take megabytes. A column hides an alias of its name, so they are not
 * called `category` and `shape`. */
#define HIDDEN_COLUMNS "best_category TEXT HIDDEN, shape_wkt TEXT HIDDEN"
enum {
    KIND,
    ID,
    LAT,
    LON,
    NAME,
    SEARCH,
    TAGS,
    DISTANCE,
    FIRST_ARGUMENT,
    ARGUMENTS = 4,
    CATEGORY = FIRST_ARGUMENT + ARGUMENTS,
    SHAPE
};
G_STATIC_ASSERT((int)TAGS == WP_SQL_TAGS_COLUMN);
enum { BOUNDS_MAX = 7 };

typedef struct {
    sqlite3_vtab base;
    WpSqlRun *run;
    WpIndex *index; /* NULL for `nearby`, unless a dataset has that name too */
    bool is_nearby;
} Table;

typedef struct {
    const WpBatch *batch;
    uint32_t first, end;
} Run;

typedef struct {
    sqlite3_vtab_cursor base;
    Run *runs; /* from SQLite's allocator, so that they count toward its limit */
    size_t count, capacity, at;
    bool out_of_memory, has_origin;
    WpOrigin origin;
    WpBytes text;
} Cursor;

typedef struct {
    WpScanVisitor visitor;
    Cursor *cursor;
    bool singly; /* a run for each row */
} Lister;

static WpIndex *find_index(const WpSqlCatalog *catalog, const char *name)
{
    for (size_t i = 0; name && i < catalog->index_count; i++)
        if (g_ascii_strcasecmp(wp_index_layer(catalog->indexes[i])->name, name) == 0) return catalog->indexes[i];
    return NULL;
}

static int connect_table(sqlite3 *db, void *data, int count G_GNUC_UNUSED, const char *const *words, sqlite3_vtab **out,
                         char **message G_GNUC_UNUSED)
{
    WpSqlRun *run = data;
    WpIndex *index = find_index(run->catalog, words[0]);
    const bool is_nearby = g_str_equal(words[0], "nearby");
    const int status =
        sqlite3_declare_vtab(db, !is_nearby ? "CREATE TABLE x (" PLACE_COLUMNS ", " HIDDEN_COLUMNS ")"
                                            : "CREATE TABLE x (" PLACE_COLUMNS ", distance_m REAL, dataset HIDDEN,"
                                              " from_lat HIDDEN, from_lon HIDDEN, metres HIDDEN, " HIDDEN_COLUMNS ")");
    if (status == SQLITE_OK)
        *out = g_memdup2(&(Table){.run = run, .index = index, .is_nearby = is_nearby}, sizeof(Table));
    return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

/* The plan's number. Bounds on lat and lon become a box, and each has four bits: the edges that it sets. */
enum { WEST = 1, SOUTH = 2, EAST = 4, NORTH = 8, BY_ID = 1 << 28, DESCENDING = 1 << 29, NEARBY = 1 << 30 };

static bool has_arguments(const sqlite3_index_info *plan)
{
    for (int i = 0; i < plan->nConstraint; i++)
        if (plan->aConstraint[i].iColumn >= FIRST_ARGUMENT && plan->aConstraint[i].iColumn < CATEGORY) return true;
    return false;
}

static int plan_nearby(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    unsigned given = 0, usable = 0;
    for (int i = 0; i < plan->nConstraint; i++) {
        const int argument = plan->aConstraint[i].iColumn - FIRST_ARGUMENT;
        if (argument < 0 || argument >= ARGUMENTS || plan->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
        given |= 1U << argument;
        if (!plan->aConstraint[i].usable || usable & 1U << argument) continue;
        usable |= 1U << argument;
        plan->aConstraintUsage[i] = (struct sqlite3_index_constraint_usage){argument + 1, true};
    }
    plan->idxNum = NEARBY;
    plan->estimatedCost = (double)(plan->estimatedRows = 50);
    if (given + 1 == 1U << ARGUMENTS) return usable == given ? SQLITE_OK : SQLITE_CONSTRAINT;
    table->zErrMsg = sqlite3_mprintf("nearby takes a dataset's name, lat, lon and metres");
    return SQLITE_ERROR;
}

/* For GROUP BY id the places are sorted here. Otherwise a spatial join would sort every pair, which can be far more.
 * They must really be in order: SQLite asks only for groups, but then trusts them for an equal ORDER BY. */
static unsigned plan_order(const WpLayerInfo *layer, sqlite3_index_info *plan)
{
    const struct sqlite3_index_orderby *terms = plan->aOrderBy;
    const bool one_kind =
        wp_manifest_is_table(layer->manifest) || (g_str_equal(layer->manifest->objects, "nodes") && !layer->has_shapes);
    if (!plan->nOrderBy || sqlite3_vtab_distinct(plan) != 1) return 0;
    const bool kind_first = plan->nOrderBy > 1 && terms[0].iColumn == KIND && terms[0].desc == terms[1].desc;
    plan->orderByConsumed = terms[kind_first].iColumn == ID && (one_kind || kind_first);
    return !plan->orderByConsumed ? 0 : terms[0].desc ? BY_ID | DESCENDING : BY_ID;
}

static int plan_query(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const Table *table = (Table *)base;
    if (!table->index || (table->is_nearby && has_arguments(plan))) return plan_nearby(base, plan);
    const WpLayerInfo *layer = wp_index_layer(table->index);
    unsigned bounds = 0, code = 0;
    for (int i = 0; i < plan->nConstraint && bounds < BOUNDS_MAX; i++) {
        const int column = plan->aConstraint[i].iColumn, op = plan->aConstraint[i].op;
        const bool low =
            op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_EQ;
        const bool high =
            op == SQLITE_INDEX_CONSTRAINT_LE || op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_EQ;
        if (!plan->aConstraint[i].usable || (column != LAT && column != LON) || (!low && !high)) continue;
        code |= (unsigned)((low * WEST | high * EAST) << (column == LAT)) << 4 * bounds;
        plan->aConstraintUsage[i].argvIndex = (int)++bounds;
    }
    plan->idxNum = (int)(code | plan_order(layer, plan));
    plan->estimatedCost = (double)(plan->estimatedRows = (int64_t)(layer->rows >> 2 * bounds) + 1);
    return SQLITE_OK;
}

static void take_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                      uint32_t count)
{
    Cursor *cursor = ((Lister *)visitor)->cursor;
    if (!cursor->runs || cursor->count + count > cursor->capacity) {
        const size_t capacity = 2 * (cursor->count + count) + 1;
        Run *grown = sqlite3_realloc64(cursor->runs, capacity * sizeof *grown);
        cursor->out_of_memory |= !grown;
        if (!grown) return;
        cursor->runs = grown;
        cursor->capacity = capacity;
    }
    for (uint32_t i = 0; i < count; i++) {
        Run *last = cursor->count ? &cursor->runs[cursor->count - 1] : NULL;
        if (last && !((Lister *)visitor)->singly && last->end == rows[i] && last->batch == batch)
            last->end++;
        else
            cursor->runs[cursor->count++] = (Run){.batch = batch, .first = rows[i], .end = rows[i] + 1};
    }
}

static void narrow_to_box(unsigned code, int count, sqlite3_value **values, WpQuery *query)
{
    double edges[] = {-180, -90, 180, 90}, number;
    for (int i = 0; i < count; i++, code >>= 4)
        for (int edge = 0; edge < 4 && wp_sql_number(values[i], &number); edge++)
            if (code >> edge & 1) edges[edge] = edge < 2 ? MAX(edges[edge], number) : MIN(edges[edge], number);
    WpFilter *box = wp_filter_new(WP_FILTER_BOX);
    if (edges[0] <= edges[2] && edges[1] <= edges[3])
        box->extent = wp_extent_from_degrees(edges[0], edges[1], edges[2], edges[3]);
    wp_filter_add(query->filter, box);
}

/* Sets *index to NULL where an argument is NULL, which matches nothing. */
static bool narrow_to_circle(const WpSqlCatalog *catalog, sqlite3_value **values, WpIndex **index, WpQuery *query,
                             GError **error)
{
    double lat, lon, metres;
    for (int i = 0; i < ARGUMENTS; i++)
        if (sqlite3_value_type(values[i]) == SQLITE_NULL) return true;
    const char *name = (const char *)sqlite3_value_text(values[0]);
    *index = find_index(catalog, name);
    if (!*index)
        return wp_fail(error, WP_ERROR_INVALID, "nearby: there is no dataset named \"%.60s\"", name ? name : "");
    if (!wp_sql_number(values[1], &lat) || !wp_sql_number(values[2], &lon) || !wp_sql_number(values[3], &metres) ||
        fabs(lat) > 90 || fabs(lon) > 180 || metres < 0)
        return wp_fail(error, WP_ERROR_INVALID,
                       "nearby: after the dataset, give lat, lon and metres, as numbers in range");
    query->origin = wp_origin_at(lon, lat);
    query->radius_mm = wp_radius_mm(metres * (1 + 1e-15)); /* 25 * 1609.344 must not fall a hair short */
    return true;
}

static int compare_places(const void *left, const void *right, void *code)
{
    const Run *a = *(int *)code & DESCENDING ? right : left, *b = *(int *)code & DESCENDING ? left : right;
    const int kinds = (int)wp_batch_kind(a->batch, a->first) - (int)wp_batch_kind(b->batch, b->first);
    return kinds ? kinds : wp_batch_id(a->batch, a->first) < wp_batch_id(b->batch, b->first) ? -1 : 1;
}

static int begin_rows(sqlite3_vtab_cursor *base, int code, const char *unused G_GNUC_UNUSED, int count,
                      sqlite3_value **values)
{
    Cursor *cursor = (Cursor *)base;
    const Table *table = (Table *)base->pVtab;
    WpSqlRun *run = table->run;
    WpIndex *index = code & NEARBY ? NULL : table->index;
    g_auto(WpQuery) query = wp_query_of_all();
    cursor->count = cursor->at = 0;
    if (index)
        narrow_to_box(code, count, values, &query);
    else if (!narrow_to_circle(run->catalog, values, &index, &query, &run->error))
        return SQLITE_ERROR;
    cursor->origin = query.origin;
    cursor->has_origin = code & NEARBY;
    Lister lister = {.visitor = {.take_rows = take_rows}, .cursor = cursor, .singly = code & BY_ID};
    if (index && !wp_index_scan(index, &query, &lister.visitor, run->deadline, &run->error)) return SQLITE_ERROR;
    if (code & BY_ID && cursor->count) qsort_r(cursor->runs, cursor->count, sizeof(Run), compare_places, &code);
    return cursor->out_of_memory ? SQLITE_NOMEM : SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    Cursor *cursor = (Cursor *)base;
    Run *run = &cursor->runs[cursor->at];
    cursor->at += ++run->first == run->end;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((Cursor *)base)->at == ((Cursor *)base)->count;
}

static void read_tags(WpSqlRun *run, const WpBatch *batch, uint32_t row, sqlite3_context *result)
{
    WpSqlLatestTags *latest = &run->latest_tags;
    wp_sql_tally_row(&run->order, batch, row);
    if (latest->batch != batch || latest->row != row) {
        latest->batch = batch;
        latest->row = row;
        latest->json.size = 0;
        wp_feature_add_tags(&latest->json, batch, row);
    }
    /* SQLite keeps the NUL if it counts the bytes itself, and need not copy the text again to add one. */
    sqlite3_result_text(result, wp_bytes_text(&latest->json), -1, SQLITE_TRANSIENT);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    Cursor *cursor = (Cursor *)base;
    const WpBatch *batch = cursor->runs[cursor->at].batch;
    const uint32_t row = cursor->runs[cursor->at].first;
    const WpPoint point = batch->points[row];
    if (column > TAGS && !((Table *)base->pVtab)->is_nearby) column += CATEGORY - DISTANCE;
    if (column == CATEGORY) sqlite3_result_text(result, wp_batch_category(batch, row).data, -1, SQLITE_STATIC);
    if (column == SHAPE && wp_batch_shape(batch, row)) {
        cursor->text.size = 0;
        wp_wkt_add(&cursor->text, wp_batch_shape(batch, row));
        sqlite3_result_text(result, cursor->text.data, (int)cursor->text.size, SQLITE_TRANSIENT);
    }
    if (column == KIND) sqlite3_result_text(result, wp_kind_name(wp_batch_kind(batch, row)), -1, SQLITE_STATIC);
    if (column == ID) sqlite3_result_int64(result, wp_batch_id(batch, row));
    if (column == LAT || column == LON)
        sqlite3_result_double(result, wp_degrees(column == LAT ? point.lat_e7 : point.lon_e7));
    if (column == DISTANCE && cursor->has_origin)
        sqlite3_result_double(result, (double)wp_batch_distance_mm(batch, row, &cursor->origin) / 1000);
    if (column == NAME || column == SEARCH) {
        const WpSpan text = column == NAME ? wp_batch_tag(batch, row, batch->name_key) : wp_batch_search(batch, row);
        sqlite3_result_text(result, text.data, (int)text.size, SQLITE_STATIC);
    }
    if (column == TAGS) read_tags(((Table *)base->pVtab)->run, batch, row, result);
    return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const Run run = ((Cursor *)base)->runs[((Cursor *)base)->at];
    *rowid =
        (int64_t)((uint64_t)wp_batch_id(run.batch, run.first) * WP_KIND_COUNT + wp_batch_kind(run.batch, run.first));
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_vtab_cursor **cursor)
{
    *cursor = g_malloc0(sizeof(Cursor));
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    sqlite3_free(((Cursor *)base)->runs);
    wp_bytes_clear(&((Cursor *)base)->text);
    g_free(base);
    return SQLITE_OK;
}

void wp_sql_add_tables(sqlite3 *db, WpSqlRun *run)
{
    /* With no xCreate, a module is a table of its own name. */
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xBestIndex = plan_query,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = begin_rows,
                                          .xNext = next_row,
                                          .xEof = is_at_end,
                                          .xColumn = read_column,
                                          .xRowid = read_rowid};
    sqlite3_create_module(db, "nearby", &module, run);
    for (size_t i = 0; i < run->catalog->index_count; i++)
        sqlite3_create_module(db, wp_index_layer(run->catalog->indexes[i])->name, &module, run);
}
