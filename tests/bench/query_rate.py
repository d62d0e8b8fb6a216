"""The rate of each query on objects=all, beside /healthz, the last release and PostGIS."""

import query_points
import wrk
from measuring import WAYPOST, alternate, report, report_ratio
from postgis_peer import Postgis
from postgres_settings import SETTINGS
from questions import QUESTIONS
from server_time import serve
from support import releases
from support.client import distances
from support.folder import DataFolder
from support.postgresql import private_server
from support.program import Program
from support.service import serve_folder

TIMES_POSTGIS = 5
COMPARED_POINTS = 20
# PostGIS takes an edge to be a great circle, so a long one lies elsewhere than in Waypost.
LEAST_AGREEING = 0.8
TOLERANCE_M = 0.5


def agree(service, postgis, question, point, number):
    reply, theirs = service.get(question.path(*point)).json(), postgis.answer(question, number)
    if question.counts:
        return abs(reply["count"] - theirs) <= 1
    pairs = zip(distances(reply), theirs, strict=False)
    same_length = len(reply["features"]) == len(theirs)
    return same_length and all(abs(ours - other) <= TOLERANCE_M for ours, (_, other) in pairs)


def compare_answers(service, postgis, question, points):
    chosen = enumerate(points[:COMPARED_POINTS])
    same = sum(agree(service, postgis, question, point, number) for number, point in chosen)
    print(f"  {same} of {COMPARED_POINTS} answers agree with those of PostGIS")
    if same < LEAST_AGREEING * COMPARED_POINTS:
        raise SystemExit("too few answers agree")


def measure(setting, service, paths, **peers):
    """Returns Waypost's rates, and those of /healthz and of each peer."""
    targets = wrk.targets(setting.scratch / "query.txt", paths)
    healthz = wrk.targets(setting.scratch / "healthz.txt", ["/healthz"])
    peers["/healthz"] = lambda _: wrk.load(service.origin, setting.seconds, healthz).rate
    loads, *others = alternate(
        setting.rounds,
        lambda: wrk.load(service.origin, setting.seconds, targets),
        *(lambda peer=peer: peer(targets) for peer in peers.values()),
    )
    ours, theirs = [load.rate for load in loads], dict(zip(peers, others, strict=True))
    report("Waypost", ours, "/s", 0)
    report("  99th percentile", [load.p99_ms for load in loads], "ms")
    for name, rates in theirs.items():
        report(name, rates, "/s", 0)
    return ours, theirs


def measure_new(setting, service, label, paths, share):
    print(f"\n  {label}")
    ours, theirs = measure(setting, service, paths)
    return report_ratio("against /healthz", ours, theirs["/healthz"], share)


def measure_with_peers(setting, service, earlier, postgis, question, points):
    print(f"\n  {question.label}")
    compare_answers(service, postgis, question, points)
    ours, theirs = measure(
        setting,
        service,
        (question.path(*point) for point in points),
        release=lambda targets: wrk.load(earlier.origin, setting.seconds, targets).rate,
        PostGIS=lambda _: postgis.rate(question),
    )
    met = report_ratio("against the release", ours, theirs["release"], question.times_release)
    return report_ratio("against PostGIS", ours, theirs["PostGIS"], TIMES_POSTGIS) and met


def run(setting):
    data, earlier_data = (DataFolder(setting.scratch / name) for name in ("data", "earlier"))
    earlier_program = Program(releases.binary(), checks={})
    WAYPOST.import_file(setting.pbf, data, "--objects", "all")
    earlier_program.import_file(setting.pbf, earlier_data, "--objects", "all")
    points, met = query_points.choose(data, setting.seed), []
    with (
        private_server(**SETTINGS) as server,
        serve(data) as service,
        serve_folder(earlier_program, earlier_data) as earlier,
    ):
        postgis = Postgis(server, setting, data, points)
        if (theirs := postgis.place_count()) != service.count():
            raise SystemExit(f"PostGIS holds {theirs:,} places, and Waypost {service.count():,}")
        for each in QUESTIONS:
            paths = (each.path(*point) for point in points)
            met.append(
                measure_with_peers(setting, service, earlier, postgis, each, points)
                if each.times_release
                else measure_new(setting, service, each.label, paths, each.share_of_healthz)
            )
        for label, paths in query_points.searches(data, setting.seed).items():
            share = 0.1 if label == "real names" else 0.05
            met.append(measure_new(setting, service, f"/search for {label}", paths, share))
    return all(met)
