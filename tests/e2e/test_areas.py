"""Which ways and relations are places, and where each one's point lies."""

import pytest
import shapely

from support import oracle, pbf
from support.client import ids
from support.outlines import MULTIPOLYGON, PARK, U_SHAPE, Drawing, at, is_inside, square
from support.pbf import Way

ABSENT = 999_999


@pytest.fixture
def drawing():
    return Drawing()


@pytest.fixture
def load(waypost, data, write_file, drawing):
    """Imports the drawing, and returns the counts."""

    def run():
        path = write_file(pbf.extract(drawing.objects()))
        counts = waypost.import_file(path, data, "--objects", "all")["counts"]
        assert counts["read"] == len(drawing.objects())
        assert counts["read"] == counts["places"] + sum(counts["skipped"].values())
        assert counts["places"] == len(data.places())
        return counts

    return run


def test_all_is_the_default(waypost, service, data, drawing, write_file):
    drawing.area(at(U_SHAPE))
    drawing.multipolygon(at(square(0, 9)), at(square(1, 8)))
    content = pbf.extract(drawing.objects())

    job = service.finish(service.request("POST", "/jobs", content, dataset="posted").json(202))
    assert job["state"] == "done", job
    assert sorted(ids(service.near(47, 9))) == ["r1", "w1"]
    assert waypost.run("import", write_file(content), "--data", data).returncode == 0
    for dataset in ("posted", "sample"):
        assert data.manifest(dataset)["objects"] == "all"
        drawing.assert_placed(data.places(dataset))
    assert service.load(content, "only_nodes")["counts"]["places"] == 0


def test_the_rule_goes_by_an_objects_own_tags(drawing, load, data):
    named = [{key: "yes"} for key in sorted(oracle.PLACE_KEYS)] + [{"building": "yes", "name": "A"}]
    others = [{}, {"building": "yes"}, {"name": "A"}, {"highway": "amenity"}, {"shop:old": "yes"}]
    for tags in named:
        drawing.area(at(U_SHAPE), tags)
        drawing.multipolygon(at(square(0, 9)), at(square(1, 8)), tags)
    park = [("way", drawing.ways[0].id, "outer")]
    for tags in others:
        drawing.ring(at(U_SHAPE), tags)
        drawing.relation(park, MULTIPOLYGON | tags)
    for tags in ({}, {"type": "route"}, {"type": "network"}):
        drawing.relation(park, PARK | tags)

    counts = load()
    drawing.assert_placed(data.places())
    assert [p.tags for p in data.places()] == named + [MULTIPOLYGON | tags for tags in named]
    assert counts["skipped"]["not_places"] == 3 * len(named) + 2 * len(others) + 3
    assert counts["skipped"]["untagged"] == len(drawing.nodes)
    assert (counts["incomplete"], counts["skipped"]["no_nodes"]) == (0, 0)


@pytest.mark.parametrize(
    "spot",
    [
        {},
        {"lat": -16.8, "lon": 179.99955},
        {"lat": -0.0004, "lon": -0.0004},
        {"lat": -89.99, "lon": -120},
        {"step": 2e-7},
        {"lat": -20, "lon": 160, "step": 5},
    ],
    ids=["plain", "antimeridian", "origin", "polar", "centimetres", "continent"],
)
def test_the_point_is_inside_a_u_and_outside_a_hole(spot, drawing, load, data):
    for figure in (square(0, 9), U_SHAPE, U_SHAPE[::-1], [(y, x) for x, y in U_SHAPE]):
        drawing.area(at(figure, **spot))
    drawing.multipolygon(at(square(0, 9), **spot), at(square(1, 8), **spot))
    assert load()["incomplete"] == 0
    drawing.assert_placed(data.places())


def test_rings_are_told_apart_by_where_they_lie_not_by_role(drawing, load, data):
    outer, hole, far = at(square(0, 9)), at(square(1, 8)), at(square(50, 52))
    rings = [drawing.ring(corners).id for corners in (hole, far, outer)]
    [label] = drawing.refs(at([(4, 4)]))
    for roles in (["inner", "outer", "outer"], ["", "", ""]):
        members = [("way", ring, role) for ring, role in zip(rings, roles, strict=True)]
        relation = drawing.relation([("node", label, "label"), *members], MULTIPOLYGON | PARK)
        drawing.shapes[f"r{relation.id}"] = shapely.MultiPolygon([(outer, [hole]), (far, [])])
    assert load()["incomplete"] == 0
    drawing.assert_placed(data.places())


def test_a_line_is_placed_halfway_along_its_length(drawing, load, data):
    drawing.way(drawing.refs(at([(0, 0), (0, 1), (0, 2), (0, 100)])), PARK)
    # At latitude 60 a step east is half as long as a step north.
    drawing.way(drawing.refs(at([(0, 0), (40, 0), (40, 40)], lat=60)), PARK)
    drawing.way(drawing.refs(at([(0, 0), (40, 0)], lat=0, lon=179.999)), PARK)
    drawing.ring(at(square(0, 10), lat=0), PARK | {"area": "no"})
    drawing.ring(at([(0, 0), (0, 10)]), PARK)
    drawing.way(drawing.refs(at([(0, 0)])), PARK)
    halfway = [(47.005, 9), (60.001, 9.004), (0, -179.999), (0.001, 9.001), (47.001, 9), (47, 9)]

    assert load()["incomplete"] == 0
    misses_m = [oracle.distance_m(*spot, p) for spot, p in zip(halfway, data.places(), strict=True)]
    assert misses_m == pytest.approx([0] * len(halfway), abs=0.5)


def test_an_area_with_no_inside_is_still_a_place(drawing, load, data):
    for figure in ([(0, 0), (0, 4), (0, 9)], [(3, 3)] * 3, [(0, 0), (9, 9), (9, 0), (0, 9)]):
        drawing.ring(at(figure), PARK)
    assert load()["places"] == 3
    assert all(is_inside(shapely.Polygon(at(square(-1, 10))), place) for place in data.places())


def test_what_lacks_a_part_is_placed_by_the_rest(drawing, load, data):
    for corner in (0, 2):
        gone = drawing.ring(at(square(0, 9)), PARK).refs[corner]
        drawing.nodes = [node for node in drawing.nodes if node.id != gone]
    drawing.way([ABSENT, *drawing.refs(at([(5, 5)])), ABSENT + 1], PARK)
    whole, holed = drawing.ring(at(square(0, 9))), drawing.ring(at(square(0, 9)))
    holed.refs.insert(2, ABSENT)
    half, _ = drawing.halves(at(square(0, 9)))
    for way_ids in ([whole.id, ABSENT], [holed.id], [half.id, ABSENT]):
        drawing.relation([("way", way_id, "outer") for way_id in way_ids], MULTIPOLYGON | PARK)

    counts = load()
    assert (counts["places"], counts["incomplete"]) == (6, 6)
    assert all(is_inside(shapely.Polygon(at(square(-1, 10))), place) for place in data.places())


def test_what_has_no_node_is_skipped(drawing, load, data):
    drawing.area(at(U_SHAPE))
    drawing.way([], PARK)
    hollow = drawing.way([ABSENT, ABSENT + 1, ABSENT + 2, ABSENT], PARK)
    for members in ([], [("way", ABSENT, "outer")], [("way", hollow.id, "outer")]):
        drawing.relation(members, MULTIPOLYGON | PARK)

    counts = load()
    assert (counts["skipped"]["no_nodes"], counts["incomplete"]) == (5, 0)
    drawing.assert_placed(data.places())


def test_equal_distances_go_by_kind_and_then_id(drawing, load, serve):
    [node] = drawing.refs(at([(0, 0)]), PARK)
    drawing.ways += [Way(way_id, [node], PARK) for way_id in (-3, 1, 20)]
    drawing.relation([("way", 1, "outer")], MULTIPOLYGON | PARK)
    load()
    pages = serve().pages(47, 9, limit=2)
    assert [i for page in pages for i in ids(page)] == ["n1", "w-3", "w1", "w20", "r1"]


def test_a_boundary_counts_as_a_multipolygon(drawing, load, data):
    drawing.multipolygon(at(square(0, 9)), at(square(1, 8)), PARK | {"type": "boundary"})
    load()
    drawing.assert_placed(data.places())
    assert [place.tags["type"] for place in data.places()] == ["boundary"]


def test_a_hole_whose_outer_ring_is_missing_is_not_land(drawing, load, data):
    land, lake = at(square(0, 2)), at(square(10, 30))
    members = [("way", drawing.ring(land).id, "outer"), ("way", drawing.ring(lake).id, "inner")]
    drawing.relation([*members, ("way", 999, "outer")], MULTIPOLYGON | PARK)
    assert load()["incomplete"] == 1
    (place,) = data.places()
    assert shapely.contains_xy(shapely.Polygon(land), place.lon, place.lat)
