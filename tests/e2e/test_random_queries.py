"""Seeded random queries against a scan of every place."""

import pytest

from support import extracts, oracle, pbf, reference, synthetic
from support.client import ids
from support.comparison import assert_answers_like_a_scan


def load_world(service, rng):
    nodes = synthetic.world(rng, 4000)
    service.load(pbf.extract(nodes))
    return oracle.places_of(nodes)


@pytest.mark.parametrize("filtered", [False, True], ids=["unfiltered", "filtered"])
@pytest.mark.parametrize("part_rows", [300, 262_144], ids=["many_parts", "one_part"])
def test_answers_equal_a_scan_in_every_region(part_rows, filtered, serve, rng):
    service = serve("--part-rows", part_rows)
    places = load_world(service, rng)
    for region in synthetic.REGIONS:
        queries = [synthetic.random_query(rng, region, filtered) for _ in range(50)]
        matches = [assert_answers_like_a_scan(service, places, **query) for query in queries]
        assert any(matches), f"no query in {region} found anything, so nothing was compared"


def test_queries_from_the_very_edges_equal_a_scan(serve, rng):
    service = serve("--part-rows", 300)
    places = load_world(service, rng)
    for lat, lon in [(90, 0), (90, -180), (-90, 77), (-17, 180), (-17, -180)]:
        for radius in (0, 30_000, 300_000):
            assert_answers_like_a_scan(service, places, 200, lat=lat, lon=lon, radius=radius)


@pytest.mark.parametrize(
    "filters",
    [{}, {"tag": ["amenity=cafe,bar", "ref"]}, {"q": "É", "bbox": "9,-90,-170,89.5"}],
    ids=str,
)
def test_next_links_keep_the_filters_and_visit_each_match_once(filters, serve, rng):
    service = serve("--part-rows", 300)
    query = {"lat": 47.02, "lon": 9.53, "radius": 9_000_000} | filters
    expected = [place.feature_id for _, place in oracle.nearest(load_world(service, rng), **query)]
    pages = service.pages(limit=37, **query)
    assert len(pages) > 2
    assert [i for page in pages for i in ids(page)] == expected


@pytest.mark.parametrize("name", ["andorra-2021.osm.pbf", "fiji-ferry-antimeridian.osm.pbf"])
def test_answers_equal_a_scan_of_a_real_extract(name, serve, rng):
    path = extracts.real_extract(name)
    places = reference.read_places(path)
    service = serve("--part-rows", 2000)
    service.load(path.read_bytes())
    for place in rng.choices(places, k=40):
        filters = rng.choice([{}, {"tag": [rng.choice(list(place.tags))]}, {"q": "la"}])
        circle = {"lat": place.lat, "lon": place.lon, "radius": rng.randrange(50_000)}
        assert_answers_like_a_scan(service, places, 25, **circle, **filters)
