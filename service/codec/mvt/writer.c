#include "codec/mvt/writer.h"
#include "base/varint.h"
#include "codec/geojson.h"
#include "mvt.pb-c.h"

enum { MOVE_TO = 1, LINE_TO = 2, CLOSE_PATH = 7, COMMAND_BITS = 3 };
enum { TYPE_POINT = 1, TYPE_LINE, TYPE_POLYGON };
/* The keys that every layer begins with. Those of the format's columns follow. */
enum { KEY_ID, KEY_NAME, KEY_CATEGORY, KEY_CATEGORY_NAME, OWN_KEYS };
/* A smaller shape would be a speck, so a place is then given as its point. */
enum { SHAPE_SIZE_MIN = 48, LINE_SIZE_MIN = 8 };
/* The most that the encoding adds to a feature, and to a value. */
enum { FEATURE_OVERHEAD = 16, VALUE_OVERHEAD = 16 };

/* The state of writing one layer. */
typedef struct {
    const WpTile *tile;
    const WpPlaceFormat *format;
    size_t size_max;
    WpBytes layer, id;
    WpDictionaryBuilder values;
    WpU32Vector tags, commands;
    WpPaths paths;
} Writer;

static void writer_clear(Writer *self)
{
    wp_bytes_clear(&self->layer);
    wp_bytes_clear(&self->id);
    wp_dictionary_builder_clear(&self->values);
    wp_vector_clear(&self->tags);
    wp_vector_clear(&self->commands);
    wp_paths_clear(&self->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

static void add_message(WpBytes *out, const ProtobufCMessage *message)
{
    protobuf_c_message_pack(message, wp_bytes_extend(out, protobuf_c_message_get_packed_size(message)));
}

/* A NUL follows each value. */
static void add_tag(Writer *self, uint32_t key, WpSpan text)
{
    if (!text.data || self->layer.size + text.size + VALUE_OVERHEAD > self->size_max) return;
    const uint32_t known = self->values.count, number = wp_dictionary_intern(&self->values, text);
    wp_vector_push(&self->tags, key);
    wp_vector_push(&self->tags, number);
    if (number < known) return;
    Mvt__Value value = MVT__VALUE__INIT;
    Mvt__Layer part = MVT__LAYER__INIT;
    value.text = (char *)text.data;
    part.values = (Mvt__Value *[]){&value};
    part.n_values = 1;
    add_message(&self->layer, &part.base);
}

static void list_tags(Writer *self, const WpHit *hit)
{
    const WpPlaceFormat *format = self->format;
    self->tags.count = self->id.size = 0;
    wp_feature_add_id(&self->id, hit->batch, hit->row);
    add_tag(self, KEY_ID, wp_span_of_text(wp_bytes_text(&self->id)));
    add_tag(self, KEY_NAME, wp_place_name(format, hit->batch, hit->row));
    if (!format->has_own_category) add_tag(self, KEY_CATEGORY, wp_batch_category(hit->batch, hit->row));
    if (format->category_names) add_tag(self, KEY_CATEGORY_NAME, wp_place_category_name(format, hit->batch, hit->row));
    WpSpan cells[WP_TAG_COLUMNS_MAX];
    wp_place_cells(format, hit->batch, hit->row, cells);
    for (size_t i = 0; i < format->columns.count; i++)
        add_tag(self, OWN_KEYS + i, cells[i]);
}

static void list_commands(Writer *self, unsigned type)
{
    const WpPoint *points = self->paths.points.items;
    WpPoint pen = {0};
    self->commands.count = 0;
    for (size_t path = 0; path < self->paths.paths.count; path++) {
        const uint32_t start = wp_path_start(self->paths.paths.items, path),
                       end = self->paths.paths.items[path].end - (type == TYPE_POLYGON);
        if (end - start < type) continue; /* a point needs one position, a line two and a ring three */
        for (uint32_t i = start; i < end; pen = points[i++]) {
            if (i <= start + 1)
                wp_vector_push(&self->commands,
                               i == start ? MOVE_TO | 1U << COMMAND_BITS : LINE_TO | (end - i) << COMMAND_BITS);
            wp_vector_push(&self->commands, wp_zigzag_encode(points[i].lon_e7 - pen.lon_e7));
            wp_vector_push(&self->commands, wp_zigzag_encode(points[i].lat_e7 - pen.lat_e7));
        }
        if (type == TYPE_POLYGON) wp_vector_push(&self->commands, CLOSE_PATH | 1U << COMMAND_BITS);
    }
}

/* Writes the paths as a feature, and returns whether they made one. */
static bool add_feature(Writer *self, const WpHit *hit, unsigned type)
{
    list_commands(self, type);
    wp_paths_reset(&self->paths);
    Mvt__Feature feature = MVT__FEATURE__INIT;
    feature.has_type = true;
    feature.type = type;
    feature.geometry = self->commands.items;
    feature.n_geometry = self->commands.count;
    if (!feature.n_geometry || self->layer.size + mvt__feature__get_packed_size(&feature) > self->size_max)
        return false;
    list_tags(self, hit);
    feature.tags = self->tags.items;
    feature.n_tags = self->tags.count;
    if (!feature.n_tags || self->tags.items[0] != KEY_ID ||
        self->layer.size + mvt__feature__get_packed_size(&feature) + FEATURE_OVERHEAD > self->size_max)
        return false;
    Mvt__Layer part = MVT__LAYER__INIT;
    part.features = (Mvt__Feature *[]){&feature};
    part.n_features = 1;
    add_message(&self->layer, &part.base);
    return true;
}

static void add_place(Writer *self, const WpHit *hit, WpLayer layer)
{
    const WpShape *shape = wp_batch_shape(hit->batch, hit->row);
    const WpPoint point = hit->batch->points[hit->row];
    bool drawn = false;
    const bool is_large =
        shape && wp_tile_size_of(self->tile, shape->box) >= (layer == WP_LAYER_PLACES ? SHAPE_SIZE_MIN : LINE_SIZE_MIN);
    for (unsigned type = TYPE_POLYGON; is_large && type >= TYPE_LINE; type--) {
        if (type == TYPE_POLYGON ? !wp_shape_has_area(shape) : shape->paths[shape->path_count - 1].role != WP_PATH_LINE)
            continue;
        wp_tile_clip(self->tile, shape, type == TYPE_POLYGON, &self->paths);
        drawn |= add_feature(self, hit, type);
    }
    if (drawn || layer != WP_LAYER_PLACES || !wp_box_contains(self->tile->box, wp_box_of_point(point))) return;
    wp_paths_add_point(&self->paths, wp_tile_point(self->tile, point));
    wp_paths_end(&self->paths, WP_PATH_LINE);
    add_feature(self, hit, TYPE_POINT);
}

bool wp_mvt_add_layer(WpBytes *out, const WpTile *tile, WpLayer layer, const WpHits *hits, const WpPlaceFormat *format,
                      size_t size_max, const WpDeadline *deadline, GError **error)
{
    g_auto(Writer) writer = {.tile = tile, .format = format, .size_max = size_max - FEATURE_OVERHEAD};
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t key = 0; key < OWN_KEYS + format->columns.count; key++)
        g_ptr_array_add(keys, key < OWN_KEYS ? (char *[]){"id", "name", "category", "category_name"}[key]
                                             : format->columns.items[key - OWN_KEYS].name);
    Mvt__Layer head = MVT__LAYER__INIT;
    head.has_version = head.has_extent = true;
    head.version = 2;
    head.extent = WP_TILE_EXTENT;
    head.name = (char *)wp_layer_name(layer);
    head.keys = (char **)keys->pdata;
    head.n_keys = keys->len;
    add_message(&writer.layer, &head.base);
    WP_FOR_EACH (hit, &hits->heap) {
        if (!wp_deadline_check(deadline, error)) return false;
        if (writer.layer.size + FEATURE_OVERHEAD + VALUE_OVERHEAD < writer.size_max) add_place(&writer, hit, layer);
    }
    Mvt__Tile whole = MVT__TILE__INIT;
    whole.layers = &(ProtobufCBinaryData){.len = writer.layer.size, .data = (uint8_t *)writer.layer.data};
    whole.n_layers = writer.values.count > 0;
    if (whole.n_layers) add_message(out, &whole.base);
    return true;
}
