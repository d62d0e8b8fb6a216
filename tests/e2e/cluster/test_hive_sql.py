"""POST /sql on real Hive: the guard, and the manual's requests."""

import zlib

import pytest
from shapely import Polygon

from support import manual, regions
from support.client import authorized
from support.proxy import Fault

MARKED = "SELECT 'a marked statement'"


def test_nothing_reaches_hive_without_the_flag_and_the_token(serve_cluster, hive_proxy, token_file):
    watch = hive_proxy.inject(Fault(b"a marked statement", spare=1000))
    token = ["--token-file", token_file]
    for flags in ([], ["--hive-sql"], token):
        with serve_cluster("--hive", hive_proxy.url, *flags) as service:
            client = authorized(service) if flags == token else service
            assert "--hive-sql" in client.sql(MARKED).problem(403)
            assert client.rows("SELECT 1", engine="local") == [[1]]

    service = serve_cluster("--hive", hive_proxy.url, "--hive-sql", *token)
    assert service.sql(MARKED).problem(401)
    assert watch.seen == 0
    assert authorized(service).rows(MARKED) == [["a marked statement"]]
    assert watch.seen > 0


def test_hive_answers_reading_statements_only(serve_cluster, token_file, hive, tmp_path, rng):
    service = authorized(serve_cluster("--hive-sql", "--token-file", token_file))
    cities = manual.write_files(tmp_path, rng)
    service.load((tmp_path / "cities1000.txt.gz").read_bytes(), "cities")

    answer = service.sql(
        "WITH c AS (SELECT * FROM cities WHERE id = 1) "
        "SELECT id, name, dist(0, 0, 0, 1) AS miles, tags['absent'] AS missing FROM c"
    ).json()
    assert (answer["engine"], answer["columns"]) == ("hive", ["id", "name", "miles", "missing"])
    assert answer["rows"] == [[1, "Tówn 1", pytest.approx(69.0934, abs=1e-3), None]]

    in_polygon, sample = (
        sorted(name for (name,) in manual.run(command, service, tmp_path)["rows"])
        for command in manual.requests(on_hive=True)
    )
    triangle = [("it", Polygon([(-85, 39), (-84, 39), (-84, 40)]))]
    assert in_polygon == sorted(c.tags["name"] for c in regions.members(triangle, cities)["it"])
    assert sample == sorted(c.tags["name"] for c in cities if zlib.crc32(b"%d" % c.id) % 100 == 0)

    hive.run("CREATE EXTERNAL TABLE notes (id BIGINT)")
    tables = hive.tables()
    for statement in [
        "DROP VIEW cities",
        "CREATE TABLE made AS SELECT 1 AS id",
        "WITH c AS (SELECT 1 AS id) INSERT INTO notes SELECT id FROM c",
        "WITH c AS (SELECT 1 AS id) FROM c INSERT OVERWRITE TABLE notes SELECT id",
        "-- SELECT\nDROP TABLE notes",
        "SELECT 1; DROP TABLE notes",
        "SET hive.fetch.task.conversion=none",
        "SELECT absent FROM cities",
    ]:
        assert service.sql(statement).problem(400), statement
    assert (hive.tables(), hive.run("SELECT * FROM notes")) == (tables, [])
