"""A file ten times as large in 1 GiB: its import and the start on it, once, and /near."""

import os
import re
import tempfile
import time
from pathlib import Path

import query_points
import wrk
from measuring import WAYPOST, alternate, report, report_ceiling, report_ratio
from questions import NEAREST
from server_time import serve
from support.folder import DataFolder

MOST_MIB = 1024
MOST_TIMES_SMALL = 13
MOST_START_S = 1
SHARE_OF_SMALL = 0.7
SAMPLE_EVERY_S = 0.01


def anonymous_mib(pid):
    # The line is gone once the process has ended.
    found = re.search(r"RssAnon:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def read_into_cache(path):
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 24):
            pass


def measure_import(pbf, data):
    """Returns the seconds, and the peak of anonymous memory in MiB."""
    read_into_cache(pbf)
    os.sync()
    flags = ["--data", data, "--dataset", "sample", "--objects", "all", "--memory", "1G"]
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        with WAYPOST.spawn("import", pbf, *flags, stdout=log, stderr=log) as process:
            while process.poll() is None:
                peak = max(peak, anonymous_mib(process.pid))
                time.sleep(SAMPLE_EVERY_S)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            log.seek(0)
            raise SystemExit(f"the import of {pbf.name} failed:\n{log.read()}")
    report(f"import of {pbf.stat().st_size / 1e6:,.0f} MB", [seconds], "s")
    return seconds, peak


def near_targets(setting, data):
    paths = (NEAREST.path(*point) for point in query_points.choose(data, setting.seed))
    return wrk.targets(data.path.with_suffix(".txt"), paths)


def run(setting):
    small, large = (DataFolder(setting.scratch / name) for name in ("small", "large"))
    small_s, small_mib = measure_import(setting.pbf, small)
    report("  anonymous memory", [small_mib], "MiB", 0)
    large_s, large_mib = measure_import(setting.large, large)
    met = [
        report_ceiling("  anonymous memory", [large_mib], "MiB", MOST_MIB),
        report_ceiling("time against the small file", [large_s / small_s], "x", MOST_TIMES_SMALL),
    ]

    small_targets, large_targets = near_targets(setting, small), near_targets(setting, large)
    os.sync()
    start = time.perf_counter()
    with serve(large) as on_large:
        on_large.near(0, 0)
        started_s = time.perf_counter() - start
        met.append(report_ceiling("from start to first answer", [started_s], "s", MOST_START_S))
        with serve(small) as on_small:
            small_rates, large_rates = alternate(
                setting.rounds,
                lambda: wrk.load(on_small.origin, setting.seconds, small_targets).rate,
                lambda: wrk.load(on_large.origin, setting.seconds, large_targets).rate,
            )
    report("/near on the small file", small_rates, "/s", 0)
    report("/near on the large file", large_rates, "/s", 0)
    met.append(report_ratio("large against small", large_rates, small_rates, SHARE_OF_SMALL))
    return all(met)
