"""HiveServer2 absent, stalled, restarted, or not what the flag says."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import impostor, pbf, synthetic
from support.client import ids
from support.engines import Engine, hive_failure
from support.proxy import Fault
from support.waiting import eventually

pytestmark = pytest.mark.slow

# Longer than any test waits, so an answer under this deadline did not come from running it out.
ENDLESS = ("--deadline", 3600)
NEAREST = ["n1", "n2", "n3"]


@pytest.fixture
def serve_street(waypost, write_file, data, hdfs, hive, hive_proxy, serve_cluster):
    """Publishes a dataset, and starts services that reach Hive through the proxy."""
    flags = ["--webhdfs", hdfs.url, "--hive", hive.url, "--hive-database", hive.name]
    waypost.import_file(write_file(pbf.extract(synthetic.street(3))), data, *flags)
    return lambda *flags, **options: serve_cluster("--hive", hive_proxy.url, *flags, **options)


def nearest(service, engine):
    return ids(Engine(service, engine).near(47, 9))


def test_with_hive_down_only_its_engine_fails(serve_street, hive_proxy):
    hive_proxy.down = True
    service = serve_street(*ENDLESS, await_ready=False)
    assert hive_proxy.address in hive_failure(service)
    eventually(lambda: "sample" in service.datasets(), "the dataset is listed")
    assert nearest(service, "local") == NEAREST

    hive_proxy.down = False
    eventually(lambda: service.get("/readyz").status == 200, "the service is ready")
    assert nearest(service, "hive") == NEAREST


def test_stalled_hive_queries_do_not_hold_up_local_ones(serve_street, hive_proxy):
    service = serve_street(*ENDLESS, "--threads", 1)
    stall = hive_proxy.inject(Fault(b"FetchResults", in_reply=True))
    with ThreadPoolExecutor(4) as pool:
        stalled = [pool.submit(nearest, service, "hive") for _ in range(4)]
        try:
            stall.await_strike()
            assert [nearest(service, "local") for _ in range(100)] == [NEAREST] * 100
            assert not any(query.done() for query in stalled)
        finally:
            hive_proxy.heal()
    assert [query.result() for query in stalled] == [NEAREST] * 4


def test_a_stall_in_mid_answer_is_an_error(serve_street, hive_proxy):
    service = serve_street("--deadline", 10)
    eventually(lambda: service.get("/near", lat=47, lon=9).status == 200, "Hive is warm")
    hive_proxy.inject(Fault(b"FetchResults", in_reply=True))
    assert re.search("hive|deadline", hive_failure(service), re.IGNORECASE)
    hive_proxy.heal()
    eventually(lambda: service.get("/near", lat=47, lon=9).status == 200, "Hive answers again")
    assert nearest(service, "hive") == NEAREST


def test_a_cut_after_the_first_batch_is_never_a_short_answer(serve_cluster, hive_proxy):
    service = serve_cluster("--hive", hive_proxy.url)
    service.load(pbf.extract([pbf.Node(i, 47, 9) for i in range(1, 12_001)]))
    cut = hive_proxy.inject(Fault(b"FetchResults", in_reply=True, cut=True, spare=1))
    assert hive_proxy.address in hive_failure(service, limit=10_000)
    assert cut.seen > 1
    hive_proxy.heal()


@pytest.mark.parametrize(
    "answer", [impostor.SASL_REFUSAL, impostor.WEB_PAGE], ids=["binary_port", "web_page"]
)
def test_another_kind_of_server_is_diagnosed(answer, serve_street):
    with impostor.Impostor(answer) as server:
        url = f"http://someone:secret@{server.address}/cliservice"
        service = serve_street("--hive", url, *ENDLESS, await_ready=False)
        eventually(lambda: "sample" in service.datasets(), "the dataset is listed")
        assert "hive.server2.transport.mode" in hive_failure(service)


def test_a_wrong_password_is_reported_but_not_shown(serve_street, hive_proxy):
    url = f"http://someone:not-the-one@{hive_proxy.address}/cliservice"
    service = serve_street("--hive", url, *ENDLESS, await_ready=False)
    eventually(lambda: "sample" in service.datasets(), "the dataset is listed")
    reason = hive_failure(service)
    assert re.search("401|password", reason)
    shown = reason + service.log() + service.output() + service.get("/readyz").body.decode()
    assert "not-the-one" not in shown


@pytest.mark.restarts_server
def test_the_first_query_after_a_restart_works(serve_street, cluster):
    service = serve_street()
    assert nearest(service, "hive") == NEAREST
    cluster.restart("hive")
    assert nearest(service, "hive") == NEAREST
