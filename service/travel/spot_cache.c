#include "travel/spot_cache.h"
#include "base/bytes.h"
#include <stdatomic.h>

enum { WAYS = 4, SETS_MIN = 1 << 10, SETS_MAX = 1 << 19, CM_BITS = 17, CM_MASK = (1 << CM_BITS) - 1 };

/* `check` is the point's hash xor the value, so an entry that two threads have half written matches no point. */
typedef struct {
    _Atomic uint64_t check, value;
} Entry;

struct WpSpotCache {
    uint32_t set_count;
    Entry entries[];
};

WpSpotCache *wp_spot_cache_new(uint32_t edge_count)
{
    const uint32_t set_count = CLAMP(edge_count, SETS_MIN, SETS_MAX);
    WpSpotCache *self = g_malloc0(sizeof *self + (size_t)(set_count + WP_TRAVEL_END) * WAYS * sizeof(Entry));
    self->set_count = set_count;
    return self;
}

/* No two points have the same hash, and none on the globe has that of an empty entry. */
static uint64_t hash_of(WpPoint point)
{
    point.lat_e7 ^= INT32_MIN;
    const uint64_t mixed = wp_load_u64(&point) * UINT64_C(0x9e3779b97f4a7c15);
    return (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

/* A point has another set for each mode, so an entry need not name its own. */
static size_t first_of_set(const WpSpotCache *self, WpTravelMode mode, uint64_t hash)
{
    return (((hash >> 32) * self->set_count >> 32) + mode) * WAYS;
}

bool wp_spot_cache_find(const WpSpotCache *self, WpTravelMode mode, WpPoint point, WpSpot *spot)
{
    const uint64_t hash = hash_of(point);
    const Entry *set = self->entries + first_of_set(self, mode, hash);
    for (const Entry *entry = set; entry < set + WAYS; entry++) {
        const uint64_t value = entry->value;
        if ((entry->check ^ value) != hash) continue;
        *spot = (WpSpot){point, value >> 2 * CM_BITS, value >> CM_BITS & CM_MASK, value & CM_MASK};
        return true;
    }
    return false;
}

void wp_spot_cache_add(WpSpotCache *self, WpTravelMode mode, WpSpot spot)
{
    if (spot.along_cm > CM_MASK) return;
    const uint64_t hash = hash_of(spot.point),
                   value = ((uint64_t)spot.edge << CM_BITS | spot.along_cm) << CM_BITS | spot.walk_cm;
    Entry *set = self->entries + first_of_set(self, mode, hash), *entry = set;
    while (entry < set + WAYS && entry->check)
        entry++;
    if (entry == set + WAYS) entry = set + hash % WAYS;
    atomic_store_explicit(&entry->value, value, memory_order_relaxed);
    atomic_store_explicit(&entry->check, hash ^ value, memory_order_relaxed);
}
