"""Fails each call of a small job in turn: refused once, refused for good, and its reply lost."""

import json
import tempfile
import time
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import pytest

from support import editions
from support.background import Background
from support.call_proxy import CallProxy
from support.client import names
from support.folder import DataFolder
from support.paths import RELEASE_BINARY
from support.program import Program
from support.redis_server import RedisServer
from support.service import serve_folder
from support.site import Site
from support.sweep import MISSED, REFUSED, RIGHT, some, sweep
from support.waiting import eventually

pytestmark = pytest.mark.slow

RELEASE = Program(RELEASE_BINARY)
# It is also the patience with a dead server, and half of how long a replaced version stays.
DEADLINE_S = 0.5
JOB = ("--part-rows", 6, "--deadline", DEADLINE_S, "--json")
KEEP = 3
SIZE = 8


class Lane(ExitStack):
    """Replaces one dataset again and again, with one server behind `proxy`.

    A subclass gives that proxy, and says how to run a job and how to look at the store.
    """

    def __init__(self):
        super().__init__()
        self._editions = editions.series(SIZE)
        self._versions = []

    def prepare(self):
        """One version more than are kept, so that each later job has an expired one to remove."""
        for _ in range(KEEP + 1):
            self._replace_unharmed()

    def _replace_unharmed(self):
        self._old = next(self._editions)
        result = self.run(self._old, RELEASE)
        assert result.returncode == 0, result.stderr
        self._note_commit()

    def _note_commit(self):
        self._versions.append(self.current())
        self._expiry = time.monotonic() + 2 * DEADLINE_S

    def attempt(self, strike, program):
        new = next(self._editions)
        time.sleep(max(0, self._expiry - time.monotonic()))
        self.proxy.arm(strike)
        return new, self.run(new, program)

    def take(self, strike, program):
        new, result = self.attempt(strike, program)
        struck, failed = self.proxy.has_struck, result.returncode != 0
        self.proxy.arm(None)
        if failed:
            assert struck, result.stderr
            assert result.returncode == 1, result.stderr
            assert self.proxy.address in json.loads(result.stdout)["error"]
        # A job can fail after its commit, as when it never hears of it.
        self._old = self.published(*([self._old, new] if failed else [new]))
        self._note_commit()

        if failed or self.litter(self._versions) or self.is_held():
            self._replace_unharmed()
            # A DataNode may make a cut upload's draft after the clean-up. It goes with its version.
            if strike.kind == "CREATE: 100":
                time.sleep(2 * DEADLINE_S)
                self._replace_unharmed()
            self.published(self._old)
            assert self.litter(self._versions) == [], "the next job leaves these too"
        return MISSED if not struck else REFUSED if failed else RIGHT


class RedisLane(Lane):
    """The store is a folder, which keeps the job short and its idle polls few."""

    def __init__(self, in_halves):
        super().__init__()
        self._in_halves = in_halves
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._data = DataFolder(self._folder / "data")
        self._redis = self.enter_context(RedisServer(self._folder))
        self.proxy = self.enter_context(CallProxy(self._redis.url))

    def run(self, edition, program):
        path = self._folder / "sample.osm.pbf"
        path.write_bytes(edition.content())
        flags = ["--redis", self.proxy.url, "--data", self._data]
        if not self._in_halves:
            return program.run("import", path, *flags, *JOB)
        with Background(program, "drain", *flags, "--deadline", DEADLINE_S) as drain:
            drain.await_output("Waiting for jobs")
            result = program.run("pump", path, *flags, *JOB)
            drain.stop()
        # Or the next drain would take up what this pump could not withdraw.
        self._redis.await_empty()
        return result

    def current(self):
        return self._data.current()

    def published(self, *candidates):
        return editions.stored(self._data, *candidates)

    def litter(self, versions):
        lasting = [key for key in self._redis.client.keys("*") if self._redis.client.ttl(key) == -1]
        return lasting + editions.litter_in_folder(self._data, versions)

    def is_held(self):
        return False


class ClusterLane(Lane):
    def __init__(self, cluster, server):
        super().__init__()
        self.site = site = self.enter_context(Site(cluster, with_hive=server == "hive"))
        if server == "hive":
            self.proxy = self.enter_context(CallProxy(site.hive.url))
            self.flags = [*site.store_flags, "--hive", self.proxy.url]
            return
        namenode = self.enter_context(CallProxy(site.hdfs.url))
        datanode = self.enter_context(CallProxy(site.hdfs.upload_url("unused"), "127.0.0.2"))
        namenode.redirect_through(datanode)
        self.proxy = namenode if server == "namenode" else datanode
        self.flags = ["--webhdfs", namenode.url]

    def run(self, edition, program):
        path = self.site.write(edition)
        return program.run("import", path, "--data", self.site.data, *self.flags, *JOB)

    def current(self):
        return self.site.hdfs.current()

    def published(self, *candidates):
        if self.site.hive:
            self.site.viewed(*candidates)
        return self.site.stored(*candidates)

    def litter(self, versions):
        return self.site.litter(versions)

    def is_held(self):
        return bool(self.site.leases())


@pytest.fixture
def choose_strikes(sized, rng):
    def choose(proxy, few):
        possible = proxy.possible_strikes().values()
        assert all(possible), "the proxy saw no call"
        count = sized(slow=few, exhaustive=None)
        steps = [strike for strikes in possible for strike in some(strikes, count, rng)]
        # The steps that only wait then run beside those that work.
        rng.shuffle(steps)
        spares = [strike for strikes in possible for strike in strikes if strike not in steps]
        rng.shuffle(spares)
        return steps, spares

    return choose


@pytest.fixture
def sweep_job(waypost, choose_strikes, sized, figure):
    def run(new_lane, lanes):
        @contextmanager
        def lane():
            with new_lane() as each:
                each.prepare()
                yield lambda strike: each.take(strike, waypost)

        with new_lane() as unharmed:
            unharmed.prepare()
            _, result = unharmed.attempt(None, waypost)
            assert result.returncode == 0, result.stderr
            steps, spares = choose_strikes(unharmed.proxy, few=1)
        sweep(steps, lane, figure, sized(slow=min(lanes, len(steps)), exhaustive=lanes), spares)

    return run


@pytest.mark.parametrize("in_halves", [False, True], ids=["import", "pump_and_drain"])
def test_sweep_of_calls_to_redis(in_halves, sweep_job):
    sweep_job(lambda: RedisLane(in_halves), lanes=12 if in_halves else 4)


@pytest.mark.parametrize(("server", "lanes"), [("namenode", 10), ("datanode", 4), ("hive", 2)])
def test_sweep_of_calls_to_the_cluster(server, lanes, cluster, sweep_job):
    sweep_job(lambda: ClusterLane(cluster, server), lanes)


def test_sweep_of_the_calls_of_a_query(cluster, waypost, choose_strikes, figure):
    """A fetch moves a cursor, so one that is repeated after a lost reply would drop rows."""
    edition = editions.Edition(0, SIZE)

    def ask():
        return service.get("/near", lat=47, lon=9, engine="hive")

    def take(strike):
        proxy.arm(strike)
        reply, struck = ask(), proxy.has_struck
        proxy.arm(None)
        if reply.status == 200:
            editions.which(names(reply.json()), edition)
        else:
            assert reply.status in (502, 503), reply.body
            assert proxy.address in reply.problem(reply.status)
            assert editions.served(service, edition, engine="hive")
        return MISSED if not struck else RIGHT if reply.status == 200 else REFUSED

    with Site(cluster) as site:
        proxy = site.enter_context(CallProxy(site.hive.url))
        flags = [*site.store_flags, "--hive", proxy.url]
        service = site.enter_context(serve_folder(waypost, site.data, *flags))
        service.load(edition.content())
        eventually(lambda: ask().status == 200, "Hive answers")
        proxy.arm(None)
        editions.which(names(ask().json()), edition)
        steps, spares = choose_strikes(proxy, few=2)
        sweep(steps, lambda: nullcontext(take), figure, spares=spares)
