"""Where the benchmarks ask: near places, as people do."""

import math
import random
from urllib.parse import urlencode

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from search_questions import with_a_slip
from support.oracle import EARTH_RADIUS_M

POINT_COUNT = 10_000
SEARCH_COUNT = 3_000
SPREAD_M = 500
TWO_WORDS = r"^\pL{3,} \pL{3,}( |$)"


def _point_near(rng, lat, lon):
    reach = math.degrees(SPREAD_M * math.sqrt(rng.random()) / EARTH_RADIUS_M)
    bearing = rng.uniform(0, math.tau)
    lon += reach * math.sin(bearing) / math.cos(math.radians(lat))
    lat += reach * math.cos(bearing)
    return round(max(-90, min(90, lat)), 6), round((lon + 180) % 360 - 180, 6)


def _read_places(data, columns):
    files = [pyarrow.parquet.ParquetFile(part) for part in data.parts().values()]
    if not files:
        raise SystemExit("the file has no places to ask about")
    return pyarrow.concat_tables(file.read(columns=columns) for file in files)


def choose(data, seed, count=POINT_COUNT):
    rng = random.Random(seed)
    places = _read_places(data, ["lat", "lon"])
    chosen = places.take(rng.choices(range(places.num_rows), k=count)).to_pylist()
    print(f"  {count:,} points within {SPREAD_M} m of one of {places.num_rows:,} places")
    return [_point_near(rng, **place) for place in chosen]


def searches(data, seed, count=SEARCH_COUNT):
    """Paths that look for a place's first two words from near it: begun, and with a slip."""
    rng = random.Random(seed)
    places = _read_places(data, ["lat", "lon", "name"]).drop_null()
    places = places.filter(pyarrow.compute.match_substring_regex(places["name"], TWO_WORDS))
    begun, slipped = [], []
    for place in places.take(rng.choices(range(places.num_rows), k=count)).to_pylist():
        first, second = place.pop("name").split()[:2]
        lat, lon = _point_near(rng, **place)
        typed = f"{first} {second[: math.ceil(len(second) * 2 / 3)]}"
        for paths, text in (begun, typed), (slipped, with_a_slip(f"{first} {second}", rng)):
            paths.append("/search?" + urlencode({"q": text, "lat": lat, "lon": lon}))
    return begun, slipped
