"""A whole import, index included, beside inflating alone and osmium merely filtering."""

import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from measuring import alternate, report, report_ceiling
from support.folder import DataFolder
from support.oracle import PLACE_KEYS
from support.paths import RELEASE_BINARY

MOST_TIMES_FLOOR = {"nodes": 3, "all": 5}
# osmium cannot ask for two keys at once, so it is spared the named buildings.
OSMIUM_FILTERS = {
    "nodes": ["-R", "n/*"],
    "all": ["n/*", "wr/" + ",".join(sorted(PLACE_KEYS))],
}


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mb: float


def measure(*command):
    # Otherwise this run would pay for writing out what the last one left in the page cache.
    os.sync()
    # A child of this process would inherit its peak memory, so GNU time stands between.
    timed = ["time", "--format=%U %S %M", *command]
    start = time.perf_counter()
    result = subprocess.run(timed, capture_output=True, text=True)
    wall_s = time.perf_counter() - start
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{result.stderr}")
    user_s, system_s, peak_kib = map(float, result.stderr.splitlines()[-1].split())
    return Usage(wall_s, user_s + system_s, peak_kib * 1024 / 1e6)


def report_usage(label, runs):
    report(label, [usage.wall_s for usage in runs], "s")
    report("  processor time", [usage.cpu_s for usage in runs], "s")
    report("  peak memory, with mapped files", [usage.peak_mb for usage in runs], "MB", 0)


def megabytes(files):
    return sum(file.stat().st_size for file in files) / 1e6


def build_floor(folder):
    source, program = Path(__file__).with_name("inflate_alone.c"), folder / "inflate_alone"
    libraries = ["-ldeflate", "-pthread"]
    subprocess.run(["cc", "-O2", "-Wall", "-o", program, source, *libraries], check=True)
    return program


def compare(setting, floor, objects):
    data = DataFolder(setting.scratch / "data")

    def waypost():
        shutil.rmtree(data.path, ignore_errors=True)
        flags = ["--data", data.path, "--dataset", "sample", "--objects", objects]
        return measure(RELEASE_BINARY, "import", setting.pbf, *flags)

    def inflate():
        os.sync()
        cores = str(len(os.sched_getaffinity(0)))
        return float(subprocess.check_output([floor, setting.pbf, objects, cores]))

    def osmium():
        flags = ["--no-progress", "-O", "-o", setting.scratch / "out.pbf"]
        return measure("osmium", "tags-filter", setting.pbf, *OSMIUM_FILTERS[objects], *flags)

    ours, floors, theirs = alternate(setting.rounds, waypost, inflate, osmium)
    print(
        f"  objects={objects}: {data.manifest()['counts']['places']:,} places, "
        f"{megabytes(data.parts().values()):,.1f} MB of Parquet, "
        f"{megabytes(data.index_files()):,.1f} MB of index"
    )
    report_usage("waypost import", ours)
    report_usage("osmium tags-filter", theirs)
    report("inflating alone", floors, "s", 3)

    def against_floor(runs):
        return [usage.wall_s / floor_s for usage, floor_s in zip(runs, floors, strict=True)]

    report("osmium against the floor", against_floor(theirs), "x")
    most = MOST_TIMES_FLOOR[objects]
    return report_ceiling("Waypost against the floor", against_floor(ours), "x", most)


def run(setting):
    floor = build_floor(setting.scratch)
    targets_met = [compare(setting, floor, objects) for objects in MOST_TIMES_FLOOR]
    return all(targets_met)
