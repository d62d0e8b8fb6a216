"""Shapes, categories and layers through Redis, HDFS and Hive."""

import json

import pytest
import shapely

from support import outlines, pbf
from support.client import ids
from support.county import County, spot
from support.engines import ENGINES, Engine
from support.exporting import Exports
from support.folder import DataFolder
from support.migration import DATASETS, FORMAT_1, assert_nothing_lost
from support.outlines import MULTIPOLYGON, PARK, at
from support.shapes import Ruler, shapes_of

pytestmark = pytest.mark.slow


def assert_engines_agree(service, path, **query):
    by_hive, by_index = (service.get(path, engine=name, **query).json() for name in ENGINES)
    assert (by_hive["engine"], by_index["engine"]) == ENGINES
    for member in ("features", "count", "groups", "cut"):
        assert by_hive.get(member) == by_index.get(member), query
    assert by_index.get("features") or by_index["count"], query


def test_both_engines_agree_on_areas(serve_cluster, published, waypost, tmp_path, write_file, rng):
    town = outlines.town(rng, 300)
    areas = set(town.shapes)
    # Three kinds on one spot, so that only the kind can order them.
    line = town.way(town.refs(at([(0, 0)], 10, 10), PARK), PARK)
    town.relation([("way", line.id, "outer")], MULTIPOLYGON | PARK)
    content = pbf.extract(town.objects())

    service = serve_cluster("--part-rows", 200)
    job = service.finish(service.request("POST", "/jobs", content, dataset="sample").json(202))
    assert job["state"] == "done", job
    stored = published()
    places = stored.places()
    town.assert_placed([place for place in places if place.feature_id in areas])
    assert len(places) == 603

    ruler = Ruler(shapes_of(stored.rows()))
    for lat, lon, radius in [(47.02, 9.53, 2000), (10, 10, 1)]:
        assert ruler.assert_answers(Engine(service, "hive"), lat, lon, radius, limit=100) >= 3
        assert_engines_agree(service, "/near", lat=lat, lon=lon, radius=radius, limit=40)
    assert_engines_agree(service, "/near", lat=0, lon=0, tag="type=multipolygon", limit=40)

    embedded = DataFolder(tmp_path / "embedded")
    waypost.import_file(write_file(content), embedded, "--objects", "all", "--part-rows", 200)
    assert stored.part_bytes() == embedded.part_bytes()


def test_both_engines_agree_on_categories_and_layers(serve_cluster, hive):
    service, county = serve_cluster("--part-rows", 5), County()
    county.load(service)
    here = dict(zip(("lat", "lon"), spot(13, 13), strict=True))
    for query in [
        {"radius": 0, "geometry": "shape"},
        {"category": "poi"},
        {"open_at": "2026-03-03T00:30"},
        {"q": "road long", "layer": "streets", "hours_at": "2026-03-03T00:30"},
        {"category": "amenity/restaurant"},
        {"within": county.named["Eastby"]},
        {"bbox": "9.0111,47.0111,9.0112,47.0112", "geometry": "shape"},
        {"layer": "streets", "radius": 500},
        {"layer": "boundaries", "radius": 10},
    ]:
        assert_engines_agree(service, "/near", **here, **query)
    for query in [
        here | {"radius": 90, "by": "shop"},
        {"category": "food,health"},
        {"open_at": "2026-03-02T12:00", "by": "amenity"},
        {"by": "categories:poi"},
        {"by": "boundaries:8"},
    ]:
        assert_engines_agree(service, "/count", **query)
    pages = Engine(service, "hive").pages(**here, radius=0, limit=2)
    assert [i for page in pages for i in ids(page)] == [
        county.named[name] for name in ("Books", "Mall", "Isle")
    ]

    [(category, wkb, west)] = hive.run(
        "SELECT category, shape, bbox.xmin FROM sample WHERE name = 'Ring'"
    )
    assert (category, west) == ("leisure/park", 9.011)
    assert shapely.from_wkb(wkb).equals(county.shapes[county.named["Ring"]])
    # An aggregate goes through Hive's other, vectorised reader.
    assert hive.run(
        "SELECT count(shape), count(category), count(bbox.xmin), count(`key`) FROM sample"
    ) == [(5, 10, 5, 0)]
    assert hive.run("SELECT name FROM sample__streets") == [("Long Road",)]
    Exports(service, "hive", "roads").done(layer="streets", columns={"category": "category"})
    assert hive.run("SELECT category, shape FROM roads") == [
        ("highway/residential", "LINESTRING (9.0 47.0055,9.02 47.0055)")
    ]

    service.load(county.content(), force="true")
    assert {"sample__streets", "sample__boundaries"} & hive.tables() == set()
    service.roll_back().json()
    assert len(hive.run("SELECT name FROM sample__boundaries")) == 4
    assert service.delete("/datasets/sample").status == 204
    assert hive.tables() == {"roads"}


def test_a_store_in_format_1_is_migrated_on_hdfs(serve_cluster, hdfs, hive, published):
    store = FORMAT_1.path / "store"
    for file in (path for path in store.rglob("*") if path.is_file()):
        hdfs.write(str(file.relative_to(store)), file.read_bytes())
    service = serve_cluster()
    for dataset in DATASETS:
        migrated = published(dataset)
        assert migrated.manifest(dataset)["migrated_from"] == FORMAT_1.current(dataset)
        assert_nothing_lost(migrated, dataset)
        assert_engines_agree(service, "/near", lat=47, lon=9, dataset=dataset)
    assert hive.run("SELECT category FROM town WHERE kind = 'way'") == [("leisure/park",)]


def test_both_engines_agree_along_a_route(serve_cluster):
    service = serve_cluster("--part-rows", 5)
    County().load(service)
    corners = [spot(*corner)[::-1] for corner in [(0, 0), (160, 25), (150, 150), (20, 21)]]
    route = json.dumps({"type": "LineString", "coordinates": corners})
    for query in [{"limit": 100}, {"limit": 2}, {"category": "food"}, {"layer": "streets"}]:
        by_hive, by_index = (
            service.request("POST", "/along", route, radius=80, engine=name, **query).json()
            for name in ENGINES
        )
        assert by_hive["engine"] == "hive"
        assert by_hive["features"] == by_index["features"] != []
