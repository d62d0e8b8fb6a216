"""Exports to a PostgreSQL table that is already there."""

import pytest

from support.exporting import load_nodes
from support.oracle import places_of
from support.pbf import Node

GONE = Node(1, 1, 1, {"name": "Gone", "seats": "1"})
SAME = Node(2, 2, 2, {"name": "Same", "seats": "2"})
BEFORE = Node(3, 3, 3, {"name": "Before", "seats": "3", "shop": "bakery"})
AFTER = Node(3, 3.5, -3.5, {"amenity": "cafe", "seats": "30"})
NEW = Node(4, 4, 4, {"name": "New", "seats": "4"})
SEATS = {"seats": "int"}


@pytest.fixture(autouse=True)
def _exported_and_then_changed(service, exports):
    load_nodes(service, [GONE, SAME, BEFORE])
    exports.done(columns=SEATS)
    load_nodes(service, [SAME, AFTER, NEW])


def assert_holds(database, *nodes, table="places"):
    assert database.places(table) == places_of(nodes)
    seats = [(int(node.tags["seats"]),) for node in nodes]
    assert database.run(f"SELECT seats FROM {table} ORDER BY id") == seats


def test_upsert_changes_and_adds_and_can_be_repeated(exports, database):
    for _ in range(2):
        assert exports.done(mode="upsert", columns=SEATS)["counts"]["places"] == 3
        assert_holds(database, GONE, SAME, AFTER, NEW)
    assert database.tables() == {"places"}


def test_update_only_changes(exports, database):
    exports.done(mode="update", columns=SEATS)
    assert_holds(database, GONE, SAME, AFTER)


def test_insert_only_adds_and_one_duplicate_fails_it_all(exports, database):
    assert "duplicate" in exports.failure(mode="insert", columns=SEATS)
    assert_holds(database, GONE, SAME, BEFORE)
    exports.done(mode="insert", columns=SEATS, q="new")
    assert_holds(database, GONE, SAME, BEFORE, NEW)


def test_only_update_needs_the_table(exports, database):
    for mode in ("insert", "upsert"):
        exports.done(table=f"by_{mode}", mode=mode, columns=SEATS)
        assert_holds(database, SAME, AFTER, NEW, table=f"by_{mode}")
    assert "by_update" in exports.failure(table="by_update", mode="update")
    assert "by_update" not in database.tables()


def test_the_kind_is_part_of_the_key_and_the_owners_columns_are_kept(exports, database):
    database.run("ALTER TABLE places ADD note text DEFAULT 'default'")
    database.run("UPDATE places SET note = 'mine'")
    database.run("INSERT INTO places (kind, id, lat, lon, tags) VALUES ('way', 3, 9, 9, '{}')")
    for mode in ("update", "upsert"):
        exports.done(mode=mode, columns=SEATS)
    assert database.run("SELECT kind, id, lat, note FROM places WHERE id > 2 ORDER BY 1, 2") == [
        ("node", 3, 3.5, "mine"),
        ("node", 4, 4, "default"),
        ("way", 3, 9, "default"),
    ]


def test_only_replace_replaces(exports, database):
    for members in ({}, {"replace": False}):
        assert "replace" in exports.failure(**members)
        assert_holds(database, GONE, SAME, BEFORE)
    exports.done(replace=True)
    assert database.places() == places_of([SAME, AFTER, NEW])
    assert "seats" not in dict(database.columns("places"))
    assert database.tables() == {"places"}


def test_replace_takes_no_view_with_it(exports, database):
    database.run("CREATE VIEW report AS SELECT seats FROM places")
    assert "depend" in exports.failure(replace=True)
    assert database.value("SELECT sum(seats) FROM report") == 6


def test_a_column_that_the_table_lacks_is_named(exports, database):
    assert "height" in exports.failure(mode="upsert", columns=SEATS | {"height": "double"})
    assert_holds(database, GONE, SAME, BEFORE)


def test_replace_stays_in_the_tables_schema(exports, database):
    database.run("CREATE SCHEMA AUTHORIZATION CURRENT_USER")
    exports.done(replace=True)
    assert database.places("public.places") == places_of([SAME, AFTER, NEW])


def test_only_a_plain_table_is_replaced(exports, database):
    database.run("CREATE VIEW report AS SELECT 1")
    database.run("CREATE TABLE whole (id int) PARTITION BY LIST (id)")
    database.run("CREATE TABLE part PARTITION OF whole DEFAULT; INSERT INTO whole VALUES (7)")
    for table in ("report", "whole", "part"):
        assert "no plain table" in exports.failure(table=table, replace=True)
    assert database.value("SELECT id FROM whole") == 7


@pytest.mark.parametrize(
    "column",
    [
        "geometry DEFAULT 'SRID=4326;LINESTRING(0 0,1 1)'",
        "geometry(Point, 4326) GENERATED ALWAYS AS (ST_Point(0, 0, 4326)) STORED",
    ],
    ids=["another_type", "generated"],
)
def test_the_owners_geom_is_kept(column, exports, database):
    database.run(f"CREATE EXTENSION postgis; ALTER TABLE places ADD geom {column}")
    shapes = database.run("SELECT DISTINCT geom FROM places")
    exports.done(mode="upsert", columns=SEATS)
    assert_holds(database, GONE, SAME, AFTER, NEW)
    assert database.run("SELECT DISTINCT geom FROM places") == shapes
