/* The same distances as api/hive.sql, and point in polygon. */
#include "geo/sphere.h"
#include "index/sql/private.h"
#include <math.h>

#define MILE_M 1609.344
#define ROUGH_RADIUS_KM 6371

/* False if one is NULL or not a number. The function's result is then NULL. */
static bool read_numbers(sqlite3_value **arguments, int count, double *numbers)
{
    for (int i = 0; i < count; i++)
        if (!wp_sql_number(arguments[i], &numbers[i])) return false;
    return true;
}

/* With a fifth argument, whether the distance is less than that. */
static void miles(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double n[5] = {0};
    if (!read_numbers(arguments, count, n)) return;
    const double distance = wp_distance_m(n[0], n[1], n[2], n[3]) / MILE_M;
    if (count == 5)
        sqlite3_result_int(context, distance < n[4]);
    else
        sqlite3_result_double(context, distance);
}

static void rough_distance(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double n[4] = {0};
    if (!read_numbers(arguments, count, n)) return;
    const double across = (n[3] - n[1]) * WP_DEGREE * cos((n[0] + n[2]) * WP_DEGREE / 2),
                 along = (n[2] - n[0]) * WP_DEGREE;
    sqlite3_result_double(context, ROUGH_RADIUS_KM * sqrt(across * across + along * along));
}

static void point_in_polygon(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    WpSqlRun *run = sqlite3_user_data(context);
    const char *name = (const char *)sqlite3_value_text(arguments[2]);
    double n[2];
    if (!name || !read_numbers(arguments, 2, n)) return;
    WpRegions *regions = g_hash_table_lookup(run->regions, name);
    if (!regions) {
        regions = run->catalog->regions->open(run->catalog->regions, name, run->deadline, &run->error);
        if (!regions) {
            sqlite3_result_error_code(context, SQLITE_ERROR);
            return;
        }
        g_hash_table_insert(run->regions, g_strdup(name), regions);
    }
    const uint32_t region = wp_regions_first_at(regions, n[0], n[1]);
    if (region != WP_NO_REGION) sqlite3_result_text(context, wp_regions_label(regions, region), -1, SQLITE_STATIC);
}

void wp_sql_add_functions(sqlite3 *db, WpSqlRun *run)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    sqlite3_create_function(db, "dist", 4, flags, NULL, miles, NULL, NULL);
    sqlite3_create_function(db, "near", 5, flags, NULL, miles, NULL, NULL);
    sqlite3_create_function(db, "udf_rough_distance", 4, flags, NULL, rough_distance, NULL, NULL);
    sqlite3_create_function(db, "pip", 3, flags, run, point_in_polygon, NULL, NULL);
}
