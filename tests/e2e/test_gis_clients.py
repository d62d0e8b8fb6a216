"""The clients that analysts use: GDAL, which QGIS builds on, and OWSLib."""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

import pytest
import shapely
from owslib.ogcapi.features import Features

from support import oracle, pbf, synthetic, texts
from support.client import ids, next_link
from support.paths import REPOSITORY
from support.waiting import PATIENCE_S

ENVELOPE_BYTES = (0, 32, 48, 48, 64)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def places(service, rng):
    nodes = [pbf.Node(i, *synthetic.random_point(rng, "town")) for i in range(1, 1201)]
    for node in nodes[1::2]:
        node.tags = {"name": rng.choice([*texts.QUERY_SYNTAX, texts.MARKUP, texts.EMOJI])}
    nodes[2].tags = {"type": "a", "TYPE": "b", "id": "c"}
    service.load(pbf.extract(nodes))
    return oracle.places_of(nodes)


def point_of(blob):
    point = shapely.from_wkb(blob[8 + ENVELOPE_BYTES[blob[3] >> 1 & 7] :])
    return point.y, point.x


def copy_with_gdal(service, folder, *flags):
    """Returns the GeoPackage's rows as sorted (id, lat, lon, name, tags)."""
    target = folder / "out.gpkg"
    command = ["ogr2ogr", target, f"OAPIF:{service.origin}", "sample", *flags]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert result.returncode == 0, result.stderr
    assert "ERROR" not in result.stderr
    with closing(sqlite3.connect(target)) as package:
        rows = package.execute("SELECT id, geom, name, tags FROM sample").fetchall()
    return sorted((i, *point_of(blob), name, json.loads(tags)) for i, blob, name, tags in rows)


def as_rows(places):
    return sorted((p.feature_id, p.lat, p.lon, p.tags.get("name"), p.tags) for p in places)


def test_gdal_copies_every_place(service, places, tmp_path):
    assert copy_with_gdal(service, tmp_path) == as_rows(places)


def test_gdal_copies_exactly_the_places_in_a_box(service, places, tmp_path):
    edges = ["9.51", "47.01", "9.55", "47.04"]
    inside = oracle.matching(places, bbox=",".join(edges))
    assert 0 < len(inside) < len(places)
    assert copy_with_gdal(service, tmp_path, "-spat", *edges) == as_rows(inside)


def test_gdal_keeps_names_when_the_first_feature_has_none(service, tmp_path):
    tags = [{"amenity": "bench"}, {"name": "Odd", "type": "a", "TYPE": "b", "id": "c"}]
    nodes = [pbf.Node(i, 47, 9, own) for i, own in enumerate(tags, start=1)]
    service.load(pbf.extract(nodes))
    features = service.get("/collections/sample/items").json()["features"]
    assert features[0]["properties"]["name"] is None
    assert list(features[0]["properties"]) == list(features[1]["properties"])
    assert copy_with_gdal(service, tmp_path) == as_rows(oracle.places_of(nodes))


def test_owslib_lists_the_collections_and_pages_through_one(service, places):
    service.load(pbf.extract(synthetic.street(1)), "other")
    client = Features(service.origin)
    assert sorted(client.feature_collections()) == ["other", "sample"]

    pages = [client.collection_items("sample", limit=500)]
    while href := next_link(pages[-1]):
        assert len(pages) < 3, "the next links go past the end"
        cursor = dict(parse_qsl(urlsplit(href).query))
        pages.append(client.collection_items("sample", **cursor))
    assert sorted(i for page in pages for i in ids(page)) == sorted(p.feature_id for p in places)
    assert (
        json.loads(client.collection_item("sample", "n3")["properties"]["tags"]) == places[2].tags
    )


def test_columns_are_typed_and_the_server_filters_by_them(service):
    service.load(
        b"name,lat,lon,zip,population,area\nA,1,2,007,5,3\nB,1,3,12,200000,1.5\nC,1,4,1,,2\n"
    )
    described = service.get("/collections/sample/queryables").json()["properties"]
    types = [described[column]["type"] for column in ("zip", "population", "area")]
    assert types == ["string", "integer", "number"]
    for condition, expected in [
        ("population > 100000", [("12", 200000, 1.5)]),
        ("zip = '007' AND area BETWEEN 2 AND 4", [("007", 5, 3)]),
        ("population IS NULL OR FALSE", [("1", None, 2)]),
    ]:
        page = service.get("/collections/sample/items", filter=condition).json()
        found = [feature["properties"] for feature in page["features"]]
        assert [(p["zip"], p["population"], p["area"]) for p in found] == expected


@pytest.mark.slow
def test_qgis_filters_and_saves_a_collection_and_draws_tiles(service, county, tmp_path):
    rows = [(f"City {i}", f"{i:05}", i * 100, i if i < 1500 else i + 0.5) for i in range(2000)]
    lines = "".join(f"{','.join(map(str, row))},{row[2] / 1e4},9,bakery\n" for row in rows)
    service.load(f"name,zip,population,area,lat,lon,shop\n{lines}".encode(), "cities")
    manual = (REPOSITORY / "docs/map.md").read_text()
    expressions = re.search(r"(?s)```qgis\n(.*?)```", manual)[1].splitlines()
    script = REPOSITORY / "tests/e2e/support/qgis_user.py"
    result = subprocess.run(
        ["/usr/bin/python3", "-I", script, service.origin, tmp_path, *expressions],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert seen["values"] == [1, "bakery"]
    assert seen["pixels"] > 500
    with closing(sqlite3.connect(tmp_path / "saved.gpkg")) as package:
        saved = package.execute("SELECT name, zip, population, area FROM saved").fetchall()
    assert sorted(saved) == sorted(row for row in rows if row[2] > 100000)
    assert {tuple(map(type, row)) for row in saved} == {(str, str, int, float)}
