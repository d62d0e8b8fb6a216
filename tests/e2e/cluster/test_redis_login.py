"""Redis with a user, a password and a database number."""

from urllib.parse import quote

import pytest

from support.checkup import Checkup, assert_mentions
from support.secrecy import Secrets
from support.waiting import eventually

PASSWORD = "s3cret with/@:%,"
WRONG_PASSWORD = "not-the-password"


@pytest.fixture(autouse=True)
def secrets():
    with Secrets() as watched:
        watched.add(PASSWORD, WRONG_PASSWORD)
        yield


@pytest.fixture
def url(redis):
    """The test's own connection is already open, and so stays logged in."""
    rules = ["on", f">{PASSWORD}", "~waypost:*"]
    redis.client.execute_command("ACL SETUSER", "ann", *rules, "+@all", "-@dangerous")
    redis.client.execute_command("ACL SETUSER", "reader", *rules, "+@read", "+@connection")
    redis.client.config_set("requirepass", "of the default user")

    def make(user="ann", password=PASSWORD, database=5):
        return f"redis://{user}:{quote(password, safe='')}@{redis.address}/{database}"

    return make


def test_a_job_stays_in_its_database_and_its_keys(url, redis, spawn, sample, data):
    pump = spawn("pump", sample.path, "--redis", url(), *sample.flags)
    assert eventually(lambda: redis.client.info("keyspace"), "the job is offered").keys() == {"db5"}
    # A new connection must log in and choose the database again.
    assert redis.client.client_kill_filter(user="ann") > 0
    drain = spawn("drain", "--redis", url(), "--data", data)
    pump.finish()
    drain.stop()

    assert data.places() == sample.places
    assert redis.client.acl_log() == []


def test_a_password_needs_no_user(url, redis, waypost, sample, data):
    redis.client.config_set("requirepass", PASSWORD)
    waypost.import_file(sample.path, data, "--redis", url(user=""))
    assert data.places() == sample.places


def test_a_wrong_password_fails_a_job_by_name(url, redis, waypost, sample):
    result = waypost.run("pump", sample.path, "--redis", url(password=WRONG_PASSWORD))
    assert result.returncode == 1
    assert_mentions(result.stderr, redis.address, "password")


def test_check_tells_the_faults_apart(url, redis, waypost, data):
    def check(url):
        return Checkup(waypost, "--redis", url, "--data", data)

    assert check(url()).passed("redis") >= {"connect", "log in", "write", "read"}
    assert redis.client.info("keyspace") == {}
    assert "password" in check(url(password=WRONG_PASSWORD)).failure("redis", "log in")
    assert "password" in check(redis.url).failure("redis", "log in")
    assert "password" in check(f"redis://ann@{redis.address}").failure("redis", "log in")
    assert "database" in check(url(database=99)).failure("redis", "log in")
    assert "permission" in check(url(user="reader")).failure("redis", "write")
