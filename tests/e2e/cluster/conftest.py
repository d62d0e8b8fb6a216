"""Fixtures on the real servers. Each test has its own Redis, HDFS folder and Hive database."""

import os
import secrets
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import oracle, pbf, synthetic
from support.background import Background
from support.cluster import Cluster
from support.hdfs import HdfsFolder
from support.hive import HiveDatabase
from support.proxy import Proxy
from support.redis_server import RedisServer


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory, worker_id):
    """Starts when a test first needs it. Parallel workers share it, so their parent owns it."""
    folder = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        yield Cluster(folder.parent, os.getppid())
        return
    cluster = Cluster(folder, os.getpid())
    yield cluster
    cluster.stop()


@pytest.fixture
def cluster(running_cluster, request):
    restarts = request.node.get_closest_marker("restarts_server") is not None
    if restarts and not running_cluster.can_restart:
        pytest.skip("needs a cluster that docker/cluster started")
    with running_cluster.claim(alone=restarts):
        yield running_cluster


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
def hdfs(cluster):
    folder = HdfsFolder(f"{cluster.webhdfs}/test_{secrets.token_hex(6)}")
    yield folder
    folder.remove()


@pytest.fixture
def hive(cluster):
    database = HiveDatabase(cluster.hive, f"test_{secrets.token_hex(6)}")
    yield database
    database.drop()


@pytest.fixture
def hive_proxy(hive):
    with Proxy(hive.url) as proxy:
        yield proxy


@pytest.fixture
def datanode_proxy(hdfs):
    """On another loopback address, so that an error naming it cannot mean the NameNode."""
    with Proxy(hdfs.upload_url("unused"), host="127.0.0.2") as proxy:
        yield proxy


@pytest.fixture
def namenode_proxy(hdfs, datanode_proxy):
    with Proxy(hdfs.url) as proxy:
        proxy.redirect_through(datanode_proxy)
        yield proxy


@pytest.fixture
def serve_cluster(redis, hdfs, hive, serve):
    """Starts services on all three servers. Later flags win, so a test can swap any of them."""
    flags = ["--redis", redis.url, "--webhdfs", hdfs.url]
    flags += ["--hive", hive.url, "--hive-database", hive.name]
    return lambda *arguments, **options: serve(*flags, *arguments, **options)


@pytest.fixture
def spawn(waypost):
    with ExitStack() as processes:

        def start(*arguments, program=waypost, **options):
            return processes.enter_context(Background(program, *arguments, **options))

        yield start


@pytest.fixture
def start_drain(redis, hdfs, spawn, tmp_path_factory):
    def start(*flags):
        servers = ["--redis", redis.url, "--webhdfs", hdfs.url]
        drain = spawn("drain", *servers, "--data", tmp_path_factory.mktemp("drain"), *flags)
        drain.await_output("Waiting for jobs")
        return drain

    return start


@dataclass
class Sample:
    """A file, the flags that cut it into several parts, and what it holds."""

    path: Path
    places: list
    flags = ("--dataset", "sample", "--objects", "nodes", "--part-rows", 1000)


@pytest.fixture
def sample(rng, write_file):
    nodes = synthetic.world(rng, 4000)
    return Sample(write_file(pbf.extract(nodes)), oracle.places_of(nodes))


@pytest.fixture
def start_pump(redis, sample, spawn):
    common = ["pump", sample.path, "--redis", redis.url, "--json", *sample.flags]
    return lambda *flags: spawn(*common, *flags)


@pytest.fixture
def published(hdfs, tmp_path_factory):
    """Fetches what HDFS has published at that moment."""
    return lambda dataset="sample": hdfs.download(tmp_path_factory.mktemp("published"), dataset)
