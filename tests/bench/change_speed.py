"""A minute's diff beside an import, a day of them, and queries over pending changes."""

import random
import shutil
import struct
from statistics import median

import query_points
import wrk
from measuring import WAYPOST, alternate, report, report_ceiling, report_ratio, timed
from minute_diffs import CHANGES, Minutes
from questions import NEAREST
from support.folder import DataFolder
from support.service import serve_folder

MINUTES_A_DAY, COMPARED_MINUTES, PENDING_ROWS = 1440, 20, 100_000


def import_updatable(pbf, data):
    with WAYPOST.spawn("import", pbf, "--data", data, "--dataset", "sample", "--updatable") as job:
        _, errors = job.communicate()
    assert job.returncode == 0, errors
    return data


def apply(service, content):
    job = service.attempt(content, checkpoint="false")
    assert "." in str(job["version"]), job


def next_minute(service, minutes):
    content = minutes.next()
    return timed(lambda: apply(service, content))()


def plain_import(setting):
    data = DataFolder(setting.scratch / "plain")
    seconds = timed(lambda: WAYPOST.import_file(setting.pbf, data, "--objects", "all"))()
    shutil.rmtree(data.path)
    return seconds


def logged_rows(data):
    """Counts the different rows in the log, whose layout is in docs/format.md."""
    log, rows, at = data.log().read_bytes(), set(), 0
    while at < len(log):
        size, note, rows_size = struct.unpack_from("<4xI40xII", log, at)
        row = at + 64 + note + -note % 8
        end = row + rows_size
        while row < end:
            number, tags, shape, key, layer, kind = struct.unpack_from("<q8xIIIBB", log, row)
            rows.add((layer, kind, number))
            row += 32 + tags + shape + key
        at += size
    return len(rows)


def compare_queries(setting, service, data, minutes, importing):
    points = query_points.choose(data, setting.seed)
    paths = {"/near": [NEAREST.path(*point) for point in points]}
    searches = query_points.searches(data, setting.seed)
    paths |= {f"/search for {label}": list(each) for label, each in searches.items()}
    whole = DataFolder(setting.scratch / "whole")
    shutil.copytree(data.path, whole.path, ignore=shutil.ignore_patterns("log", "_leases"))
    while logged_rows(data) < PENDING_ROWS:
        apply(service, minutes.next())
    diffs = service.dataset()["pending_changes"]
    print(f"\n  {diffs} diffs with {logged_rows(data):,} rows are pending")
    with serve_folder(WAYPOST, whole) as unchanged:
        met = [
            wrk.compare(setting, label, ("none", unchanged, each), ("pending", service, each), 0.7)
            for label, each in paths.items()
        ]

    def restart():
        with serve_folder(WAYPOST, data) as again:
            again.search("pet")

    (restarts,) = alternate(setting.rounds, timed(restart))
    report("a start with that log", restarts, "s")
    return report_ratio("an import against that", importing, restarts, 1) and all(met)


def run(setting):
    data = import_updatable(setting.pbf, DataFolder(setting.scratch / "data"))
    minutes = Minutes(setting.pbf, random.Random(setting.seed), 400)
    with serve_folder(WAYPOST, data) as service, data.without_checkpoints():
        diffs, imports = alternate(
            setting.rounds, lambda: next_minute(service, minutes), lambda: plain_import(setting)
        )
        report(f"a diff of {CHANGES:,} changes", diffs, "s", 3)
        report("a plain import", imports, "s")
        met = report_ratio("the import against the diff", imports, diffs, 10)
        return compare_queries(setting, service, data, minutes, imports) and met


def run_at_scale(setting):
    def start(name, pbf):
        return serve_folder(WAYPOST, import_updatable(pbf, DataFolder(setting.scratch / name)))

    def contender(service, pbf):
        minutes = Minutes(pbf, random.Random(setting.seed), 400)
        return lambda: next_minute(service, minutes)

    with start("small", setting.pbf) as small, start("large", setting.large) as large:
        on_small, on_large = alternate(
            setting.rounds, contender(small, setting.pbf), contender(large, setting.large)
        )
    report("a minute's diff", on_small, "s", 3)
    report("the same on the large file", on_large, "s", 3)
    shares = [a / b for a, b in zip(on_large, on_small, strict=True)]
    return report_ceiling("large against small", shares, "x", 2)


def run_a_day(setting):
    """The diffs come without a pause, so far more of them are pending than in a real day."""
    data = import_updatable(setting.pbf, DataFolder(setting.scratch / "data"))
    minutes = Minutes(setting.pbf, random.Random(setting.seed), 1500)
    with serve_folder(WAYPOST, data) as service:
        seconds = [next_minute(service, minutes) for _ in range(MINUTES_A_DAY)]
    first, last = seconds[:COMPARED_MINUTES], seconds[-COMPARED_MINUTES:]
    report(f"the first {COMPARED_MINUTES} diffs", first, "s", 3)
    report(f"the last {COMPARED_MINUTES}", last, "s", 3)
    report(f"all {MINUTES_A_DAY:,}", seconds, "s", 3)
    return report_ceiling("the last against the first", [median(last) / median(first)], "x", 2)
