/* Members may come in any order, so what an object is shows only at its end. */
#include "codec/geojson_reader.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/property_keys.h"
#include "model/place.h"
#include <yajl/yajl_parse.h>

enum { DEPTH_MAX = 64, TOKEN_BYTES_MAX = 4 << 20, RECORD_SEPARATOR = 0x1e };

/* What a value is, by where it stands. */
typedef enum {
    SKIPPED,
    OBJECT,
    OBJECT_LIST,
    GEOMETRY,
    GEOMETRY_LIST,
    COORDINATES,
    PROPERTIES,
    PROPERTY,
    TYPE,
    ID,
    CRS
} Role;

/* The values of "type". Those of geometries are in the order of `types`. */
typedef enum {
    NO_TYPE,
    POINT,
    MULTI_POINT,
    LINE,
    MULTI_LINE,
    POLYGON,
    MULTI_POLYGON,
    COLLECTION,
    FEATURE,
    FEATURES,
    OTHER_TYPE
} Type;

static const struct {
    const char *name;
    unsigned height; /* how deep its coordinates are nested */
} types[OTHER_TYPE] = {
    {""},           {"Point", 1},        {"MultiPoint", 2},      {"LineString", 2}, {"MultiLineString", 3},
    {"Polygon", 3}, {"MultiPolygon", 4}, {"GeometryCollection"}, {"Feature"},       {"FeatureCollection"}};

/* An object or an array that is open. */
typedef struct {
    Role role, next; /* its own, and that of the next value in it */
    Type type;
    unsigned height, numbers; /* of coordinates */
    bool has_features, has_geometry;
    size_t first_path;
} Frame;

struct WpGeojsonReader {
    yajl_handle parser;
    WpFeatureCallback *take;
    void *context;
    size_t positions_max;
    GError *error;
    Frame frames[DEPTH_MAX + 1], *top;
    WpFeature feature;
    WpPropertyKeys keys;
    WpSpan key;
    WpBytes nested;
    double x;
    bool ring_is_first;
    uint64_t fed, bytes_since_token;
    char *crs;
};

static bool fail(WpGeojsonReader *self, WpErrorCode code, const char *what)
{
    return wp_fail(&self->error, code, "feature %" G_GUINT64_FORMAT ": %s", self->feature.number + 1, what);
}

static bool is_word(WpSpan text, const char *word)
{
    return text.size == strlen(word) && g_ascii_strncasecmp(text.data, word, text.size) == 0;
}

static bool add_property(WpGeojsonReader *self, WpSpan value)
{
    g_autofree char *repaired = wp_text_is_clean(value) ? NULL : g_utf8_make_valid(value.data, (gssize)value.size);
    wp_tags_add(&self->feature.tags, self->key, repaired ? wp_span_of_text(repaired) : value);
    return self->feature.tags.size <= WP_PLACE_TAGS_MAX ||
           fail(self, WP_ERROR_TOO_LARGE, "its properties are over the limit of 1 MiB");
}

/* Appends a token to the JSON text of a nested property, with the comma that it needs. */
static bool add_nested(WpGeojsonReader *self, WpSpan token, bool is_string)
{
    WpBytes *text = &self->nested;
    if (text->size && !strchr("[{:", text->data[text->size - 1]) && (is_string || !strchr("]}:", *token.data)))
        wp_bytes_add_byte(text, ',');
    g_autofree char *valid = is_string ? g_utf8_make_valid(token.data, (gssize)token.size) : NULL;
    if (valid)
        wp_json_add_string(text, wp_span_of_text(valid));
    else
        wp_bytes_add(text, token.data, token.size);
    return text->size <= WP_PLACE_TAGS_MAX || fail(self, WP_ERROR_TOO_LARGE, "a property is over the limit of 1 MiB");
}

static bool add_coordinate(WpGeojsonReader *self, WpSpan text)
{
    WpGeometry *geometry = &self->feature.geometry;
    double value = 0;
    if (self->top->numbers < 2 && !wp_number_parse(text, &value)) self->feature.fault = "a coordinate is not a number";
    if (self->top->numbers++ == 1) wp_vector_push(&geometry->positions, (WpXy){self->x, value});
    self->x = value;
    return geometry->positions.count <= self->positions_max ||
           wp_fail(&self->error, WP_ERROR_TOO_LARGE,
                   "feature %" G_GUINT64_FORMAT " has over %zu vertices, which is the limit: simplify it",
                   self->feature.number + 1, self->positions_max);
}

/* The old form of GeoJSON could name a system, as in urn:ogc:def:crs:EPSG::3067. */
static bool note_crs(WpGeojsonReader *self, WpSpan text)
{
    g_autofree char *name = g_strndup(text.data, text.size);
    const char *code = strstr(name, "EPSG") ? strrchr(g_strdelimit(name, "/", ':'), ':') : NULL;
    if (code && !self->crs && !g_str_equal(code, ":4326"))
        self->feature.crs = self->crs = g_strconcat("EPSG", code, NULL);
    return true;
}

const char *wp_geojson_reader_crs(const WpGeojsonReader *reader)
{
    return reader->crs;
}

typedef enum { AS_NULL, AS_LITERAL, AS_STRING } ScalarType;

static int take_scalar(WpGeojsonReader *self, WpSpan text, ScalarType scalar_type)
{
    self->bytes_since_token = 0;
    Frame *top = self->top;
    if (top->role == PROPERTY) return add_nested(self, text, scalar_type == AS_STRING);
    switch (top->next) {
    case COORDINATES:
        return top->role != COORDINATES || add_coordinate(self, text);
    case PROPERTY:
        return add_property(self, scalar_type == AS_NULL ? (WpSpan){"", 0} : wp_text_trim(text));
    case TYPE:
        for (top->type = POINT; top->type < OTHER_TYPE && !is_word(text, types[top->type].name);)
            top->type++;
        return true;
    case ID:
        self->feature.id.size = 0;
        if (scalar_type != AS_NULL) wp_text_add_repaired(&self->feature.id, wp_text_trim(text));
        return true;
    case CRS:
        return note_crs(self, text);
    case OBJECT:
    case OBJECT_LIST:
        return scalar_type == AS_NULL ||
               fail(self, WP_ERROR_INVALID, "this is JSON, but no GeoJSON feature or list of them");
    default:
        return true;
    }
}

static int on_null(void *self)
{
    return take_scalar(self, wp_span_of_text("null"), AS_NULL);
}

static int on_boolean(void *self, int value)
{
    return take_scalar(self, wp_span_of_text(value ? "true" : "false"), AS_LITERAL);
}

static int on_number(void *self, const char *text, size_t size)
{
    return take_scalar(self, (WpSpan){text, size}, AS_LITERAL);
}

static int on_string(void *self, const unsigned char *text, size_t size)
{
    return take_scalar(self, (WpSpan){(const char *)text, size}, AS_STRING);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    static const struct {
        const char *name;
        Role role;
    } members[] = {{"type", TYPE}, {"coordinates", COORDINATES}, {"geometries", GEOMETRY_LIST},
                   {"crs", CRS},   {"geometry", GEOMETRY},       {"properties", PROPERTIES},
                   {"id", ID},     {"features", OBJECT_LIST}};
    enum { GEOMETRY_MEMBERS = 3 };
    WpGeojsonReader *self = context;
    Frame *top = self->top;
    const WpSpan key = {(const char *)text, size};
    if (top->role == PROPERTY) return add_nested(self, key, true) && add_nested(self, wp_span_of_text(":"), false);
    if (top->role == PROPERTIES) self->key = wp_property_key(&self->keys, key, self->feature.number);
    if (top->role != OBJECT && top->role != GEOMETRY) return true;
    top->next = SKIPPED;
    for (size_t i = 0; i < (top->role == GEOMETRY ? GEOMETRY_MEMBERS : G_N_ELEMENTS(members)) && top->next == SKIPPED;
         i++)
        if (wp_span_equal(key, wp_span_of_text(members[i].name))) top->next = members[i].role;
    top->has_features |= top->next == OBJECT_LIST;
    top->has_geometry |= top->next == GEOMETRY;
    return true;
}

static void reset_feature(WpFeature *feature)
{
    feature->tags.size = feature->id.size = 0;
    feature->fault = NULL;
    wp_geometry_reset(&feature->geometry);
}

static int open_frame(WpGeojsonReader *self, bool is_object)
{
    self->bytes_since_token = 0;
    if (self->top == self->frames + DEPTH_MAX)
        return fail(self, WP_ERROR_TOO_LARGE, "it is nested over 64 deep, which is the limit");
    Role role = self->top->next;
    if (role == OBJECT && !is_object) role = OBJECT_LIST;
    const bool wants_object = role == OBJECT || role == GEOMETRY || role == PROPERTIES;
    if (role != PROPERTY && role != CRS && (role == TYPE || role == ID || wants_object != is_object)) role = SKIPPED;
    if (role == OBJECT) reset_feature(&self->feature);
    if (role == COORDINATES && self->top->role != COORDINATES) self->ring_is_first = true;
    const Role next = role == OBJECT_LIST     ? OBJECT
                      : role == GEOMETRY_LIST ? GEOMETRY
                      : role == PROPERTIES    ? PROPERTY
                                              : role;
    *++self->top = (Frame){.role = role, .next = next, .first_path = self->feature.geometry.paths.count};
    return role != PROPERTY || add_nested(self, wp_span_of_text(is_object ? "{" : "["), false);
}

/* Each list of positions is taken for a ring, until the type says otherwise. */
static void end_coordinates(WpGeojsonReader *self, const Frame *frame)
{
    const unsigned height = frame->numbers ? 1 : frame->height ? frame->height + 1 : 0;
    if (frame->numbers == 1 || (frame->numbers && frame->height)) self->feature.fault = "a position is not two numbers";
    if (height == 2 || (height == 1 && self->top->role != COORDINATES))
        wp_geometry_end(&self->feature.geometry, self->ring_is_first ? WP_PATH_OUTER : WP_PATH_HOLE);
    if (height >= 2) self->ring_is_first = height > 2;
    if (height && self->top->height && self->top->height != height)
        self->feature.fault = "its coordinates are nested unevenly";
    self->top->height = MAX(self->top->height, height);
}

static void end_geometry(WpGeojsonReader *self, const Frame *frame)
{
    WpGeometry *geometry = &self->feature.geometry;
    if (frame->type == COLLECTION || (!frame->height && frame->type != OTHER_TYPE)) return;
    if (frame->type > COLLECTION || frame->height != types[frame->type].height)
        self->feature.fault = "its coordinates do not fit the type of its geometry";
    if (self->feature.fault || frame->type >= POLYGON) return;
    for (size_t i = frame->first_path; i < geometry->paths.count; i++)
        geometry->paths.items[i].role = WP_PATH_LINE;
    if (frame->type != MULTI_POINT) return;
    geometry->paths.count = frame->first_path;
    for (uint32_t i = wp_path_start(geometry->paths.items, frame->first_path); i < geometry->positions.count; i++)
        wp_vector_push(&geometry->paths, (WpPath){.end = i + 1, .role = WP_PATH_LINE});
}

static bool end_object(WpGeojsonReader *self, const Frame *frame)
{
    if (frame->has_features) return true;
    const bool is_bare = frame->type >= POINT && frame->type <= COLLECTION;
    if (!is_bare && frame->type != FEATURE && (frame->type != NO_TYPE || !frame->has_geometry))
        return fail(self, WP_ERROR_INVALID,
                    "this is JSON, but no GeoJSON feature. Send GeoJSON or a table; from Overpass, ask for XML");
    if (is_bare)
        end_geometry(self, frame);
    else if (frame->height)
        self->feature.fault = "its coordinates are outside its geometry";
    self->feature.number++;
    return self->take(self->context, &self->feature, &self->error);
}

static int close_frame(WpGeojsonReader *self, const char *bracket)
{
    const Frame *frame = self->top--;
    if (frame->role == COORDINATES) end_coordinates(self, frame);
    if (frame->role == GEOMETRY) end_geometry(self, frame);
    if (frame->role == OBJECT) return end_object(self, frame);
    if (frame->role != PROPERTY) return true;
    if (!add_nested(self, wp_span_of_text(bracket), false)) return false;
    if (self->top->role == PROPERTY) return true;
    const WpSpan text = wp_bytes_span(&self->nested);
    self->nested.size = 0;
    return add_property(self, text);
}

static int on_object(void *self)
{
    return open_frame(self, true);
}

static int on_array(void *self)
{
    return open_frame(self, false);
}

static int on_object_end(void *self)
{
    return close_frame(self, "}");
}

static int on_array_end(void *self)
{
    return close_frame(self, "]");
}

WpGeojsonReader *wp_geojson_reader_new(size_t positions_max, WpFeatureCallback *take, void *context)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_array_end};
    WpGeojsonReader *self = g_new(WpGeojsonReader, 1);
    *self = (WpGeojsonReader){.parser = yajl_alloc(&callbacks, NULL, self),
                              .take = take,
                              .context = context,
                              .positions_max = positions_max,
                              .frames = {{.next = OBJECT}},
                              .top = self->frames};
    yajl_config(self->parser, yajl_allow_multiple_values, 1);
    yajl_config(self->parser, yajl_allow_comments, 1);
    return self;
}

void wp_geojson_reader_free(WpGeojsonReader *self)
{
    yajl_free(self->parser);
    g_clear_error(&self->error);
    wp_bytes_clear(&self->feature.tags);
    wp_bytes_clear(&self->feature.id);
    wp_geometry_clear(&self->feature.geometry);
    wp_property_keys_clear(&self->keys);
    wp_bytes_clear(&self->nested);
    g_free(self->crs);
    g_free(self);
}

bool wp_geojson_reader_feed(WpGeojsonReader *self, WpBytes *text, GError **error)
{
    if (!self->fed && wp_span_starts_with(wp_bytes_span(text), WP_UTF8_BOM)) memset(text->data, ' ', 3);
    for (char *at = text->data; text->size && (at = memchr(at, RECORD_SEPARATOR, text->data + text->size - at));)
        *at = '\n';
    self->fed += text->size;
    self->bytes_since_token += text->size;
    const yajl_status status = text->size ? yajl_parse(self->parser, (const unsigned char *)text->data, text->size)
                                          : yajl_complete_parse(self->parser);
    /* The parser holds an unfinished string in memory. */
    if (status == yajl_status_ok && self->bytes_since_token > TOKEN_BYTES_MAX)
        fail(self, WP_ERROR_TOO_LARGE, "a value is over the limit of 1 MiB");
    if (status == yajl_status_error) {
        unsigned char *message = yajl_get_error(self->parser, 0, NULL, 0);
        g_autofree char *what = g_strdup_printf("the JSON is cut short or damaged (%s)", g_strchomp((char *)message));
        fail(self, WP_ERROR_INVALID,
             strstr(what, "UTF8") ? "it is not UTF-8: name the file's encoding, such as encoding=windows-1252" : what);
        yajl_free_error(self->parser, message);
    }
    return !self->error || wp_fail_with(error, &self->error);
}
