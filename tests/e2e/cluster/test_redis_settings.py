"""A Redis that evicts keys, or that a failover has made a replica."""

import random

import pytest

from support.checkup import Checkup, assert_mentions
from support.editions import Edition
from support.proxy import Proxy
from support.redis_server import RedisServer
from support.waiting import eventually

SAMPLE = Edition(0, 5)


@pytest.fixture
def other_redis(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


def limit_memory(redis, size, policy):
    redis.client.config_set("maxmemory", size)
    redis.client.config_set("maxmemory-policy", policy)


def test_check_names_a_policy_that_evicts(redis, waypost, data):
    def check():
        return Checkup(waypost, "--redis", redis.url, "--data", data)

    limit_memory(redis, "2mb", "volatile-lru")
    assert_mentions(check().failure("redis", "write"), "maxmemory-policy", "volatile-lru")

    limit_memory(redis, "8gb", "allkeys-lru")
    roomy = check()
    assert not roomy.failed
    assert_mentions("".join(roomy.warnings()), "maxmemory-policy", "allkeys-lru")

    for size, policy in [("2mb", "noeviction"), ("0", "volatile-lru")]:
        limit_memory(redis, size, policy)
        sound = check()
        assert (sound.failed, sound.warnings()) == (set(), [])


@pytest.mark.slow
def test_evicted_parts_fail_a_job_but_waiting_for_a_drain_does_not(
    redis, other_redis, start_pump, spawn, sample, write_file, data, tmp_path
):
    pump = start_pump()
    eventually(redis.client.keys, "the job is offered")

    limit_memory(other_redis, "2mb", "volatile-lru")
    noise = random.Random(1)
    # A part of a few megabytes sometimes slips through, since the drain can outrun eviction.
    rows = (f"47,9,{noise.randbytes(500).hex()}\n" for _ in range(60_000))
    path = write_file(("lat,lon,note\n" + "".join(rows)).encode(), "notes.csv")
    job = spawn("import", path, "--redis", other_redis.url, "--data", tmp_path / "other")
    job.finish(1)
    assert_mentions(job.log(), "no progress", "maxmemory-policy", other_redis.address)

    # By now the pump has waited for longer than the import was given.
    assert pump.is_running()
    spawn("drain", "--redis", redis.url, "--data", data)
    pump.finish()
    assert data.places() == sample.places


def demote(replica, master):
    replica.client.execute_command("REPLICAOF", "127.0.0.1", master.port)


def test_a_replica_is_not_ready_until_the_address_leads_to_the_master(redis, other_redis, serve):
    with Proxy(redis.url) as address:
        service = serve("--redis", address.url)
        demote(redis, other_redis)
        eventually(lambda: service.get("/readyz").status == 503, "the replica is noticed", 30)
        assert_mentions(service.get("/readyz").problem(503), "READONLY", "master")

        address.target = ("127.0.0.1", other_redis.port)
        eventually(lambda: service.get("/readyz").status == 200, "the master is found")
        service.load(SAMPLE.content())


def test_a_job_leaves_its_connections_to_the_former_master(redis, other_redis, serve):
    with Proxy(redis.url) as address:
        service = serve("--redis", address.url)
        service.load(SAMPLE.content(), "before")
        # As with a name in DNS, only new connections reach the new master.
        address.target = ("127.0.0.1", other_redis.port)
        demote(redis, other_redis)
        service.load(SAMPLE.content(), "after")
