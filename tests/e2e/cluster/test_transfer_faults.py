"""Whatever breaks between the file and HDFS, each place is published once or not at all."""

import json

import pytest

from support.proxy import Fault
from support.waiting import eventually

pytestmark = pytest.mark.slow

# So small that most of a job is still unsent when its first part reaches HDFS.
SMALL_CAP = ("--buffer-size", "4K")
PARQUET = b"PAR1"


@pytest.fixture
def stuck_job(namenode_proxy, datanode_proxy, start_drain, start_pump, hdfs):
    """A pump and a drain that has taken a part from Redis, but cannot finish storing it."""
    stall = datanode_proxy.inject(Fault(PARQUET))
    drain = start_drain("--webhdfs", namenode_proxy.url)
    pump = start_pump(*SMALL_CAP, "--part-rows", 200)
    stall.await_strike()
    assert pump.is_running()
    assert hdfs.current() is None
    return pump, drain


@pytest.fixture
def assert_completes(sample, hdfs, published):
    def check(pump):
        job = json.loads(pump.finish())
        assert (job["state"], job["version"]) == ("done", hdfs.current())
        assert published().places() == sample.places
        # Hive would take any other file beside a part for more rows.
        files = hdfs.files(f"sample/{job['version']}/data/")
        assert len(files) == len(published().manifest()["parts"])

    return check


def test_a_drain_is_killed_holding_a_part(stuck_job, start_drain, assert_completes, redis):
    pump, drain = stuck_job
    drain.kill()
    start_drain()
    assert_completes(pump)
    redis.await_empty()


def test_redis_is_flushed(stuck_job, datanode_proxy, assert_completes, redis):
    redis.client.flushall()
    datanode_proxy.heal()
    assert_completes(stuck_job[0])
    redis.await_empty()


def test_redis_is_restarted(stuck_job, datanode_proxy, assert_completes, redis):
    redis.kill()
    datanode_proxy.heal()
    redis.start()
    assert_completes(stuck_job[0])
    redis.await_empty()


def test_redis_is_full_for_a_while(stuck_job, datanode_proxy, assert_completes, redis):
    redis.client.config_set("maxmemory", 1)
    datanode_proxy.heal()
    eventually(redis.has_refused_a_write, "Redis refuses a write")
    redis.client.config_set("maxmemory", 0)
    assert_completes(stuck_job[0])
    redis.await_empty()


def test_a_pump_with_all_sent_still_waits_for_the_commit(
    start_pump, start_drain, assert_completes, redis, waypost, sample, data
):
    waypost.import_file(sample.path, data, *sample.flags)
    size = sum(map(len, data.part_bytes().values()))
    pump = start_pump()
    eventually(lambda: redis.bytes_held() >= size, "every chunk is queued")
    assert pump.is_running()
    start_drain()
    assert_completes(pump)


def test_a_pump_dies_with_chunks_queued(start_pump, start_drain, assert_completes, redis):
    dead = start_pump(*SMALL_CAP)
    eventually(lambda: redis.bytes_held() > 1024, "chunks are queued")
    dead.kill()
    start_drain()
    assert_completes(start_pump())

    def leftovers_expire():
        return all(redis.client.ttl(key) != -1 for key in redis.client.keys("*"))

    eventually(leftovers_expire, "nothing of the dead job is kept for ever")


def test_an_upload_that_is_cut_is_made_again(
    namenode_proxy, datanode_proxy, start_drain, start_pump, assert_completes
):
    cut = datanode_proxy.inject(Fault(PARQUET, cut=True))
    start_drain("--webhdfs", namenode_proxy.url)
    pump = start_pump()
    cut.await_strike()
    datanode_proxy.heal()
    assert_completes(pump)


@pytest.mark.parametrize("fault", ["unreachable", "cut_in_mid_part"])
def test_a_broken_datanode_is_named_and_leaves_no_partial_file(
    fault, namenode_proxy, datanode_proxy, waypost, sample, data, hdfs
):
    if fault == "unreachable":
        datanode_proxy.down = True
    else:
        datanode_proxy.inject(Fault(PARQUET, cut=True))
    flags = ["--data", data, "--webhdfs", namenode_proxy.url, "--deadline", 5]
    result = waypost.run("import", sample.path, *sample.flags, *flags)

    assert result.returncode == 1
    assert datanode_proxy.address in result.stderr
    assert [path for path in hdfs.files() if path.endswith(("/part.parquet", "/CURRENT"))] == []


def test_a_redis_that_stays_away_is_named(start_pump, redis):
    redis.kill()
    pump = start_pump("--deadline", 1)
    pump.finish(status=1)
    assert redis.address in pump.log()
