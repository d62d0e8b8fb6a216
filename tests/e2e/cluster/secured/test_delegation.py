"""Delegation tokens in place of Kerberos credentials."""

import json

from support import pbf, synthetic
from support.checkup import Checkup, assert_mentions
from support.client import names
from support.engines import Engine, hive_failure
from support.waiting import eventually

CURE = ("delegation token", "waypost token")


def test_a_drain_with_only_a_delegation_file_publishes(
    issue_tokens, delegated, cluster, start_pump, spawn, redis, data, sample, hdfs, hive, published
):
    issue_tokens()
    flags = [*delegated, "--redis", redis.url, "--data", data]
    drain = spawn("drain", *flags, env=cluster.no_credentials())
    job = json.loads(start_pump().finish())
    drain.stop()

    assert (job["state"], job["version"]) == ("done", hdfs.current())
    assert hdfs.owner("sample/CURRENT") == "alice"
    assert published().places() == sample.places
    assert sorted(hive.run("SELECT id FROM sample")) == [(place.id,) for place in sample.places]


def test_check_passes_with_only_a_delegation_file(waypost, issue_tokens, delegated, cluster):
    issue_tokens()
    checkup = Checkup(waypost, *delegated, env=cluster.no_credentials())
    assert checkup.failed == set(), checkup.text
    assert "write" in checkup.passed("webhdfs")
    assert "query" in checkup.passed("hive")


def test_cancelled_tokens_are_named_and_a_new_file_cures_a_running_service(
    serve, issue_tokens, delegated, cluster, secrets
):
    tokens = issue_tokens()
    service = serve(*delegated, env=cluster.no_credentials())
    service.load(pbf.extract(synthetic.street(1, name="Old")))
    assert names(Engine(service, "hive").near(47, 9)) == ["Old 0"]

    cluster.cancel_hive_token(tokens["hive"])
    header = f"X-Hive-Delegation-Token: {tokens['hive']}"
    status, refusal = cluster.curl(cluster.hive, "--header", header, "--data", "")
    assert status == 401
    assert secrets.leaks(refusal.decode()), "Hive should echo the token, and the watch notice it"
    assert_mentions(hive_failure(service), *CURE)

    cluster.cancel_hdfs_token(tokens["hdfs"])
    new = pbf.extract(synthetic.street(1, name="New"))
    job = service.finish(service.submit(new))
    assert job["state"] == "failed"
    assert_mentions(job["error"], *CURE)
    eventually(lambda: service.get("/readyz").status == 503, "the service is not ready")

    issue_tokens()
    eventually(lambda: service.get("/readyz").status == 200, "the service is ready")
    service.load(new)
    assert names(Engine(service, "hive").near(47, 9)) == ["New 0"]


def test_no_token_is_issued_without_a_ticket(waypost, kerberos, cluster):
    result = waypost.run("token", *kerberos, env=cluster.no_credentials())
    assert (result.returncode, result.stdout) == (1, "")
    assert_mentions(result.stderr, "Kerberos", "kinit")
