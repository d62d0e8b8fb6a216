"""A whole import, index included, beside osmium merely picking out the tagged nodes."""

import os
import shutil
import subprocess
import time
from dataclasses import dataclass

from measuring import alternate, report, report_ratio
from support.folder import DataFolder
from support.paths import RELEASE_BINARY

TARGET = 2.5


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


def run(setting):
    data = DataFolder(setting.scratch / "data")

    def waypost():
        shutil.rmtree(data.path, ignore_errors=True)
        flags = ["--data", data.path, "--dataset", "sample", "--objects", "nodes"]
        return measure(RELEASE_BINARY, "import", setting.pbf, *flags)

    def osmium():
        output = setting.scratch / "out.pbf"
        flags = ["--no-progress", "-O", "-o", output]
        return measure("osmium", "tags-filter", "-R", setting.pbf, "n/*", *flags)

    ours, theirs = alternate(setting.rounds, waypost, osmium)
    print(
        f"  {data.manifest()['counts']['places']:,} places, "
        f"{megabytes(data.parts().values()):,.1f} MB of Parquet, "
        f"{megabytes(data.index_files()):,.1f} MB of index"
    )
    report_usage("waypost import", ours)
    report_usage("osmium tags-filter", theirs)
    their_times, our_times = ([usage.wall_s for usage in runs] for runs in (theirs, ours))
    return report_ratio("speed against osmium", their_times, our_times, TARGET)
