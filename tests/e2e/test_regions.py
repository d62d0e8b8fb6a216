"""Regions, `within`, and counts in groups."""

import json

import pytest
import shapely

from support import filter_checks, regions
from support.client import authorized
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


def test_the_label_is_a_field_called_name_or_must_be_chosen(service):
    assert set(service.put_regions(regions.zipped_shapefile(ZONES)).json()["labels"]) == LABELS
    for content in (regions.geojson(ZONES, "Title"), regions.zipped_shapefile(ZONES, "Title")):
        assert "Title" in service.put_regions(content).problem(400)
        assert service.put_regions(content, label="absent").problem(400)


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


def test_a_projected_shapefile_is_refused_with_the_cure(service):
    zones = [("Far", shapely.box(500_000, 4_000_000, 510_000, 4_010_000))]
    content = regions.zipped_shapefile(zones, projection=regions.METRES)
    detail = service.put_regions(content).problem(400)
    assert "4326" in detail or "WGS" in detail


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
