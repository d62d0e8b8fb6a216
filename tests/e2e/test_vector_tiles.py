"""Vector tiles, as mapbox-vector-tile and GDAL read them."""

import json
import subprocess
from collections import Counter

import mapbox_vector_tile
import pytest
import shapely
from shapely.affinity import translate
from shapely.geometry import shape

from support import outlines, pbf
from support.county import spot
from support.extracts import real_extract
from support.mercator import tile_of

EXTENT = 4096


def fetch(service, tile, **query):
    reply = service.get("/tiles/sample/{}/{}/{}.mvt".format(*tile), **query)
    assert reply.status == 200, reply.body
    assert len(reply.body) <= 500_000
    return reply.body


def layers(service, tile, **query):
    decoded = mapbox_vector_tile.decode(fetch(service, tile, **query), {"y_coord_down": True})
    return {name: layer["features"] for name, layer in decoded.items()}


def shapes(service, tile):
    found = (f for features in layers(service, tile).values() for f in features)
    return {f["properties"]["id"]: shape(f["geometry"]) for f in found}


def test_a_tile_has_three_layers_and_takes_filters(service, county, tmp_path):
    tile = tile_of(*spot(100, 100), 12)
    found = layers(service, tile)
    assert set(found) == {"places", "streets", "boundaries"}
    park = {"id": county.named["Ring"], "name": "Ring", "category": "leisure/park"}
    assert park in [feature["properties"] for feature in found["places"]]
    food = layers(service, tile, category="food", layer="places")
    assert {f["properties"]["name"] for f in food.pop("places")} == {"Both", "Pizza"}
    assert food == {}

    file = tmp_path / "{}-{}-{}.mvt".format(*tile)
    file.write_bytes(fetch(service, tile))
    command = ["ogr2ogr", "-f", "GeoJSON", "-t_srs", "EPSG:4326", "/vsistdout/", file, "places"]
    by_gdal = json.loads(subprocess.check_output(command))["features"]
    places = {f["properties"].get("name"): shape(f["geometry"]) for f in by_gdal}
    assert places["Pizza"].distance(shapely.Point(spot(150, 20)[::-1])) < 3e-5
    assert places["Ring"].contains(shapely.Point(spot(120, 120)[::-1]))
    assert not places["Ring"].contains(shapely.Point(spot(150, 150)[::-1]))


def test_tilejson_leads_to_filtered_tiles_with_etags(service, county):
    described = service.get("/tiles/sample.json", category="food").json()
    z, x, y = tile_of(*spot(100, 100), 12)
    url = described["tiles"][0].format(z=z, x=x, y=y)
    reply = service.follow(url)
    assert reply.body == fetch(service, (z, x, y), category="food") != fetch(service, (z, x, y))
    cached = service.with_headers(**{"If-None-Match": reply.headers["ETag"]})
    assert cached.follow(url).status == 304
    county.load(service)
    assert cached.follow(url).status == 200


def assert_valid_and_meeting(service, lat, lon, zooms):
    met = 0
    for zoom in zooms:
        _, x, y = tile_of(lat, lon, zoom)
        left, right = shapes(service, (zoom, x, y)), shapes(service, (zoom, x + 1, y))
        assert [name for name, each in (left | right).items() if not each.is_valid] == []
        seam = shapely.LineString([(EXTENT, 0), (EXTENT, EXTENT)])
        for name in left.keys() & right.keys():
            a, b = left[name], translate(right[name], EXTENT)
            for one, other in [(a, b), (b, a)]:
                assert one.intersection(seam).difference(other.buffer(2)).is_empty, (zoom, name)
            met += a.intersects(seam)
    assert met > 5


def test_polygons_are_valid_and_neighbours_meet(service, rng):
    content = pbf.extract(outlines.town(rng, 1500).objects())
    service.finish(service.request("POST", "/jobs", content, dataset="sample").json(202))
    assert_valid_and_meeting(service, 47.02, 9.53, range(8, 18))


def test_the_same_holds_for_a_real_extract(service):
    content = real_extract("helsinki-2019.osm.pbf").read_bytes()
    service.finish(service.request("POST", "/jobs", content, dataset="sample").json(202))
    assert_valid_and_meeting(service, 60.17, 24.94, range(6, 19))


@pytest.mark.parametrize("name_size", [5, 250])
def test_a_full_tile_keeps_notable_places_and_an_even_spread(service, rng, name_size):
    def node(number, side, **tags):
        name = rng.randbytes(name_size).hex()[:name_size]
        return pbf.Node(
            number, 1 + rng.random() * side, 1 + rng.random() * side, tags | {"name": name}
        )

    crowd = [node(i, 1, amenity="bench") for i in range(1, 20_001)]
    spread = [node(i, 40, amenity="bench") for i in range(20_001, 26_001)]
    service.load(pbf.extract([*crowd, *spread, node(30_000, 1, place="city", population="500000")]))
    kept = shapes(service, tile_of(20, 20, 3))
    assert "n30000" in kept
    quarters = Counter((p.x > EXTENT / 2, p.y > EXTENT / 2) for p in kept.values())
    assert len(kept) > 500
    assert min(quarters.values()) > max(quarters.values()) / 2
