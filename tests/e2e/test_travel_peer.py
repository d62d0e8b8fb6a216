"""As a check on the rules, routes are about as long as GraphHopper's."""

from collections import defaultdict

import pytest

from support import extracts
from support.graphhopper import graphhopper
from support.road_oracle import metres
from support.road_rules import MODES

CITIES = ("porto-2020", "liechtenstein-2021", "monaco-2023", "malta-2016", "baltimore")
ROUTES_IN_EACH = 100
# For each of its profiles, our mode and how far apart the ends are. The last is only reported.
PROFILES = {
    "walk": ("walk", 300, 4000),
    "bike": ("bike", 500, 12_000),
    "drive": ("drive", 500, 30_000),
    "pleasant_bike": ("bike", 500, 12_000),
}
TOLERANCE = 0.15


def ratios(service, peer, places, profile, rng):
    """A pair for which only GraphHopper finds a way counts against Waypost."""
    found, (mode, least, most) = [], PROFILES[profile]
    while len(found) < ROUTES_IN_EACH:
        start, end = rng.sample(places, 2)
        if not least < metres(start, end) < most or not (theirs := peer.route(start, end, profile)):
            continue
        ends = {"from": f"{start[1]},{start[0]}", "to": f"{end[1]},{end[0]}"}
        reply = service.get("/route", travel=mode, minutes=120, **ends)
        ours = float("inf") if reply.status == 404 else reply.json()["properties"]["travel_m"]
        found.append((ours / theirs, ends))
    return found


@pytest.mark.exhaustive
def test_nine_routes_in_ten_agree(service, rng, tmp_path, figure):
    found = defaultdict(list)
    for name in CITIES:
        path = extracts.real_extract(f"{name}.osm.pbf")
        assert service.attempt(path.read_bytes(), roads="true", force="true")["state"] == "done"
        asked = {"f": "geojson", "where": "kind = 'node'", "category": "poi"}
        features = service.get("/datasets/sample/download", **asked).json()["features"]
        places = [tuple(feature["geometry"]["coordinates"]) for feature in features]
        (tmp_path / name).mkdir()
        with graphhopper(path, tmp_path / name) as peer:
            for mode in PROFILES:
                found[mode] += [(*each, name) for each in ratios(service, peer, places, mode, rng)]
    shares = {}
    for mode, routes in found.items():
        apart = sorted(
            (each for each in routes if abs(each[0] - 1) > TOLERANCE), key=lambda r: r[0]
        )
        shares[mode] = 1 - len(apart) / len(routes)
        figure(f"{mode}: {shares[mode]:.1%} of {len(routes)}")
        print("".join(f"{mode} {ratio:.2f} {name} {ends}\n" for ratio, ends, name in apart))
    assert min(shares[mode] for mode in MODES) >= 0.9
