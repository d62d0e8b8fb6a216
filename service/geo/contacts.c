/* The edges are taken in blocks, with a binary tree of boxes over those. Only blocks whose boxes meet are
 * compared, and each edge of one is tested against all of the other at once. */
#include "geo/contacts.h"

/* Rings are repaired only within these limits, since GEOS would take minutes over a million crossings. Each limit is so
 * many for each point, plus a constant. */
enum { CONTACTS_PER_POINT = 4, CONTACTS_EXTRA = 1000, TESTS_PER_POINT = 1000, TESTS_EXTRA = 100000 };
enum { BLOCK_EDGES = 8, STACK_BLOCKS = 8 };

/* Some edges that follow each other in one ring, with their boxes by column. */
typedef struct {
    int32_t west[BLOCK_EDGES], south[BLOCK_EDGES], east[BLOCK_EDGES], north[BLOCK_EDGES];
    uint32_t first, count; /* an edge has the number of its first point */
    uint32_t ring_first, ring_last;
} Block;

typedef struct {
    const WpPoint *points;
    Block *blocks;
    WpBox *boxes; /* of the tree, each node before those beneath it */
    int64_t contacts, contacts_max, tests_left;
} Counter;

/* A node of the tree: its box's number, and its blocks. */
typedef struct {
    uint32_t box, first, count;
} Node;

static Node lower_half(Node node)
{
    return (Node){node.box + 1, node.first, node.count / 2};
}

static Node upper_half(Node node)
{
    return (Node){node.box + node.count / 2 * 2, node.first + node.count / 2, node.count - node.count / 2};
}

static WpEdge edge_at(const Counter *self, uint32_t number)
{
    return (WpEdge){self->points[number], self->points[number + 1]};
}

static WpBox fill_boxes(Counter *self, Node node)
{
    if (node.count > 1)
        return self->boxes[node.box] =
                   wp_box_union(fill_boxes(self, lower_half(node)), fill_boxes(self, upper_half(node)));
    Block *block = &self->blocks[node.first];
    WpBox all = WP_BOX_EMPTY;
    for (uint32_t i = 0; i < BLOCK_EDGES; i++) {
        const WpBox box = i < block->count ? wp_box_of_edge(edge_at(self, block->first + i)) : WP_BOX_EMPTY;
        block->west[i] = box.west;
        block->south[i] = box.south;
        block->east[i] = box.east;
        block->north[i] = box.north;
        all = wp_box_union(all, box);
    }
    return self->boxes[node.box] = all;
}

/* Whether an edge runs back along the one before it. */
static bool doubles_back(WpEdge first, WpEdge second)
{
    if (wp_edge_side(first, second.to)) return false;
    const WpBox shared = wp_box_intersection(wp_box_of_edge(first), wp_box_of_edge(second));
    return shared.west < shared.east || shared.south < shared.north;
}

/* The caller has checked that their boxes meet. */
static bool edges_touch(WpEdge a, WpEdge b)
{
    return wp_edge_side(a, b.from) * wp_edge_side(a, b.to) <= 0 && wp_edge_side(b, a.from) * wp_edge_side(b, a.to) <= 0;
}

static inline WpBox box_in(const Block *block, uint32_t edge)
{
    return (WpBox){block->west[edge], block->south[edge], block->east[edge], block->north[edge]};
}

/* A bit for each edge of the block whose box meets this one. */
static inline uint32_t edges_meeting(const Block *block, WpBox box)
{
    static const uint32_t bits[BLOCK_EDGES] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint32_t meeting = 0;
#pragma GCC unroll 1
    for (int i = 0; i < BLOCK_EDGES; i++)
        meeting |= bits[i] & -((block->west[i] <= box.east) & (block->east[i] >= box.west) &
                               (block->south[i] <= box.north) & (block->north[i] >= box.south));
    return meeting;
}

/* The first block is the second, or comes before it. */
static void compare_blocks(Counter *self, const Block *earlier, const Block *later, WpBox around_earlier)
{
    for (uint32_t rest = edges_meeting(later, around_earlier); rest; rest &= rest - 1) {
        const uint32_t edge = __builtin_ctz(rest), number = later->first + edge;
        /* The edge just before it is left out, since those two share a corner. */
        const uint32_t before = MIN(MAX(number - earlier->first, 1) - 1, BLOCK_EDGES);
        self->tests_left -= BLOCK_EDGES;
        for (uint32_t others = edges_meeting(earlier, box_in(later, edge)) & ((1U << before) - 1); others;
             others &= others - 1) {
            const uint32_t other = earlier->first + __builtin_ctz(others);
            self->contacts += other == later->ring_first && number == later->ring_last
                                  ? doubles_back(edge_at(self, number), edge_at(self, other))
                                  : edges_touch(edge_at(self, other), edge_at(self, number));
        }
    }
}

static bool is_beyond_limits(const Counter *self)
{
    return self->contacts > self->contacts_max || self->tests_left < 0;
}

static void compare_nodes(Counter *self, Node earlier, Node later)
{
    self->tests_left--;
    if (!wp_boxes_meet(self->boxes[earlier.box], self->boxes[later.box]) || is_beyond_limits(self)) return;
    if (earlier.count > later.count) {
        compare_nodes(self, lower_half(earlier), later);
        compare_nodes(self, upper_half(earlier), later);
    } else if (later.count > 1) {
        compare_nodes(self, earlier, lower_half(later));
        compare_nodes(self, earlier, upper_half(later));
    } else {
        compare_blocks(self, &self->blocks[earlier.first], &self->blocks[later.first], self->boxes[earlier.box]);
    }
}

static void compare_within(Counter *self, Node node)
{
    if (node.count > 1) {
        compare_within(self, lower_half(node));
        compare_within(self, upper_half(node));
        compare_nodes(self, lower_half(node), upper_half(node));
        return;
    }
    const Block *block = &self->blocks[node.first];
    compare_blocks(self, block, block, self->boxes[node.box]);
    for (uint32_t edge = MAX(block->first, block->ring_first + 1); edge < block->first + block->count; edge++)
        self->contacts += doubles_back(edge_at(self, edge - 1), edge_at(self, edge));
}

int64_t wp_count_contacts(const WpPaths *rings)
{
    const int64_t size = (int64_t)rings->points.count;
    const size_t most = size / BLOCK_EDGES + rings->paths.count;
    Block stack_blocks[STACK_BLOCKS];
    WpBox stack_boxes[2 * STACK_BLOCKS];
    g_autofree Block *blocks = most > STACK_BLOCKS ? g_new(Block, most) : NULL;
    g_autofree WpBox *boxes = most > STACK_BLOCKS ? g_new(WpBox, 2 * most) : NULL;
    Counter self = {.points = rings->points.items,
                    .blocks = blocks ? blocks : stack_blocks,
                    .boxes = boxes ? boxes : stack_boxes,
                    .contacts_max = CONTACTS_PER_POINT * size + CONTACTS_EXTRA,
                    .tests_left = TESTS_PER_POINT * size + TESTS_EXTRA};
    Node root = {0};
    for (size_t ring = 0; ring < rings->paths.count; ring++) {
        const uint32_t start = wp_path_start(rings->paths.items, ring), end = rings->paths.items[ring].end - 1;
        for (uint32_t first = start; first < end; first += BLOCK_EDGES) {
            Block *block = &self.blocks[root.count++];
            block->first = first;
            block->count = MIN(BLOCK_EDGES, end - first);
            block->ring_first = start;
            block->ring_last = end - 1;
        }
    }
    if (!root.count) return 0;
    fill_boxes(&self, root);
    compare_within(&self, root);
    return is_beyond_limits(&self) ? -1 : self.contacts;
}
