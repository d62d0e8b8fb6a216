#include "world/hours/local_time.h"
#include "world/zones.h"

enum { YEAR_MIN = 1900, YEAR_MAX = 9000, ZONE_NAME_MAX = 64, DAY_SECONDS = 60 * WP_DAY_MINUTES };

static void set_minutes(WpLocalTime *time, int64_t seconds)
{
    time->day = (int)(seconds / DAY_SECONDS);
    time->minute = (int)(seconds % DAY_SECONDS / 60);
}

/* GLib would also take a file's path, an offset, or a rule such as XYZ5. */
static GTimeZone *open_zone(const char *name, GError **error)
{
    const bool is_name =
        g_str_equal(name, "UTC") || (strlen(name) <= ZONE_NAME_MAX && g_ascii_isupper(*name) && strchr(name, '/') &&
                                     !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/_+-")]);
    GTimeZone *zone = is_name ? g_time_zone_new_identifier(name) : NULL;
    if (!zone)
        wp_error_set(error, WP_ERROR_INVALID, "tz: give a time zone such as Europe/Helsinki, not \"%.60s\"", name);
    return zone;
}

bool wp_time_zone_check(const char *name, GError **error)
{
    g_autoptr(GTimeZone) zone = open_zone(name, error);
    return zone != NULL;
}

/* A time with no offset is read as UTC, which keeps its figures. */
static GDateTime *parse_time(const char *text, bool *has_offset)
{
    const size_t head = strlen("2026-03-02T18:30");
    if (strlen(text) < head || !g_str_is_ascii(text) || text[head - 3] != ':') return NULL;
    g_autofree char *full = g_strdup_printf("%.*s%s%s", (int)head, text, text[head] == ':' ? "" : ":00", text + head);
    g_strdelimit(full + head, " ", '+'); /* a + that was not escaped in the URL */
    *has_offset = strpbrk(full + head, "+-Z") != NULL;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    GDateTime *time = g_date_time_new_from_iso8601(full, utc);
    if (time && (g_date_time_get_year(time) < YEAR_MIN || g_date_time_get_year(time) > YEAR_MAX))
        g_clear_pointer(&time, g_date_time_unref);
    return time;
}

bool wp_local_time_resolve(WpLocalTime *time, const WpTimeParameters *parameters, GError **error)
{
    *time = (WpLocalTime){.has_holidays = parameters->has_holidays,
                          .holidays = parameters->holidays,
                          .regions = parameters->regions,
                          .is_utc = g_str_equal(parameters->at, "now")};
    if (parameters->zone && !(time->zone = open_zone(parameters->zone, error))) return false;
    g_autoptr(GDateTime) given = time->is_utc ? g_date_time_new_now_utc() : parse_time(parameters->at, &time->is_utc);
    if (!given)
        return wp_fail(error, WP_ERROR_INVALID, "%s: give a time such as 2026-03-02T18:30, or now, not \"%.40s\"",
                       parameters->name, parameters->at);
    set_minutes(time, g_date_time_to_unix(given) + (int64_t)WP_UNIX_EPOCH_DAY * DAY_SECONDS);
    return true;
}

GTimeZone *wp_local_time_zone(const WpLocalTime *time, WpPoint point)
{
    return time->zone ? time->zone : wp_zone_rules(wp_zone_at(point));
}

WpLocalTime wp_local_time_in(const WpLocalTime *time, GTimeZone *zone)
{
    WpLocalTime local = *time;
    local.zone = zone;
    local.is_utc = false;
    if (!time->is_utc) return local;
    const int64_t seconds = (int64_t)time->day * DAY_SECONDS + (int64_t)60 * time->minute;
    const int interval =
        g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds - (int64_t)WP_UNIX_EPOCH_DAY * DAY_SECONDS);
    set_minutes(&local, seconds + g_time_zone_get_offset(zone, interval));
    return local;
}

void wp_local_time_add(WpBytes *out, const WpLocalTime *time)
{
    GDate date = {0};
    g_date_set_julian(&date, time->day);
    wp_bytes_printf(out, "%04u-%02u-%02uT%02d:%02d", g_date_get_year(&date), g_date_get_month(&date),
                    g_date_get_day(&date), time->minute / 60, time->minute % 60);
}
