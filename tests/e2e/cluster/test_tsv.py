"""Each --tsv half opposite the Redis commands of the original program that it would meet."""

import pytest

from support import pbf, synthetic
from support.pbf import Node
from support.waiting import eventually

pytestmark = pytest.mark.slow

FLAG, BUFFER, QUEUE = "TR_FLAG", "TR_BUFFER", "TR_QUEUE"
FIRST_CHUNK = 100_000
# 111 m apart, so the first 90 are within 10 km of the first.
NODES = [
    Node(node.id, node.lat, node.lon, {"name": f"{'Flora' if node.id % 40 == 0 else 'Bar'} {i}"})
    for i, node in enumerate(synthetic.street(400))
]
ROWS = [f"{node.lat:f}\t{node.lon:f}\tname:{node.tags['name']}\n" for node in NODES]


def drain_as_the_original(client, pump):
    """Returns the chunks by name. Like the original, it quits as soon as the flag is gone."""
    chunks = {}

    def take_one():
        if not client.exists(FLAG):
            return True
        assert pump.is_running() or not client.exists(FLAG), pump.log()
        assert client.llen(QUEUE) <= 6
        if name := client.rpop(QUEUE):
            chunks[name.decode()] = client.hget(BUFFER, name)
            client.hdel(BUFFER, name)
        return False

    eventually(lambda: client.exists(FLAG), "the flag is up")
    eventually(take_one, "the flag is down")
    return chunks


def push_as_the_original(client, chunks):
    client.sadd(FLAG, "1")
    for name, content in chunks.items():
        client.hset(BUFFER, name, content)
        client.lpush(QUEUE, name)
    client.delete(FLAG)


def chunks_of(rows, size):
    groups = ("".join(rows[start : start + size]) for start in range(0, len(rows), size))
    return {f"{number}.csv": text.encode() for number, text in enumerate(groups, FIRST_CHUNK)}


def assert_the_original_statements_work(hive, hdfs):
    distance = "udf_rough_distance(47.0, 9.0, lat, lon)"
    hive.load_macros()
    hive.create_text_table("waypoints", hdfs.path)
    assert hive.value("SELECT count(*) FROM waypoints") == len(NODES)
    assert hive.value(f"SELECT count(*) FROM waypoints WHERE {distance} < 10") == 90
    hive.run(
        f"CREATE TABLE nearby AS WITH d AS (SELECT p.*, {distance} AS km FROM waypoints p) "
        "SELECT * FROM d WHERE km < 10"
    )
    hits = hive.run(
        "SELECT km, name FROM nearby WHERE lower(name) LIKE '%flor%' ORDER BY km LIMIT 9"
    )
    assert hits == [(pytest.approx(i * 0.111195, abs=0.001), f"name:Flora {i}") for i in (39, 79)]


@pytest.fixture
def start_tsv_pump(redis, spawn, write_file):
    def start(nodes, *flags):
        path = write_file(pbf.extract(nodes))
        return spawn("pump", "--tsv", path, *flags, env={"REDIS_URL": redis.address})

    return start


@pytest.fixture
def start_tsv_drain(redis, hdfs, spawn):
    """The folder is an absolute path, so the root in --webhdfs must play no part."""

    def start(*flags, webhdfs=hdfs.url):
        arguments = ["--tsv", hdfs.path, "--webhdfs", f"{webhdfs}/unrelated", *flags]
        return spawn("drain", *arguments, env={"REDIS_URL": redis.address})

    return start


def test_our_pump_feeds_the_original_drain(start_tsv_pump, redis, hdfs, hive):
    pump = start_tsv_pump([*NODES, Node(1000, 47, 9, {})], "--chunk-size", 1024)
    eventually(lambda: redis.client.llen(QUEUE) == 6, "the pump has filled the queue")
    assert redis.client.scard(FLAG) == 1
    chunks = drain_as_the_original(redis.client, pump)
    pump.finish()

    assert list(chunks) == [f"{FIRST_CHUNK + i}.csv" for i in range(len(chunks))]
    assert all(1024 < len(chunk) < 1070 for chunk in list(chunks.values())[:-1])
    rows = [row for chunk in chunks.values() for row in chunk.decode().splitlines(keepends=True)]
    assert sorted(rows) == sorted(ROWS)
    assert redis.client.keys() == []
    for name, content in chunks.items():
        hdfs.write(name, content)
    assert_the_original_statements_work(hive, hdfs)


def test_a_row_stays_one_row_of_three_columns(start_tsv_pump, redis):
    pump = start_tsv_pump([Node(1, 26.1234567, -80.7654321, {"name": "a\tb\nc\rd", "ref": "7"})])
    (chunk,) = drain_as_the_original(redis.client, pump).values()
    pump.finish()
    tags = ("name:a b c d ref:7", "ref:7 name:a b c d")
    assert chunk.decode() in [f"26.123457\t-80.765432\t{order}\n" for order in tags]


def test_our_pump_refuses_a_queue_that_is_in_use(start_tsv_pump, redis):
    push_as_the_original(redis.client, chunks_of(ROWS, len(ROWS)))
    pump = start_tsv_pump(NODES)
    pump.finish(status=1)
    assert QUEUE in pump.log()
    assert redis.client.hgetall(BUFFER) == {b"100000.csv": "".join(ROWS).encode()}


def test_our_drain_empties_the_original_pump_after_its_flag_is_down(
    start_tsv_drain, redis, hdfs, hive
):
    chunks = chunks_of(ROWS, 80)
    push_as_the_original(redis.client, chunks)
    start_tsv_drain().finish()

    assert {name: hdfs.read(name) for name in hdfs.files()} == chunks
    assert redis.client.keys() == []
    assert_the_original_statements_work(hive, hdfs)


def test_our_drain_waits_for_a_pump_that_starts_later(start_tsv_drain, redis, hdfs):
    drain = start_tsv_drain()
    eventually(lambda: len(redis.client.client_list()) > 1, "the drain has connected")
    chunks = chunks_of(ROWS, 100)
    push_as_the_original(redis.client, chunks)
    drain.finish()
    assert {name: hdfs.read(name) for name in hdfs.files()} == chunks


def test_a_chunk_that_could_not_be_stored_is_not_lost(
    namenode_proxy, datanode_proxy, start_tsv_drain, redis, hdfs
):
    chunks = chunks_of(ROWS, 100)
    push_as_the_original(redis.client, chunks)
    datanode_proxy.down = True
    failing = start_tsv_drain("--deadline", 2, webhdfs=namenode_proxy.url)
    failing.finish(status=1)
    assert datanode_proxy.address in failing.log()

    start_tsv_drain().finish()
    assert {name: hdfs.read(name) for name in hdfs.files()} == chunks
