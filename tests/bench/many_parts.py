"""The same places in about as many parts as the planet would make."""

import query_points
import wrk
from measuring import WAYPOST
from questions import ABSENT_TAG, NEAREST
from server_time import serve
from support.folder import DataFolder

SHARE_OF_USUAL = 0.8


def run(setting):
    usual, many = (DataFolder(setting.scratch / name) for name in ("usual", "many"))
    WAYPOST.import_file(setting.pbf, usual, "--objects", "all")
    WAYPOST.import_file(setting.pbf, many, "--objects", "all", "--part-rows", 2048)
    points, met = query_points.choose(usual, setting.seed), []
    with serve(usual) as on_usual, serve(many) as on_many:
        for question in (NEAREST, ABSENT_TAG):
            paths = [question.path(*point) for point in points]
            sides = (
                (f"{len(data.parts()):,} parts", service, paths)
                for data, service in ((usual, on_usual), (many, on_many))
            )
            met.append(wrk.compare(setting, question.label, *sides, SHARE_OF_USUAL))
    return all(met)
