"""Regions as files, and shapely's word on which places they hold."""

import io
import json

import shapefile
import shapely
from shapely import MultiPolygon, Polygon, box

from support.oracle import largest_first
from support.packing import zipped

DEGREES = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
    'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]'
)
METRES = f'PROJCS["Mercator",{DEGREES},PROJECTION["Mercator_1SP"],UNIT["metre",1]]'

# Labels and shapes. Corners are whole degrees, so that places on a grid fall exactly on borders.
ZONES = [
    ("Ring", Polygon(box(0, 0, 4, 4).exterior, [box(1, 1, 3, 3).exterior])),
    ("Côte d'Est", Polygon([(4, 0), (8, 0), (4, 4)])),
    ("Isles/North", MultiPolygon([box(-4, 2, -3, 4), box(-2, 2, -1, 3)])),
    ("Twice", box(-4, -4, -2, -2)),
    ("Twice", box(-3, -3, 1, 1)),
    ("Date line", MultiPolygon([box(179, -1, 180, 1), box(-180, -1, -179, 1)])),
    ("Empty", box(50, 50, 51, 51)),
]
GRID = [(y / 2, x / 2) for y in range(-9, 10) for x in range(-9, 18)]
GRID += [(0.0, 180.0), (0.5, -179.5), (0.0, 178.0)]


def geojson(zones, field="name"):
    features = [
        {"type": "Feature", "properties": {field: label}, "geometry": shape.__geo_interface__}
        for label, shape in zones
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def zipped_shapefile(zones, field="NAME", projection=DEGREES):
    files = {ending: io.BytesIO() for ending in ("shp", "shx", "dbf")}
    with shapefile.Writer(**files) as writer:
        writer.field(field, "C", 40)
        for label, shape in zones:
            writer.record(label)
            writer.shape(shape.__geo_interface__)
    contents = {ending: file.getvalue() for ending, file in files.items()}
    contents |= {"prj": projection, "cpg": "UTF-8"}
    return zipped({f"zones.{ending}": content for ending, content in contents.items()})


def members(zones, places):
    """The places in each region, by label."""
    tree = shapely.STRtree(shapely.points([(place.lon, place.lat) for place in places]))
    held = {}
    for label, shape in zones:
        held.setdefault(label, set()).update(tree.query(shape, predicate="intersects"))
    return {label: [places[i] for i in sorted(indexes)] for label, indexes in held.items()}


def groups(zones, places):
    return largest_first({label: len(held) for label, held in members(zones, places).items()})
