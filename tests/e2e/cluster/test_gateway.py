"""Real HDFS and Hive behind a stand-in for Knox, which wants TLS and a password."""

from contextlib import ExitStack
from urllib.parse import quote

import pytest

from support import oracle, pbf, synthetic
from support.certificates import self_signed
from support.checkup import Checkup, assert_mentions
from support.client import names
from support.engines import Engine
from support.gateway import BASE, PASSWORD, USER, Gateway
from support.secrecy import Secrets

ELSEWHERE = "127.0.0.2"


@pytest.fixture
def ca_file(tmp_path):
    return tmp_path / "trusted.pem"


@pytest.fixture
def open_gateway(cluster, ca_file, tmp_path):
    with ExitStack() as gateways:

        def start(host="127.0.0.1", secure=True, **options):
            tls = self_signed(tmp_path, host) if secure else None
            if secure:
                with ca_file.open("a") as trusted:
                    trusted.write(tls[0].read_text())
            return gateways.enter_context(Gateway(cluster, tls, host, **options))

        yield start


@pytest.fixture
def gateway(open_gateway):
    return open_gateway()


@pytest.fixture(autouse=True)
def secrets(gateway):
    with Secrets() as watched:
        watched.add_login(gateway.url(""))
        yield watched


@pytest.fixture
def flags(gateway, hdfs, ca_file):
    return ["--webhdfs", gateway.url(f"/webhdfs/v1{hdfs.path}"), "--ca-file", ca_file]


@pytest.mark.slow
def test_an_import_and_its_replacement(serve, flags, gateway, hive, published):
    service = serve(*flags, "--hive", gateway.url("/hive"), "--hive-database", hive.name)
    for name in ("Old", "New"):
        street = synthetic.street(2, name=name)
        service.load(pbf.extract(street))
        assert published().places() == oracle.places_of(street)
    assert names(Engine(service, "hive").near(47, 9)) == ["New 0", "New 1"]


def test_check_passes_with_beelines_url(waypost, flags, gateway):
    url = f"jdbc:hive2://{gateway.address}/;ssl=true;transportMode=http;httpPath={BASE[1:]}/hive"
    login = f"user={USER};password={quote(PASSWORD)}"
    checkup = Checkup(waypost, *flags, "--hive", f"{url};{login}")
    assert checkup.passed("webhdfs") >= {"TLS", "log in", "write", "read"}, checkup.text
    assert checkup.passed("hive") >= {"TLS", "log in", "query"}, checkup.text


def test_a_wrong_password_is_named(waypost, flags, gateway, hdfs, secrets):
    url = gateway.url(f"/webhdfs/v1{hdfs.path}", password="not-the-password")
    secrets.add_login(url)
    assert "password" in Checkup(waypost, *flags, "--webhdfs", url).failure("webhdfs", "log in")


def test_an_unknown_authority_never_gets_the_password(waypost, gateway, hdfs):
    checkup = Checkup(waypost, "--webhdfs", gateway.url(f"/webhdfs/v1{hdfs.path}"))
    assert_mentions(checkup.failure("webhdfs", "TLS"), "certificate", "--ca-file")
    assert gateway.requests == []


def test_a_redirect_carries_no_password_to_another_host(
    waypost, serve, flags, gateway, open_gateway, sample, secrets, tmp_path
):
    other = gateway.data_gateway = open_gateway(ELSEWHERE, wants_password=False)
    waypost.import_file(sample.path, tmp_path / "elsewhere", *flags)
    assert serve(*flags).count() == len(sample.places)

    assert {request.split()[0] for request in other.requests} == {"PUT", "GET"}
    for request in other.requests:
        assert "authorization:" not in request.lower()
        assert not secrets.leaks(request)


def test_a_redirect_out_of_tls_is_refused(waypost, flags, gateway, open_gateway, sample, data):
    plain = gateway.data_gateway = open_gateway(secure=False)
    result = waypost.run("import", sample.path, *sample.flags, "--data", data, *flags)
    assert result.returncode == 1
    assert plain.address in result.stderr
    assert plain.requests == []
