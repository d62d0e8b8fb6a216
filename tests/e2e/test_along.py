"""/along equals measuring from every place to every bit of the route."""

import json
import math

import numpy
import pytest
import shapely

from support import pbf, synthetic
from support.client import ids, next_link
from support.county import spot
from support.oracle import EARTH_RADIUS_M, matching, places_of
from support.shapes import unit_vectors


def line(positions):
    return json.dumps({"type": "LineString", "coordinates": positions})


def along(service, positions, **query):
    """Every page's features."""
    pages = [service.request("POST", "/along", line(positions), **query).json()]
    while link := next_link(pages[-1]):
        path = link.removeprefix(service.origin)
        pages.append(service.request("POST", path, line(positions)).json())
    return [feature for page in pages for feature in page["features"]]


def measured(features):
    return {f["id"]: (f["properties"]["along_m"], f["properties"]["distance_m"]) for f in features}


def passes(positions, places):
    """For each place: how far along the route each short chord comes closest, and how close."""
    lon, lat = numpy.array([*positions, positions[-1]]).T
    whole = shapely.LineString(numpy.stack([numpy.unwrap(lon, period=360), lat], axis=1))
    whole = shapely.segmentize(whole, 0.0005) if whole.length else whole
    points = unit_vectors(shapely.get_coordinates(whole)) * EARTH_RADIUS_M
    starts, edges = points[:-1], numpy.diff(points, axis=0)
    lengths = numpy.linalg.norm(edges, axis=1)
    before = numpy.cumsum(lengths) - lengths
    for place in places:
        offsets = unit_vectors([(place.lon, place.lat)]) * EARTH_RADIUS_M - starts
        share = numpy.clip((offsets * edges).sum(axis=1) / numpy.maximum(lengths**2, 1e-20), 0, 1)
        gaps = numpy.linalg.norm(offsets - share[:, None] * edges, axis=1)
        yield place.feature_id, before + share * lengths, gaps


@pytest.mark.parametrize("region", ["town", "antimeridian", "origin"])
def test_routes_equal_brute_force(serve, rng, region):
    service = serve("--part-rows", 100)
    nodes = [
        pbf.Node(i, *synthetic.random_point(rng, region), {"amenity": rng.choice(["cafe", "bar"])})
        for i in range(1, 601)
    ]
    service.load(pbf.extract(nodes))
    radius, total = 4000 if region == "antimeridian" else 300, 0
    for size, loop, tag in [(1, 0, []), (2, 0, []), (5, 1, []), (12, 0, ["amenity=cafe"])]:
        positions = [(node.lon, node.lat) for node in rng.sample(nodes, size)]
        positions += positions * loop
        features = along(service, positions, radius=radius, tag=tag, limit=37)
        found = measured(features)
        assert len(found) == len(features)
        assert list(found.values()) == sorted(found.values(), key=lambda pair: pair[0])
        for name, alongs, gaps in passes(positions, matching(places_of(nodes), tag=tag)):
            if name not in found:
                assert gaps.min() > radius - 0.5, (name, positions)
                continue
            along_m, distance_m = found.pop(name)
            assert distance_m == pytest.approx(gaps.min(), abs=0.5)
            assert distance_m <= radius
            assert numpy.abs(alongs[gaps < gaps.min() + 0.5] - along_m).min() < 5 + along_m / 1e4, (
                name,
                positions,
            )
            total += 1
        assert found == {}
    assert total > 100


def test_a_place_comes_at_its_nearest_pass_and_an_area_counts_by_its_edge(service, county):
    def find(corners, **query):
        route = [spot(*corner)[::-1] for corner in corners]
        return measured(along(service, route, **query))

    there_and_back = [(100, 10), (160, 10), (160, 19), (100, 19)]
    pizza = find(there_and_back, radius=200, tag="cuisine=pizza")[county.named["Pizza"]]
    assert pizza == pytest.approx((70 * 7.58 + 9 * 11.12, 11.12), rel=0.01)
    park = county.named["Ring"]
    assert find([(100, 108), (200, 108)], radius=30)[park][1] == pytest.approx(22.2, abs=0.1)
    assert find([(100, 120), (200, 120)], radius=0)[park] == pytest.approx((75.7, 0), abs=0.5)
    assert park not in find([(148, 150), (152, 150)], radius=30)


def test_a_polyline_and_a_feature_give_the_same_as_a_line(service):
    service.load(b"name,lat,lon\nC,43.25,-126.45\nA,38.5,-120.2\nB,40.7,-120.951\nFar,30,-100\n")
    positions = [(-120.2, 38.5), (-120.95, 40.7), (-126.453, 43.252)]
    expected = along(service, positions, radius="1km")
    assert [feature["properties"]["name"] for feature in expected] == ["A", "B", "C"]
    encoded = service.get("/along", polyline="_p~iF~ps|U_ulLnnqC_mqNvxq`@", radius="1km").json()
    assert encoded["features"] == expected
    feature = f'{{"type": "Feature", "properties": null, "geometry": {line(positions)}}}'
    assert ids(service.request("POST", "/along", feature, radius="1km").json()) == ids(encoded)
    rows = service.request("POST", "/along", feature, radius="1km", f="csv").csv()
    assert float(rows[3][rows[0].index("along_m")]) == expected[2]["properties"]["along_m"]


def test_a_continental_route_is_taken_and_bad_ones_are_refused(town):
    long = [(-9 + i / 5000, 47 + math.sin(i) / 1e4) for i in range(200_000)]
    assert along(town, long, radius="1km")
    for body, query, words in [
        (line([(9, 47)]), {}, "radius"),
        (line([(9, 47)]), {"radius": "101km"}, "100"),
        (line([(9, 91)]), {"radius": 1}, ""),
        (line([]), {"radius": 1}, ""),
        ("not JSON", {"radius": 1}, ""),
    ]:
        assert words in town.request("POST", "/along", body, **query).problem(400)
    assert "polyline" in town.get("/along", polyline="_p~iF", radius=1).problem(400)
    too_long = line([(9, 47), (9, 47.0001)] * 500_001)
    assert "vertices" in town.request("POST", "/along", too_long, radius=1).problem(413)
