#include "travel/turns.h"

enum { DEPTH_BITS = 3, RULE_STEPS = 4 };
G_STATIC_ASSERT(WP_TURN_WAYS_MAX < 1 << DEPTH_BITS);

typedef struct {
    int64_t from, to; /* the ways */
    bool is_back;     /* along the very edge that it came by */
} Turn;

static uint32_t first_rule_at(WpNetwork *network, uint32_t end)
{
    uint32_t low = 0, high = network->footer.rule_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (wp_network_rule(network, middle)->end < end)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_next_step(const WpTurnRule *rule, unsigned depth, Turn turn)
{
    /* Where the next way is the same one, only the kind of rule tells going on from going back. */
    return turn.to == rule->ways[depth] && (turn.to != turn.from || turn.is_back == rule->is_u_turn);
}

/* Applies the rules from `first` on that share their end and their first `depth` ways. It leaves a trail that is set
 * already, so of two that overlap the earlier is followed. */
static bool apply_rules(WpNetwork *network, uint32_t first, unsigned depth, Turn turn, WpTrail *trail)
{
    const WpTurnRule *model = wp_network_rule(network, first);
    bool has_only = false, follows_only = false;
    for (uint32_t number = first; number < network->footer.rule_count && wp_network_spend(network, RULE_STEPS);
         number++) {
        const WpTurnRule *rule = wp_network_rule(network, number);
        if (rule->end != model->end || memcmp(rule->ways, model->ways, depth * sizeof *rule->ways) != 0) break;
        if (rule->way_count <= depth) continue;
        has_only |= rule->is_only;
        if (!is_next_step(rule, depth, turn)) continue;
        follows_only |= rule->is_only;
        if (depth + 1 == rule->way_count && !rule->is_only) return false;
        if (depth + 1 < rule->way_count && !*trail) *trail = number << DEPTH_BITS | (depth + 1);
    }
    return follows_only || !has_only;
}

bool wp_turn_is_allowed(WpNetwork *network, WpApproach approach, uint32_t arc, WpTrail *trail)
{
    const WpRoadEdge *from = wp_network_edge(network, approach.end / 2);
    const Turn turn = {.from = wp_network_way(network, from),
                       .to = wp_network_way(network, wp_network_edge(network, arc / 2)),
                       .is_back = arc == approach.end};
    const bool stays_on_way = turn.to == turn.from && !turn.is_back;
    *trail = stays_on_way ? approach.trail : 0;
    if (approach.trail && !stays_on_way &&
        !apply_rules(network, approach.trail >> DEPTH_BITS, approach.trail % (1 << DEPTH_BITS), turn, trail))
        return false;
    return !(from->restricted >> approach.end % 2 & 1) ||
           apply_rules(network, first_rule_at(network, approach.end), 0, turn, trail);
}
