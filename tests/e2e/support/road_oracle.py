"""A plain Dijkstra over an extract that libosmium reads, by the rules of docs/travel.md."""

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import count, groupby, pairwise

import numpy
import osmium
import shapely

from support import road_rules as rules
from support.oracle import EARTH_RADIUS_M

METRES_PER_DEGREE = math.radians(EARTH_RADIUS_M)
WALK_S_PER_M = 3.6 / rules.WALK_KMH
GRID_E7 = 2500
SCRAP, SMALL, LARGE = range(3)


def metres(a, b):
    """Between two pairs of longitude and latitude."""
    (lon, lat), (other_lon, other_lat) = map(math.radians, a), map(math.radians, b)
    across = math.cos(lat) * math.cos(other_lat) * math.sin((other_lon - lon) / 2) ** 2
    return 2 * EARTH_RADIUS_M * math.asin(math.sqrt(math.sin((other_lat - lat) / 2) ** 2 + across))


def length_of(points):
    return sum(metres(a, b) for a, b in pairwise(points))


@dataclass(frozen=True)
class Turn:
    """A restriction after its `from` way. `ways` are those between, and then the `to` way."""

    ways: tuple
    value: str


class Roads:
    def __init__(self, path):
        self.points, self.barriers, self.ways, self.turns = {}, {}, {}, defaultdict(list)
        for each in osmium.FileProcessor(path).with_locations().with_filter(_with_tags()):
            tags = dict(each.tags)
            if each.is_node() and any(rules.stops(tags, mode) for mode in rules.MODES):
                self.barriers[each.id] = tags
            elif each.is_way() and rules.is_road(tags):
                self.ways[each.id] = (tags, [node.ref for node in each.nodes])
                self.points |= {n.ref: (n.lon, n.lat) for n in each.nodes if n.location.valid()}
            elif each.is_relation() and (value := rules.restriction(tags)):
                self._add_turns(value, [(m.type, m.role, m.ref) for m in each.members])
        uses = Counter(node for _, nodes in self.ways.values() for node in nodes)
        self.junctions = {node for node, n in uses.items() if n > 1} | self.barriers.keys()

    def _add_turns(self, value, members):
        def having(kind, role):
            return [ref for *rest, ref in members if rest == [kind, role]]

        froms, vias, tos = (having("w", role) for role in ("from", "via", "to"))
        if not (froms and tos and self.ways.keys() >= {*froms, *vias, *tos}):
            return
        nodes = {way: self.ways[way][1] for way in (*froms, *vias, *tos)}
        for between in (vias, vias[::-1]):
            meeting = set(having("n", "via")) & set(nodes[tos[0]])
            if between:
                meeting = {nodes[between[0]][0], nodes[between[0]][-1]}
            if start := next((node for node in nodes[froms[0]] if node in meeting), None):
                for way in froms:
                    self.turns[start, way] += [Turn((*between, to), value) for to in tos]
                return


def _with_tags():
    return osmium.filter.KeyFilter(
        *("highway", "route", "man_made", "railway", "barrier", "restriction"),
        *("restriction:motorcar", "restriction:motor_vehicle"),
    )


@dataclass(frozen=True, eq=False)
class Edge:
    """A stretch between junctions. An arc is an edge and the side that it is entered from."""

    way: int
    ends: tuple
    points: list
    length_m: float
    time_s: float
    open_from: tuple
    can_be_joined: bool


@dataclass(frozen=True)
class Spot:
    edge: Edge
    share: float
    walk_m: float

    def junction(self):
        return self.edge.ends[round(self.share)] if self.share in (0, 1) else None


class Network:
    def __init__(self, roads, mode):
        self.roads, self.mode, self.edges, self._at = roads, mode, [], defaultdict(list)
        self.closed = {node for node, tags in roads.barriers.items() if rules.stops(tags, mode)}
        for way, (tags, nodes) in roads.ways.items():
            for is_known, run in groupby(nodes, roads.points.__contains__):
                if is_known:
                    self._add_edges(way, tags, list(run))
        self._joinable = [edge for edge in self.edges if edge.can_be_joined]
        self._tree = shapely.STRtree([shapely.LineString(e.points) for e in self._joinable])
        self.size, self.snap = cache(self.size), cache(self.snap)

    def _add_edges(self, way, tags, nodes):
        points = [self.roads.points[node] for node in nodes]
        kmh, *open_from = rules.passage(tags, self.mode, length_of(points))
        cuts = {0, len(nodes) - 1} | {i for i, n in enumerate(nodes) if n in self.roads.junctions}
        for first, last in pairwise(sorted(cuts) if kmh else ()):
            line, ends = points[first : last + 1], (nodes[first], nodes[last])
            length_m = length_of(line)
            joins = rules.can_be_joined(tags)
            edge = Edge(way, ends, line, length_m, 3.6 * length_m / kmh, open_from, joins)
            self.edges.append(edge)
            for side in (0, 1):
                self._at[ends[side]].append((edge, side))

    def _flood(self, first, is_against):
        seen = {first}
        nodes = [first.ends[side ^ (not is_against)] for side in (0, 1) if first.open_from[side]]
        total_m = first.length_m
        while nodes and total_m < 5000 and len(seen) < 200:
            node = nodes.pop()
            for edge, side in () if node in self.closed else self._at[node]:
                if edge not in seen and edge.open_from[side ^ is_against]:
                    seen.add(edge)
                    nodes.append(edge.ends[1 - side])
                    total_m += edge.length_m
        return LARGE if total_m >= 5000 or len(seen) >= 200 else SMALL if total_m >= 200 else SCRAP

    def size(self, edge):
        return min(self._flood(edge, False), self._flood(edge, True))

    def _spots_within(self, point, radius_m):
        scale = numpy.array([math.cos(math.radians(point[1])), 1]) * METRES_PER_DEGREE
        box = shapely.box(*(point - radius_m / scale), *(point + radius_m / scale))
        edges = [self._joinable[i] for i in self._tree.query(box)]
        spots = []
        for edge in edges:
            line = shapely.LineString((numpy.array(edge.points) - point) * scale)
            if (walk_m := line.distance(origin := shapely.Point(0, 0))) <= radius_m:
                along_m = line.project(origin)
                share = 1 if line.length - along_m < 0.005 else along_m / line.length
                spots.append(Spot(edge, 0 if along_m < 0.005 else share, walk_m))
        return sorted(spots, key=lambda spot: spot.walk_m)

    def _nearest(self, point, least, radii_m):
        for radius_m in radii_m:
            for spot in self._spots_within(point, radius_m):
                if self.size(spot.edge) >= least:
                    return spot
        return None

    def snap(self, point):
        spot = self._nearest(point, SMALL, (15, 60, 250, 1000))
        if spot and self.size(spot.edge) == SMALL:
            return self._nearest(point, LARGE, (60, min(spot.walk_m + 200, 1000))) or spot
        return spot

    def _drive_on(self, came_by, side, pending):
        """Gives each arc that a car may take next, and the restrictions that it is then inside."""
        node, back = came_by.ends[1 - side], (came_by, 1 - side)
        fresh = tuple(self.roads.turns.get((node, came_by.way), ()))

        def pending_after(arc):
            edge = arc[0]
            stays = edge.way == came_by.way and arc != back
            after = list(pending) if stays else []
            for turns in (fresh,) if stays else (pending, fresh):
                taken = [
                    turn
                    for turn in turns
                    if turn.ways[0] == edge.way
                    and (edge.way != came_by.way or (arc == back) == ("u_turn" in turn.value))
                ]
                if any(t.value.startswith("no_") and len(t.ways) == 1 for t in taken):
                    return None
                only = {turn for turn in turns if turn.value.startswith("only_")}
                if only and only.isdisjoint(taken):
                    return None
                after += [Turn(t.ways[1:], t.value) for t in taken if len(t.ways) > 1]
            return tuple(after)

        def allowed(arcs):
            pairs = ((arc, pending_after(arc)) for arc in arcs if arc[0].open_from[arc[1]])
            return [(arc, after) for arc, after in pairs if after is not None]

        onward = [] if node in self.closed else [arc for arc in self._at[node] if arc != back]
        return allowed(onward) or allowed([back])

    def _go_on(self, edge, side, pending):
        if self.mode == "drive":
            return self._drive_on(edge, side, pending)
        node = edge.ends[1 - side]
        arcs = [(edge, 1 - side)] if node in self.closed else self._at[node]
        return [(arc, ()) for arc in arcs if arc[0].open_from[arc[1]]]

    def search(self, point, limit_s):
        """Returns a function from a point to its time, or None where no road is near."""
        if not (start := self.snap(point)):
            return None
        start_s, queue, order = start.walk_m * WALK_S_PER_M, [], count()
        entered, done, at_junction = {}, set(), {start.junction(): start_s}

        def enter(arc, pending, time_s, behind=0):
            if not behind:
                entered[arc] = min(entered.get(arc, math.inf), time_s)
            due_s = time_s + (1 - behind) * arc[0].time_s
            heapq.heappush(queue, (due_s, next(order), arc, pending))

        whole = start.junction() is not None
        for edge, side in (
            self._at[start.junction()] if whole else [(start.edge, s) for s in (0, 1)]
        ):
            if edge.open_from[side]:
                enter((edge, side), (), start_s, 0 if whole else abs(side - start.share))
        while queue and queue[0][0] <= limit_s:
            time_s, _, (edge, side), pending = heapq.heappop(queue)
            at_junction.setdefault(edge.ends[1 - side], time_s)
            for state in self._go_on(edge, side, pending):
                if state not in done:
                    done.add(state)
                    enter(*state, time_s)

        def time_to(goal):
            if not (spot := self.snap(goal)):
                return math.inf
            edge, times = spot.edge, [math.inf]
            if spot.junction() is not None:
                times.append(at_junction.get(spot.junction(), math.inf))
            for side in (0, 1):
                times.append(entered.get((edge, side), math.inf))
                times[-1] += abs(side - spot.share) * edge.time_s
                ahead = (spot.share - start.share) * (-1 if side else 1)
                if edge is start.edge and edge.open_from[side] and ahead >= 0:
                    times.append(start_s + ahead * edge.time_s)
            return min(times) + spot.walk_m * WALK_S_PER_M

        return time_to


def entrances(shape):
    """The points by which a place can be reached."""
    if shape.geom_type == "Point":
        return [(shape.x, shape.y)]
    if hasattr(shape, "geoms"):
        return [point for part in shape.geoms for point in entrances(part)]
    points = []
    for line in [shape.exterior, *shape.interiors] if shape.geom_type == "Polygon" else [shape]:
        points.append(line.coords[0])
        for a, b in pairwise(numpy.round(numpy.array(line.coords) * 1e7)):
            for axis in (0, 1):
                low, high = sorted((a[axis] / GRID_E7, b[axis] / GRID_E7))
                for step in range(math.ceil(low), math.floor(high) + 1) if low < high else ():
                    share = (step * GRID_E7 - a[axis]) / (b[axis] - a[axis])
                    points.append(tuple(numpy.round(a + share * (b - a)) / 1e7))
    return points
