"""How often /search is right on real extracts, and whether its confidence tells."""

import random
from collections import Counter

import pytest

from support import asking
from support.asking import HABITS, SPOTS, SURE, confidence, metres_from
from support.extracts import real_extract
from support.folder import DataFolder
from support.service import serve_folder

ADDRESSES = 200
NEAR_ENOUGH_M = 60

pytestmark = pytest.mark.slow


def pbf_of(extract):
    return real_extract(f"{extract}.osm.pbf")


@pytest.fixture(scope="module")
def service(waypost, tmp_path_factory):
    data = DataFolder(tmp_path_factory.mktemp("extracts") / "data")
    for extract in SPOTS:
        flags = ["--objects", "all"]
        waypost.import_file(pbf_of(extract), data, *flags, dataset=dataset_of(extract))
    with serve_folder(waypost, data) as running:
        yield running


@pytest.fixture
def search(service):
    with asking.searcher(service) as ask:
        yield ask


def dataset_of(extract):
    return extract.split("-")[0]


@pytest.mark.parametrize(("name", "least"), [("tuning", 0.95), ("held_out", 0.9)])
def test_questions_as_people_ask_them(search, name, least):
    questions, right = asking.read_questions(name), 0
    for extract in {question["extract"] for question in questions}:
        all_tags = asking.read_tags(pbf_of(extract))
        for question in (each for each in questions if each["extract"] == extract):
            features = asking.ask(search, question, dataset=dataset_of(extract))
            right += asking.is_right(question, features, all_tags)
    print(f"{name}: {right} of {len(questions)} are right")
    assert right >= least * len(questions)


def test_addresses_as_people_write_them(service, search):
    total = Counter()
    for extract, habits in HABITS.items():
        counts, dataset = Counter(), dataset_of(extract)
        for house in random.Random(1).sample(list(asking.read_houses(pbf_of(extract))), ADDRESSES):
            where = {"dataset": dataset, "lat": house.lat, "lon": house.lon}
            address = service.get("/reverse", **where).json()["features"][0]["properties"][
                "address"
            ]
            town = house.tags.get("addr:city", address.get("city", habits.town))
            for way, text in habits.ways(house, town).items():
                # Somebody who leaves the town out is in it.
                near = {"lat": house.lat + 0.004, "lon": house.lon} if way == "short" else {}
                [found] = search(text, dataset=dataset, limit=1, geometry="point", **near)
                if way == "another town":
                    assert confidence(found) < 0.5, text
                    continue
                is_right = metres_from(found, house.lat, house.lon) <= NEAR_ENOUGH_M
                is_sure = confidence(found) >= SURE
                # A postcode that differs from the house's own must lower the confidence.
                may_be_sure = way != "unknown postcode" or "postcode" not in address
                counts.update(asked=1, right=is_right, sure=is_sure, both=is_right and is_sure)
                counts.update(may_be_sure=is_right and (may_be_sure or is_sure))
        print(extract, dict(counts))
        assert counts["right"] >= 0.98 * counts["asked"], extract
        assert counts["both"] >= 0.99 * counts["sure"], extract
        total += counts
    assert total["both"] >= 0.9 * total["may_be_sure"]


def test_few_keystrokes_give_nothing_or_lose_the_answer(search):
    texts = [
        (each["extract"], each["q"], *SPOTS[each["extract"]], each["lang"])
        for each in asking.read_questions("tuning")
    ]
    for extract, habits in HABITS.items():
        for house in random.Random(2).sample(list(asking.read_houses(pbf_of(extract))), 12):
            ways = habits.ways(house, house.tags.get("addr:city", habits.town))
            for text in filter(None, (ways["full"], house.tags.get("name"))):
                texts.append((extract, text, house.lat + 0.004, house.lon, "en"))
    counts = Counter()
    for extract, text, lat, lon, lang in texts:
        asked = {"dataset": dataset_of(extract), "lat": lat, "lon": lon, "lang": lang}
        starts = (text[:size] for size in range(1, len(text) + 1))
        answers = [
            [found["id"] for found in search(start, **asked)]
            for start in starts
            if any(map(str.isalnum, start))
        ]
        for before, now in zip([[], *answers], answers, strict=False) if answers[-1] else ():
            was_first = before[:1] == answers[-1][:1]
            counts.update(keystrokes=1, nothing=not now, lost=was_first and now[:1] != before[:1])
    print(dict(counts))
    assert counts["nothing"] + counts["lost"] < 0.01 * counts["keystrokes"]
