#include "geo/projection.h"
#include <math.h>
#include <proj.h>

struct WpProjection {
    PJ_CONTEXT *context;
    PJ *transform;
    bool is_angular;
};

WpProjection *wp_projection_new(const char *name, GError **error)
{
    g_autoptr(WpProjection) self = g_new0(WpProjection, 1);
    self->context = proj_context_create();
    proj_log_level(self->context, PJ_LOG_NONE);
    proj_context_set_enable_network(self->context, false);
    /* Any other form could name a file. */
    const bool is_code = g_ascii_strncasecmp(name, "EPSG:", strlen("EPSG:")) == 0 &&
                         g_ascii_string_to_unsigned(name + strlen("EPSG:"), 10, 1, 999999, NULL, NULL);
    PJ *by_the_book = is_code ? proj_create_crs_to_crs(self->context, name, "EPSG:4326", NULL) : NULL;
    /* Files have the east first, whatever order the system itself has. */
    if (by_the_book) self->transform = proj_normalize_for_visualization(self->context, by_the_book);
    PJ *source = by_the_book ? proj_create(self->context, name) : NULL;
    const PJ_TYPE type = source ? proj_get_type(source) : PJ_TYPE_UNKNOWN;
    self->is_angular = type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
    proj_destroy(source);
    proj_destroy(by_the_book);
    if (self->transform) return g_steal_pointer(&self);
    wp_error_set(error, WP_ERROR_INVALID, "crs: give a known code such as EPSG:3067, not \"%.40s\"", name);
    return NULL;
}

void wp_projection_free(WpProjection *projection)
{
    proj_destroy(projection->transform);
    proj_context_destroy(projection->context);
    g_free(projection);
}

bool wp_projection_is_angular(const WpProjection *projection)
{
    return projection->is_angular;
}

void wp_projection_apply(WpProjection *projection, WpGeometry *geometry)
{
    WP_FOR_EACH (position, &geometry->positions) {
        const PJ_COORD degrees =
            proj_trans(projection->transform, PJ_FWD, proj_coord(position->x, position->y, 0, HUGE_VAL));
        *position = (WpXy){degrees.xy.x, degrees.xy.y};
    }
}
