"""What every engine must answer to `where`, `within` and `by`."""

from support import oracle, pbf, regions, where
from support.client import ids


def load_grid(service, rng):
    """Publishes awkwardly tagged places and the regions `zones`, and returns the places."""
    points = enumerate(regions.GRID, start=1)
    nodes = [pbf.Node(i, lat, lon, where.random_tags(rng)) for i, (lat, lon) in points]
    service.load(pbf.extract(nodes))
    service.put_regions(regions.geojson(regions.ZONES)).json()
    return oracle.places_of(nodes)


def assert_selects(engines, expected, **filters):
    for engine in engines:
        page = engine.near(0.1, 0.2, limit=10_000, **filters)
        assert sorted(ids(page)) == sorted(place.feature_id for place in expected), filters


def assert_random_filters(engines, places, rng, turns):
    sizes = set()
    for turn in range(turns):
        tree = where.random_filter(rng, depth=turn % 4)
        expected = tree.select(places)
        assert_selects(engines, expected, where=tree.text)
        if turn % 5 == 0:
            assert {e.count(where=tree.text) for e in engines} == {len(expected)}, tree.text
        sizes.add(len(expected))
    assert len(sizes) > 5, "the filters hardly told places apart"


def assert_within(engines, places):
    for label, held in regions.members(regions.ZONES, places).items():
        assert_selects(engines, held, within=f"zones/{label}")

    ring = regions.members(regions.ZONES, places)["Ring"]
    named = [place for place in ring if "name" in place.tags]
    filters = {"within": "zones/Ring", "where": "name IS NOT NULL"}
    nearest = [place.feature_id for _, place in oracle.nearest(named, -3.1, -2.7)]
    for engine in engines:
        assert engine.count(**filters) == len(named)
        # Nearer places outside the polygon must not use up the limit.
        assert ids(engine.near(-3.1, -2.7, limit=3, **filters)) == nearest[:3]


def assert_groups(engines, places):
    circle = {"lat": 1, "lon": 2, "radius": 300_000}
    close = [place for _, place in oracle.nearest(places, **circle) if "level" in place.tags]
    ring = regions.members(regions.ZONES, places)["Ring"]
    for filters, matches in [
        ({}, places),
        (circle | {"where": "level IS NOT NULL"}, close),
        ({"within": "zones/Ring"}, ring),
    ]:
        by_name, by_zone = oracle.groups(matches, "name"), regions.groups(regions.ZONES, matches)
        for engine in engines:
            assert engine.groups("name", **filters) == (len(matches), by_name), filters
            assert engine.groups("regions:zones", **filters) == (len(matches), by_zone), filters
