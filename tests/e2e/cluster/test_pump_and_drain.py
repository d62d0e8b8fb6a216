"""The two halves of a job as separate processes."""

import json

from support.engines import ENGINES, Engine
from support.oracle import Place
from support.proxy import Fault
from support.waiting import eventually

SMALL_CAP = 4096


def test_a_third_process_serves_what_the_halves_published(
    serve_cluster, start_drain, start_pump, sample, redis, hdfs, hive
):
    service = serve_cluster()
    drain = start_drain("--hive", hive.url, "--hive-database", hive.name)
    job = json.loads(start_pump().finish())

    assert (job["state"], job["counts"]["places"]) == ("done", len(sample.places))
    assert hdfs.current() == job["version"]
    assert hive.tables() == {"sample", f"sample__{job['version']}"}
    eventually(lambda: "sample" in service.datasets(), "the service notices the dataset")
    by_hive, by_index = (Engine(service, name).near(47, 9.5)["features"] for name in ENGINES)
    assert len(by_hive) == 10
    assert by_hive == by_index
    drain.stop()
    redis.await_empty()


def test_a_cap_smaller_than_a_part_holds_the_pump_back(
    start_drain, start_pump, sample, redis, published
):
    pump = start_pump("--buffer-size", SMALL_CAP)
    eventually(lambda: redis.bytes_held() > SMALL_CAP // 4, "chunks are waiting")
    held = max(redis.bytes_held() for _ in range(200))
    assert all(key.startswith(b"waypost:") for key in redis.client.keys("*"))
    start_drain()
    job = json.loads(pump.finish())

    sizes = [part["size"] for part in published().manifest()["parts"]]
    assert min(sizes) > SMALL_CAP
    # Redis counts its own bookkeeping too, so the cap itself cannot be the bound.
    assert held < sum(sizes) / 4
    assert job["stages"]["buffer"]["waited_s"] > 0
    assert published().places() == sample.places
    redis.await_empty()


def test_two_drains_share_a_job(
    namenode_proxy, datanode_proxy, start_drain, start_pump, sample, redis, published
):
    stall = datanode_proxy.inject(Fault(b"PAR1"))
    drains = [start_drain("--webhdfs", namenode_proxy.url) for _ in range(2)]
    pump = start_pump("--buffer-size", SMALL_CAP)
    eventually(lambda: stall.seen >= 2, "two parts are on their way at once")
    datanode_proxy.heal()
    pump.finish()

    assert published().places() == sample.places
    for drain in drains:
        drain.stop()
    redis.await_empty()


def test_one_drain_serves_two_pumps(start_drain, start_pump, sample, published):
    start_drain()
    pumps = {name: start_pump("--dataset", name) for name in ("first", "second")}
    for name, pump in pumps.items():
        pump.finish()
        assert published(name).places(name) == sample.places


def test_both_halves_find_redis_in_the_environment(redis, hdfs, spawn, sample, data, published):
    spawn("drain", "--webhdfs", hdfs.url, "--data", data, env={"REDIS_URL": redis.address})
    spawn("pump", sample.path, *sample.flags, env={"REDIS_URL": redis.url}).finish()
    assert published().places() == sample.places


def test_a_table_and_its_options_go_through_the_halves(
    start_drain, spawn, redis, write_file, published
):
    path = write_file("n;e;Name\n1,5;2,5;Café\n".encode("cp1252"), "sample.csv")
    options = ["--lat", "n", "--lon", "e", "--encoding", "windows-1252", "--delimiter", ";"]
    start_drain()
    spawn("pump", path, "--redis", redis.url, *options).finish()
    assert published().places() == [Place("row", 1, 1.5, 2.5, {"name": "Café"})]


def test_a_pump_cannot_drop_what_it_would_have_inherited(
    start_drain, spawn, redis, write_file, published
):
    path = write_file(b"code,name,lat,lon\nA,Alpha,1.5,2.5\n", "sample.csv")
    pump = ["pump", path, "--redis", redis.url]
    start_drain()
    spawn(*pump, "--key", "code").finish()

    refused = spawn(*pump)
    refused.finish(status=1)
    assert "imported with --key" in refused.log()
    assert published().manifest()["options"]["key"] == "code"

    spawn(*pump, "--key", "code").finish()
    spawn(*pump, "--reset").finish()
    assert "key" not in published().manifest().get("options", {})
