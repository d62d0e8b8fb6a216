"""How often /search gives the right answer, and how soon, beside Nominatim."""

import json
import random
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from statistics import mean, median
from typing import NamedTuple
from urllib.parse import urlencode

import nominatim_peer
from measuring import WAYPOST, report_ratio
from search_questions import TARGETS, draw
from support.folder import DataFolder
from support.service import serve_folder

QUESTIONS_OF_EACH_KIND = 150
MOST_BELOW_PEER = 0.03


@contextmanager
def waypost_search(data):
    """Gives a function that asks over one kept connection."""
    with serve_folder(WAYPOST, data) as service, closing(service.connect()) as connection:

        def search(text, lat, lon):
            position = {} if lat is None else {"lat": lat, "lon": lon}
            connection.request("GET", "/search?" + urlencode({"q": text, "limit": 5} | position))
            features = json.loads(connection.getresponse().read()).get("features", [])
            return [{"id": f["id"], "tags": f["properties"]["tags"]} for f in features]

        yield search


class Result(NamedTuple):
    is_right: bool
    is_the_one_meant: bool
    seconds: float


def ask(search, question):
    start = time.perf_counter()
    answers = search(question.text, question.lat, question.lon)[: TARGETS[question.kind][0]]
    seconds = time.perf_counter() - start
    return Result(
        any(map(question.is_answered_by, answers)), any(map(question.meant, answers)), seconds
    )


def report_shares(questions, ours, unplaced, theirs):
    met = True
    print("  The share of right answers, and in brackets that of the very place that was meant.")
    print(f"  {'':<10}{'asked':>6}{'Waypost':>15}{'no position':>15}{'Nominatim':>15}{'target':>8}")
    for kind, (_, target) in TARGETS.items():
        chosen = [i for i, question in enumerate(questions) if question.kind == kind]
        if not chosen:
            continue
        shares = [
            (mean(each[i].is_right for i in chosen), mean(each[i].is_the_one_meant for i in chosen))
            for each in (ours, unplaced, theirs)
        ]
        reached = shares[0][0] >= max(target, shares[2][0] - MOST_BELOW_PEER)
        figures = "".join(f"{right:>7.3f} ({meant:.3f})" for right, meant in shares)
        print(f"  {kind:<10}{len(chosen):>6}{figures}{target:>8.2f}{'' if reached else '  MISSED'}")
        met &= reached
    return met


def run(setting):
    questions = list(draw(setting.pbf, random.Random(setting.seed), QUESTIONS_OF_EACH_KIND))
    data = DataFolder(setting.scratch / "data")
    start = time.perf_counter()
    WAYPOST.import_file(setting.pbf, data, "--objects", "all")
    import_s = time.perf_counter() - start
    with (
        nominatim_peer.imported(setting.pbf, setting.scratch / "nominatim") as peer,
        waypost_search(data) as search,
    ):
        ours, theirs = (
            [ask(each, question) for question in questions] for each in (search, peer.search)
        )
        unplaced = [ask(search, replace(question, lat=None)) for question in questions]
    our_s, their_s = (median(each.seconds for each in results) for results in (ours, theirs))
    met = [report_shares(questions, ours, unplaced, theirs)]
    print(f"  median search: {our_s * 1000:.2f} ms, and Nominatim {their_s * 1000:.2f} ms")
    met.append(report_ratio("searching, times as fast", [their_s], [our_s], 10))
    print(f"  import: {import_s:.2f} s, and Nominatim {peer.import_s:.1f} s")
    met.append(report_ratio("importing, times as fast", [peer.import_s], [import_s], 100))
    return all(met)
