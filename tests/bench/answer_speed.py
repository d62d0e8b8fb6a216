"""A batch of points and a route beside PostGIS, and what whole downloads cost."""

import json
import math
import threading
import time
from contextlib import closing
from statistics import median

import query_points
from measuring import WAYPOST, alternate, report, report_ceiling, report_ratio, timed
from postgis_peer import SCALE, Postgis
from postgres_settings import SETTINGS
from questions import QUESTIONS
from support.folder import DataFolder
from support.postgresql import private_server
from support.service import serve_folder

POINTS = 100_000
ROUTE_KM, RADIUS_M = 500, 500


def compare(setting, label, ours, theirs, target):
    our_times, their_times = alternate(setting.rounds, timed(ours), timed(theirs))
    report(f"{label}: Waypost", our_times, "s", 4)
    report(f"{label}: PostGIS", their_times, "s", 4)
    return report_ratio("against PostGIS", their_times, our_times, target)


def compare_batch(setting, service, server, points):
    key, pattern = next(q for q in QUESTIONS if q.tag == "amenity=cafe").tag_pattern()
    body = "lat,lon\n" + "".join(f"{lat:.6f},{lon:.6f}\n" for lat, lon in points)
    statement = f"""COPY (SELECT n, found.* FROM points, LATERAL (
        SELECT geog <-> point, id, geog, tags FROM places WHERE tags ->> '{key}' ~ '{pattern}'
        ORDER BY 1 LIMIT 1) found ORDER BY n) TO STDOUT"""

    def ours():
        return service.request("POST", "/near", body, tag="amenity=cafe", f="csv")

    def theirs():
        return server.client("psql", "-d", "postgres", "-c", statement)

    header, *rows = ours().csv()
    for row, line in zip(rows, theirs().rstrip("\n").split("\n"), strict=True):
        distance = float(line.split("\t")[1]) / SCALE
        assert abs(float(row[header.index("distance_m")]) - distance) < 0.002, (row, line)
    return compare(setting, f"{POINTS:,} points", ours, theirs, 10)


def compare_route(setting, service, server, start):
    """The route winds north, with a vertex about every 100 m as a routing engine gives them."""
    lat, lon = start
    steps = range(ROUTE_KM * 10)
    positions = [(lon + math.sin(i / 40) / 100, lat + (i - 100) * 0.00089) for i in steps]
    route = json.dumps({"type": "LineString", "coordinates": positions})
    statement = f"""WITH route AS (SELECT ST_GeomFromGeoJSON('{route}') AS line)
        SELECT id, tags FROM places, route
        WHERE ST_DWithin(geog, line::geography, {RADIUS_M * SCALE}, false)
        ORDER BY ST_LineLocatePoint(line, geog::geometry);"""

    def ours():
        return service.request("POST", "/along", route, radius=RADIUS_M, limit=10_000)

    found = {f["id"]: f["properties"]["distance_m"] for f in ours().json()["features"]}
    expected = {f"n{row[0]}" for row in server.sql(statement)}
    print(f"  {len(found):,} places beside the route")
    assert 0 < len(found) < 10_000, "the route must give one page"
    assert all(found.get(name, RADIUS_M) > RADIUS_M - 0.1 for name in expected ^ found.keys())
    return compare(setting, f"{ROUTE_KM} km", ours, lambda: server.sql(statement), 5)


def measure_download(service, form, point):
    def watch():
        while not over.wait(0.02):
            memory.append(service.own_memory_bytes())
            waits.append(timed(lambda: service.near(*point))() * 1000)

    over, memory, waits, size = threading.Event(), [service.own_memory_bytes()], [], 0
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    with closing(service.connect()) as connection:
        connection.timeout = 600
        connection.request("GET", f"/datasets/sample/download?f={form}")
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
        while piece := reply.read(1 << 20):
            size += len(piece)
    over.set()
    watcher.join()
    seconds = time.perf_counter() - start
    print(f"  {form}: {size / 1e6:,.0f} MB in {seconds:.1f} s; /near took {median(waits):.1f} ms")
    return report_ceiling("growth of memory", [(max(memory) - memory[0]) / 1e6], "MB", 100)


def run(setting):
    data, whole = (DataFolder(setting.scratch / name) for name in ("data", "whole"))
    WAYPOST.import_file(setting.pbf, data, "--objects", "nodes")
    points = query_points.choose(data, setting.seed, POINTS)
    with private_server(**SETTINGS) as server, serve_folder(WAYPOST, data) as service:
        Postgis(server, setting, data, points)
        met = [compare_batch(setting, service, server, points)]
        met.append(compare_route(setting, service, server, points[0]))
    WAYPOST.import_file(setting.pbf, whole, "--objects", "all")
    with serve_folder(WAYPOST, whole) as service:
        forms = ("csv", "geojson", "geojsonseq", "parquet", "gpkg")
        return all(met + [measure_download(service, form, points[0]) for form in forms])
