"""Density tiles, read with Pillow and held against a projection of every place."""

import io
from itertools import product

import numpy
from PIL import Image
from shapely import box

from support import oracle, pbf, regions, synthetic
from support.client import authorized
from support.mercator import CELLS_PER_SIDE, cell_of, tile_of, tile_path
from support.pbf import Node

WORLD = tile_path((0, 0, 0))
# A place this close to a cell's border may be drawn on either side.
SLACK_DEGREES = (-1e-7, 1e-7)


def painted_cells(reply):
    """The colour of each cell that is not transparent, by column and row."""
    assert reply.status == 200, reply.body
    assert reply.headers.get_content_type() == "image/png"
    image = Image.open(io.BytesIO(reply.body))
    assert (image.format, image.mode, image.size) == ("PNG", "P", (256, 256))
    pixels = numpy.asarray(image.convert("RGBA"))
    cells = pixels[::2, ::2]
    assert (cells.repeat(2, axis=0).repeat(2, axis=1) == pixels).all()
    return {(x, y): tuple(cells[y, x].tolist()) for y, x in numpy.argwhere(cells[..., 3]).tolist()}


def assert_shows(service, tile, places, **filters):
    painted = painted_cells(service.get(tile_path(tile), **filters)).keys()
    explained = set()
    for place in places:
        nudges = product(SLACK_DEGREES, repeat=2)
        cells = {cell_of(place.lat + up, place.lon + right, tile) for up, right in nudges}
        if all(0 <= index < CELLS_PER_SIDE for cell in cells for index in cell):
            assert cells & painted, f"{place} is missing from {tile} with {filters}"
        explained |= cells
    assert painted <= explained, f"{tile} with {filters} shows what is not there"


def load_scatter(service, rng):
    areas = ["town", "town", "antimeridian", "origin"] * 400
    tags = [{"amenity": "cafe", "name": "Bohne"}, {"shop": "florist", "name": "Rosa"}]
    points = enumerate((synthetic.random_point(rng, area) for area in areas), start=1)
    nodes = [Node(i, lat, lon, rng.choice(tags)) for i, (lat, lon) in points]
    service.load(pbf.extract(nodes))
    return oracle.places_of(nodes)


def test_a_tile_shows_exactly_its_places_at_every_zoom(service, rng):
    places = load_scatter(service, rng)
    for zoom in range(23):
        for place in rng.sample(places, 3):
            assert_shows(service, tile_of(place.lat, place.lon, zoom), places)
    assert painted_cells(service.get(tile_path(tile_of(-40, -120, 5)))) == {}


def test_a_tile_obeys_each_filter(service, rng):
    places = load_scatter(service, rng)
    zones = [("West", box(9.5, 47, 9.53, 47.04))]
    service.put_regions(regions.geojson(zones)).json()
    florists = oracle.matching(places, tag=["shop"])
    corner = "9.52,47.01,9.55,47.03"
    for filters, matches in [
        ({"tag": "shop=florist"}, florists),
        ({"q": "ROS"}, florists),
        ({"where": "amenity IS NULL"}, florists),
        ({"bbox": corner}, oracle.matching(places, bbox=corner)),
        ({"bbox": corner, "tag": "shop"}, oracle.matching(florists, bbox=corner)),
        ({"within": "zones/West"}, regions.members(zones, places)["West"]),
        ({"tag": "absent"}, []),
    ]:
        for zoom in (0, 8, 12):
            assert_shows(service, tile_of(47.02, 9.525, zoom), matches, **filters)


def test_colour_follows_the_count(service):
    spots = [(10, 10), (-30, 50), *[(40, -70)] * 500, (90, 0), (-90, 0)]
    service.load(pbf.extract([Node(i, *spot) for i, spot in enumerate(spots, start=1)]))
    colours = painted_cells(service.get(WORLD))
    lone, other, crowd = (colours[cell_of(*spot, (0, 0, 0))] for spot in spots[:3])
    assert lone == other != crowd
    assert painted_cells(service.get(WORLD, tag="amenity=cafe")) == colours


def test_an_etag_holds_until_the_picture_changes(service):
    def revalidate(earlier, **filters):
        return service.get(WORLD, headers={"If-None-Match": earlier.headers["ETag"]}, **filters)

    service.load(pbf.extract([Node(1, 10, 10)]))
    first = service.get(WORLD)
    again = revalidate(first)
    assert (again.status, again.body, again.headers["ETag"]) == (304, b"", first.headers["ETag"])
    assert service.get(WORLD, v="anything").body == first.body

    service.put_regions(regions.geojson([("A", box(0, 0, 20, 20))])).json()
    inside = service.get(WORLD, within="zones/A")
    service.put_regions(regions.geojson([("A", box(30, 30, 40, 40))])).json()
    assert painted_cells(revalidate(inside, within="zones/A")) == {}

    service.load(pbf.extract([Node(1, -30, 50)]))
    assert set(painted_cells(revalidate(first))) == {cell_of(-30, 50, (0, 0, 0))}


def test_bad_tiles_are_refused(town):
    for address in ("23/0/0", "-1/0/0", "0/1/0", "3/0/8", "3/-1/0", "a/0/0", "1/4294967296/0"):
        assert town.get(f"/tiles/town/{address}.png").problem(400)
    assert "colour" in town.get("/tiles/town/0/0/0.png", colour="red").problem(400)
    assert town.get("/tiles/town/0/0/0.png", where="name =").problem(400)
    assert town.get("/tiles/absent/0/0/0.png").problem(404)


def test_private_tiles_and_collections_need_the_token(serve, token_file):
    service = serve("--token-file", token_file, "--private")
    authorized(service).load(pbf.extract(synthetic.street(1)))
    for path in (
        WORLD,
        "/collections",
        "/collections/sample/items",
        "/collections/sample/items/n1",
    ):
        assert service.get(path).problem(401)
        assert authorized(service).get(path).status == 200
