"""Times and order on real extracts equal those of an independent Dijkstra."""

import math

import pytest
import shapely

from support import extracts
from support.client import ids
from support.road_oracle import Network, Roads, entrances, length_of
from support.road_rules import MODES

PLACES = {"where": "amenity IN ('pharmacy', 'school', 'fuel', 'library', 'post_office')"}
MINUTES = {"walk": 40, "bike": 25, "drive": 15}
CITIES = (
    "porto-2020",
    "monaco-2023",
    "liechtenstein-2021",
    "baltimore",
    "munich-2020",
    "malta-2016",
)


def margin_s(time_s):
    """A reply has tenths of a second, and each edge's time is rounded."""
    return 0.15 + time_s / 10_000


def times_of(page):
    return {feature["id"]: feature["properties"]["travel_s"] for feature in page["features"]}


class City:
    def __init__(self, service, path):
        assert service.attempt(path.read_bytes(), roads="true")["state"] == "done"
        self.service, self.roads = service, Roads(path)
        reply = service.get("/datasets/sample/download", f="geojson", geometry="shape", **PLACES)
        self.shapes = {
            each["id"]: shapely.geometry.shape(each["geometry"])
            for each in reply.json()["features"]
        }
        self.entrances = {place: entrances(shape) for place, shape in self.shapes.items()}
        self.compared = 0

    def point_among_places(self, rng):
        lon, lat = self.entrances[rng.choice(sorted(self.shapes))][0]
        return round(lon + rng.gauss(0, 0.004), 7), round(lat + rng.gauss(0, 0.003), 7)

    def expected(self, network, point, limit_s):
        time_to = network.search(point, limit_s + 1)
        return time_to and {
            place: 0
            if shape.intersects(shapely.Point(point))
            else min(map(time_to, self.entrances[place]))
            for place, shape in self.shapes.items()
        }

    def check(self, network, point, rng):
        (lon, lat), limit_s = point, 60 * MINUTES[network.mode]
        how = {"travel": network.mode, "minutes": MINUTES[network.mode]}
        page = self.service.near(lat, lon, limit=1000, **how, **PLACES)
        found, expected = times_of(page), self.expected(network, point, limit_s)
        assert ("note" in page) == (expected is None)
        for place, time_s in (expected or {}).items():
            if abs(time_s - limit_s) > margin_s(limit_s):
                wanted = time_s if time_s < limit_s else math.inf
                close = pytest.approx(wanted, abs=margin_s(min(time_s, limit_s)))
                assert found.get(place, math.inf) == close, (point, how, place)
        assert list(found.values()) == sorted(found.values())
        # These stop early, or search in another way.
        assert ids(self.service.near(lat, lon, limit=3, **how, **PLACES)) == ids(page)[:3]
        assert self.service.count(lat=lat, lon=lon, **how, **PLACES) == len(found)
        for feature in rng.sample(page["features"], min(len(found), 4)):
            self.check_route(point, feature, how)
        self.compared += len(found)

    def check_route(self, point, feature, how):
        ends = {"from": f"{point[1]},{point[0]}", "to": feature["id"]}
        route = self.service.get("/route", **ends, **how).json()
        properties, line = route["properties"], route["geometry"]["coordinates"]
        assert properties["travel_s"] == feature["properties"]["travel_s"]
        assert length_of(line) == pytest.approx(properties["travel_m"], abs=0.3, rel=1e-4)
        steps_m = sum(step["travel_m"] for step in properties["steps"])
        assert steps_m == pytest.approx(properties["travel_m"])
        assert tuple(line[0]) == point
        assert self.shapes[feature["id"]].distance(shapely.Point(line[-1])) < 2e-7


def compare(service, path, points, rng, figure):
    city = City(service, path)
    for mode in MODES:
        network = Network(city.roads, mode)
        for _ in range(points):
            city.check(network, city.point_among_places(rng), rng)
    assert city.compared > 3 * points
    figure(f"{city.compared:,} times from {3 * points} points")


def test_the_sample(service, rng, figure, sized):
    compare(service, extracts.helsinki(), sized(plain=6, slow=12, exhaustive=100), rng, figure)


@pytest.mark.slow
@pytest.mark.parametrize("name", CITIES)
def test_other_extracts(service, name, rng, figure, sized):
    path = extracts.real_extract(f"{name}.osm.pbf")
    compare(service, path, sized(slow=5, exhaustive=60), rng, figure)
