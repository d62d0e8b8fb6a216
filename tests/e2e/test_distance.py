"""Known answers where distance and order tend to go wrong."""

import pytest

from support import oracle, pbf, synthetic
from support.client import distances, ids, next_link
from support.comparison import assert_answers_like_a_scan
from support.pbf import Node


def test_a_circle_reaches_across_the_antimeridian(service):
    service.load(pbf.extract([Node(1, 0, -179.999)]))
    assert distances(service.near(0, 179.999, radius="1km")) == [pytest.approx(222.4, abs=0.05)]


def test_places_around_the_pole_tie_and_go_by_id(service):
    service.load(pbf.extract([Node(9, 89.9, 100), Node(10, 89.9, -100)]))
    page = service.near(90, 0, radius="100km")
    assert ids(page) == ["n9", "n10"]
    assert distances(page) == pytest.approx([11_119.5] * 2, abs=0.05)


def test_huge_and_polar_circles_equal_a_scan(service, rng):
    nodes = [
        Node(i, round(rng.uniform(83, 87), 7), round(rng.uniform(-30, 30), 7))
        for i in range(1, 2001)
    ]
    nodes.append(Node(2001, -60, 170))
    service.load(pbf.extract(nodes))
    places = oracle.places_of(nodes)
    query = {"limit": 10_000, "lat": 85, "lon": 0}
    assert assert_answers_like_a_scan(service, places, radius=50_000_000, **query) == len(places)
    assert 0 < assert_answers_like_a_scan(service, places, radius=150_000, **query) < 2000


def test_nearest_means_metres_not_degrees(service):
    service.load(pbf.extract([Node(1, 60.01, 0), Node(2, 60, 0.015)]))
    page = service.near(60, 0, limit=1)
    assert ids(page) == ["n2"]
    assert distances(page) == [pytest.approx(834, abs=0.5)]


@pytest.mark.parametrize(("lat", "lon"), [(0, 180), (12.3456789, 65.4321987), (90, 10)])
def test_the_point_itself_and_its_antipode(lat, lon, service):
    service.load(pbf.extract([Node(1, -lat, lon - 180), Node(2, lat, lon)]))
    assert distances(service.near(lat, lon)) == [0, pytest.approx(20_015_114, abs=0.5)]


def test_the_rounded_distance_decides_the_radius(service):
    nodes = synthetic.street(12)
    service.load(pbf.extract(nodes))
    for inside, (distance, _) in enumerate(oracle.nearest(oracle.places_of(nodes), 46.9, 9), 1):
        for radius, expected in ((distance, inside), (distance - 0.001, inside - 1)):
            circle = {"lat": 46.9, "lon": 9, "radius": f"{radius:.3f}"}
            assert service.count(**circle) == expected
            assert len(ids(service.near(limit=20, **circle))) == expected


def test_a_radius_may_have_a_unit_or_be_zero(service):
    service.load(pbf.extract(synthetic.street(100)))
    expected = {"0": 1, "1000": 9, "1km": 9, "0.5km": 5, "5mi": 73}
    assert {radius: service.count(lat=47, lon=9, radius=radius) for radius in expected} == expected


def test_a_pile_on_one_spot_is_paged_by_id(service, rng):
    service.load(pbf.extract([Node(i, 47, 9) for i in rng.sample(range(1, 301), 300)]))
    pages = service.pages(47.001, 9, limit=100)
    assert [i for page in pages for i in ids(page)] == [f"n{i}" for i in range(1, 301)]
    assert all(next_link(page) for page in pages[:3])


def test_the_open_sea_is_an_empty_collection(service):
    service.load(pbf.extract(synthetic.street(5)))
    page = service.near(-40, -130, radius="10km")
    assert (page["type"], page["features"], next_link(page)) == ("FeatureCollection", [], None)
    assert service.count(lat=-40, lon=-130, radius="10km") == 0


def test_a_box_with_west_beyond_east_crosses_the_antimeridian(service):
    service.load(pbf.extract([Node(1, 0, 179.5), Node(2, 0, -179.5), Node(3, 0, 0)]))
    assert ids(service.near(0, 180, bbox="179,-1,-179,1")) == ["n1", "n2"]
    assert ids(service.near(0, 180, bbox="-179,-1,179,1")) == ["n3"]
    assert service.count(bbox="179,-1,-179,1") == 2


def test_a_box_includes_its_edges_and_no_more(service):
    service.load(pbf.extract([Node(1, 26.1234567, -80.7654321)]))
    assert service.count(bbox="-80.7654321,26.1234567,-80.7654321,26.1234567") == 1
    assert service.count(bbox="-81,26.12345671,-80,27") == 0
    assert service.count(bbox="-81,26,-80.76543211,27") == 0
