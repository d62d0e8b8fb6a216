/* Overpass can give geometry inline. A way then carries its own points, and a relation gets made-up members that do. */
#include "ingest/osm/xml.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/pbf/writer.h"
#include <expat.h>

enum { DEPTH_MAX = 16, QUIET_BYTES_MAX = 8 << 20, REMARK_MAX = 300, RING_REFS = 4 };
#define FIRST_MADE_UP_ID (INT64_MAX / 2)

/* The state of converting one file. */
typedef struct {
    XML_Parser parser;
    WpOsmCallback *take;
    void *context;
    bool is_diff, in_action, in_create, in_delete; /* a diff has its objects in create, modify and delete */
    GError *error;
    unsigned depth;
    uint64_t quiet_bytes; /* since the last element */
    bool in_remark;
    WpBytes remark;
    int64_t next_made_up_id;

    WpKind kind; /* of the object in hand, or WP_KIND_ROW outside one */
    int64_t id;
    int64_t timestamp;
    int32_t version;
    bool is_deleted, has_geometry;
    WpPoint centre;
    WpPbfObject object, member;
} Converter;

static void converter_clear(Converter *self)
{
    XML_ParserFree(self->parser);
    g_clear_error(&self->error);
    wp_bytes_clear(&self->remark);
    wp_pbf_object_clear(&self->object);
    wp_pbf_object_clear(&self->member);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Converter, converter_clear)

static void fail(Converter *self, WpErrorCode code, const char *what)
{
    if (!self->error)
        wp_error_set(&self->error, code, "line %lu: %s", (unsigned long)XML_GetCurrentLineNumber(self->parser), what);
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(*attributes, name)) return attributes[1];
    return "";
}

static int64_t read_id(Converter *self, const char *text)
{
    int64_t id = 0;
    if (!g_ascii_string_to_signed(text, 10, -FIRST_MADE_UP_ID, FIRST_MADE_UP_ID - 1, &id, NULL))
        fail(self, WP_ERROR_INVALID, "an id or a ref is missing, or is not a number");
    return id;
}

static WpPoint read_point(const char **attributes)
{
    double lat, lon;
    WpPoint point;
    return wp_number_parse(wp_span_of_text(attribute(attributes, "lat")), &lat) &&
                   wp_number_parse(wp_span_of_text(attribute(attributes, "lon")), &lon) &&
                   wp_point_from_degrees(lon, lat, &point)
               ? point
               : WP_NOWHERE;
}

static bool is_known(WpPoint point)
{
    return !wp_point_equal(point, WP_NOWHERE);
}

static void reset(WpPbfObject *shape)
{
    shape->tags.size = shape->refs.count = shape->points.count = shape->members.count = 0;
}

static void put(Converter *self, WpKind kind, int64_t id, int32_t version, const WpPbfObject *object)
{
    const WpOsmObject whole = {.kind = kind,
                               .id = id,
                               .version = version,
                               .timestamp = self->timestamp,
                               .is_created = self->in_create,
                               .is_deleted = self->is_deleted,
                               .content = object};
    if (!self->error && (self->is_diff || !self->is_deleted) && !self->take(self->context, &whole, &self->error))
        XML_StopParser(self->parser, false);
}

/* A node with no ref is known by its position, so that a ring is seen to close. */
static void add_node(WpPbfObject *way, int64_t ref, WpPoint point)
{
    wp_vector_push(&way->refs, ref ? ref : (int64_t)wp_load_u64(&point));
    wp_vector_push(&way->points, point);
}

static void begin_object(Converter *self, WpKind kind, const char **attributes)
{
    self->kind = kind;
    self->id = read_id(self, attribute(attributes, "id"));
    self->version = (int32_t)MIN(g_ascii_strtoull(attribute(attributes, "version"), NULL, 10), INT32_MAX);
    const char *timestamp = self->is_diff ? attribute(attributes, "timestamp") : "";
    g_autoptr(GDateTime) time = *timestamp ? g_date_time_new_from_iso8601(timestamp, NULL) : NULL;
    self->timestamp = time ? g_date_time_to_unix(time) : 0;
    const bool is_hidden = g_str_equal(attribute(attributes, "visible"), "false");
    self->is_deleted =
        self->is_diff ? self->in_delete || is_hidden : g_str_equal(attribute(attributes, "action"), "delete");
    if (is_hidden && !self->is_deleted)
        fail(self, WP_ERROR_INVALID, "this is a history file: make an extract of it with `osmium time-filter`");
    self->has_geometry = false;
    self->centre = WP_NOWHERE;
    reset(&self->object);
    if (kind == WP_KIND_NODE) wp_vector_push(&self->object.points, read_point(attributes));
}

static void begin_member(Converter *self, const char **attributes)
{
    const char *type = attribute(attributes, "type");
    wp_vector_push(&self->object.refs, read_id(self, attribute(attributes, "ref")));
    wp_vector_push(&self->object.members,
                   g_str_equal(type, "node") ? WP_MEMBER_NODE
                   : !g_str_equal(type, "way")
                       ? WP_MEMBER_RELATION
                       : wp_member_way_with_role(wp_span_of_text(attribute(attributes, "role"))));
    reset(&self->member);
    if (g_str_equal(type, "node") && is_known(read_point(attributes)))
        wp_vector_push(&self->member.points, read_point(attributes));
}

static void end_member(Converter *self)
{
    if (!self->member.points.count) return;
    const size_t last = self->object.refs.count - 1;
    self->has_geometry = true;
    self->object.refs.items[last] = self->next_made_up_id;
    put(self, self->object.members.items[last] == WP_MEMBER_NODE ? WP_KIND_NODE : WP_KIND_WAY, self->next_made_up_id++,
        0, &self->member);
}

/* An object of which only the centre is given becomes an outline that lies all on that spot. */
static void shrink_to_centre(Converter *self)
{
    WpPbfObject *object = &self->object, *way = self->kind == WP_KIND_WAY ? object : &self->member;
    const bool is_open =
        way == object && object->refs.count && object->refs.items[0] != object->refs.items[object->refs.count - 1];
    object->refs.count = object->points.count = object->members.count = 0;
    reset(&self->member);
    for (int i = 0; i < (is_open ? 1 : RING_REFS); i++)
        add_node(way, 1, self->centre);
    if (way == object) return;
    wp_vector_push(&object->refs, 0);
    wp_vector_push(&object->members, WP_MEMBER_WAY);
    end_member(self);
}

static void end_object(Converter *self)
{
    if (self->kind == WP_KIND_WAY && !self->has_geometry) self->object.points.count = 0;
    if (self->kind != WP_KIND_NODE && !self->has_geometry && is_known(self->centre)) shrink_to_centre(self);
    put(self, self->kind, self->id, self->version, &self->object);
    self->kind = WP_KIND_ROW;
}

static void begin_part(Converter *self, const char *name, const char **attributes)
{
    const bool is_own = self->depth == 3;
    if (is_own && g_str_equal(name, "tag"))
        wp_tags_add(&self->object.tags, wp_span_of_text(attribute(attributes, "k")),
                    wp_span_of_text(attribute(attributes, "v")));
    if (is_own && g_str_equal(name, "center")) self->centre = read_point(attributes);
    if (is_own && g_str_equal(name, "member") && self->kind == WP_KIND_RELATION) begin_member(self, attributes);
    if (g_str_equal(name, "nd") && self->kind == (is_own ? WP_KIND_WAY : WP_KIND_RELATION)) {
        const char *ref = attribute(attributes, "ref");
        const WpPoint point = read_point(attributes);
        self->has_geometry |= is_known(point);
        add_node(is_own ? &self->object : &self->member, *ref ? read_id(self, ref) : 0, point);
    }
    if (self->object.tags.size > WP_PLACE_TAGS_MAX)
        fail(self, WP_ERROR_TOO_LARGE, "one object's tags are over the limit of 1 MiB");
    if (MAX(self->object.refs.count, self->member.refs.count) > WP_SHAPE_PARTS_MAX)
        fail(self, WP_ERROR_TOO_LARGE, "a way or a relation has over 1000000 parts, which is the limit");
}

static void on_start(void *context, const char *name, const char **attributes)
{
    Converter *self = context;
    self->quiet_bytes = 0;
    if (self->is_diff && self->depth == 1 && !self->in_action && wp_words_contain("create modify delete", name)) {
        self->in_action = true;
        self->in_create = g_str_equal(name, "create");
        self->in_delete = g_str_equal(name, "delete");
        return;
    }
    if (++self->depth > DEPTH_MAX)
        fail(self, WP_ERROR_TOO_LARGE, "elements are nested over 16 deep, which is the limit");
    const WpKind kind = wp_kind_named(wp_span_of_text(name));
    self->in_remark = self->depth == 2 && g_str_equal(name, "remark");
    if (self->depth == 2 && g_str_equal(name, "action"))
        fail(self, WP_ERROR_INVALID, "this is a list of changes, not an extract");
    if (!self->error && self->depth == 2 && kind < WP_KIND_ROW) begin_object(self, kind, attributes);
    if (!self->error && self->depth > 2 && self->kind != WP_KIND_ROW) begin_part(self, name, attributes);
    if (self->error) XML_StopParser(self->parser, false);
}

static void on_end(void *context, const char *name)
{
    Converter *self = context;
    if (self->in_action && self->depth == 1) {
        self->in_action = self->in_create = self->in_delete = false;
        return;
    }
    const unsigned depth = self->depth--;
    if (self->error) return;
    if (depth == 3 && self->kind == WP_KIND_RELATION && g_str_equal(name, "member")) end_member(self);
    if (depth == 2 && self->kind != WP_KIND_ROW) end_object(self);
    self->in_remark = false;
}

static void on_text(void *context, const char *text, int size)
{
    Converter *self = context;
    if (self->in_remark && self->remark.size < REMARK_MAX) wp_bytes_add(&self->remark, text, MIN(size, REMARK_MAX));
}

/* Without a DOCTYPE there are no entities, which could name other files or grow without end. */
static void on_doctype(void *context, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                       const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    fail(context, WP_ERROR_INVALID, "OSM XML has no DOCTYPE and no entities: remove those");
    XML_StopParser(((Converter *)context)->parser, false);
}

bool wp_osm_xml_parse(const WpReadContext *input, WpOpenFile *file, WpOsmCallback *take, void *context, GError **error)
{
    WpSourceText *text = file->text;
    WpBytes *head = &file->head;
    g_auto(Converter) self = {.parser = XML_ParserCreate(wp_source_text_is_converted(text) ? "UTF-8" : NULL),
                              .take = take,
                              .context = context,
                              .is_diff = file->format == WP_FORMAT_OSM_CHANGE,
                              .next_made_up_id = FIRST_MADE_UP_ID,
                              .kind = WP_KIND_ROW};
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);
    for (int64_t since_us = wp_now_us();; wp_progress_worked(input->progress, WP_STAGE_READ, &since_us)) {
        if ((self.quiet_bytes += head->size) > QUIET_BYTES_MAX)
            fail(&self, WP_ERROR_TOO_LARGE, "an element is over the limit of 8 MiB");
        if (!self.error && XML_Parse(self.parser, head->data, (int)head->size, !head->size) != XML_STATUS_OK) {
            g_autofree char *what =
                g_strdup_printf("the XML is cut short or damaged (%s)", XML_ErrorString(XML_GetErrorCode(self.parser)));
            fail(&self, WP_ERROR_INVALID, what);
        }
        if (self.error) return wp_fail_with(error, &self.error);
        if (!head->size) break;
        input->progress->steps_done = wp_source_text_position(text);
        head->size = 0;
        if (!wp_deadline_check(input->deadline, error) || !wp_source_text_read(text, head, error)) return false;
    }
    /* Overpass ends an answer that it could not finish with a remark, and with no other sign. */
    if (strstr(wp_bytes_text(&self.remark), "error"))
        return wp_fail(error, WP_ERROR_INVALID, "Overpass did not finish this answer, so ask it again: %s",
                       g_strstrip(self.remark.data));
    return true;
}

/* A PBF that is being written. */
typedef struct {
    WpPbfWriter *writer;
    WpKind latest_kind;
} Output;

static bool write_object(void *context, const WpOsmObject *object, GError **error)
{
    Output *output = context;
    if (object->kind > output->latest_kind && !wp_pbf_writer_flush(output->writer, error)) return false;
    output->latest_kind = MAX(output->latest_kind, object->kind);
    return wp_pbf_writer_add(output->writer, object->kind, object->id, object->version, object->content, error);
}

bool wp_osm_xml_convert(const WpReadContext *input, WpOpenFile *file, WpSource *pbf, GError **error)
{
    if (!wp_source_open_temporary(pbf, input->work_folder, input->source, error)) return false;
    g_autoptr(WpPbfWriter) writer = wp_pbf_writer_new(pbf->fd);
    if (!wp_osm_xml_parse(input, file, write_object, &(Output){.writer = writer}, error) ||
        !wp_pbf_writer_flush(writer, error))
        return false;
    wp_source_end_writing(pbf);
    return true;
}
