"""Each way of not getting in is named, by a job and by `waypost check`."""

import json

import pytest

from support.certificates import self_signed
from support.checkup import Checkup, assert_mentions


@pytest.fixture
def assert_named(waypost, sample, data, hdfs):
    def check(flags, step, words, env=None, at_fault=("webhdfs", "hive")):
        result = waypost.run("import", sample.path, *sample.flags, "--data", data, *flags, env=env)
        assert result.returncode == 1, result.stderr
        assert_mentions(result.stderr, *words)
        assert hdfs.current() is None

        checkup = Checkup(waypost, *flags, env=env)
        assert checkup.failed == set(at_fault), checkup.text
        for server in at_fault:
            assert "connect" in checkup.passed(server)
            assert_mentions(checkup.failure(server, step), *words)

    return check


def test_no_ticket(assert_named, kerberos, cluster):
    assert_named(kerberos, "log in", ["Kerberos", "kinit"], cluster.no_credentials())


def test_kerberos_is_not_asked_for(assert_named, servers, trust):
    assert_named([*servers, *trust], "log in", ["--kerberos"])


@pytest.mark.parametrize("server", ["webhdfs", "hive"])
def test_a_cancelled_token(server, assert_named, issue_tokens, delegated, cluster):
    tokens = issue_tokens()
    if server == "hive":
        cluster.cancel_hive_token(tokens["hive"])
    else:
        cluster.cancel_hdfs_token(tokens["hdfs"])
    words = ["delegation token", "waypost token"]
    assert_named(delegated, "log in", words, cluster.no_credentials(), [server])


def test_a_garbled_token(assert_named, issue_tokens, delegated, delegation_file, cluster):
    halves = {server: token[: len(token) // 2] for server, token in issue_tokens().items()}
    delegation_file.write_text(json.dumps(halves))
    words = ["delegation token", "waypost token"]
    assert_named(delegated, "log in", words, cluster.no_credentials())


@pytest.mark.parametrize("trusted", ["the_systems", "another"])
def test_an_unknown_authority(trusted, assert_named, servers, tmp_path):
    trust = ["--ca-file", self_signed(tmp_path)[0]] if trusted == "another" else []
    assert_named([*servers, "--kerberos", *trust], "TLS", ["certificate", "--ca-file"])


@pytest.mark.parametrize("server", ["webhdfs", "hive"])
def test_a_wrong_host_name(server, assert_named, kerberos, hdfs, hive):
    url = {"webhdfs": hdfs.url, "hive": hive.url}[server].replace("localhost", "127.0.0.1")
    flags = [*kerberos, f"--{server}", url]
    assert_named(flags, "TLS", ["certificate", "host name"], at_fault=[server])


def test_a_folder_that_the_user_may_not_write(waypost, trust, cluster, hdfs):
    cluster.ask_hdfs("PUT", f"{hdfs.path}?op=MKDIRS&permission=555")
    checkup = Checkup(waypost, "--webhdfs", hdfs.url, "--kerberos", *trust)
    assert "log in" in checkup.passed("webhdfs")
    assert_mentions(checkup.failure("webhdfs", "write"), "alice", hdfs.path)
