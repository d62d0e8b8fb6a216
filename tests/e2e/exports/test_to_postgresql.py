"""What an export leaves in a real PostgreSQL."""

import pytest
import shapely

from support import exporting, oracle, regions, synthetic
from support.contract import CheckedClient
from support.exporting import Exports, load_nodes
from support.pbf import Node

PLAIN_COLUMNS = [
    ("kind", "text"),
    ("id", "bigint"),
    ("lat", "double precision"),
    ("lon", "double precision"),
    ("name", "text"),
    ("tags", "jsonb"),
]
MISFITS = {
    "int": ["2147483648", "-2147483649", "1.5", "12 m", "0x10", "1,000", "-", "", "١٢"],
    "bigint": ["9223372036854775808", "-9223372036854775809", "9" * 400, "1_000"],
    "double": ["nan", "Infinity", "1e999", "9" * 400, "0x1p3", "1,5", "1.2.3", ".", ""],
    "boolean": ["maybe", "2", "limited", "yes;no", ""],
    "date": ["2023-02-29", "1900-02-29", "2024-13-01", "0000-01-01", "2024", "today", "2024-1-2"],
}


def test_every_place_arrives_whole(service, exports, database):
    places = exporting.load_awkward(service)
    reply = exports.request()
    accepted = reply.json(202)
    assert reply.headers["Location"].endswith(f"/jobs/{accepted['id']}")
    job = exporting.finished(service, accepted)

    assert database.places() == places
    assert database.columns("places") == PLAIN_COLUMNS
    key = "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'places'::regclass"
    assert database.value(key) == "PRIMARY KEY (id, kind)"
    assert database.tables() == {"places"}

    assert job["export"] == {"to": "postgresql", "table": "places"}
    assert (job["dataset"], job["version"]) == ("sample", service.datasets()["sample"]["version"])
    assert (job["progress"], job["error"], job["bad_values"]) == (1, None, [])
    assert (job["counts"]["places"], job["counts"]["bad_values"]) == (len(places), 0)
    assert service.jobs()[0] == job


def test_a_row_with_no_tags_arrives(service, exports, database):
    places = exporting.load_bare_rows(service)
    exports.done(columns={"note": "string"})
    assert database.places() == places
    assert database.run("SELECT note FROM places ORDER BY id") == [(None,), ("kept",)]


def test_tags_become_typed_columns(service, database):
    client = CheckedClient(service.origin)
    client.load(exporting.TYPED_TABLE)
    job = Exports(client, "postgresql").done(columns=exporting.TYPES)

    exporting.assert_reports_the_bad_values(job)
    types = ["integer", "bigint", "double precision", "boolean", "date", "text"]
    typed = list(zip(exporting.TYPED_COLUMNS, types, strict=True))
    assert database.columns("places") == PLAIN_COLUMNS + typed
    query = f"SELECT id, {', '.join(exporting.TYPED_COLUMNS)} FROM places ORDER BY id"
    assert database.run(query) == exporting.TYPED_ROWS
    assert database.value("SELECT tags ->> 'population' FROM places WHERE id = 3") == "many"


def test_every_misfit_is_null_and_counted_and_ten_are_reported(service, exports, database):
    cases = [(f"as_{kind}", value) for kind, values in MISFITS.items() for value in values]
    load_nodes(service, [Node(i, 1, 2, dict([case])) for i, case in enumerate(cases, start=1)])
    columns = {f"as_{kind}": kind for kind in MISFITS}
    job = exports.done(columns=columns)

    assert (
        database.run(f"SELECT tags FROM places WHERE num_nonnulls({','.join(columns)}) > 0") == []
    )
    assert job["counts"]["places"] == job["counts"]["bad_values"] == len(cases)
    assert len({bad["id"] for bad in job["bad_values"]}) == len(job["bad_values"]) == 10
    for bad in job["bad_values"]:
        column, value = cases[int(bad["id"].removeprefix("n")) - 1]
        assert (bad["column"], bad["value"][:50]) == (column, value[:50])


@pytest.mark.parametrize("schema", ["public", "off_the_search_path"])
def test_postgis_gets_a_point_that_follows_the_place(schema, service, exports, database):
    database.run(f"CREATE SCHEMA IF NOT EXISTS {schema}; CREATE EXTENSION postgis SCHEMA {schema}")
    points = f"SELECT {schema}.ST_Y(geom), {schema}.ST_X(geom) FROM places ORDER BY id"
    load_nodes(service, [Node(1, 26.1234567, -80.7654321), Node(2, -90, 179.9999999)])
    exports.done()
    assert database.run(points) == [(26.1234567, -80.7654321), (-90, 179.9999999)]
    assert dict(database.columns("places"))["geom"].endswith("geometry(Point,4326)")

    load_nodes(service, [Node(2, 5, 6), Node(3, 7, 8)])
    exports.done(mode="upsert")
    assert database.run(points) == [(26.1234567, -80.7654321), (5, 6), (7, 8)]


def test_shapes_and_categories_go_into_postgis_or_as_text(county, exports, database):
    ring = county.shapes[county.named["Ring"]]
    request = {"category": "outdoors", "geometry": "shape", "columns": {"category": "category"}}
    exports.done(**request)
    [(category, text)] = database.run("SELECT category, geom FROM places")
    assert (category, shapely.from_wkt(text).equals(ring)) == ("leisure/park", True)

    database.run("CREATE EXTENSION postgis")
    exports.done(replace=True, **request)
    exports.done(mode="upsert", layer="boundaries", within=county.named["Land"])
    rows = database.run("SELECT name, ST_AsText(geom), ST_SRID(geom) FROM places")
    assert {srid for _, _, srid in rows} == {4326}
    assert {name for name, _, _ in rows} == {"Ring", "Land", "Westby", "Eastby", "Cutby"}
    assert [shapely.from_wkt(text).equals(ring) for name, text, _ in rows if name == "Ring"] == [
        True
    ]

    exports.done(replace=True)
    assert "cannot hold shapes" in exports.failure(mode="upsert", geometry="shape")


def test_a_table_from_before_postgis_can_still_be_upserted(service, exports, database):
    load_nodes(service, synthetic.street(2))
    exports.done()
    database.run("CREATE EXTENSION postgis")
    places = load_nodes(service, synthetic.street(3, name="New"))
    exports.done(mode="upsert")
    assert database.places() == places


def test_filters_choose_the_rows(serve, database, rng):
    service = serve("--postgresql", database.url, "--part-rows", 500)
    places = load_nodes(service, synthetic.world(rng, 3000))
    zones = [("Town", regions.box(9.5, 47, 9.53, 47.03))]
    service.put_regions(regions.geojson(zones)).json()
    circle = {"lat": 47.02, "lon": 9.53, "radius": 1500}
    close = [place for _, place in oracle.nearest(places, **circle)]
    low_refs = [place for place in places if int(place.tags.get("ref", 100)) < 100]
    date_line = "179.8,-17,-179.8,-16.7"

    for filters, expected in [
        ({}, places),
        ({"tag": "amenity=cafe,bar"}, oracle.matching(places, ["amenity=cafe,bar"])),
        ({"tag": ["shop", "cuisine=kebab"]}, oracle.matching(places, ["shop", "cuisine=kebab"])),
        ({"q": "ORSTED"}, oracle.matching(places, q="ORSTED")),
        ({"bbox": date_line}, oracle.matching(places, bbox=date_line)),
        ({"where": "ref < 100"}, low_refs),
        ({"within": "zones/Town"}, regions.members(zones, places)["Town"]),
        (circle, close),
        (circle | {"radius": "1.5km", "tag": "shop"}, oracle.matching(close, ["shop"])),
    ]:
        job = Exports(service, "postgresql").done(replace=True, **filters)
        assert database.places() == sorted(expected, key=oracle.by_identity), filters
        assert job["counts"]["places"] == len(expected) > 0, filters


def test_no_match_and_no_places_give_empty_tables(service, exports, database):
    load_nodes(service, synthetic.street(3))
    load_nodes(service, [], "nothing")
    jobs = [exports.done(tag="absent"), exports.done(dataset="nothing", table="nothing")]
    assert [(job["counts"]["places"], job["progress"]) for job in jobs] == [(0, 1), (0, 1)]
    assert database.places() == database.places("nothing") == []


def test_names_may_be_keywords_and_lie_in_a_schema(service, exports, database):
    database.run('CREATE SCHEMA "user"')
    load_nodes(service, [Node(1, 2, 3, {"natural": "tree", "select": "4"})])
    for mode in ("insert", "upsert", "update"):
        exports.done(table="user.order", columns={"natural": "string", "select": "int"}, mode=mode)
    assert database.run('SELECT "natural", "select" FROM "user"."order"') == [("tree", 4)]
    assert "nowhere" in exports.failure(table="nowhere.places")


def test_a_database_in_another_encoding_gets_the_same_text_or_none(make_database, serve):
    database = make_database("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    exports = Exports(serve("--postgresql", database.url), "postgresql")
    places = load_nodes(exports.service, [Node(1, 2, 3, {"name": "Café Ørsted"})])
    exports.done()
    assert database.places() == places

    load_nodes(exports.service, [Node(1, 2, 3, {"name": "東京"})])
    assert "LATIN1" in exports.failure(replace=True)
    assert database.places() == places


def test_a_misfit_is_reported_with_its_whole_key(service, exports):
    key = "ä" * 100
    service.load(f"code,seats,lat,lon\n{key},many,1,2\n".encode(), key="code")
    assert [each["id"] for each in exports.done(columns={"seats": "int"})["bad_values"]] == [key]
