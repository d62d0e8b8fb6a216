"""URLs and flags for servers that are refused before any server is asked."""

import pytest

from support.checkup import Checkup, assert_mentions
from support.ports import free_port
from support.secrecy import Secrets

PASSWORD = "open-sesame"
JDBC = "jdbc:hive2://{dead}/default;user=ann;password={password}"
HTTP_JDBC = JDBC + ";transportMode=http;httpPath=cliservice"


@pytest.fixture(autouse=True)
def secrets():
    with Secrets() as watched:
        watched.add(PASSWORD)
        yield


@pytest.fixture
def dead():
    return f"127.0.0.1:{free_port()}"


@pytest.fixture
def refusal(waypost, dead):
    def run(*flags):
        flags = [str(flag).format(dead=dead, password=PASSWORD) for flag in flags]
        result = waypost.run("check", "--webhdfs", f"http://{dead}/waypost", *flags)
        assert (result.returncode, result.stdout) == (2, ""), result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize(
    ("url", "named"),
    [
        (JDBC, "transportMode"),
        (JDBC + ";transportMode=binary", "transportMode"),
        (HTTP_JDBC + ";sslTrustStore=/a.jks;trustStorePassword={password}", "sslTrustStore"),
        (HTTP_JDBC + ";trustStorePassword={password}", "trustStorePassword"),
        (HTTP_JDBC + ";hive.server2.proxy.user=bob", "hive.server2.proxy.user"),
        (HTTP_JDBC + ";ssl=perhaps", "ssl"),
        (HTTP_JDBC + ";serviceDiscoveryMode=zooKeeperHA", "serviceDiscoveryMode"),
        (HTTP_JDBC + "?tez.queue.name=etl", "tez.queue.name"),
        (JDBC + "?hive.server2.transport.mode=http", "transportMode=http"),
        (HTTP_JDBC + ";SSL=true", "ssl=true"),
        (HTTP_JDBC + "#region={password}", "region"),
    ],
)
def test_a_jdbc_setting_that_cannot_be_honoured_is_named(url, named, refusal):
    assert named in refusal("--hive", url)


@pytest.mark.parametrize(
    ("flag", "url"),
    [
        ("--hive", "zk://ann:{password}@/hiveserver2"),
        ("--hive", "zk://ann:{password}@{dead},127.0.0.1:port/hiveserver2"),
        ("--hive", "thrift://ann:{password}@{dead}"),
        ("--webhdfs", "hdfs://ann:{password}@{dead}/waypost"),
        ("--webhdfs", "http://ann:{password}@{dead}/waypost,ftp://{dead}/waypost"),
        ("--webhdfs", "http://ann:{password}@{dead}/waypost,http://{dead}/elsewhere"),
        ("--webhdfs", "http://ann:{password}@{dead}/waypost,{dead}/waypost"),
        ("--hive", "http://{dead}/cliservice;user=ann;password={password}"),
        ("--hive", "jdbc:hive2://{dead}/;transportMode=http;password=a#{password}=="),
        ("--redis", "redis://ann:{password}@{dead}/first"),
    ],
)
def test_a_bad_url_names_its_flag(flag, url, refusal):
    assert flag in refusal(flag, url)


def test_redis_over_tls_names_the_cure(refusal):
    assert "stunnel" in refusal("--redis", "rediss://ann:{password}@{dead}/0")


@pytest.mark.parametrize("flag", ["--ca-file", "--delegation-file"])
def test_a_missing_file_is_named(flag, waypost, dead, tmp_path):
    result = waypost.run("check", "--webhdfs", f"https://{dead}/waypost", flag, tmp_path / "absent")
    assert result.returncode == 2
    assert_mentions(result.stderr, str(tmp_path / "absent"))


def test_tokens_without_hdfs_are_refused(waypost, data, write_file):
    path = write_file(b'{"hdfs": "abc"}', "tokens.json")
    result = waypost.run("check", "--data", data, "--delegation-file", path)
    assert result.returncode == 2
    assert "--webhdfs" in result.stderr


def test_a_damaged_delegation_file_is_named_but_not_shown(waypost, dead, write_file):
    path = write_file(b'{"hdfs": "%s' % PASSWORD.encode(), "tokens.json")
    result = waypost.run("check", "--webhdfs", f"http://{dead}/waypost", "--delegation-file", path)
    assert result.returncode == 2
    assert_mentions(result.stderr, str(path))


def test_check_names_every_dead_server(waypost):
    addresses = {server: f"127.0.0.1:{free_port()}" for server in ("redis", "webhdfs", "hive")}
    checkup = Checkup(
        waypost,
        *["--redis", f"redis://ann:{PASSWORD}@{addresses['redis']}/3"],
        *["--webhdfs", f"https://ann:{PASSWORD}@{addresses['webhdfs']}/waypost"],
        *["--hive", HTTP_JDBC.format(dead=addresses["hive"], password=PASSWORD)],
    )
    for server, address in addresses.items():
        assert checkup.passed(server) == set()
        assert checkup.failure(server, "connect")
        assert address in checkup.text


def test_check_names_a_dead_zookeeper(waypost, dead):
    flags = ["--webhdfs", f"http://{dead}/waypost", "--hive", f"zk://ann:{PASSWORD}@{dead}/hs2"]
    assert "ZooKeeper" in Checkup(waypost, *flags, "--deadline", 2).failure("hive", "discover")


def test_check_tries_the_folder_when_there_is_no_hdfs(waypost, data, write_file):
    assert Checkup(waypost, "--data", data).passed("folder") >= {"write", "read"}
    assert Checkup(waypost, "--data", write_file(b"", "file") / "data").failed == {"folder"}
