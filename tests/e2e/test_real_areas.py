"""The shapes of real extracts, against those that pyosmium assembles."""

import subprocess

import pytest
import shapely

from support import extracts, geoparquet, oracle, reference
from support.client import distances, ids
from support.folder import LAYERS
from support.outlines import is_inside
from support.paths import RELEASE_BINARY
from support.program import Program
from support.shapes import Ruler, feature_id, shapes_of

EXTRACTS = [
    case for case in extracts.every_real_file() if case.marks or case.values[0].parent.name == "osm"
]
RELEASE = Program(RELEASE_BINARY)


def may_be_a_line(name, tags):
    """pyosmium makes an area of any closed way, though a road, fence, track or stream is none."""
    is_linear = {"highway", "barrier", "waterway", "railway"} & set(tags) or tags.get(
        "leisure"
    ) == "track"
    return name.startswith("w") and is_linear and tags.get("area") != "yes"


def assert_same_shapes(areas, rows):
    stored, tags_of = shapes_of(rows), {feature_id(row): dict(row["tags"]) for row in rows}
    assert sorted(areas.keys() - stored.keys()) == []
    for name, (tags, shape) in areas.items():
        assert tags_of[name] | {"type": ""} == tags | {"type": ""}
        if stored[name].area or not may_be_a_line(name, tags):
            assert stored[name].equals(shapely.make_valid(shape)), name


@pytest.mark.parametrize("path", EXTRACTS)
@pytest.mark.slow
def test_shapes_and_distances(path, waypost, serve, data, tmp_path, rng, sized):
    in_order = tmp_path / "sorted.osm.pbf"
    output = ["-f", "pbf,pbf_compression=none", "-o", in_order]
    subprocess.run(["osmium", "sort", "--no-progress", path, *output], check=True)
    areas = reference.read_areas(in_order)

    counts = waypost.import_file(path, data, "--objects", "all")["counts"]
    rows = {layer: data.rows(layer=layer) for layer in LAYERS}
    assert [len(rows[layer]) for layer in LAYERS] == [counts[layer] for layer in LAYERS]
    assert counts["places"] == counts["read"] - sum(counts["skipped"].values())
    named = {
        name: (tags, shape)
        for name, (tags, shape) in areas.items()
        if oracle.rule_names(tags, "way" if name.startswith("w") else "relation")
        and not (may_be_a_line(name, tags) and not oracle.rule_names(tags, objects="pois"))
    }
    assert_same_shapes(named, rows["places"])
    borders = {
        name: area
        for name, area in areas.items()
        if area[0].get("boundary") == "administrative" and not may_be_a_line(name, area[0])
    }
    assert_same_shapes(borders, rows["boundaries"])
    places, shapes = {place.feature_id: place for place in data.places()}, shapes_of(rows["places"])
    assert [
        name for name, shape in shapes.items() if shape.area and not is_inside(shape, places[name])
    ] == []
    assert all(oracle.rule_names(p.tags, p.kind) for p in places.values() if p.kind != "node")

    service = serve()
    for layer in (layer for layer in LAYERS if rows[layer]):
        for part in data.parts(layer=layer).values():
            geoparquet.assert_valid_part(part)
        ruler = Ruler(shapes_of(rows[layer]))
        for row in rng.choices(rows[layer], k=sized(plain=2, slow=8, exhaustive=100)):
            lat, lon = (row[axis] + rng.uniform(-0.003, 0.003) for axis in ("lat", "lon"))
            lon = min(max(lon, -180), 180)
            radius = round(sorted(ruler.distances(lat, lon).values())[:120][-1] + 1)
            assert ruler.assert_answers(service, lat, lon, radius, layer=layer)


@pytest.fixture
def serve_extract(serve, data):
    def start(path):
        RELEASE.import_file(path, data, "--objects", "all")
        return serve()

    return start


def test_the_airport_of_male_is_two_kilometres_off(serve_extract):
    service = serve_extract(extracts.real_extract("maldives-2023.osm.pbf"))
    page = service.near(4.1755, 73.5093, tag="aeroway=aerodrome", limit=1)
    assert (ids(page), round(distances(page)[0])) == (["w747440857"], 1994)


def test_someone_in_kaisaniemi_park_is_in_it(serve_extract):
    service = serve_extract(extracts.real_extract("helsinki-2019.osm.pbf"))
    for circle in ({}, {"radius": 100}):
        page = service.near(60.17381, 24.94913, tag="leisure=park", limit=1, **circle)
        assert (ids(page), distances(page)) == (["r6627217"], [0])


def test_a_building_gives_its_own_address(serve_extract, rng, sized, figure):
    path = extracts.real_extract("liechtenstein-2021.osm.pbf")
    service = serve_extract(path)
    [feature] = service.get("/reverse", lat=47.13363, lon=9.52117).json()["features"]
    assert feature["properties"]["label"] == "Arnikaweg 11, 9490 Vaduz, Liechtenstein"

    areas = reference.read_areas(path).values()
    named = (area for area in areas if "name" in area[0])
    towns = {tags["name"]: shape for tags, shape in named if tags.get("admin_level") == "8"}
    houses = [area for area in areas if {"building", "addr:housenumber"} <= set(area[0])]
    houses = rng.sample(houses, sized(plain=300, slow=len(houses), exhaustive=len(houses)))
    right = 0
    for tags, shape in houses:
        inside = shape.point_on_surface()
        reply = service.get("/reverse", lat=inside.y, lon=inside.x).json()
        address = reply["features"][0]["properties"]["address"]
        around = [name for name, town in towns.items() if town.contains(inside)]
        assert [b["name"] for b in reply["boundaries"] if b["admin_level"] == 8] == around
        given = (address["housenumber"], address.get("street"))
        # A house that names no street gets the nearest.
        street = tags.get("addr:street", tags.get("addr:place", address.get("street")))
        if given == (tags["addr:housenumber"], street):
            right += 1
            assert not around or address["city"] in (tags.get("addr:city"), *around)
    figure(f"{right} of {len(houses)} buildings give their own address")
    assert right >= 0.97 * len(houses)
