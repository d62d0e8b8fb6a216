"""SQL, exports, discovery and `waypost check` with Spark's Thrift Server in Hive's place."""

import json
import os
from urllib.parse import urlsplit

import pytest

from support import oracle, pbf, synthetic
from support.checkup import Checkup
from support.client import authorized, names
from support.engines import Engine
from support.zookeeper import Registry


def test_sql_has_the_distance_functions_and_only_reads(serve_cluster, token_file, hive):
    service = authorized(serve_cluster("--hive-sql", "--token-file", token_file))
    nodes = synthetic.street(3)
    service.load(pbf.extract(nodes))

    answer = service.sql(
        "SELECT name, dist(9, 47, lon, lat) AS miles, near(9, 47, lon, lat, 0.1) AS close, "
        "udf_rough_distance(47, 9, lat, lon) AS km, tags['absent'] AS missing "
        "FROM sample ORDER BY id"
    ).json()
    assert answer["columns"] == ["name", "miles", "close", "km", "missing"]
    for row, place in zip(answer["rows"], oracle.places_of(nodes), strict=True):
        metres = oracle.distance_m(47, 9, place)
        miles, km = (pytest.approx(metres / unit, abs=1e-5) for unit in (oracle.MILE_M, 1000))
        assert row == [place.tags["name"], miles, metres < 0.1 * oracle.MILE_M, km, None]

    hive.define("CREATE TABLE notes (id BIGINT) USING parquet")
    for statement in [
        "DROP VIEW sample",
        "WITH c AS (SELECT 1 AS id) INSERT INTO notes SELECT id FROM c",
        "WITH c AS (SELECT 1 AS id) FROM c INSERT OVERWRITE TABLE notes SELECT id",
        "SELECT 1; DROP TABLE notes",
        "SELECT absent FROM sample",
    ]:
        assert service.sql(statement).problem(400), statement
    assert {"sample", "notes"} <= hive.tables()
    assert hive.run("SELECT * FROM notes") == []


def test_an_export_is_refused(serve_cluster, hive):
    service = serve_cluster()
    service.load(pbf.extract(synthetic.street(1)))
    body = json.dumps({"to": "hive", "table": "copy"})
    headers = {"Content-Type": "application/json"}
    reply = service.request("POST", "/datasets/sample/exports", body, headers)
    assert "Spark" in service.finish(reply.json(202))["error"]
    assert "copy" not in hive.tables()


def test_check_names_the_engine(waypost, hdfs, hive):
    checkup = Checkup(waypost, "--webhdfs", hdfs.url, "--hive", hive.url)
    assert checkup.failed == set(), checkup.text
    assert checkup.passed("hive") >= {"connect", "log in", "query"}
    assert "Spark" in checkup.text


@pytest.mark.parametrize(
    "form",
    [
        "zk://{login.username}:{login.password}@{quorum}/company/sql",
        "jdbc:hive2://{quorum}/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=company/sql"
        ";user={login.username};password={login.password}",
    ],
    ids=["zk", "jdbc"],
)
def test_a_discovered_server_gets_the_password(form, serve_cluster, hive):
    login = urlsplit(hive.url)
    settings = {
        "instance.uri": f"127.0.0.1:{login.port}",
        "authentication": "CUSTOM",
        "transport.mode": "http",
        "thrift.http.path": "cliservice",
        "thrift.http.port": login.port,
        "thrift.bind.host": "127.0.0.1",
        "use.SSL": "false",
    }
    entry = ";".join(f"hive.server2.{name}={value}" for name, value in settings.items())
    with Registry(os.environ["CLUSTER_ZOOKEEPER"]) as registry:
        registry.add_dead_twin("company/sql", entry)
        registry.add("company/sql", entry)
        service = serve_cluster("--hive", form.format(login=login, quorum=registry.address))
        service.load(pbf.extract(synthetic.street(1)))
        assert names(Engine(service, "hive").near(47, 9)) == ["Cafe 0"]
        service.stop()
