"""What every engine must answer to `where`, `within` and `by`."""

from decimal import Decimal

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


# Neighbours that a double cannot tell apart, and other spellings of one number.
CLOSE_NUMBERS = [f"{sign}900719925474099{last}" for sign in ("", "-") for last in (2, 3, 4)]
CLOSE_NUMBERS += ["+09007199254740993.00", "9007199254740992.5", "0.1", "0.10000000000000001"]
CLOSE_NUMBERS += ["-0.1", "-0.10000000000000001", "-0.0", "0." + "0" * 400 + "1", "9" * 400]
CLOSE_NUMBERS += ["1" + "0" * 45, "1" + "0" * 44 + "1", "-" + "9" * 400, "-.05", "100", "20."]


def load_close_numbers(service):
    nodes = [pbf.Node(i, 0, i, {"n": n}) for i, n in enumerate([*CLOSE_NUMBERS, "many"], start=1)]
    service.load(pbf.extract(nodes))
    return oracle.places_of(nodes)


def assert_exact_numbers(engines, places, literals):
    def check(text, holds):
        numbered = [(place, where.number(place.tags["n"])) for place in places]
        expected = [place for place, n in numbered if n is not None and holds(n)]
        assert_selects(engines, expected, where=text)

    for text in literals:
        x = Decimal(text)
        for sign, compare in where.COMPARISONS.items():
            check(f"n {sign} {text}", lambda n, x=x, compare=compare: compare(n, x))
        check(f"n IN (100, {text})", lambda n, x=x: n in (100, x))
        check(f"n NOT IN (100, {text})", lambda n, x=x: n not in (100, x))
        check(f"n BETWEEN {text} AND {text}", lambda n, x=x: n == x)
        check(f"n NOT BETWEEN -1 AND {text}", lambda n, x=x: not -1 <= n <= x)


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
