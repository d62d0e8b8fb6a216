"""A GeoJSON file of 1 GB, imported in little memory, beside ogr2ogr copying it to a GeoPackage."""

import json
import random
import shutil

from import_speed import measure, report_usage
from measuring import alternate, report_ratio
from support.paths import RELEASE_BINARY

FILE_SIZE = 10**9
LEAST_TIMES_OGR2OGR = 3


def write_features(path, seed):
    rng = random.Random(seed)
    with path.open("w") as file:
        size = file.write('{"type": "FeatureCollection", "features": [\n')
        number = 0
        while size < FILE_SIZE:
            lon, lat = round(rng.uniform(-10, 30), 7), round(rng.uniform(36, 66), 7)
            geometry = {"type": "Point", "coordinates": [lon, lat]}
            if number % 10 == 0:
                steps = [(0, 0), (1e-3, 0), (1e-3, 1e-3), (0, 1e-3), (0, 0)]
                ring = [[round(lon + x, 7), round(lat + y, 7)] for x, y in steps]
                geometry = {"type": "Polygon", "coordinates": [ring]}
            properties = {
                "name": f"Shop {number}",
                "shop": rng.choice(["bakery", "florist", "books", "kiosk"]),
                "street": f"Street {rng.randrange(50_000)}",
                "seats": rng.randrange(200),
                "website": f"https://example.org/{rng.getrandbits(48):x}",
            }
            feature = {"type": "Feature", "properties": properties, "geometry": geometry}
            size += file.write((",\n" if number else "") + json.dumps(feature))
            number += 1
        file.write("]}")


def run(setting):
    source, data, copy = (setting.scratch / name for name in ("a.geojson", "data", "a.gpkg"))
    write_features(source, setting.seed)

    def waypost():
        shutil.rmtree(data, ignore_errors=True)
        return measure(RELEASE_BINARY, "import", source, "--data", data, "--memory", "256M")

    def ogr2ogr():
        copy.unlink(missing_ok=True)
        return measure("ogr2ogr", copy, source)

    ours, theirs = alternate(setting.rounds, waypost, ogr2ogr)
    report_usage("waypost import --memory 256M", ours)
    report_usage("ogr2ogr", theirs)
    times = [[usage.wall_s for usage in runs] for runs in (theirs, ours)]
    return report_ratio("Waypost against ogr2ogr", *times, LEAST_TIMES_OGR2OGR)
