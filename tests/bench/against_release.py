"""Imports, the size of the index and /near, beside the last release."""

import shutil
from contextlib import ExitStack
from functools import partial

import query_points
import shop_table
import wrk
from import_speed import measure, report_usage
from measuring import alternate, report_ceiling, report_ratio
from questions import NEAREST
from support import releases
from support.folder import DataFolder
from support.paths import RELEASE_BINARY
from support.program import Program
from support.service import serve_folder

TABLE_ROWS, INDEX_SHARE_MAX, LEAST_TIMES_NEAR = 1_000_000, 0.65, 1.25


def import_with(program, data, *arguments):
    shutil.rmtree(data.path, ignore_errors=True)
    return measure(program, "import", *arguments, "--data", data.path, "--dataset", "sample")


def compare_import(setting, sides, label, arguments, target):
    print(f"\n  {label}")
    runs = alternate(setting.rounds, *(partial(import_with, *side, *arguments) for side in sides))
    report_usage(releases.LAST_COMMIT, runs[0])
    report_usage("Waypost", runs[1])
    times = [[usage.wall_s for usage in each] for each in runs]
    return report_ratio("against the release", *times, target)


def compare_index(sides):
    theirs, ours = (data.index_size() for _, data in sides)
    return report_ceiling("the index, against the release's", [ours / theirs], "x", INDEX_SHARE_MAX)


def compare_near(setting, sides):
    paths = [NEAREST.path(*point) for point in query_points.choose(sides[1][1], setting.seed)]
    with ExitStack() as services:
        theirs, ours = (
            services.enter_context(serve_folder(Program(program, checks={}), data))
            for program, data in sides
        )
        contenders = (releases.LAST_COMMIT, theirs, paths), ("Waypost", ours, paths)
        return wrk.compare(setting, NEAREST.label, *contenders, LEAST_TIMES_NEAR)


def run(setting):
    sides = [
        (releases.binary(releases.LAST_COMMIT), DataFolder(setting.scratch / "earlier")),
        (RELEASE_BINARY, DataFolder(setting.scratch / "data")),
    ]
    table = shop_table.write(setting.scratch / "shops.csv", TABLE_ROWS, setting.seed)
    compare = partial(compare_import, setting, sides)
    targets_met = [
        compare("a keyed table", [table, "--key", "code"], 1.8),
        compare("objects=nodes", [setting.pbf, "--objects", "nodes"], 1.4),
        compare_index(sides),
        compare("objects=all", [setting.pbf, "--objects", "all"], 1.5),
        compare_index(sides),
        compare_near(setting, sides),
    ]
    return all(targets_met)
