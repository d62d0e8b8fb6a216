"""Finding HiveServer2 through a real ZooKeeper, where a real one has listed itself."""

import pytest

from support import pbf, synthetic
from support.checkup import Checkup
from support.client import names
from support.engines import Engine
from support.ports import free_port
from support.zookeeper import Registry

JDBC = "jdbc:hive2://{}/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=hiveserver2"


@pytest.fixture
def registry(cluster):
    with Registry(cluster.zookeeper) as registry:
        yield registry


@pytest.fixture
def live(registry):
    (entry,) = registry.entries("hiveserver2")
    return entry


def test_every_query_is_answered_beside_a_dead_server(serve, kerberos, registry, live):
    dead = registry.add_dead_twin("hiveserver2", live)
    with serve(*kerberos, "--hive", f"zk://{registry.address}/hiveserver2") as service:
        service.load(pbf.extract(synthetic.street(3)))

    # Each start chooses anew, so that the dead one is all but sure to be drawn.
    quorum = f"127.0.0.1:{free_port()},{registry.address}"
    for url in [f"zk://{quorum}/hiveserver2", JDBC.format(registry.address)] * 3:
        with serve(*kerberos, "--hive", url) as service:
            for i in range(3):
                page = Engine(service, "hive").near(47 + i / 1000, 9, limit=1)
                assert names(page) == [f"Cafe {i}"], url
            assert dead not in service.log()


def test_check_warns_of_the_dead_server(waypost, kerberos, registry, live):
    dead = registry.add_dead_twin("hiveserver2", live)
    checkup = Checkup(waypost, *kerberos, "--hive", f"zk://{registry.address}/hiveserver2")
    assert checkup.failed == set(), checkup.text
    assert checkup.passed("hive") >= {"discover", "connect", "TLS", "log in", "query"}
    (warning,) = checkup.warnings()
    assert dead in warning


def test_a_server_that_is_listed_later_is_found(serve, waypost, kerberos, registry, live):
    dead = registry.add_dead_twin("later", live)
    flags = [*kerberos, "--hive", f"zk://{registry.address}/later"]
    checkup = Checkup(waypost, *flags)
    assert checkup.failed == {"hive"}
    assert dead in checkup.text
    service = serve(*flags, await_ready=False)
    assert service.get("/readyz").problem(503)

    registry.add("later", live)
    service.load(pbf.extract(synthetic.street(1)))
    assert names(Engine(service, "hive").near(47, 9)) == ["Cafe 0"]


def test_a_wrong_namespace_is_named(waypost, kerberos, registry):
    checkup = Checkup(waypost, *kerberos, "--hive", f"zk://{registry.address}/misspelt")
    assert "misspelt" in checkup.failure("hive", "discover")
