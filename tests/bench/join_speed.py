"""The ten cities with the most others nearby, in SQL, beside scipy listing the same pairs."""

import math
import time

import numpy
from scipy.spatial import cKDTree

from measuring import WAYPOST, alternate, report, report_ratio
from support import geonames
from support.folder import DataFolder
from support.oracle import EARTH_RADIUS_M, MILE_M
from support.service import Service

# At most twice scipy's time.
TARGET = 0.5
# Half a millimetre more, since a distance is rounded before it is compared.
CHORD = 2 * math.sin((25 * MILE_M + 0.0005) / EARTH_RADIUS_M / 2)
EVERY_PAIR = (
    "SELECT sum((SELECT count(*) FROM nearby('cities', c.lat, c.lon, 25 * 1609.344))) FROM cities c"
)


def unit_vectors(cities):
    lat, lon = numpy.radians([(city.lat, city.lon) for city in cities]).T
    across = numpy.cos(lat)
    return numpy.column_stack([across * numpy.cos(lon), across * numpy.sin(lon), numpy.sin(lat)])


def compare_answers(service, cities, counts):
    expected = [(c.tags.get("name"), int(n) - 1) for c, n in zip(cities, counts, strict=True)]
    most = sorted((others for _, others in expected), reverse=True)[:10]
    found = [tuple(row) for row in service.rows(geonames.TEN_CITIES)]
    if [others for _, others in found] != most or not set(found) <= set(expected):
        raise SystemExit(f"the answers differ: Waypost has {found}, scipy the counts {most}")
    [[pairs]] = service.rows(EVERY_PAIR)
    if pairs != counts.sum():
        raise SystemExit(f"the answers differ: Waypost has {pairs} pairs, scipy {counts.sum()}")
    print(f"  {len(cities):,} cities, {pairs:,} pairs; first is {found[0][0]}, {found[0][1]}")


def seconds(action):
    start = time.perf_counter()
    result = action()
    elapsed = time.perf_counter() - start
    # Held until now, so that freeing millions of Python numbers is not charged to scipy.
    del result
    return elapsed


def run(setting):
    if setting.cities is None:
        print("  skipped: name a GeoNames dump with --cities")
        return True
    cities = geonames.read(setting.cities)
    points = unit_vectors(cities)
    tree = cKDTree(points)
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.cities, data, dataset="cities")

    with Service(WAYPOST, "serve", "--listen", "127.0.0.1:0", "--data", data) as service:
        compare_answers(service, cities, tree.query_ball_point(points, CHORD, return_length=True))
        ours, theirs = alternate(
            setting.rounds,
            lambda: seconds(lambda: service.rows(geonames.TEN_CITIES)),
            lambda: seconds(lambda: tree.query_ball_point(points, CHORD, return_sorted=False)),
        )
    report("POST /sql", ours, "s")
    report("query_ball_point, one thread", theirs, "s")
    return report_ratio("speed against scipy", theirs, ours, TARGET)
