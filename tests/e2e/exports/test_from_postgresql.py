"""A PostgreSQL table as the source of a dataset."""

import json

import pytest

from support import exporting, synthetic, texts
from support.contract import CheckedClient
from support.exporting import finished, load_nodes
from support.oracle import Place

SHOPS = """
CREATE TABLE shops (name text, "Latitude" numeric, lng real, "Seats" int, opened date, open bool);
INSERT INTO shops VALUES
    ('Aino', 60.1699001, 24.5, 12, '2024-02-29', true),
    ('O''Brien', -33.5, -179.25, 120, NULL, NULL),
    ('', 0, 0, NULL, NULL, NULL)
"""
AINO = {"name": "Aino", "seats": "12", "opened": "2024-02-29", "open": "true"}
PLACES = [
    Place("row", 1, 60.1699001, 24.5, AINO),
    Place("row", 2, -33.5, -179.25, {"name": "O'Brien", "seats": "120"}),
    Place("row", 3, 0, 0, {}),
]


def request(service, table="shops", **members):
    body = json.dumps({"from": "postgresql", "table": table} | members)
    return service.request("POST", "/jobs", body, exporting.JSON)


def run(service, table="shops", state="done", **members):
    return finished(service, request(service, table, **members).json(202), state)


def test_a_table_is_read_by_the_rules_for_tables(service, database, data):
    database.run(SHOPS)
    job = run(CheckedClient(service.origin))
    assert (job["dataset"], job["counts"]["read"], job["counts"]["places"]) == ("shops", 3, 3)
    assert data.places("shops") == PLACES
    assert service.count(where="seats > 100") == 1


def test_an_exported_table_comes_back_with_its_points_and_values(service, exports, database, data):
    database.run("CREATE EXTENSION postgis")
    places = exporting.load_awkward(service)
    exports.done()
    run(service, "places", dataset="back")

    back = {(row.tags["kind"], int(row.tags["id"])): row for row in data.places("back")}
    assert sorted(row.id for row in back.values()) == list(range(1, len(places) + 1))
    for place in places:
        row = back[place.kind, place.id]
        assert (row.lat, row.lon, json.loads(row.tags["tags"])) == (
            place.lat,
            place.lon,
            place.tags,
        )
        assert row.tags.get("name") == (place.tags.get("name", "").strip(" ") or None)
        assert row.tags.keys() <= {"kind", "id", "name", "tags"}


def test_where_is_the_filter_language(service, database, data):
    database.run(SHOPS)
    for where, kept in [
        ("seats > 20", [1]),
        ("name = 'O''Brien' OR lat > 60", [0, 1]),
        ("CASEI(name) LIKE 'a%'", [0]),
        ("name IS NULL", [2]),
        # A key with colons in it, and no cast.
        ("seats::text = '12'", []),
        ("name = '''; drop table shops --'", []),
    ]:
        counts = run(service, where=where, force=True)["counts"]
        assert data.places("shops") == [PLACES[i] for i in kept], where
        assert (counts["read"], counts["skipped"]["not_places"]) == (3, 3 - len(kept))


def test_where_tells_large_numbers_apart(service, database, data):
    database.run(
        "CREATE TABLE shops AS SELECT 1 AS lat, 2 AS lon, 9007199254740992 + i AS n "
        "FROM generate_series(0, 2) AS i"
    )
    run(service, where="n = 9007199254740993")
    assert [place.tags for place in data.places("shops")] == [{"n": "9007199254740993"}]


def test_sql_and_hostile_names_are_refused(service, database):
    database.run(SHOPS)
    for where in ["true; DROP TABLE shops", "seats IN (SELECT 12)", "length(name) = 4", 1]:
        assert "where" in request(service, where=where).problem(400), where
    for table in [*exporting.HOSTILE_NAMES[:-1], "a" * 200, "a.b.c", "(SELECT 1) x", 7, None]:
        assert "table" in request(service, table, dataset="shops").problem(400), table
    for member, value in [("from", "mysql"), ("url", database.url), ("path", "shops.csv")]:
        assert member in request(service, **{member: value}).problem(400)
    assert service.jobs() == []
    assert database.value("SELECT count(*) FROM shops") == 3


def test_without_the_flag_it_is_named(serve):
    assert "--postgresql" in request(serve()).problem(400)


def test_a_view_in_a_schema_with_its_own_names_for_the_coordinates(service, database, data):
    database.run(
        'CREATE SCHEMA "Sales"; CREATE VIEW "Sales"."Filialen" AS '
        'SELECT 1.5 AS "Breite", 2.5 AS "Länge", \'x\' AS "a ""b"""'
    )
    assert "lat" in run(service, "Sales.Filialen", "failed", dataset="shops")["error"]
    run(service, "Sales.Filialen", dataset="shops", lat="Breite", lon="Länge")
    assert data.places("shops") == [Place("row", 1, 1.5, 2.5, {'a "b"': "x"})]


def test_bad_rows_are_skipped_and_counted(service, database, data):
    database.run("CREATE TABLE shops (lat float8, lon float8, name text)")
    rows = [(None, 1), (91, 1), (float("nan"), 1), (0.0000001, -0.00001)]
    for lat, lon in rows:
        database.run("INSERT INTO shops VALUES (%s, %s, %s)", [lat, lon, texts.EMOJI])
    assert run(service)["counts"]["skipped"]["bad_rows"] == 3
    assert data.places("shops") == [Place("row", 4, 0.0000001, -0.00001, {"name": texts.EMOJI})]


def test_a_geometry_gives_the_point_in_degrees(service, database, data):
    database.run("CREATE EXTENSION postgis")
    point = "ST_SetSRID(ST_MakePoint(24.9384001, 60.1699001), 4326)"
    shapes = {
        "degrees": point,
        "spherical": f"{point}::geography",
        "metres": f"ST_Transform({point}, 3857)",
    }
    for table, shape in shapes.items():
        database.run(f"CREATE TABLE {table} AS SELECT 'A' AS name, {shape} AS shape")
        database.run(f"INSERT INTO {table} VALUES ('Nowhere', NULL)")
        assert run(service, table)["counts"]["skipped"]["bad_rows"] == 1
        assert data.places(table) == [Place("row", 1, 60.1699001, 24.9384001, {"name": "A"})]


def test_a_geometry_outranks_x_and_y_but_not_named_columns(service, database, data):
    database.run("CREATE EXTENSION postgis")
    database.run("CREATE TABLE shops AS SELECT 1 x, 2 y, 3 lat, ST_Point(24, 60, 4326) geom")
    run(service)
    assert data.places("shops") == [Place("row", 1, 60, 24, {"x": "1", "y": "2", "lat": "3"})]
    run(service, lat="y", lon="x")
    assert data.places("shops") == [Place("row", 1, 2, 1, {"lat": "3"})]


def test_beside_a_geometry_a_key_may_be_called_x(service, database):
    database.run("CREATE EXTENSION postgis")
    database.run("CREATE TABLE shops AS SELECT 'k7' x, ST_Point(24, 60, 4326) geom")
    database.run("ALTER TABLE shops ADD PRIMARY KEY (x)")
    run(service)
    assert service.get("/collections/shops/items/k7").json()["id"] == "k7"


def test_a_row_is_never_taken_for_the_header(service, database):
    database.run("CREATE TABLE shops (breite text, laenge text)")
    database.run("INSERT INTO shops VALUES ('y', 'x'), ('1', '2')")
    assert "breite, laenge" in run(service, state="failed")["error"]


def test_rows_come_in_the_order_of_the_primary_key(service, database, data):
    database.run(f"{SHOPS}; ALTER TABLE shops ADD PRIMARY KEY (lng, name)")
    database.run("UPDATE shops SET name = name WHERE lng < 0")
    run(service)
    assert [place.lon for place in data.places("shops")] == [-179.25, 0, 24.5]


def test_an_empty_table_is_an_empty_dataset(service, database):
    database.run("CREATE TABLE shops (lat float8, lon float8)")
    run(service)
    assert service.count(dataset="shops") == 0


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("CREATE TABLE other ()", "shops"),
        (
            "CREATE VIEW shops AS SELECT 1 AS lat, 2 AS lon, 1 / (20000 - n) AS share "
            "FROM generate_series(1, 20000) n",
            "division by zero",
        ),
    ],
    ids=["missing", "fails_at_its_last_row"],
)
def test_a_table_that_cannot_be_read_leaves_the_dataset(definition, cause, service, database, data):
    places = load_nodes(service, synthetic.street(3), "shops")
    database.run(definition)
    assert cause in run(service, state="failed", dataset="shops")["error"]
    assert data.places("shops") == places


def test_an_import_can_be_cancelled_and_resumes_after_a_kill(service, serve, database, data):
    database.run(SHOPS)
    with database.holding("LOCK TABLE shops"):
        unwanted = request(service).json(202)
        database.await_blocked_client()
        service.delete(f"/jobs/{unwanted['id']}").json()
        finished(service, unwanted, "cancelled")
        database.await_no_transaction()

        job = request(service, where="seats > 0").json(202)
        database.await_blocked_client()
        service.kill()
    finished(serve("--postgresql", database.url), job)
    assert data.places("shops") == PLACES[:2]
