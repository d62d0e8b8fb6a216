"""Queries that must not visit every place. One that does goes to a worker, which is counted."""

import random
import re

import pytest

from support import oracle, pbf, synthetic
from support.client import ids
from support.folder import DataFolder
from support.pbf import Node
from support.service import Service

TOWN = {"lat": 47.02, "lon": 9.53}
ANTIPODE = {"lat": -47.02, "lon": -170.47}


@pytest.fixture(scope="module")
def nodes(pytestconfig):
    rng = random.Random(pytestconfig.getoption("seed"))

    def tags(number):
        kind = {"amenity": "cafe"} if number % 2 else {"shop": "bakery"}
        return kind | {"name": f"Corner {number}"}

    return [Node(i, *synthetic.random_point(rng, "town"), tags(i)) for i in range(1, 80_001)]


@pytest.fixture(scope="module")
def crowded(waypost, nodes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    path, data = folder / "sample.osm.pbf", DataFolder(folder / "data")
    path.write_bytes(pbf.extract(nodes, per_block=8000))
    waypost.import_file(path, data, "--part-rows", 30_000)
    with Service(waypost, "serve", "--listen", "127.0.0.1:0", "--data", data) as service:
        yield service


def slow_requests(service):
    metrics = service.get("/metrics").body.decode()
    return int(re.search(r"^waypost_slow_requests_total (\d+)$", metrics, re.M)[1])


def ask_warm(service, path, **query):
    """Returns the answer, and whether a worker gave it."""
    # The first use of a segment goes to a worker too.
    service.get(path, **query).json()
    before = slow_requests(service)
    answer = service.get(path, **query).json()
    return answer, slow_requests(service) > before


def test_a_scan_is_counted(crowded, nodes):
    answer, was_slow = ask_warm(crowded, "/count", where="name LIKE '%7%'")
    assert answer["count"] == sum("7" in node.tags["name"] for node in nodes)
    assert was_slow


@pytest.mark.parametrize(
    "nothing",
    [
        {"tag": "absent"},
        {"tag": "amenity=absent"},
        {"tag": "amenity=bakery"},
        {"tag": ["amenity=cafe", "absent"]},
        {"q": "zeppelin"},
        {"q": "corner zeppelin"},
        {"q": "zq"},
        {"q": "zeppelin", "tag": "amenity=cafe"},
    ],
    ids=str,
)
def test_what_matches_nothing_is_not_searched_for(nothing, crowded):
    for point in (TOWN, ANTIPODE):
        page, was_slow = ask_warm(crowded, "/near", **point, **nothing)
        assert (ids(page), was_slow) == ([], False)
    answer, was_slow = ask_warm(crowded, "/count", **nothing)
    assert (answer["count"], was_slow) == (0, False)


@pytest.mark.parametrize("filters", [{}, {"tag": ["amenity=cafe"]}], ids=str)
@pytest.mark.parametrize(
    "point", [ANTIPODE, {"lat": -40, "lon": -160}, {"lat": -90, "lon": 0}], ids=str
)
def test_the_far_side_of_the_globe_is_not_a_scan(point, filters, crowded, nodes):
    expected = oracle.nearest(oracle.places_of(nodes), **point, **filters)[:10]
    page, was_slow = ask_warm(crowded, "/near", **point, **filters)
    assert ids(page) == [place.feature_id for _, place in expected]
    assert not was_slow
