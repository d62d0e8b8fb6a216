#include "travel/network.h"
#include "base/processor.h"
#include "index/part_file.h"

/* It goes up whenever the layout or a profile changes, so that the file is built again. */
enum { NETWORK_REVISION = 1 };

void wp_network_cache_init(WpNetworkCache *cache, const char *index_folder, const WpLayerInfo *roads, WpStore *store)
{
    *cache = (WpNetworkCache){
        .file = {.path = g_build_filename(index_folder, "network", NULL),
                 .identity = wp_index_identity(roads->parts, roads->part_count, NETWORK_REVISION << 8 | 'n'),
                 .mutex = PTHREAD_MUTEX_INITIALIZER},
        .source = {.layer = roads, .store = store}};
}

void wp_network_cache_clear(WpNetworkCache *cache)
{
    wp_cached_file_clear(&cache->file);
    g_free(cache->sizes);
    g_free(cache->spots);
}

static bool open_file(WpNetwork *self)
{
    WpCheckedFile *file = wp_cached_file_get(&self->cache->file, wp_network_write, &self->cache->source, 1,
                                             self->meter.deadline, &self->error);
    if (file) self->file = file;
    return file != NULL;
}

const void *wp_network_repair(WpNetwork *self, uint64_t offset, uint64_t size)
{
    static const uint64_t zeros[sizeof(WpRoadNode) / sizeof(uint64_t)];
    const void *bytes = !self->error && open_file(self) ? wp_checked_read(self->file, offset, size) : NULL;
    if (!bytes && !self->error)
        wp_error_set(&self->error, WP_ERROR_DAMAGED, "%s does not read back as it was written", self->cache->file.path);
    return bytes ? bytes : zeros;
}

bool wp_network_open(WpNetwork *self, WpNetworkCache *cache, WpTravelMode mode, const WpDeadline *deadline,
                     GError **error)
{
    *self = (WpNetwork){.cache = cache, .mode = mode, .meter = {.deadline = deadline}};
    if (open_file(self))
        memcpy(&self->footer, wp_network_read(self, self->file->size - sizeof self->footer, sizeof self->footer),
               sizeof self->footer);
    if (!self->error && !cache->sizes) {
        atomic_uchar *sizes = g_new0(atomic_uchar, self->footer.edge_count + 1);
        if (!atomic_compare_exchange_strong(&cache->sizes, &(atomic_uchar *){NULL}, sizes)) g_free(sizes);
    }
    if (!self->error && !cache->spots) {
        WpSpotCache *spots = wp_spot_cache_new(self->footer.edge_count);
        if (!atomic_compare_exchange_strong(&cache->spots, &(WpSpotCache *){NULL}, spots)) g_free(spots);
    }
    return wp_network_check(self, error);
}

void wp_network_clear(WpNetwork *self)
{
    g_clear_error(&self->error);
}

bool wp_network_check(const WpNetwork *self, GError **error)
{
    if (self->error) g_propagate_error(error, g_error_copy(self->error));
    return !self->error;
}

static uint64_t offset_of(const WpNetwork *self, uint32_t word)
{
    return self->footer.records + (uint64_t)word * sizeof(uint32_t);
}

static WpSpan read_span(WpNetwork *self, uint64_t offset, uint32_t size)
{
    const char *bytes = size ? wp_network_read(self, offset, size) : "";
    return (WpSpan){bytes, self->error ? 0 : size};
}

WpSpan wp_network_line(WpNetwork *self, const WpRoadEdge *edge, WpPoint *first)
{
    const WpStoredLine *line = wp_network_read(self, offset_of(self, edge->line), sizeof *line);
    *first = line->first;
    return read_span(self, offset_of(self, edge->line) + sizeof *line, line->size);
}

static const WpStoredRoad *road_of(WpNetwork *self, const WpRoadEdge *edge)
{
    return wp_network_read(self, offset_of(self, edge->road), sizeof(WpStoredRoad));
}

int64_t wp_network_way(WpNetwork *self, const WpRoadEdge *edge)
{
    return road_of(self, edge)->id;
}

WpRoadForm wp_network_form(WpNetwork *self, const WpRoadEdge *edge)
{
    return road_of(self, edge)->form;
}

WpSpan wp_network_name(WpNetwork *self, const WpRoadEdge *edge)
{
    return read_span(self, offset_of(self, edge->road) + sizeof(WpStoredRoad), road_of(self, edge)->name_size);
}

/* The bits of a float that is not negative order it, so a distance and a child's number fit one integer. */
static inline uint32_t rank_of(float square, unsigned child)
{
    return (wp_load_u32(&square) & -WP_BOX_BATCH) | child;
}

/* It is a little more than asked for, since those who visit measure with more digits. */
static inline uint32_t last_rank(double metres)
{
    const double units = (1.002 * metres + 0.05) * (1 / WP_METRES_PER_UNIT);
    return metres < 0 ? 0 : rank_of((float)(units * units), 0);
}

static inline uint32_t span_of(int32_t low, int32_t high)
{
    return (uint32_t)high - (uint32_t)low;
}

/* Boxes are measured on a plane, which takes a few instructions for all of a node's. */
static inline void rank_children(const WpRoadNode *node, const WpRoadSearch *search, float east_scale,
                                 uint32_t *restrict ranks)
{
    const int32_t lon = search->centre.lon_e7, lat = search->centre.lat_e7;
    uint32_t is_wanted[WP_BOX_BATCH];
    for (unsigned i = 0; i < WP_BOX_BATCH; i++)
        is_wanted[i] = node->holds[i] & search->holds;
    for (unsigned i = 0; i < WP_BOX_BATCH; i++) {
        const uint32_t direct = span_of(MIN(node->east[i], lon), MAX(node->west[i], lon)),
                       across_antimeridian =
                           2U * WP_LON_MAX_E7 - span_of(MIN(node->west[i], lon), MAX(node->east[i], lon));
        const float east = (float)(int32_t)MIN(direct, across_antimeridian) * east_scale,
                    north = (float)(int32_t)span_of(MIN(node->north[i], lat), MAX(node->south[i], lat));
        ranks[i] = rank_of(east * east + north * north, i) | -(uint32_t)!is_wanted[i];
    }
}

WP_WITH_AVX2 void wp_network_search(WpNetwork *network, WpRoadSearch *search)
{
    /* The plane takes its scale from the latitude nearest to a pole, so nothing is farther on it than it really is. */
    const double poleward = fabs((double)search->centre.lat_e7) + search->metres / WP_METRES_PER_UNIT;
    const float east_scale = poleward < WP_LAT_MAX_E7 ? cosf((float)(poleward * WP_RADIANS_PER_UNIT)) : 0;
    const unsigned levels = network->footer.level_count;
    if (!levels) return;
    uint32_t ranks[WP_ROAD_LEVELS_MAX][WP_BOX_BATCH], number = 0, limit = last_rank(search->metres);
    rank_children(wp_network_node(network, levels - 1, 0), search, east_scale, ranks[levels - 1]);
    for (unsigned level = levels - 1; level < levels;) {
        uint32_t best = UINT32_MAX;
        for (unsigned i = 0; i < WP_BOX_BATCH; i++)
            best = MIN(best, ranks[level][i]);
        if (best >= limit) {
            level++;
            number /= WP_BOX_BATCH;
            continue;
        }
        for (unsigned i = 0; i < WP_BOX_BATCH; i++)
            ranks[level][i] |= -(uint32_t)(ranks[level][i] == best);
        const uint32_t child = number * WP_BOX_BATCH + best % WP_BOX_BATCH;
        if (!wp_network_spend(network, 1)) return;
        if (level) {
            number = child;
            level--;
            rank_children(wp_network_node(network, level, number), search, east_scale, ranks[level]);
            if (level == 0)
                for (unsigned i = 0; i < WP_BOX_BATCH; i += 2)
                    wp_network_prefetch(network, number * WP_BOX_BATCH + i);
        } else {
            search->visit(search, child);
            limit = last_rank(search->metres);
        }
    }
}
