"""Fixtures on Kerberos and TLS. These tests exist only inside `docker/cluster --secured`."""

import json
import os
import secrets as random_text

import pytest

from support.ageing import AgeingServices
from support.secrecy import Secrets
from support.secured import SecuredCluster, SecuredDatabase, SecuredFolder

if "CLUSTER_CA_FILE" not in os.environ:
    collect_ignore_glob = ["test_*"]


@pytest.fixture(scope="session")
def running_cluster():
    """A cluster that let anyone in would pass most of these tests, so that is ruled out first."""
    cluster = SecuredCluster()
    for origin in cluster.namenodes.values():
        assert cluster.curl(f"{origin}/webhdfs/v1/?op=LISTSTATUS&user.name=alice")[0] == 401
    assert cluster.curl(cluster.hive, "--user", "alice:guess", "--data", "")[0] == 401
    return cluster


@pytest.fixture(scope="session")
def aged(waypost, running_cluster, tmp_path_factory):
    with AgeingServices(waypost, running_cluster, tmp_path_factory.mktemp("aged")) as services:
        yield services


@pytest.fixture(scope="session", autouse=True)
def start_ageing_early(request):
    if any("aged" in item.fixturenames for item in request.session.items):
        request.getfixturevalue("aged")


@pytest.fixture(autouse=True)
def secrets():
    with Secrets() as watched:
        yield watched


@pytest.fixture
def hdfs(cluster):
    return SecuredFolder(cluster, f"/waypost_{random_text.token_hex(6)}")


@pytest.fixture
def hive(cluster):
    return SecuredDatabase(cluster, f"test_{random_text.token_hex(6)}")


@pytest.fixture
def servers(hdfs, hive):
    """The flags that name the servers, without those that let a client in."""
    return ["--webhdfs", hdfs.url, "--hive", hive.url, "--hive-database", hive.name]


@pytest.fixture
def trust(cluster):
    return ["--ca-file", cluster.ca_file]


@pytest.fixture
def kerberos(servers, trust):
    return [*servers, *trust, "--kerberos"]


@pytest.fixture
def delegation_file(tmp_path):
    return tmp_path / "tokens.json"


@pytest.fixture
def issue_tokens(waypost, kerberos, delegation_file, secrets):
    """Puts new tokens into the delegation file, and returns them."""

    def issue():
        result = waypost.run("token", *kerberos)
        assert result.returncode == 0, result.stderr
        tokens = json.loads(result.stdout)
        assert tokens.keys() == {"hdfs", "hive"}
        secrets.add(*tokens.values())
        draft = delegation_file.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(result.stdout)
        draft.replace(delegation_file)
        return tokens

    return issue


@pytest.fixture
def delegated(servers, trust, delegation_file):
    return [*servers, *trust, "--delegation-file", delegation_file]
