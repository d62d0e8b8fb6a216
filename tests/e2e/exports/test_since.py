"""Imports of only the rows that have changed in PostgreSQL."""

import pytest

from support.client import names
from support.waiting import eventually

SINCE = {"from": "postgresql", "table": "shops", "mode": "add", "since": "changed"}


@pytest.fixture
def add(database):
    columns = "id int PRIMARY KEY, name text, lat real, lon real, changed timestamptz, turn int"
    database.run(f"CREATE TABLE shops ({columns})")

    def add(number, name, changed):
        database.run(f"DELETE FROM shops WHERE id = {number}")
        database.run(f"INSERT INTO shops VALUES ({number}, '{name}', 1, {number}, '{changed}', 7)")

    return add


def test_rows_at_the_mark_and_just_before_it_are_not_missed(service, add):
    add(1, "Old", "2020-01-01 10:00Z")
    add(2, "Mark", "2020-01-01 12:00Z")
    add(3, "Future", "2999-01-01 00:00Z")
    assert service.run_job(**SINCE)["counts"]["read"] == 3
    assert service.run_job(**SINCE)["unchanged"]
    add(4, "Same", "2020-01-01 12:00Z")
    add(5, "Late", "2020-01-01 11:56Z")
    add(2, "Renamed", "2020-01-02 00:00Z")
    assert service.run_job(**SINCE)["counts"]["read"] == 4
    assert names(service.near(1, 0)) == ["Old", "Renamed", "Future", "Same", "Late"]
    assert service.run_job(**SINCE)["counts"]["read"] == 2


def test_a_number_can_be_the_mark(service, add):
    for number in (1, 2):
        add(number, "A", "2020-01-01")
        assert service.run_job(**SINCE | {"since": "turn"})["state"] == "done"
    assert service.count() == 2
    assert "time or a number" in service.run_job(**SINCE | {"since": "name"})["error"]
    assert "overlap" in service.run_job(**SINCE | {"overlap": "soon"})["error"]


def test_a_feed_exports_each_change_and_nothing_else(service, add, database):
    def copied():
        return "copy" in database.tables() and database.run("SELECT name FROM copy")

    add(1, "First", "now")
    service.put_feed("shops", **SINCE, then=[{"to": "postgresql", "table": "copy"}]).json()
    eventually(lambda: copied() == [("First",)], "the row is exported")
    add(1, "Second", "now")
    eventually(lambda: copied() == [("Second",)], "the change is exported")
    last = service.feed("shops")["last_run"]
    eventually(lambda: service.feed("shops")["last_run"] != last, "the feed runs again")
    assert len(service.jobs()) == 4
