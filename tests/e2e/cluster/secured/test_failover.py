"""Two real NameNodes, and a change of the active one."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checkup import Checkup, assert_mentions
from support.comparison import assert_answers_like_a_scan
from support.engines import Engine
from support.proxy import Fault, Proxy
from support.waiting import eventually

PARQUET = b"PAR1"
# About 50 parts, of two steps each, so that a job can be drawn out for a minute and a half.
PART_ROWS = 100
STEP_S = 1


@pytest.fixture
def assert_job_survives(serve, kerberos, redis, sample, hdfs, published):
    """Feeds a job slowly for as long as the disturbance lasts, so that it is always in mid-job."""

    def check(disturb):
        flags = ["--redis", valve.url, "--buffer-size", "16K", "--part-rows", PART_ROWS]
        service = serve(*kerberos, *flags)
        valve.inject(Fault(PARQUET, spare=6))
        job = service.submit(sample.path.read_bytes())
        eventually(lambda: any(f.endswith("/part.parquet") for f in hdfs.files()), "a part is in")
        with ThreadPoolExecutor() as pool:
            disturbance = pool.submit(disturb)
            while not disturbance.done():
                valve.inject(Fault(PARQUET))
                time.sleep(STEP_S)
            disturbance.result()
        assert service.get(f"/jobs/{job['id']}").json()["state"] == "running"
        valve.heal()

        job = service.finish(job)
        assert (job["state"], job["version"]) == ("done", hdfs.current()), job
        copy = published()
        assert copy.places() == sample.places
        # Hive would take any other file beside a part for more rows.
        assert len(hdfs.files(f"sample/{job['version']}/data/")) == len(copy.manifest()["parts"])
        query = {"lat": 47.02, "lon": 9.53, "radius": 2000, "limit": 50}
        assert assert_answers_like_a_scan(Engine(service, "hive"), sample.places, **query)

    with Proxy(redis.url) as valve:
        yield check


def test_the_standby_is_listed_first(waypost, cluster, trust, sample, data, hdfs, published):
    active, standby = (cluster.namenodes[name] + hdfs.path for name in cluster.roles())
    flags = ["--webhdfs", f"{standby},{active}", "--kerberos", *trust]
    waypost.import_file(sample.path, data, *flags)
    assert published().places() == sample.places

    checkup = Checkup(waypost, *flags)
    assert (checkup.failed, checkup.warnings()) == (set(), []), checkup.text


def test_a_standby_alone_is_named(waypost, cluster, trust, hdfs):
    standby = cluster.namenodes[cluster.roles()[1]] + hdfs.path
    checkup = Checkup(waypost, "--webhdfs", standby, "--kerberos", *trust)
    assert_mentions(checkup.failure("webhdfs", "log in"), "Standby", "--webhdfs URL,URL")


def test_a_planned_failover_in_mid_job_loses_nothing(assert_job_survives, cluster):
    active, standby = cluster.roles()
    assert_job_survives(lambda: cluster.activate(standby))
    assert cluster.roles() == (standby, active)


@pytest.mark.restarts_server
def test_the_active_namenode_dies_in_mid_job(assert_job_survives, cluster, waypost, kerberos):
    active, standby = cluster.roles()

    def crash():
        cluster.kill(active)
        cluster.activate(standby)

    try:
        assert_job_survives(crash)
        checkup = Checkup(waypost, *kerberos)
    finally:
        cluster.restart(active)
    assert checkup.failed == set(), checkup.text
    (warning,) = checkup.warnings()
    assert cluster.namenodes[active].removeprefix("https://") in warning
