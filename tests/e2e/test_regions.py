"""Regions, `within`, and counts in groups."""

import json

import pytest
import shapely

from support import filter_checks, regions
from support.client import authorized, names
from support.extracts import real_file
from support.packing import zipped
from support.regions import ZONES

LABELS = {label for label, _ in ZONES}


@pytest.fixture
def places(service, rng):
    return filter_checks.load_grid(service, rng)


def test_within_takes_in_borders_and_leaves_out_holes(service, places):
    filter_checks.assert_within([service], places)


def test_groups_by_tag_and_by_region(service, places):
    filter_checks.assert_groups([service], places)
    assert service.groups("absent") == (len(places), [])


@pytest.mark.parametrize("write", [regions.geojson, regions.zipped_shapefile])
def test_either_format_gives_the_same_regions(write, service, places):
    stored = service.put_regions(write(ZONES, "Title"), "other", label="Title").json()
    assert (stored["name"], stored["regions"]) == ("other", len(LABELS))
    assert sorted(stored["labels"]) == sorted(LABELS)
    assert service.groups("regions:other")[1] == regions.groups(ZONES, places)

    collection = service.get("/regions/other").json()
    assert collection["type"] == "FeatureCollection"
    served = [
        (feature["properties"]["label"], shapely.geometry.shape(feature["geometry"]))
        for feature in collection["features"]
    ]
    assert regions.members(served, places) == regions.members(ZONES, places)


def test_the_label_is_the_field_that_would_name_a_row(service):
    assert set(service.put_regions(regions.zipped_shapefile(ZONES)).json()["labels"]) == LABELS
    for content in (regions.geojson(ZONES, "Title"), regions.zipped_shapefile(ZONES, "Title")):
        assert set(service.put_regions(content).json()["labels"]) == LABELS
        assert "title" in service.put_regions(content, label="absent").problem(400)


def test_regions_are_kept_replaced_and_deleted(service, serve, places, data):
    assert (data.path / "store/_regions/zones.geojson").is_file()
    service.stop()
    again = serve()
    assert again.get("/regions").json() == {"regions": ["zones"]}
    assert again.groups("regions:zones")[1] == regions.groups(ZONES, places)
    assert again.get("/count", within="zones/Nowhere").problem(404)

    again.put_regions(regions.geojson(ZONES[:1])).json()
    assert again.groups("regions:zones")[1] == regions.groups(ZONES[:1], places)

    assert again.delete("/regions/zones").status == 204
    assert again.get("/regions").json() == {"regions": []}
    for target in ("/regions/zones", "/count?within=zones/Ring", "/count?by=regions:zones"):
        assert again.get(target).problem(404)


def test_projected_regions_are_reprojected_or_refused_with_the_cure(service):
    service.load(b"name,lat,lon\nIn,33.98,4.54\nOut,33.98,4.6")
    zones = [("Far", shapely.box(500_000, 4_000_000, 510_000, 4_010_000))]
    service.put_regions(regions.zipped_shapefile(zones, projection=regions.METRES)).json()
    assert names(service.near(0, 0, within="zones/Far")) == ["In"]
    assert "crs=" in service.put_regions(regions.geojson(zones)).problem(400)


def test_a_bad_file_leaves_the_old_regions(service, places):
    for content in [
        b"",
        b"<html>",
        json.dumps({"type": "FeatureCollection", "features": 5}).encode(),
        regions.geojson([("Dot", shapely.Point(1, 1))]),
        regions.geojson(ZONES)[:-20],
        regions.zipped_shapefile(ZONES)[:200],
        zipped({"notes.txt": "no shapes"}),
    ]:
        assert service.put_regions(content).problem(400), content
    assert service.groups("regions:zones")[1] == regions.groups(ZONES, places)


def test_changing_regions_and_running_sql_need_the_token(serve, token_file):
    service = serve("--token-file", token_file)
    owner = authorized(service)
    owner.put_regions(regions.geojson(ZONES)).json()
    assert service.put_regions(regions.geojson(ZONES[:1])).problem(401)
    assert service.delete("/regions/zones").problem(401)
    assert service.sql("SELECT 1").problem(401)
    assert owner.rows("SELECT pip(5, 1, 'zones')") == [["Côte d'Est"]]


def box_ring(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def inside(service, *rings):
    """The names of the places in a bare Polygon."""
    stored = service.put_regions(json.dumps({"type": "Polygon", "coordinates": rings})).json()
    assert stored["labels"] == ["1"]
    return sorted(names(service.near(0, 0, within="zones/1")))


def test_a_box_goes_the_short_way_unless_it_spans_the_globe(service):
    service.load(b"name,lat,lon\nA,-17,179\nB,-17,-179\nC,-17,0")
    assert inside(service, box_ring(177, -20, -178, -15)) == ["A", "B"]
    assert inside(service, box_ring(177, -20, 182, -15)) == ["A", "B"]
    [stored] = service.get("/regions/zones").json()["features"]
    assert len(stored["geometry"]["coordinates"]) == 2
    assert inside(service, box_ring(-180, -20, 180, -15)) == ["A", "B", "C"]


def test_a_ring_outside_the_first_is_an_island(service):
    service.load(b"name,lat,lon\nA,1,1\nB,1,11\nC,1,5")
    assert inside(service, box_ring(0, 0, 2, 2), box_ring(10, 0, 12, 2)) == ["A", "B"]


def test_a_region_with_no_label_goes_by_its_number(service):
    shape = {"type": "Polygon", "coordinates": [box_ring(0, 0, 2, 2)]}
    properties = [None, {"other": "x"}, {"name": 75}, {"name": None}, {"name": "Own"}]
    features = [{"type": "Feature", "properties": each, "geometry": shape} for each in properties]
    body = json.dumps({"type": "FeatureCollection", "features": features})
    assert sorted(service.put_regions(body).json()["labels"]) == ["1", "2", "4", "75", "Own"]


def test_antarctica_spans_the_globe(service):
    borders = real_file("borders/ne_50m_admin_0_countries.shp").parent
    service.put_regions(zipped({file.name: file.read_bytes() for file in borders.iterdir()})).json()
    service.load(b"name,lat,lon\nA,-87,179\nB,-87,-179\nC,-87,0\nD,-55,0")
    assert sorted(names(service.near(0, 0, within="zones/Antarctica"))) == ["A", "B", "C"]
