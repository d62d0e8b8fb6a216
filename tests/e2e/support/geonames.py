"""Writes and reads GeoNames dumps."""

import gzip

from support.oracle import Place

COLUMNS = (
    *("geonameid", "name", "asciiname", "alternatenames", "latitude", "longitude"),
    *("feature_class", "feature_code", "country_code", "cc2"),
    *(f"admin{level}_code" for level in range(1, 5)),
    *("population", "elevation", "dem", "timezone", "modification_date"),
)
TEN_CITIES = (
    "SELECT name, (SELECT count(*) - 1 FROM nearby('cities', c.lat, c.lon, 25 * 1609.344)) "
    "AS others FROM cities c ORDER BY others DESC LIMIT 10"
)


def made_up(rng, count=400):
    """Towns in and around south-western Ohio, the first of them at Lebanon."""
    points = [(39.43534, -84.20299)]
    points += [(rng.gauss(39.4, 0.4), rng.gauss(-84.2, 0.5)) for _ in range(count - 1)]
    towns = []
    for number, (lat, lon) in enumerate(points, start=1):
        tags = {
            "geonameid": str(5000 + number),
            # A dump has no quoting, so a quote that is never closed is just text.
            "name": f'"Town {number}' if number % 50 == 2 else f"Tówn {number}",
            "alternatenames": "One,Two;Three",
            "feature_class": "P",
            "feature_code": "PPL",
            "country_code": rng.choice(["US", "US", "US", "CN", "DE", "FR", "ID", "NA"]),
            "population": str(rng.randrange(1000, 200_000)),
            "dem": "230",
            "timezone": "America/New_York",
            "modification_date": "2020-01-31",
        }
        towns.append(Place("row", number, round(lat, 5), round(lon, 5), tags))
    return towns


def dump(places):
    rows = (p.tags | {"latitude": f"{p.lat:.5f}", "longitude": f"{p.lon:.5f}"} for p in places)
    return "".join("\t".join(row.get(c, "") for c in COLUMNS) + "\n" for row in rows).encode()


def read(path):
    content = path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    places = []
    for number, line in enumerate(filter(None, content.decode().split("\n")), start=1):
        cells = (cell.strip(" \r") for cell in line.split("\t"))
        tags = {column: cell for column, cell in zip(COLUMNS, cells, strict=True) if cell}
        lat, lon = float(tags.pop("latitude")), float(tags.pop("longitude"))
        places.append(Place("row", number, lat, lon, tags))
    return places
