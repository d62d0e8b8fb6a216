"""Kept versions, the guards and the fenced commit, on HDFS and Hive."""

import os
import signal

import pytest

from support import editions
from support.checkup import Checkup
from support.editions import Edition
from support.proxy import Fault

pytestmark = pytest.mark.slow

A, B, C = (Edition(number, 10) for number in range(3))


def test_a_rollback_moves_the_view(serve_cluster, waypost, hdfs, hive, data):
    def viewed():
        return editions.which([name for (name,) in hive.run("SELECT name FROM sample")], A, B)

    service = serve_cluster()
    a, b = (service.load(edition.content())["version"] for edition in (A, B))
    assert [entry["version"] for entry in service.versions()] == [b, a]
    assert service.roll_back().json()["version"] == hdfs.current() == a
    assert viewed() == editions.served(service, A, engine="hive") == editions.served(service, A)

    flags = ["--webhdfs", hdfs.url, "--hive", hive.url, "--hive-database", hive.name]
    result = waypost.run("rollback", "sample", b, "--data", data, *flags)
    assert result.returncode == 0, result.stderr
    assert (hdfs.current(), viewed()) == (b, B)
    assert hdfs.versions() == {a, b}
    assert hive.tables() == {"sample", f"sample__{a}", f"sample__{b}"}


def test_a_drain_has_the_shrink_guard(start_drain, spawn, redis, published, write_file):
    def pump(edition, *flags):
        return spawn("pump", write_file(edition.content()), "--redis", redis.url, *flags)

    start_drain()
    pump(A).finish()
    refused = pump(Edition(1, 4))
    refused.finish(1)
    assert "--force" in refused.log()
    assert editions.stored(published(), A)
    pump(Edition(1, 4), "--force").finish()
    assert editions.stored(published(), Edition(1, 4))


def test_a_missing_part_of_a_kept_version_is_noticed(waypost, serve, hdfs, data, write_file):
    flags = ("--webhdfs", hdfs.url)
    old, _ = (waypost.import_file(write_file(e.content()), data, *flags)["version"] for e in (A, B))
    part = next(path for path in hdfs.files(f"sample/{old}/") if path.endswith(".parquet"))
    hdfs.remove(part)
    assert f"{part} is missing" in Checkup(waypost, *flags).text
    service = serve(*flags)
    assert part in service.get("/datasets").json()["problems"][0]
    assert part in service.roll_back().problem(409)


def test_a_writer_that_lost_its_lease_cannot_commit(
    waypost, spawn, hdfs, namenode_proxy, published, write_file, tmp_path
):
    """It is stopped with the rename onto CURRENT on its way, while another job commits."""
    direct = ("--webhdfs", hdfs.url)
    waypost.import_file(write_file(A.content()), tmp_path / "first", *direct)
    stall = namenode_proxy.inject(Fault(b"CURRENT&user.name"))
    path = write_file(B.content(), "b/sample.osm.pbf")
    stale = spawn("import", path, "--data", tmp_path / "stale", "--webhdfs", namenode_proxy.url)
    stall.await_strike()
    os.kill(stale.pid, signal.SIGSTOP)
    version = waypost.import_file(write_file(C.content()), tmp_path / "next", *direct)["version"]

    namenode_proxy.heal()
    os.kill(stale.pid, signal.SIGCONT)
    stale.wait()
    assert hdfs.current() == version
    assert editions.stored(published(), C)
    stale.finish(1)
    assert "lost its lease" in stale.log()
