"""Distance to a place's edge, and the shapes that replies give."""

import json
import math

import pytest
import shapely

from support import geoparquet, outlines, pbf
from support.client import distances, ids, names
from support.county import spot
from support.folder import DataFolder
from support.outlines import MULTIPOLYGON, PARK, U_SHAPE, Drawing, at, square
from support.pbf import Way
from support.shapes import Ruler, shapes_of


@pytest.fixture
def load(waypost, data, write_file):
    """Imports a drawing, and returns the counts and the stored shapes."""

    def run(drawing, *flags):
        path = write_file(pbf.extract(drawing.objects()))
        counts = waypost.import_file(path, data, "--objects", "all", *flags)["counts"]
        for part in data.parts().values():
            geoparquet.assert_valid_part(part)
        return counts, shapes_of(data.rows())

    return run


def test_a_shop_precedes_its_mall_and_the_mall_its_island(service, county):
    pages = service.pages(*spot(13, 13), radius=0, limit=1)
    assert [name for page in pages for name in names(page)] == ["Books", "Mall", "Isle"]


def test_a_point_in_a_hole_is_as_far_as_the_holes_edge(service, county):
    page = service.near(*spot(150, 142), tag="leisure=park")
    assert distances(page) == [pytest.approx(22.24, abs=0.01)]
    assert service.count(lat=spot(150, 142)[0], lon=spot(150, 142)[1], radius=22) == 0


@pytest.mark.parametrize(
    "where",
    [
        {},
        {"lat": -16.8, "lon": 179.9995},
        {"lat": 89.9, "lon": 100, "step": 0.003},
        {"lat": -30, "lon": 150, "step": 1},
    ],
    ids=["plain", "antimeridian", "polar", "continent"],
)
def test_random_queries_equal_brute_force(where, load, serve, rng):
    drawing = Drawing()

    def scattered(figure):
        east, north = rng.uniform(0, 20), rng.uniform(0, 20)
        return at([(x + east, y + north) for x, y in figure], **where)

    for _ in range(4):
        drawing.area(scattered(U_SHAPE))
        corners = scattered(square(0, 9) + square(2, 7))
        drawing.multipolygon(corners[:4], corners[4:])
        drawing.way(drawing.refs(scattered([(0, 0), (9, 3), (2, 8)])), PARK)
        drawing.refs(scattered([(0, 0)]), PARK)
    counts, shapes = load(drawing, "--part-rows", 5)
    assert counts["incomplete"] == 0
    for name, drawn in drawing.shapes.items():
        assert shapes[name].area == pytest.approx(drawn.area, rel=1e-3)

    service, ruler = serve(), Ruler(shapes)
    for _ in range(12):
        [(lon, lat)] = scattered([(5, 5)])
        lon -= 360 * (lon > 180)
        ruler.assert_answers(
            service, lat, lon, round(rng.uniform(0, 12) * where.get("step", 1e-4) * 1e5), limit=3
        )
    assert ruler.assert_answers(service, -where.get("lat", 47), 0, 21_000_000) == 16


def test_a_ring_round_a_pole_holds_the_pole(load, serve):
    drawing = Drawing()
    drawing.ring([(lon, -89) for lon in range(-170, 180, 20)], PARK)
    load(drawing)
    service = serve()
    assert distances(service.near(-90, 0)) == distances(service.near(-89.5, 180)) == [0]
    assert distances(service.near(-88, 179.5)) == [pytest.approx(111_195, abs=1)]


def test_a_site_is_one_place_made_of_its_members(load):
    drawing = Drawing()
    figures = [at(square(low, low + 5)) for low in (0, 10, 20)]
    members = [("way", drawing.ring(corners, {"building": "yes"}).id, "") for corners in figures]
    site = {"type": "site", "amenity": "university"}
    drawing.relation(members, site)
    drawing.relation([*members, ("node", drawing.refs(at([(50, 50)]))[0], "entrance")], site)
    counts, shapes = load(drawing)
    three = shapely.MultiPolygon([(corners, []) for corners in figures])
    assert (counts["places"], counts["incomplete"]) == (2, 0)
    assert shapes["r1"].equals(three)
    assert shapes["r2"].equals(three.union(shapely.Point(at([(50, 50)]))))


def test_a_broken_outline_is_repaired_or_kept_as_lines(load):
    drawing = Drawing()
    drawing.ring(at([(0, 0), (10, 10), (10, 0), (0, 10)]), PARK)
    half, _ = drawing.halves(at(square(0, 10)))
    drawing.relation([("way", half.id, "outer")], MULTIPOLYGON | PARK)
    counts, shapes = load(drawing)
    assert (shapes["w1"].geom_type, shapes["w1"].area) == ("MultiPolygon", pytest.approx(50e-8))
    assert shapes["r1"].equals(shapely.LineString(at(square(0, 10))[:3]))
    assert counts["incomplete"] == 1


def test_a_closed_road_fence_or_track_is_a_line_unless_it_says_otherwise(load):
    drawing = Drawing()
    linear = [
        {"highway": "raceway"},
        {"leisure": "track"},
        {"waterway": "stream"},
        {"barrier": "city_wall", "historic": "citywalls"},
    ]
    for tags in [*linear, *(tags | {"area": "yes"} for tags in linear)]:
        drawing.ring(at(square(0, 9)), {"tourism": "attraction"} | tags)
    drawing.ring(at(square(0, 9)), {"amenity": "school", "barrier": "fence"})
    _, shapes = load(drawing)
    assert [shapes[f"w{way.id}"].geom_type for way in drawing.ways] == ["LineString"] * 4 + [
        "Polygon"
    ] * 5


def test_objects_and_keep_choose_the_places(load, data):
    drawing = Drawing()
    named = [
        {"aeroway": "aerodrome"},
        {"natural": "beach"},
        {"place": "island"},
        {"place": "square"},
    ]
    others = [{"natural": "coastline"}, {"aeroway": "taxiway"}, {"power": "plant"}]
    for tags in named + others:
        drawing.ring(at(U_SHAPE), tags | {"name": "A"})
    drawing.ring(at(U_SHAPE), {"addr:housenumber": "1"})
    drawing.ring(at(U_SHAPE), {"natural": "beach"})

    def kept(*flags):
        return sorted(int(name[1:]) for name in load(drawing, "--force", *flags)[1])

    assert kept() == [1, 2, 3, 4, 8]
    assert kept("--objects", "pois") == [1, 2, 3, 4]
    assert kept("--objects", "nodes", "--keep", "natural=coastline", "--keep", "power") == [5, 7]
    assert data.manifest()["options"] == {"keep": ["natural=coastline", "power"]}


def test_keep_is_repeated_in_a_url_and_a_list_in_json(serve, write_file, tmp_path):
    drawing = Drawing()
    for key in ("power", "barrier", "route"):
        drawing.ring(at(U_SHAPE), {key: "yes"})
    path = write_file(pbf.extract(drawing.objects()))
    service = serve("--import-root", tmp_path)
    assert service.load(path.read_bytes(), keep=["power", "route=yes"])["counts"]["places"] == 2
    body = json.dumps(
        {"path": str(path), "dataset": "sample", "keep": ["power", "barrier", "route"]}
    )
    job = service.request("POST", "/jobs", body, {"Content-Type": "application/json"}).json(202)
    assert service.finish(job)["counts"]["places"] == 3
    assert "keep" in service.upload(path.read_bytes(), keep="=x").problem(400)


def test_geometry_gives_shapes_on_every_route(service, county):
    ring, query = county.named["Ring"], {"tag": "leisure=park", "geometry": "shape"}
    features = [
        service.near(47, 9, **query)["features"][0],
        service.get("/collections/sample/items", **query).json()["features"][0],
        service.get(f"/collections/sample/items/{ring}", geometry="shape").json(),
    ]
    assert all(shapely.geometry.shape(f["geometry"]).equals(county.shapes[ring]) for f in features)
    header, row = service.get("/near", lat=47, lon=9, f="csv", **query).csv()
    assert shapely.from_wkt(row[header.index("wkt")]).equals(county.shapes[ring])
    [[text, category]] = service.rows(
        "SELECT shape_wkt, best_category FROM sample WHERE name = 'Ring'"
    )
    assert (shapely.from_wkt(text).equals(county.shapes[ring]), category) == (True, "leisure/park")
    assert service.near(47, 9, tag="leisure=park")["features"][0]["geometry"]["type"] == "Point"
    assert "point or shape" in service.get("/near", lat=47, lon=9, geometry="line").problem(400)


def test_bbox_goes_by_the_shape_only_where_shapes_are_given(service, county):
    def found(low, high, **query):
        box = ",".join(str(edge) for corner in at([(low, low), (high, high)]) for edge in corner)
        return ids(service.near(47, 9, bbox=box, tag="leisure=park", **query))

    assert found(111, 112) == found(145, 155, geometry="shape") == []
    assert found(111, 112, geometry="shape") == [county.named["Ring"]]


def test_a_shape_over_the_limit_of_points_keeps_what_fits(load):
    drawing = Drawing()
    refs = drawing.refs(at([(0, 0), (0, 1)]))
    drawing.ways += [Way(number, refs * 350_000, {}) for number in (1, 2, 3)]
    drawing.relation([("way", number, "outer") for number in (1, 2, 3)], MULTIPOLYGON | PARK)
    counts, shapes = load(drawing)
    assert (counts["incomplete"], shapely.get_num_coordinates(shapes["r1"])) == (1, 1_400_000)


def test_a_large_area_is_measured_exactly(load, serve, rng):
    drawing = Drawing()
    turns = [2 * math.pi * i / 50_000 for i in range(50_000)]
    drawing.area(
        at(
            [
                ((9000 + i % 7) * math.cos(t), (9000 + i % 7) * math.sin(t))
                for i, t in enumerate(turns)
            ]
        )
    )
    _, shapes = load(drawing)
    service, ruler = serve(), Ruler(shapes)
    for _ in range(10):
        assert ruler.assert_answers(service, rng.uniform(46, 48), rng.uniform(8, 10), 100_000) == 1


def test_threads_and_memory_do_not_change_any_layer(waypost, write_file, tmp_path, rng):
    town = outlines.town(rng, 1500)
    for way in town.ways[::3]:
        way.tags = way.tags | {
            "highway": "path",
            "boundary": "administrative",
            "area": "yes",
            "name": "A",
        }
    path = write_file(pbf.extract(town.objects()))
    stored = []
    for threads, memory in [(1, "512M"), (4, "1M")]:
        data = DataFolder(tmp_path / memory)
        waypost.import_file(
            path,
            data,
            "--objects",
            "all",
            "--threads",
            threads,
            "--memory",
            memory,
            "--part-rows",
            300,
        )
        stored.append(data.part_bytes())
    assert stored[0] == stored[1]
    assert {cell[0] for cell in stored[0]} == {"c", "s", "b"}
