"""Where the benchmarks ask: near places, as people do."""

import math
import random
import re
from collections import Counter
from urllib.parse import urlencode

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from search_questions import with_a_typo
from support.oracle import EARTH_RADIUS_M

POINT_COUNT = 10_000
SEARCH_COUNT = 3_000
SPREAD_M = 500
COMMON_WORDS = 200
HOUSE_GROUPS = 40
TEXT_MAX = 100
KINDS = ["pharmacy", "coffee", "supermarket", "petrol station", "hotels", "atm", "bus stop"]
QUALITIES = [
    "vegan restaurant",
    "coffee with wifi",
    "wheelchair accessible toilets",
    "pharmacy open sunday",
    "bars open late",
    "italian restaurant with terrace",
    "pizza takeaway",
]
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


def _named(data, rng, count):
    """Places whose names begin with two words, and the words that many of those have."""
    places = _read_places(data, ["lat", "lon", "name"]).drop_null()
    two_words = places.filter(pyarrow.compute.match_substring_regex(places["name"], TWO_WORDS))
    sample = two_words.take(rng.choices(range(two_words.num_rows), k=50 * count)).to_pylist()
    uses = Counter(word for place in sample for word in place["name"].split()[:2])
    common = {word for word, _ in uses.most_common(COMMON_WORDS)}
    with_common = [place for place in sample if set(place["name"].split()[:2]) <= common]
    any_name = places.take(rng.choices(range(places.num_rows), k=count)).to_pylist()
    return sample[:count], rng.choices(with_common, k=count), any_name


def _houses(data, rng, count):
    parts, houses = list(data.parts().values()), []
    for part in rng.choices(parts, k=HOUSE_GROUPS):
        file = pyarrow.parquet.ParquetFile(part)
        rows = file.read_row_group(rng.randrange(file.num_row_groups), ["lat", "lon", "tags"])
        for row in rows.to_pylist():
            tags = dict(row["tags"])
            if "addr:street" in tags and "addr:housenumber" in tags:
                houses.append(row | {"name": f"{tags['addr:street']} {tags['addr:housenumber']}"})
    return rng.choices(houses, k=count) if houses else []


def searches(data, seed, count=SEARCH_COUNT):
    """For each sort of text, the paths that ask for it from near a place that has it."""
    rng = random.Random(seed)
    two_words, common, any_name = _named(data, rng, count)

    def paths(places, type_it):
        for place in places:
            lat, lon = _point_near(rng, place["lat"], place["lon"])
            if re.search(r"[^\W_]", text := type_it(place["name"])) and len(text) < TEXT_MAX:
                yield "/search?" + urlencode({"q": text, "lat": lat, "lon": lon})

    def start(name):
        return " ".join(name.split()[:2])

    sorts = {
        "real names": (any_name, str),
        "a two-letter prefix": (two_words, lambda name: name[:2]),
        "two common words": (common, start),
        "a typo": (two_words, lambda name: with_a_typo(start(name), rng)),
        "an address": (_houses(data, rng, count), str),
        "a kind": (any_name, lambda _: rng.choice(KINDS)),
        "a kind with a quality": (any_name, lambda _: rng.choice(QUALITIES)),
    }
    return {label: list(paths(*sort)) for label, sort in sorts.items() if sort[0]}
