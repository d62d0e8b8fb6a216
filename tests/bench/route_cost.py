"""Each route that reads, one request at a time, beside /healthz as the floor."""

import json
import random
import time
from contextlib import closing
from statistics import mean
from urllib.parse import quote, urlencode

import query_points
from measuring import WAYPOST
from support.folder import DataFolder
from support.mercator import tile_of
from support.service import serve_folder

POINTS, BATCH_ROWS, GRID_SIDE = 200, 10_000, 30
# A route is asked at further points only while it has taken less than this.
ENOUGH_S = 0.3
AT_A_POINT = [
    "/near?{at}",
    "/near?{at}&limit=1000",
    "/near?{at}&limit=1000&geometry=shape",
    "/near?{at}&limit=1000&f=csv",
    "/near?{at}&limit=1000&fields=phone,website&lang=sv",
    "/near?{at}&layer=streets",
    "/near?{at}&category=food&open_at=2027-01-04T12:00",
    "/near?{at}&where=capacity>100",
    "/near?{at}&where=name+LIKE+'%25ill%25'",
    "/near?{at}&q=zzqx",
    "/near?{at}&within=grid/0",
    "/count?{at}&radius=10km",
    "/count?{at}&radius=10km&by=amenity",
    "/count?{at}&radius=10km&by=categories:",
    "/count?{at}&radius=10km&open_at=2027-01-04T12:00",
    "/count?bbox={box}",
    "/reverse?{at}",
    "/search?{at}&q={name}",
    "/search?q={name}",
    "/photon/sample/api?{at}&q={name}",
    "/photon/sample/reverse?{at}",
    "/nominatim/sample/search?q={name}&format=jsonv2&addressdetails=1",
    "/nominatim/sample/reverse?{at}&format=jsonv2",
    "/nominatim/sample/lookup?osm_ids={id}&format=jsonv2",
    "/collections/sample/items?bbox={box}&limit=1000",
    "/collections/sample/items/{id}",
    *(f"/tiles/sample/{{z{zoom}}}.{f}" for f in ("png", "mvt") for zoom in (0, 4, 8, 12, 14, 16)),
    "/tiles/sample/{z4}.png?category=food",
    "/tiles/sample/{z4}.png?q=ka",
    "/tiles/sample/{z4}.mvt?category=food",
]
OF_THE_WHOLE = [
    "/count",
    "/count?category=food",
    "/count?q=ka",
    "/count?where=capacity>100",
    "/count?where=amenity='cafe'",
    "/count?open_at=2027-01-04T12:00",
    "/count?by=amenity",
    "/count?by=name",
    "/count?by=categories:",
    "/count?by=regions:grid",
    "/count?by=boundaries:8",
    "/categories",
    "/collections",
    "/collections/sample",
    "/collections/sample/queryables",
    "/collections/sample/items?limit=1000",
    "/tiles/sample.json",
    "/datasets",
    "/datasets/sample",
    "/datasets/sample/versions",
    "/regions/grid",
    "/jobs",
    "/iceberg/v1/namespaces/waypost/tables/sample",
    "/readyz",
    "/metrics",
    "/openapi.json",
    "/",
    *(
        f"/datasets/sample/download?f={form}{shapes}"
        for shapes in ("", "&geometry=shape")
        for form in ("csv", "geojson", "parquet", "gpkg")
    ),
]
STATEMENTS = [
    "SELECT count(*) FROM sample",
    "SELECT count(*) FROM sample WHERE name LIKE '%ka%'",
    "SELECT tags ->> 'amenity', count(*) FROM sample GROUP BY 1",
    "SELECT best_category, count(*) FROM sample GROUP BY 1",
]


def words_for(service, lat, lon):
    """What the paths leave open, for one point."""
    nearest = service.near(lat, lon, tag="name", limit=1)["features"][0]
    tiles = {f"z{z}": "/".join(map(str, tile_of(lat, lon, z))) for z in range(19)}
    return tiles | {
        "at": urlencode({"lat": lat, "lon": lon}),
        "box": f"{lon - 0.01:.6f},{lat - 0.01:.6f},{lon + 0.01:.6f},{lat + 0.01:.6f}",
        "name": quote(nearest["properties"]["name"][:60]),
        "id": nearest["id"],
    }


def grid_over(points):
    (south, north), (west, east) = ((min(axis), max(axis)) for axis in zip(*points, strict=True))
    width, height = (east - west) / GRID_SIDE, (north - south) / GRID_SIDE

    def cell(number):
        x, y = west + number % GRID_SIDE * width, south + number // GRID_SIDE * height
        ring = [[x, y], [x + width, y], [x + width, y + height], [x, y + height], [x, y]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": {"name": str(number)}, "geometry": geometry}

    cells = [cell(number) for number in range(GRID_SIDE**2)]
    return json.dumps({"type": "FeatureCollection", "features": cells})


def ask(connection, path, body, headers):
    """Returns the seconds that a request takes, and the size of its reply."""
    start, size = time.perf_counter(), 0
    connection.request("POST" if body else "GET", path, body, headers)
    reply = connection.getresponse()
    if reply.status != 200:
        raise SystemExit(f"{path} gave {reply.status}: {reply.read()}")
    while piece := reply.read(1 << 20):
        size += len(piece)
    return time.perf_counter() - start, size


def measure(service, label, requests, headers=None):
    """The first request is shown apart, since it may fill a cache."""
    with closing(service.connect()) as connection:
        results = []
        for path, body in requests:
            results.append(ask(connection, path, body, headers or {}))
            if len(results) > 1 and sum(seconds for seconds, _ in results[1:]) > ENOUGH_S:
                break
    seconds, size = map(mean, zip(*results[1:], strict=True))
    figures = f"{results[0][0] * 1000:9.2f}{seconds * 1000:10.2f}{size / 1000:11,.1f}"
    print(f"  {label:<66}{figures}{size / seconds / 1e6:7,.0f}", flush=True)


def measure_bodies(service, rng, points):
    def post(path, body, label=None):
        measure(service, f"POST {label or path}", [(path, body)] * POINTS)

    table = "lat,lon\n" + "".join(f"{lat},{lon}\n" for lat, lon in points)
    for path in ("/near?f=csv", "/near?category=food", "/count?radius=1km", "/reverse?f=csv"):
        post(path, table, f"{path}, {len(points):,} points")
    header, *rows = service.request("POST", "/reverse", table, f="csv").csv()
    labels = (row[header.index("label")].replace('"', "") for row in rows)
    addresses = "address\n" + "".join(f'"{label}"\n' for label in labels)
    post("/search?f=csv", addresses.encode(), f"/search?f=csv, {len(rows):,} addresses")
    lat, lon = rng.choice(points)
    line = [[lon + step / 1000, lat + step % 7 / 5000] for step in range(-100, 100)]
    post("/along?radius=200", json.dumps({"type": "LineString", "coordinates": line}))
    for statement in STATEMENTS:
        post("/sql", json.dumps({"sql": statement}), statement)


def run(setting):
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data, "--objects", "all")
    points = query_points.choose(data, setting.seed, BATCH_ROWS)
    with serve_folder(WAYPOST, data) as service:
        service.put_regions(grid_over(points), "grid").json()
        words = [words_for(service, *point) for point in points[:POINTS]]
        print(f"  {'':<66}{'first ms':>9}{'then ms':>10}{'kB':>11}{'MB/s':>7}")
        for path in ("/healthz", *AT_A_POINT, *OF_THE_WHOLE):
            measure(service, path, ((path.format(**each), None) for each in words))
        for path in (AT_A_POINT[1], "/datasets/sample/download?f=csv"):
            requests = ((path.format(**each), None) for each in words)
            measure(service, f"{path}, gzipped", requests, {"Accept-Encoding": "gzip"})
        measure_bodies(service, random.Random(setting.seed), points)
    return True
