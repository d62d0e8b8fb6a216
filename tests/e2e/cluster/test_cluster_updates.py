"""Diffs, edits and feeds through Redis, HDFS and Hive."""

from contextlib import closing

import pytest

from support import pbf, postgresql
from support.changing import TABLE, Ledger
from support.client import names
from support.histories import Object, diff
from support.pg_database import PgDatabase
from support.streets import river_town
from support.waiting import eventually

pytestmark = pytest.mark.slow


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


def test_two_services_share_a_log_in_hdfs(serve, hdfs, published, tmp_path):
    def start(name):
        return serve("--webhdfs", hdfs.url, "--data", tmp_path / name)

    one, ledger = start("one"), Ledger()
    one.load(TABLE, key="code")
    other = start("other")
    with ledger.editing(other):
        assert [ledger.edit(one), ledger.job(one)] == [None, None]
        one.checkpoint()
        assert not ledger.edit(one)
    one.kill()
    fresh = start("fresh")
    ledger.check(fresh)
    assert "." in other.put_item("first", 1, 1, name="Undone").json()["version"]
    fresh.roll_back().json()
    assert fresh.tags("first")["name"] == "First"
    fresh.checkpoint()
    assert {row["key"] for row in published().rows()} == ledger.acknowledged


def test_a_logged_diff_reads_its_extract_in_hdfs_and_then_reaches_hive(
    serve, serve_cluster, hdfs, hive, tmp_path
):
    service = serve("--webhdfs", hdfs.url, "--data", tmp_path / "plain")
    nodes = [pbf.Node(i, 1, i, {"name": "Old"}) for i in (1, 2)]
    service.load(pbf.extract(nodes), updatable="true")
    job = service.load(diff([Object("n", 1, 9, {"name": "New"}, (1, 1))]), checkpoint="false")
    assert job["version"].endswith(".1")
    with_hive = serve_cluster()
    assert names(with_hive.near(1, 1, engine="hive")) == ["New", "Old"]
    with_hive.checkpoint()
    eventually(lambda: sorted(hive.run("SELECT name FROM sample"))[0] == ("New",), "Hive has it")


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


def test_roads_go_through_redis_and_a_second_service_builds_their_network(
    serve_cluster, serve, hdfs, tmp_path
):
    town = river_town().load(serve_cluster())
    expected = [("Home", 310), ("Corner", 420), ("Far", 1110)]
    assert town.reached((0, 0)) == expected
    assert "local index" in town.ask("/near", (0, 0), engine="hive").problem(400)
    town.service = serve("--webhdfs", hdfs.url, "--data", tmp_path / "second")
    assert town.reached((0, 0)) == expected
