"""The `where` language on the local engine."""

import pytest

from support import filter_checks, oracle, pbf
from support.client import ids
from support.pbf import Node

# Each filter and the ids that it selects, worked out without the evaluator.
TAGGED = [
    {"name": "Café", "level": "5"},
    {"name": "O'Brien", "level": "5.0", "kind": "pub"},
    {"name": "100%", "level": "1e1"},
    {"name": "a\nb", "level": "10"},
    {"name": "\U0001f680", "shop": "a;b"},
    {"shop": "a"},
]
KNOWN = {
    "level = 5": [1, 2],
    "level = '5'": [1],
    "NOT level = 5": [4],
    "level > 9": [4],
    "level < '5'": [3, 4],
    "level NOT BETWEEN 6 AND 20": [1, 2],
    "name NOT IN ('Café', 'O''Brien')": [3, 4, 5],
    "shop = 'a'": [6],
    "name IS NULL OR level = 5 AND name = 'Café'": [1, 6],
    "NOT (level = 5 AND shop = 'z')": [4, 5, 6],
    "CASEI(name) = CASEI('CAFÉ')": [1],
    "lower(name) = 'Café'": [],
    "name LIKE '_'": [5],
    "name like 'a_b'": [4],
    r"name LIKE '%\%'": [3],
    "name > 'Ｗ'": [5],
    "\"kind\" IS NOT NULL AND kind = 'node'": [2],
    "lat BETWEEN 2 AND 3 AND lon = 0": [2, 3],
}
REFUSED = ["name", "name =", "name = 'open", "(a = 1", "a = 1)", "a = b", "a IN ()", "a LIKE 5"]
REFUSED += ["lat = '5'", "kind = 5", "CASEI(a) = 5", "a IN (1, 'x')", "a BETWEEN 1 AND 'x'"]
REFUSED += ["a = 1; DROP TABLE sample", "a = 1 -- note", "upper(a) = 'X'", "a = 1 AND"]


@pytest.fixture
def tagged(service):
    service.load(pbf.extract([Node(i, i, 0, tags) for i, tags in enumerate(TAGGED, start=1)]))
    return service


@pytest.mark.parametrize("turns", [300, pytest.param(5000, marks=pytest.mark.slow)])
def test_random_filters_equal_the_evaluator(turns, service, rng):
    places = filter_checks.load_grid(service, rng)
    filter_checks.assert_random_filters([service], places, rng, turns)


def test_filters_with_known_answers(tagged):
    for text, expected in KNOWN.items():
        assert ids(tagged.near(0, 0, where=text)) == [f"n{i}" for i in expected], text


def test_where_joins_the_other_filters_and_survives_paging(service, rng):
    places = filter_checks.load_grid(service, rng)
    filters = {"tag": ["level"], "bbox": "-2,-2,5,3"}
    kept = [place for place in places if place.tags.get("name", "a&b+'") != "a&b+'"]
    pages = service.pages(0.11, 0.23, limit=7, where="name <> 'a&b+'''", **filters)
    expected = [place.feature_id for _, place in oracle.nearest(kept, 0.11, 0.23, **filters)]
    assert [i for page in pages for i in ids(page)] == expected


def test_a_bad_filter_is_refused_with_a_position(tagged):
    for text in REFUSED:
        reply = tagged.get("/count", where=text)
        position = reply.json(400)["position"]
        assert 1 <= position <= len(text) + 1, text
        assert str(position) in reply.problem(400), text


def test_the_position_counts_characters(tagged):
    assert tagged.get("/count", where="name = '東京' ? 1").json(400)["position"] == 13


def test_length_and_depth_have_limits(tagged):
    def of_length(size):
        return "name='" + "x" * (size - 7) + "'"

    assert tagged.count(where=of_length(8000)) == 0
    assert tagged.count(where="(" * 30 + "level = 5" + ")" * 30) == 2
    assert tagged.count(where=" OR ".join(f"level={i}" for i in range(300))) == 3
    for text in (of_length(8001), "(" * 34 + "a=1" + ")" * 34, "NOT " * 1500 + "a=1", "(" * 3000):
        assert tagged.get("/count", where=text).problem(400)


def test_numbers_compare_exactly_however_many_digits_they_have(service):
    places = filter_checks.load_close_numbers(service)
    literals = ["9007199254740993", "-9007199254740993", "9.007199254740993e15", "0.1", "-1e-1"]
    literals += ["0", "-0e999999999999", "1E+45", "-5e-2", "0.2e2"]
    filter_checks.assert_exact_numbers([service], places, literals)
    items = service.get("/collections/sample/items", filter="n=9007199254740993").json()
    assert sorted(ids(items)) == ["n2", "n7"]
    assert "close to zero" in service.get("/count", where="n > 1e-999999999").problem(400)
