"""The rate of each query beside that of /healthz, which is HTTP alone, and beside the peers'."""

import math

import query_points
import wrk
from duckdb_peer import Duckdb
from measuring import WAYPOST, alternate, report, report_ratio
from postgis_peer import Postgis
from postgres_settings import SETTINGS
from questions import LIMIT, QUESTIONS
from server_time import serve
from support.client import distances, ids
from support.folder import DataFolder
from support.postgresql import private_server

TIMES_POSTGIS = 4
COMPARED_POINTS = 10
TOLERANCE_M = 0.002


def our_answer(service, question, point):
    reply = service.get(question.path(*point)).json()
    if question.counts:
        return reply["count"]
    return list(zip((int(name[1:]) for name in ids(reply)), distances(reply), strict=True))


def same_places(ours, theirs):
    """Places as far as the last of a full page may differ, since PostGIS breaks no ties."""

    def close(one, other):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=TOLERANCE_M)

    if len(ours) != len(theirs):
        return False
    certain = {i for i, distance in ours if len(ours) < LIMIT or not close(distance, ours[-1][1])}
    pairs = zip(ours, theirs, strict=True)
    return certain <= dict(theirs).keys() and all(close(a, b) for (_, a), (_, b) in pairs)


def compare_answers(service, peers, points):
    for peer in peers:
        if (theirs := peer.place_count()) != service.count():
            raise SystemExit(f"{peer.name} holds {theirs:,} places, Waypost {service.count():,}")
    for question in QUESTIONS:
        # Points with something to find come first, since empty answers agree too easily.
        answers = [our_answer(service, question, point) for point in points[:200]]
        numbers = sorted(range(len(answers)), key=lambda n: not answers[n])[:COMPARED_POINTS]
        for number in numbers:
            for peer in peers:
                ours, theirs = answers[number], peer.answer(question, number)
                if not (ours == theirs if question.counts else same_places(ours, theirs)):
                    path = question.path(*points[number])
                    raise SystemExit(f"{path}: Waypost has {ours}, {peer.name} {theirs}")
        found = sum(bool(answers[number]) for number in numbers)
        print(f"  {question.label}: {len(numbers)} answers agree, {found} not empty", flush=True)


def measure(setting, service, question, points, postgis, duck):
    targets = wrk.targets(setting.scratch / "query.txt", (question.path(*p) for p in points))
    healthz = wrk.targets(setting.scratch / "healthz.txt", ["/healthz"] * len(points))
    loads, health, by_postgis = alternate(
        setting.rounds,
        lambda: wrk.load(service.origin, setting.seconds, targets),
        lambda: wrk.load(service.origin, setting.seconds, healthz).rate,
        lambda: postgis.rate(question),
    )
    ours = [load.rate for load in loads]
    print(f"\n  {question.label}")
    report("Waypost", ours, "/s", 0)
    report("  99th percentile", [load.p99_ms for load in loads], "ms")
    report("/healthz", health, "/s", 0)
    report("PostGIS", by_postgis, "/s", 0)
    report("DuckDB, one round", [duck.rate(question)], "/s", 1)
    keeps_share = report_ratio("against /healthz", ours, health, question.share_of_healthz)
    return report_ratio("against PostGIS", ours, by_postgis, TIMES_POSTGIS) and keeps_share


def run(setting):
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data, "--objects", "nodes")
    points = query_points.choose(data, setting.seed)
    with private_server(**SETTINGS) as server, serve(data) as service:
        peers = Postgis(server, setting, points), Duckdb(data, setting, points)
        compare_answers(service, peers, points)
        targets_met = [measure(setting, service, each, points, *peers) for each in QUESTIONS]
    return all(targets_met)
