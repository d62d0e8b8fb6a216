"""Diffs, edits and feeds through Redis, HDFS and Hive."""

from contextlib import closing

import pytest

from support import pbf, postgresql
from support.histories import Object, diff
from support.pg_database import PgDatabase
from support.waiting import eventually


def test_a_diff_and_an_edit_reach_the_view(serve_cluster, hive):
    service = serve_cluster()
    service.load(
        pbf.extract([pbf.Node(i, 1, i, {"name": "Old"}) for i in (1, 2)]), updatable="true"
    )
    for number in (1, 2):
        service.load(diff([Object("n", number, 9, {"name": f"New {number}"}, (1, 1))]))
    assert sorted(hive.run("SELECT name FROM sample")) == [("New 1",), ("New 2",)]
    service.load(b"code,name,lat,lon\nA,Alpha,1,1\n", "shops", key="code")
    service.put_item("B", 1, 2, "shops", name="Beta").json(201)
    assert sorted(hive.run("SELECT `key`, name FROM shops")) == [("A", "Alpha"), ("B", "Beta")]


@pytest.mark.slow
def test_a_changed_row_in_postgresql_reaches_an_exported_table(serve_cluster, hive):
    with (
        postgresql.private_server() as server,
        closing(PgDatabase(server.url("postgres"))) as source,
    ):
        source.run(
            "CREATE TABLE shops (id int PRIMARY KEY, name text, lat real, lon real, turn int)"
        )
        source.run("INSERT INTO shops VALUES (1, 'First', 1, 1, 1), (2, 'Other', 1, 2, 1)")
        service = serve_cluster("--postgresql", source.url)
        feed = {"from": "postgresql", "table": "shops", "mode": "add", "since": "turn"}
        then = [{"to": "hive", "table": "copy", "format": "parquet"}]
        service.put_feed("shops", **feed, then=then).json()
        for count, name in [(2, "First"), (4, "Second")]:
            eventually(
                lambda n=count: service.log().count("for shops: done") == n, "it is exported"
            )
            assert sorted(hive.run("SELECT id, name FROM `copy`")) == [(1, name), (2, "Other")]
            source.run("UPDATE shops SET name = 'Second', turn = 2 WHERE id = 1")
        service.stop()
