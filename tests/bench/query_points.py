"""Where the benchmarks ask: near places, as people do."""

import math
import random

import pyarrow
import pyarrow.parquet

from support.oracle import EARTH_RADIUS_M

POINT_COUNT = 10_000
SPREAD_M = 500


def _point_near(rng, lat, lon):
    reach = math.degrees(SPREAD_M * math.sqrt(rng.random()) / EARTH_RADIUS_M)
    bearing = rng.uniform(0, math.tau)
    lon += reach * math.sin(bearing) / math.cos(math.radians(lat))
    lat += reach * math.cos(bearing)
    return round(max(-90, min(90, lat)), 6), round((lon + 180) % 360 - 180, 6)


def choose(data, seed, count=POINT_COUNT):
    rng = random.Random(seed)
    files = [pyarrow.parquet.ParquetFile(part) for part in data.parts().values()]
    if not files:
        raise SystemExit("the file has no places to ask about")
    places = pyarrow.concat_tables(file.read(columns=["lat", "lon"]) for file in files)
    chosen = places.take(rng.choices(range(places.num_rows), k=count)).to_pylist()
    print(f"  {count:,} points within {SPREAD_M} m of one of {places.num_rows:,} places")
    return [_point_near(rng, **place) for place in chosen]
