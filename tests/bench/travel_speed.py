"""Travel: what roads add to an import, the nearest on foot beside pgRouting, and each route."""

import json
import shutil

import shapely

import query_points
from measuring import WAYPOST, alternate, report, report_ceiling, report_ratio, timed
from pgrouting_peer import Pgrouting
from postgres_settings import SETTINGS
from query_rate import measure
from server_time import mean_ms, serve
from support.folder import DataFolder
from support.histories import run_osmium
from support.postgresql import private_server
from support.road_oracle import Network, Roads
from support.road_rules import MODES

TIMES_THE_IMPORT = 1.6
SHARE_OF_HEALTHZ = 0.1
TIMES_PGROUTING = 20
COMPARED_POINTS = 100
# pgRouting is not told to prefer a large network to a small one nearby.
LEAST_AGREEING = 0.9
REGION_POINTS = 300
MARGIN_DEGREES = 0.1
TIMED_POINTS = 100
FOOD = "/near?lat={}&lon={}&category=food&travel=walk"


def run_import(setting):
    def importing(data, *flags):
        def run():
            shutil.rmtree(data.path, ignore_errors=True)
            return timed(
                lambda: WAYPOST.import_file(setting.pbf, data, "--objects", "all", *flags)
            )()

        return run

    # Each has its own folder, since an import is quicker on pages that have just been freed.
    other, data = (DataFolder(setting.scratch / name) for name in ("other", "data"))
    plain, with_roads = alternate(setting.rounds, importing(other), importing(data, "--roads"))
    report("without roads", plain, "s")
    report("with roads", with_roads, "s")
    sizes = {
        "Parquet": data.parts(layer="roads").values(),
        "network": data.index_files(pattern="network"),
    }
    for label, files in sizes.items():
        report(f"  their {label}", [sum(file.stat().st_size for file in files) / 2**20], "MiB", 0)
    ratios = [above / below for above, below in zip(with_roads, plain, strict=True)]
    return report_ceiling("the ratio", ratios, "x", TIMES_THE_IMPORT)


def _imported(setting):
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data, "--objects", "all", "--roads")
    return data, query_points.choose(data, setting.seed)


def _peer(server, setting, service, points):
    lats, lons = zip(*points, strict=True)
    edges = (min(lons), min(lats), max(lons), max(lats))
    box = ",".join(f"{x + MARGIN_DEGREES * (i // 2 * 2 - 1):.4f}" for i, x in enumerate(edges))
    region = run_osmium("extract", setting.scratch / "region.osm.pbf", setting.pbf, f"--bbox={box}")
    food = service.get(
        "/datasets/sample/download", f="geojson", geometry="shape", category="food", bbox=box
    )
    places = [
        (each["id"], shapely.geometry.shape(each["geometry"]), json.dumps(each["properties"]))
        for each in food.json()["features"]
    ]
    network = Network(Roads(region), "walk")
    print(f"  pgRouting holds {len(network.edges):,} edges and {len(places):,} places to eat")
    return Pgrouting(server, setting, network, places, points)


def _agree(service, peer, number, point):
    features, theirs = service.get(FOOD.format(*point)).json()["features"], peer.times(number)
    ours = [feature["properties"]["travel_s"] for feature in features]
    return len(ours) == len(theirs) and all(
        abs(a - b) < 1 for a, b in zip(ours, theirs, strict=True)
    )


def run(setting):
    data, points = _imported(setting)
    lat, lon = points[0]
    region = sorted(points, key=lambda p: max(abs(p[0] - lat), abs(p[1] - lon)))[:REGION_POINTS]
    with private_server(**SETTINGS) as server, serve(data) as service:
        peer = _peer(server, setting, service, region)
        compared = list(enumerate(region))[:: REGION_POINTS // COMPARED_POINTS]
        same = sum(_agree(service, peer, *each) for each in compared)
        print(f"  {same} of {COMPARED_POINTS} answers agree with those of pgRouting")
        if same < LEAST_AGREEING * COMPARED_POINTS:
            raise SystemExit("too few answers agree")
        paths = (FOOD.format(*point) for point in points)
        ours, theirs = measure(setting, service, paths, pgRouting=lambda _: peer.rate())
    met = report_ratio("against /healthz", ours, theirs["/healthz"], SHARE_OF_HEALTHZ)
    return report_ratio("against pgRouting", ours, theirs["pgRouting"], TIMES_PGROUTING) and met


def _paths(service, points, how):
    """For each question, its route and its paths. A route ends at the last place reached."""
    starts = {p: f"lat={p[0]}&lon={p[1]}&{how}" for p in points}
    stops = {
        p: service.get(f"/near?{at}&category=food&limit=1000").json() for p, at in starts.items()
    }
    on_road = [starts[p] for p, page in stops.items() if "note" not in page]
    last = {p: page["features"][-1]["id"] for p, page in stops.items() if page["features"]}
    return {
        "ten to eat": ("/near", [f"{at}&category=food" for at in on_road]),
        "ten of any kind": ("/near", on_road),
        "ten of a rare kind": ("/near", [f"{at}&tag=tourism=zoo" for at in on_road]),
        "count to eat": ("/count", [f"{at}&category=food" for at in on_road]),
        "count of all": ("/count", on_road),
        "search": ("/search", [f"{at}&q=pharmacy" for at in on_road]),
        "route": ("/route", [f"from={p[0]},{p[1]}&to={end}&{how}" for p, end in last.items()]),
        "isochrone": ("/isochrone", on_road),
    }


def run_each_route(setting):
    data, points = _imported(setting)
    columns = [(mode, minutes) for mode in MODES for minutes in (10, 120)]
    rows = {"ms for a request": [f"{mode} {minutes}" for mode, minutes in columns]}
    with serve(data) as service:
        for mode, minutes in columns:
            questions = _paths(service, points[:TIMED_POINTS], f"travel={mode}&minutes={minutes}")
            for label, (route, queries) in questions.items():
                paths = [f"{route}?{query}" for query in queries]
                mean_ms(service, route, paths)
                rows.setdefault(label, []).append(f"{mean_ms(service, route, paths):.2f}")
    for label, cells in rows.items():
        print(f"  {label:<20}" + "".join(f"{cell:>10}" for cell in cells))
    return True
