"""A file ten times as large in 1 GiB: its import and a cold start on it, once, and its queries."""

import os

import query_points
import wrk
from measuring import report, report_ceiling
from memory import measure_import
from questions import NEAREST, QUESTIONS
from server_time import serve
from support.folder import DataFolder

MOST_MIB = 1024
MOST_TIMES_SMALL = 11
MOST_PERCENT_READ = 1
SHARE_OF_SMALL = {"/near": 0.7, "/search": 0.5}


def import_file(pbf, data):
    seconds, peak = measure_import(pbf, data, MOST_MIB, "--objects", "all")
    report(f"import of {pbf.stat().st_size / 1e6:,.0f} MB", [seconds], "s")
    return seconds, report_ceiling("  anonymous memory", [peak], "MiB", MOST_MIB)


def measure_cold(data, label, path):
    """Counts all that the process reads from the disk, from its start to its first answer."""
    os.sync()
    for file in data.index_files(pattern="*"):
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    with serve(data) as service:
        if (status := service.get(path).status) != 200:
            raise SystemExit(f"{path} gave {status}")
        percent = 100 * service.bytes_read_from_disk() / data.index_size()
    return report_ceiling(f"cold, {label}", [percent], "%", MOST_PERCENT_READ)


def run(setting):
    small, large = folders = [DataFolder(setting.scratch / name) for name in ("small", "large")]
    small_s, _ = import_file(setting.pbf, small)
    large_s, fits = import_file(setting.large, large)
    times = [large_s / small_s]
    met = [fits, report_ceiling("time against the small file", times, "x", MOST_TIMES_SMALL)]
    points = [query_points.choose(data, setting.seed) for data in folders]
    paths = {
        "/near": [[NEAREST.path(*point) for point in each] for each in points],
    }
    on_small, on_large = (query_points.searches(data, setting.seed) for data in folders)
    paths |= {f"/search for {sort}": (on_small[sort], on_large[sort]) for sort in on_small}
    with serve(small) as on_small, serve(large) as on_large:
        for route, (for_small, for_large) in paths.items():
            sides = ("the small file", on_small, for_small), ("the large file", on_large, for_large)
            met.append(wrk.compare(setting, route, *sides, SHARE_OF_SMALL[route.split()[0]]))

    print(
        f"\n  The share of the index's {large.index_size() / 1e9:.1f} GB that a first answer reads"
    )
    firsts = {question.label: question.path(*points[1][0]) for question in QUESTIONS}
    firsts["/search"] = paths["/search for real names"][1][0]
    met += [measure_cold(large, label, path) for label, path in firsts.items()]
    return all(met)
