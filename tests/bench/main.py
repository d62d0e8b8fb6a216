"""Measures the release build of Waypost beside its peers."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

import against_release
import answer_speed
import change_speed
import cluster_import
import command_cost
import edit_speed
import export_speed
import format_cost
import geocoding_speed
import geojson_speed
import hive_speed
import idle
import import_speed
import join_speed
import many_parts
import memory
import page_cost
import parquet_speed
import query_rate
import route_cost
import scale
import search_quality
import tile_cost
import travel_speed
import update_speed
from measuring import Setting
from support.paths import REPOSITORY, SHARED

# Each takes a Setting, prints its figures, and returns whether it met its target.
BENCHMARKS = {
    "release": against_release.run,
    "import": import_speed.run,
    "routes": route_cost.run,
    "formats": format_cost.run,
    "extracts": format_cost.run_extracts,
    "commands": command_cost.run,
    "updates": update_speed.run,
    "edits": edit_speed.run,
    "changes": change_speed.run,
    "changes_at_scale": change_speed.run_at_scale,
    "day": change_speed.run_a_day,
    "queries": query_rate.run,
    "roads": travel_speed.run_import,
    "travel": travel_speed.run,
    "journeys": travel_speed.run_each_route,
    "parts": many_parts.run,
    "memory": memory.run,
    "idle": idle.run,
    "answers": answer_speed.run,
    "tiles": tile_cost.run,
    "pages": page_cost.run,
    "join": join_speed.run,
    "export": export_speed.run,
    "hive": hive_speed.run,
    "cluster_import": cluster_import.run,
    "geojson": geojson_speed.run,
    "parquet": parquet_speed.run,
    "scale": scale.run,
    "search": search_quality.run,
    "geocoding": geocoding_speed.run,
}
WITH_NOMINATIM = {"search", "geocoding"}
WITH_LARGE = {"scale", "changes_at_scale"}
ON_REQUEST = {"geojson", "parquet", "day", "extracts"} | WITH_LARGE | WITH_NOMINATIM
BY_DEFAULT = [name for name in BENCHMARKS if name not in ON_REQUEST]
MAKE_DATA = SHARED / "bench/make-data"
CITIES = SHARED / "data/tables/cities1000.txt.gz"
CACHE = REPOSITORY / ".cache/bench"


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("pbf", nargs="?", type=Path, help="the extract to measure with")
    parser.add_argument("--only", action="append", choices=BENCHMARKS, help="may be repeated")
    parser.add_argument(
        "--large", type=Path, help="for scale and changes_at_scale: ten times the extract"
    )
    parser.add_argument("--cities", type=Path, help="a GeoNames dump for join, plain or gzip")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each contender (5)")
    parser.add_argument("--seconds", type=int, default=5, help="length of a run of wrk (5)")
    parser.add_argument("--seed", type=int, default=1, help="seed of the query points (1)")
    arguments = parser.parse_args()
    arguments.needs_pbf = not set(arguments.only or BENCHMARKS) <= {
        "join",
        "formats",
        "geojson",
        "parquet",
        "idle",
        "edits",
    }
    if arguments.cities is None and CITIES.exists():
        arguments.cities = CITIES
    if arguments.cities is None and "join" in (arguments.only or ()):
        parser.error("join needs --cities FILE, such as cities1000.txt from GeoNames")
    if arguments.needs_pbf and arguments.pbf is None and not MAKE_DATA.exists():
        parser.error("name an .osm.pbf file to measure with; a country's extract suits best")
    if arguments.pbf is None and WITH_NOMINATIM & set(arguments.only or ()):
        parser.error("search and geocoding need a real extract, of a city or a small country")
    if (arguments.large is not None) != bool(WITH_LARGE & set(arguments.only or ())):
        parser.error("--large FILE goes with --only scale or --only changes_at_scale")
    for path in (arguments.pbf, arguments.large, arguments.cities):
        if path is not None and not path.is_file():
            parser.error(f"{path} is not a file")
    if min(arguments.rounds, arguments.seconds) < 1:
        parser.error("--rounds and --seconds must be at least 1")
    return arguments


def standard_input_file():
    return Path(subprocess.check_output([MAKE_DATA, CACHE], text=True).splitlines()[-1])


def describe_machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


def main():
    arguments = parse_arguments()
    CACHE.mkdir(parents=True, exist_ok=True)
    pbf = (arguments.pbf or standard_input_file()) if arguments.needs_pbf else None
    if source := pbf or arguments.cities:
        print(f"{source.name}, {source.stat().st_size / 1e6:,.1f} MB")
    print(f"On {describe_machine()}")
    print(f"Medians of {arguments.rounds} alternating rounds, with the range in brackets")

    targets_met = []
    for name in arguments.only or BY_DEFAULT:
        print(f"\n{name}", flush=True)
        # Not in /tmp, which may be memory and would flatter whatever writes most.
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            setting = Setting(
                pbf,
                arguments.large,
                arguments.cities,
                Path(scratch),
                arguments.rounds,
                arguments.seconds,
                arguments.seed,
            )
            targets_met.append(BENCHMARKS[name](setting))
    return 0 if all(targets_met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
