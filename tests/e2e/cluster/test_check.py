"""`waypost check` and beeline's URL on the plain cluster."""

from threading import Timer
from urllib.parse import urlsplit

import pytest

from support import pbf, synthetic
from support.checkup import Checkup
from support.client import names
from support.engines import Engine
from support.impostor import SASL_REFUSAL, WEB_PAGE, Impostor
from support.ports import free_port
from support.proxy import Fault
from support.secrecy import Secrets

# Longer than a server is waited for while others are left to try.
SLOW_S = 10


@pytest.fixture(autouse=True)
def secrets(cluster):
    with Secrets() as watched:
        watched.add_login(cluster.hive)
        yield watched


def address(url):
    return urlsplit(url).netloc.rpartition("@")[2]


def beelines_url(hive, hosts):
    login = urlsplit(hive.url)
    url = f"jdbc:hive2://{hosts}/{hive.name};transportMode=http;httpPath=cliservice"
    return f"{url};user={login.username};password={login.password}"


def test_every_step_passes_and_leaves_nothing(waypost, cluster, redis, hdfs):
    checkup = Checkup(waypost, "--redis", redis.url, "--webhdfs", hdfs.url, "--hive", cluster.hive)
    assert (checkup.failed, checkup.warnings()) == (set(), []), checkup.text
    assert checkup.passed("redis") >= {"connect", "write", "read"}
    assert checkup.passed("webhdfs") >= {"connect", "write", "read"}
    assert checkup.passed("hive") >= {"connect", "log in", "query", "write", "read"}
    assert "TLS" not in checkup.passed("webhdfs") | checkup.passed("hive")
    assert (hdfs.files(), redis.client.keys()) == ([], [])


def test_a_wrong_password_fails_only_its_server(waypost, cluster, hdfs, secrets):
    url = cluster.hive.replace(urlsplit(cluster.hive).password, "not-the-password")
    secrets.add_login(url)
    checkup = Checkup(waypost, "--webhdfs", hdfs.url, "--hive", url)
    assert checkup.failed == {"hive"}
    assert "password" in checkup.failure("hive", "log in")


@pytest.mark.parametrize("answer", [WEB_PAGE, SASL_REFUSAL], ids=["web_page", "binary_port"])
def test_another_protocol_names_the_transport_setting(answer, waypost, hdfs):
    with Impostor(answer) as impostor:
        url = f"http://{impostor.address}/cliservice"
        checkup = Checkup(waypost, "--webhdfs", hdfs.url, "--hive", url)
    assert checkup.failed == {"hive"}
    assert "transport.mode" in checkup.text


def test_https_to_a_plain_port_fails_at_tls(waypost, hdfs):
    checkup = Checkup(waypost, "--webhdfs", hdfs.url.replace("http://", "https://"))
    assert checkup.failure("webhdfs", "TLS")


def test_a_datanode_out_of_reach_is_named(waypost, namenode_proxy, datanode_proxy):
    datanode_proxy.down = True
    checkup = Checkup(waypost, "--webhdfs", namenode_proxy.url)
    assert datanode_proxy.address in checkup.failure("webhdfs", "write")


@pytest.mark.slow
def test_dead_servers_beside_live_ones_are_only_warnings(waypost, serve, hdfs, hive):
    dead_namenode, dead_hive = (f"127.0.0.1:{free_port()}" for _ in range(2))
    flags = ["--webhdfs", f"{hdfs.url.replace(address(hdfs.url), dead_namenode)},{hdfs.url}"]
    flags += ["--hive", beelines_url(hive, f"{dead_hive},{address(hive.url)}")]

    checkup = Checkup(waypost, *flags)
    assert checkup.failed == set(), checkup.text
    for dead in (dead_namenode, dead_hive):
        assert [dead in warning for warning in checkup.warnings()].count(True) == 1, checkup.text

    service = serve(*flags)
    service.load(pbf.extract(synthetic.street(1)))
    assert names(Engine(service, "hive").near(47, 9)) == ["Cafe 0"]
    assert "sample" in hive.tables()


@pytest.mark.slow
def test_a_slow_server_among_dead_ones_is_waited_for(waypost, hdfs, hive, hive_proxy):
    """So many are dead that the slow one is seldom drawn first or last."""
    hosts = [hive_proxy.address, *(f"127.0.0.1:{free_port()}" for _ in range(20))]
    hive_proxy.inject(Fault(b"OpenSession"))
    Timer(SLOW_S, hive_proxy.heal).start()
    checkup = Checkup(waypost, "--webhdfs", hdfs.url, "--hive", beelines_url(hive, ",".join(hosts)))
    assert checkup.failed == set(), checkup.text
