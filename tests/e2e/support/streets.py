"""Draws a small street plan in metres east and north, and asks about it."""

import math

from support import pbf
from support.road_oracle import METRES_PER_DEGREE

WALK_S_PER_M = 0.72


class Plan:
    """Ways that name the same spot share its node, unless a third number gives it a level."""

    def __init__(self, lat=47, lon=9):
        self._origin, self._nodes, self._others = (lat, lon), {}, []

    def position(self, spot):
        lat, lon = self._origin
        lon += spot[0] / METRES_PER_DEGREE / math.cos(math.radians(lat))
        return round(lat + spot[1] / METRES_PER_DEGREE, 7), round(math.remainder(lon, 360), 7)

    def text(self, spot):
        return "{},{}".format(*self.position(spot))

    def node(self, spot, **tags):
        node = self._nodes.setdefault(
            spot, pbf.Node(len(self._nodes) + 1, *self.position(spot), {})
        )
        node.tags |= tags
        return node.id

    def way(self, *spots, **tags):
        self._others.append(pbf.Way(len(self._others) + 1, [*map(self.node, spots)], tags))
        return len(self._others)

    def road(self, *spots, **tags):
        return self.way(*spots, **{"highway": "residential"} | tags)

    def cafe(self, name, spot, **tags):
        return f"n{self.node(spot, amenity='cafe', name=name, **tags)}"

    def restrict(self, value, from_way, via, to_way, **tags):
        """`via` is a spot, or a list of ways."""
        between = (
            [("way", way) for way in via] if isinstance(via, list) else [("node", self.node(via))]
        )
        members = [("way", from_way, "from"), *((*each, "via") for each in between)]
        tags |= {"type": "restriction", "restriction": value}
        self._others.append(
            pbf.Relation(len(self._others) + 1, [*members, ("way", to_way, "to")], tags)
        )

    def content(self):
        others = sorted(self._others, key=lambda each: isinstance(each, pbf.Relation))
        return pbf.extract([*self._nodes.values(), *others])

    def load(self, service, dataset="sample", **options):
        job = service.attempt(self.content(), dataset, **{"roads": "true"} | options)
        assert job["state"] == "done", job
        self.service = service
        return self

    def ask(self, path, spot, travel="walk", **parameters):
        lat, lon = self.position(spot)
        return self.service.get(path, lat=lat, lon=lon, travel=travel, **parameters)

    def reached(self, spot, travel="walk", **parameters):
        """The names of the places in order, each with the whole metres to it."""
        features = self.ask("/near", spot, travel, **parameters).json()["features"]
        return [(f["properties"]["name"], round(f["properties"]["travel_m"])) for f in features]

    def route(self, start, end, travel="walk", **parameters):
        ends = (each if isinstance(each, str) else self.text(each) for each in (start, end))
        parameters |= dict(zip(("from", "to"), ends, strict=True))
        return self.service.get("/route", travel=travel, **parameters)

    def metres(self, start, end, travel="walk"):
        """None if there is no way."""
        reply = self.route(start, end, travel)
        return None if reply.status == 404 else round(reply.json()["properties"]["travel_m"])

    def by_each_mode(self, start, end):
        return [self.metres(start, end, mode) for mode in ("walk", "bike", "drive")]


def river_town():
    """Two banks, 100 m apart, and a bridge 500 m along. The Far cafe is just across the water."""
    plan = Plan()
    plan.road((-1500, 0), (0, 0), (500, 0), name="South Quay")
    plan.road((-1500, 100), (0, 100), (500, 100), name="North Quay")
    plan.road((500, 0), (500, 100), bridge="yes", name="Old Bridge")
    plan.cafe(
        "Far", (0, 110), cuisine="tea", **{"addr:street": "North Quay", "addr:housenumber": "2"}
    )
    plan.cafe("Home", (-300, -10), opening_hours="24/7")
    plan.cafe("Corner", (400, -20), cuisine="tea")
    return plan
