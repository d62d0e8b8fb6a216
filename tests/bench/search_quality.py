"""How often /search gives the right answer, and how soon, beside Nominatim."""

import json
import random
import time
from contextlib import closing, contextmanager
from statistics import mean, median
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
            connection.request(
                "GET", "/search?" + urlencode({"q": text, "lat": lat, "lon": lon, "limit": 5})
            )
            features = json.loads(connection.getresponse().read()).get("features", [])
            return [{"id": f["id"], "tags": f["properties"]["tags"]} for f in features]

        yield search


def ask(search, question):
    """Returns whether the answer was right, and the seconds that it took."""
    start = time.perf_counter()
    answers = search(question.text, question.lat, question.lon)
    seconds = time.perf_counter() - start
    return any(map(question.is_answered_by, answers[: TARGETS[question.kind][0]])), seconds


def report_shares(questions, ours, theirs):
    met = True
    print(f"  {'':<10}{'asked':>6}{'Waypost':>9}{'Nominatim':>11}{'target':>8}")
    for kind, (_, target) in TARGETS.items():
        chosen = [i for i, question in enumerate(questions) if question.kind == kind]
        if chosen:
            share, peer = (mean(results[i][0] for i in chosen) for results in (ours, theirs))
            reached = share >= max(target, peer - MOST_BELOW_PEER)
            figures = f"{len(chosen):>6}{share:>9.3f}{peer:>11.3f}{target:>8.2f}"
            print(f"  {kind:<10}{figures}{'' if reached else '  MISSED'}")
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
    our_s, their_s = (median(seconds for _, seconds in results) for results in (ours, theirs))
    met = [report_shares(questions, ours, theirs)]
    print(f"  median search: {our_s * 1000:.2f} ms, and Nominatim {their_s * 1000:.2f} ms")
    met.append(report_ratio("searching, times as fast", [their_s], [our_s], 10))
    print(f"  import: {import_s:.2f} s, and Nominatim {peer.import_s:.1f} s")
    met.append(report_ratio("importing, times as fast", [peer.import_s], [import_s], 100))
    return all(met)
