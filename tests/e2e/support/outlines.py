"""Draws ways and multipolygons, and remembers the shape that each one's point must lie in."""

from itertools import count

import shapely

from support import synthetic
from support.pbf import Node, Relation, Way

PARK = {"leisure": "park"}
MULTIPOLYGON = {"type": "multipolygon"}
# Figures are (east, north) steps. Neither the U's centroid nor its box's centre lies inside it.
U_SHAPE = [(0, 0), (9, 0), (9, 9), (8, 9), (8, 1), (1, 1), (1, 9), (0, 9)]


def square(low, high):
    return [(low, low), (high, low), (high, high), (low, high)]


def at(figure, lat=47, lon=9, step=1e-4):
    """The figure's corners as (lon, lat). A longitude may pass 180."""
    return [(round(lon + x * step, 7), round(lat + y * step, 7)) for x, y in figure]


def is_inside(shape, place):
    return any(shapely.contains_xy(shape, place.lon + turn, place.lat) for turn in (0, 360))


class Drawing:
    """Each kind of object is numbered from `ids()`, so the kinds share ids, as they do in OSM."""

    def __init__(self, ids=lambda: count(1)):
        self._node_ids, self._way_ids, self._relation_ids = ids(), ids(), ids()
        self.nodes, self.ways, self.relations = [], [], []
        self.shapes = {}

    def objects(self):
        return self.nodes + self.ways + self.relations

    def refs(self, corners, tags=None):
        nodes = [
            Node(next(self._node_ids), lat, round(lon - 360, 7) if lon > 180 else lon, tags or {})
            for lon, lat in corners
        ]
        self.nodes += nodes
        return [node.id for node in nodes]

    def way(self, refs, tags=None):
        self.ways.append(Way(next(self._way_ids), refs, tags or {}))
        return self.ways[-1]

    def ring(self, corners, tags=None):
        refs = self.refs(corners)
        return self.way([*refs, refs[0]], tags)

    def halves(self, corners):
        """A ring as two open ways that both start at its first corner."""
        refs = self.refs(corners)
        middle = len(refs) // 2
        return [self.way(refs[: middle + 1]), self.way([refs[0], *reversed(refs[middle:])])]

    def relation(self, members, tags):
        self.relations.append(Relation(next(self._relation_ids), members, tags))
        return self.relations[-1]

    def area(self, corners, tags=PARK):
        way = self.ring(corners, tags)
        self.shapes[f"w{way.id}"] = shapely.Polygon(corners)
        return way

    def multipolygon(self, outer, hole, tags=PARK):
        first, second = self.halves(outer)
        ways = [(first, "outer"), (self.ring(hole), "inner"), (second, "outer")]
        members = [("way", way.id, role) for way, role in ways]
        relation = self.relation(members, MULTIPOLYGON | tags)
        self.shapes[f"r{relation.id}"] = shapely.Polygon(outer, [hole])
        return relation

    def assert_placed(self, places):
        """The places that are not nodes must be exactly the areas, each at a point inside."""
        outlines = [place for place in places if place.kind != "node"]
        assert sorted(place.feature_id for place in outlines) == sorted(self.shapes)
        assert [p for p in outlines if not is_inside(self.shapes[p.feature_id], p)] == []
        assert [p for p in outlines if (round(p.lat, 7), round(p.lon, 7)) != (p.lat, p.lon)] == []


def town(rng, size, **options):
    """`size` areas, a third of them multipolygons, among cafes and roads."""
    drawing = Drawing(**options)
    for number in range(size):
        spot = synthetic.random_point(rng, rng.choice(["town", "origin"]))
        tags = PARK | {"name": f"Park {rng.getrandbits(64):x}"}
        if number % 3:
            drawing.area(at(U_SHAPE, *spot), tags)
        else:
            drawing.multipolygon(at(square(0, 9), *spot), at(square(1, 8), *spot), tags)
        cafe = drawing.refs(at([(20, 20)], *spot), {"amenity": "cafe"})
        drawing.way(cafe + drawing.refs(at([(30, 20)], *spot)), {"highway": "path"})
    return drawing
