#include "codec/geometry.h"
#include "base/number.h"

#include <math.h>

/* The codes of OGC Simple Features. MULTI is added to one of the first three. */
enum { POINT = 1, LINE = 2, POLYGON = 3, MULTI = 3, COLLECTION = 7, HAS_SRID = 0x20000000 };
enum { DEPTH_MAX = 8 };

#define NO_WKB "its geometry is not well-known binary of points, lines and polygons"

static const char *const type_names[] = {NULL,         "Point",           "LineString",   "Polygon",
                                         "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"};

/* One polygon, line or point of a shape: the paths from `first` up to `end`. */
typedef struct {
    uint32_t type, first, end;
} Element;

static Element element_at(const WpShape *shape, uint32_t first)
{
    const WpPath *paths = shape->paths;
    if (paths[first].role == WP_PATH_LINE)
        return (Element){.type = paths[first].end - wp_path_start(paths, first) > 1 ? LINE : POINT,
                         .first = first,
                         .end = first + 1};
    Element polygon = {.type = POLYGON, .first = first, .end = first + 1};
    while (polygon.end < shape->path_count && paths[polygon.end].role == WP_PATH_HOLE)
        polygon.end++;
    return polygon;
}

/* The type of the whole shape. It also counts the elements. */
static uint32_t type_of(const WpShape *shape, uint32_t *count)
{
    uint32_t type = 0;
    *count = 0;
    for (Element element = {0}; element.end < shape->path_count; ++*count) {
        element = element_at(shape, element.end);
        type = !type || type == element.type ? element.type : COLLECTION;
    }
    return *count > 1 && type != COLLECTION ? type + MULTI : type;
}

static void add_wkb_type(WpBytes *out, uint32_t type, uint32_t srid)
{
    wp_bytes_add_byte(out, 1);
    wp_bytes_add_u32(out, srid ? type | HAS_SRID : type);
    if (srid) wp_bytes_add_u32(out, srid);
}

enum { POSITION_SIZE = 2 * sizeof(double) };

static inline char *put_wkb_position(char *at, WpPoint point)
{
    const double position[] = {wp_degrees(point.lon_e7), wp_degrees(point.lat_e7)};
    return mempcpy(at, position, sizeof position);
}

void wp_wkb_add_point(WpBytes *out, WpPoint point, uint32_t srid)
{
    add_wkb_type(out, POINT, srid);
    put_wkb_position(wp_bytes_extend(out, POSITION_SIZE), point);
}

void wp_wkb_add(WpBytes *out, const WpShape *shape, uint32_t srid)
{
    uint32_t count;
    const uint32_t type = type_of(shape, &count);
    const WpShapePoints points = wp_shape_points(shape);
    if (count > 1) {
        add_wkb_type(out, type, srid);
        wp_bytes_add_u32(out, count);
    }
    for (Element element = {0}; element.end < shape->path_count;) {
        element = element_at(shape, element.end);
        add_wkb_type(out, element.type, count > 1 ? 0 : srid);
        if (element.type == POLYGON) wp_bytes_add_u32(out, element.end - element.first);
        for (uint32_t path = element.first; path < element.end; path++) {
            const uint32_t start = wp_path_start(shape->paths, path), end = shape->paths[path].end;
            if (element.type != POINT) wp_bytes_add_u32(out, end - start);
            char *at = wp_bytes_extend(out, (end - start) * POSITION_SIZE);
            for (uint32_t i = start; i < end; i++)
                at = put_wkb_position(at, wp_shape_point(points, i));
        }
    }
}

/* Numbers are read in the byte order of the geometry that they belong to. */
static bool take(WpSpan *wkb, bool is_little_endian, void *value, size_t size)
{
    if (wkb->size < size) return false;
    memcpy(value, wkb->data, size);
    for (size_t i = 0; !is_little_endian && i < size; i++)
        ((char *)value)[i] = wkb->data[size - 1 - i];
    *wkb = wp_span_after(*wkb, size);
    return true;
}

/* The header of one geometry. */
typedef struct {
    bool is_little_endian;
    uint32_t type, extra_ordinates;
} Header;

/* ISO marks heights and measures by adding thousands to the type, and PostGIS by its highest bits. */
static bool read_header(WpSpan *wkb, Header *header)
{
    uint8_t order;
    uint32_t code, srid;
    if (!take(wkb, true, &order, 1) || order > 1 || !take(wkb, order, &code, sizeof code)) return false;
    const uint32_t number = code % HAS_SRID;
    *header = (Header){order, number % 1000, (code >> 31) + (code >> 30 & 1) + (number >= 1000) + (number >= 3000)};
    return number < 4000 && header->type && header->type <= COLLECTION &&
           (!(code & HAS_SRID) || take(wkb, order, &srid, sizeof srid));
}

static const char *read_path(WpSpan *wkb, Header header, WpPathRole role, WpGeometry *out)
{
    uint32_t count = 1;
    if ((header.type != POINT && !take(wkb, header.is_little_endian, &count, sizeof count)) ||
        count > wkb->size / (POSITION_SIZE + header.extra_ordinates * sizeof(double)))
        return NO_WKB;
    if (count > WP_SHAPE_POINTS_MAX - out->positions.count) return WP_TOO_MANY_POSITIONS;
    for (; count; count--) {
        WpXy position = {0};
        take(wkb, header.is_little_endian, &position.x, sizeof(double));
        take(wkb, header.is_little_endian, &position.y, sizeof(double));
        *wkb = wp_span_after(*wkb, header.extra_ordinates * sizeof(double));
        /* That is how an empty point is written. */
        if (header.type != POINT || !isnan(position.x)) wp_vector_push(&out->positions, position);
    }
    wp_geometry_end(out, role);
    return NULL;
}

static const char *read_geometry(WpSpan *wkb, unsigned depth, WpGeometry *out)
{
    Header header;
    uint32_t count = 1;
    if (depth > DEPTH_MAX || !read_header(wkb, &header) ||
        (header.type >= POLYGON && !take(wkb, header.is_little_endian, &count, sizeof count)))
        return NO_WKB;
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < count; i++)
        fault = header.type > POLYGON ? read_geometry(wkb, depth + 1, out)
                                      : read_path(wkb, header,
                                                  header.type != POLYGON ? WP_PATH_LINE
                                                  : i                    ? WP_PATH_HOLE
                                                                         : WP_PATH_OUTER,
                                                  out);
    return fault;
}

const char *wp_wkb_read_geometry(WpSpan wkb, WpGeometry *geometry)
{
    wp_geometry_reset(geometry);
    const char *fault = read_geometry(&wkb, 0, geometry);
    return fault ? fault : wkb.size ? NO_WKB : NULL;
}

bool wp_wkb_read(WpSpan wkb, WpPaths *paths)
{
    g_auto(WpGeometry) geometry = {0};
    wp_paths_reset(paths);
    if (wp_wkb_read_geometry(wkb, &geometry) || !geometry.paths.count || geometry.paths.items->role == WP_PATH_HOLE)
        return false;
    WP_FOR_EACH (path, &geometry.paths) {
        for (WpPoint point; paths->points.count < path->end; wp_vector_push(&paths->points, point)) {
            const WpXy position = geometry.positions.items[paths->points.count];
            if (!wp_point_from_degrees(position.x, position.y, &point)) return false;
        }
        wp_paths_end(paths, path->role);
    }
    return true;
}

static void add_position(WpBytes *out, WpPoint point, bool json)
{
    if (json) wp_bytes_add_byte(out, '[');
    wp_number_add_fixed(out, point.lon_e7, 7);
    wp_bytes_add_byte(out, json ? ',' : ' ');
    wp_number_add_fixed(out, point.lat_e7, 7);
    if (json) wp_bytes_add_byte(out, ']');
}

/* GeoJSON and WKT nest their coordinates alike, but for the brackets. */
static void add_coordinates(WpBytes *out, const WpShape *shape, Element element, bool json)
{
    const char open = json ? '[' : '(', close = json ? ']' : ')';
    const bool is_list = element.type != POINT || !json;
    if (element.type == POLYGON) wp_bytes_add_byte(out, open);
    for (uint32_t path = element.first; path < element.end; path++) {
        if (path > element.first) wp_bytes_add_byte(out, ',');
        if (is_list) wp_bytes_add_byte(out, open);
        for (uint32_t start = wp_path_start(shape->paths, path), i = start; i < shape->paths[path].end; i++) {
            if (i > start) wp_bytes_add_byte(out, ',');
            add_position(out, wp_shape_point(wp_shape_points(shape), i), json);
        }
        if (is_list) wp_bytes_add_byte(out, close);
    }
    if (element.type == POLYGON) wp_bytes_add_byte(out, close);
}

static void begin_text(WpBytes *out, uint32_t type, bool json)
{
    g_assert(type < G_N_ELEMENTS(type_names) && type_names[type]);
    if (json) wp_bytes_add_text(out, "{\"type\":\"");
    for (const char *at = type_names[type]; *at; at++)
        wp_bytes_add_byte(out, json ? *at : g_ascii_toupper(*at));
    wp_bytes_add_text(out, !json ? " " : type == COLLECTION ? "\",\"geometries\":" : "\",\"coordinates\":");
}

static void add_text(WpBytes *out, const WpShape *shape, bool json)
{
    uint32_t count;
    const uint32_t type = type_of(shape, &count);
    begin_text(out, type, json);
    if (count > 1) wp_bytes_add_byte(out, json ? '[' : '(');
    for (Element element = {0}; element.end < shape->path_count;) {
        if (element.end) wp_bytes_add_byte(out, ',');
        element = element_at(shape, element.end);
        if (type == COLLECTION) begin_text(out, element.type, json);
        add_coordinates(out, shape, element, json);
        if (type == COLLECTION && json) wp_bytes_add_byte(out, '}');
    }
    if (count > 1) wp_bytes_add_byte(out, json ? ']' : ')');
    if (json) wp_bytes_add_byte(out, '}');
}

void wp_geojson_add_shape(WpBytes *out, const WpShape *shape)
{
    add_text(out, shape, true);
}

void wp_wkt_add(WpBytes *out, const WpShape *shape)
{
    add_text(out, shape, false);
}

void wp_wkt_add_point(WpBytes *out, WpPoint point)
{
    wp_bytes_add_text(out, "POINT (");
    add_position(out, point, false);
    wp_bytes_add_byte(out, ')');
}
