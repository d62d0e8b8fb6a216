"""A whole import, index included, beside osmium."""

import os
import shutil
import subprocess
import time
from dataclasses import astuple, dataclass
from pathlib import Path

from measuring import alternate, report, report_ratio
from support.folder import LAYERS, DataFolder
from support.oracle import PLACE_KEYS
from support.paths import RELEASE_BINARY

LEAST_TIMES_OSMIUM = 6
# osmium cannot ask for two keys at once, so for named streets and areas it takes all that is named.
OSMIUM_FILTERS = [
    "n/*",
    "wr/" + ",".join(sorted({*PLACE_KEYS, "name", "addr:housenumber"})),
    "wr/boundary=administrative",
]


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


def importer(setting, data):
    def run():
        shutil.rmtree(data.path, ignore_errors=True)
        flags = ["--data", data.path, "--dataset", "sample", "--objects", "all"]
        return measure(RELEASE_BINARY, "import", setting.pbf, *flags)

    return run


def osmium(setting):
    def run():
        filtered, exported = setting.scratch / "out.pbf", setting.scratch / "out.geojsonseq"
        flags = ["--no-progress", "-O", "-o"]
        steps = (
            measure("osmium", "tags-filter", setting.pbf, *OSMIUM_FILTERS, *flags, filtered),
            measure("osmium", "export", filtered, *flags, exported),
        )
        wall_s, cpu_s, peak_mb = zip(*map(astuple, steps), strict=True)
        return Usage(sum(wall_s), sum(cpu_s), max(peak_mb))

    return run


def run(setting):
    floor, data = build_floor(setting.scratch), DataFolder(setting.scratch / "data")

    def inflate():
        os.sync()
        cores = str(len(os.sched_getaffinity(0)))
        return float(subprocess.check_output([floor, setting.pbf, "all", cores]))

    waypost = importer(setting, data)
    ours, floors, theirs = alternate(setting.rounds, waypost, inflate, osmium(setting))
    parquet = (part for layer in LAYERS for part in data.parts(layer=layer).values())
    print(
        f"  objects=all: {data.manifest()['counts']['places']:,} places, "
        f"{megabytes(parquet):,.1f} MB of Parquet, {data.index_size() / 1e6:,.1f} MB of index"
    )
    report_usage("waypost import", ours)
    report_usage("osmium tags-filter and export", theirs)
    report("inflating alone", floors, "s", 3)
    times = [[usage.wall_s for usage in runs] for runs in (theirs, ours)]
    return report_ratio("Waypost against osmium", *times, LEAST_TIMES_OSMIUM)
