"""The rate of /near for ten places beside that of /healthz, which is the cost of HTTP alone."""

import math
import random

import pyarrow
import pyarrow.parquet

import wrk
from measuring import WAYPOST, alternate, report, report_ratio
from support.folder import DataFolder
from support.oracle import EARTH_RADIUS_M
from support.service import Service

TARGET = 0.3
POINT_COUNT = 10_000
SPREAD_M = 500


def point_near(rng, lat, lon):
    reach = math.degrees(SPREAD_M * math.sqrt(rng.random()) / EARTH_RADIUS_M)
    bearing = rng.uniform(0, math.tau)
    lon += reach * math.sin(bearing) / math.cos(math.radians(lat))
    lat += reach * math.cos(bearing)
    return max(-90, min(90, lat)), (lon + 180) % 360 - 180


def query_targets(data, rng):
    files = [pyarrow.parquet.ParquetFile(part) for part in data.parts().values()]
    if not files:
        raise SystemExit("the file has no places to ask about")
    places = pyarrow.concat_tables(file.read(columns=["lat", "lon"]) for file in files)
    chosen = places.take(rng.choices(range(places.num_rows), k=POINT_COUNT)).to_pylist()
    points = (point_near(rng, **place) for place in chosen)
    return [f"/near?lat={lat:.6f}&lon={lon:.6f}&limit=10" for lat, lon in points]


def run(setting):
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data)
    targets = setting.scratch / "targets.txt"
    targets.write_text("\n".join(query_targets(data, random.Random(setting.seed))))
    print(f"  {POINT_COUNT:,} points within {SPREAD_M} m of a place, seed {setting.seed}")

    with Service(WAYPOST, "serve", "--listen", "127.0.0.1:0", "--data", data) as service:
        near, health = alternate(
            setting.rounds,
            lambda: wrk.load(service.origin, setting.seconds, targets),
            lambda: wrk.load(f"{service.origin}/healthz", setting.seconds),
        )

    for label, loads in (("/near", near), ("/healthz", health)):
        report(label, [load.rate for load in loads], "/s", 0)
        report("  99th percentile", [load.p99_ms for load in loads], "ms")
    near_rates, health_rates = ([load.rate for load in loads] for loads in (near, health))
    return report_ratio("/near against /healthz", near_rates, health_rates, TARGET)
