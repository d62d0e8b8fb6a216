"""Kills of serve, pump and drain on the real servers."""

import json
import random
import re
import time
from functools import partial

import pytest

from support import editions
from support.background import Background
from support.call_proxy import CallProxy
from support.editions import Edition
from support.paths import RELEASE_BINARY
from support.program import Program
from support.proxy import Fault, Proxy
from support.service import serve_folder
from support.site import Site
from support.sweep import side_by_side
from support.waiting import eventually

pytestmark = pytest.mark.slow

RELEASE = Program(RELEASE_BINARY)
SIZE = 2000
PARTS = ("--part-rows", 400)
# A retired version stays twice as long.
DEADLINE = ("--deadline", 5)


class Processes:
    """Starts them on a site, which ends them."""

    def __init__(self, site):
        self.site = site
        self._common = ["--redis", site.redis.url, *DEADLINE]

    def serve(self, *flags):
        flags = [*self._common, *self.site.store_flags, *PARTS, *flags]
        return self.site.enter_context(serve_folder(RELEASE, self.site.data, *flags))

    def _spawn(self, command, *flags):
        flags = [*self._common, "--data", self.site.folder / command, *flags]
        return self.site.enter_context(Background(RELEASE, command, *flags))

    def drain(self, *flags):
        drain = self._spawn("drain", *self.site.store_flags, *flags)
        drain.await_output("Waiting for jobs")
        return drain

    def pump(self, edition):
        return self._spawn("pump", self.site.write(edition), *PARTS, "--json")

    def run_import(self, edition, *flags):
        flags = [*self.site.store_flags, *PARTS, *flags]
        return self._spawn("import", self.site.write(edition), *flags)


class ServeJob:
    """A job of `serve`, which finishes it after a restart."""

    def __init__(self, processes):
        self._processes = processes
        self.service = processes.serve()

    def begin(self, edition):
        self._job = self.service.submit(edition.content())

    def kill(self):
        self.service.kill()

    def restart(self, *flags):
        self.service = self._processes.serve(*flags)

    def finish(self):
        return self.service.finish(self._job)


class HalvesJob:
    """A job of `pump` and `drain`, beside a service that only follows the store."""

    def __init__(self, processes):
        self._processes = processes
        self.service = processes.serve()
        self._drain = processes.drain()

    def begin(self, edition):
        self._edition, self._pump = edition, self._processes.pump(edition)

    def finish(self):
        return json.loads(self._pump.finish())


class PumpJob(HalvesJob):
    def kill(self):
        self._pump.kill()

    def restart(self):
        self.begin(self._edition)


class DrainJob(HalvesJob):
    def kill(self):
        self._drain.kill()

    def restart(self, *flags):
        self._drain = self._processes.drain(*flags)


def assert_finishes(job, site, old, new):
    ended = job.finish()
    assert (ended["state"], ended["counts"]["places"]) == ("done", new.size), ended
    assert site.stored(new) == site.viewed(new)
    eventually(lambda: editions.served(job.service, old, new) == new, "the new version is served")
    return ended["version"]


def kill_again_and_again(cluster, kind, kills, rng):
    """Returns how many of the kills came before the commit."""
    with Site(cluster) as site:
        job, series, early = kind(Processes(site)), editions.series(SIZE), 0
        versions = []
        # The first job is slower than the rest, so the second is the one to time.
        for _ in range(2):
            began = time.monotonic()
            job.begin(old := next(series))
            versions.append(job.finish()["version"])
            job_s = time.monotonic() - began
        last = versions[-1]
        eventually(lambda: job.service.datasets()["sample"]["version"] == last, "it is served")

        for _ in range(kills):
            job.begin(new := next(series))
            time.sleep(rng.uniform(0, job_s))
            job.kill()
            early += site.stored(old, new) == old
            site.viewed(old, new)
            job.restart()
            editions.served(job.service, old, new)
            versions.append(assert_finishes(job, site, old, new))
            old = new
        kept = [entry["version"] for entry in job.service.versions()]
        assert (len(kept), kept[0]) == (3, versions[-1])
        site.await_only(*kept)
        assert list(site.folder.glob("*/work/*")) == []
        return early


def test_kills_spread_over_serve_pump_and_drain(cluster, rng, sized, figure):
    """Side by side, since most of the time goes in waiting for a dead process's lease to lapse."""
    kills = sized(slow=(1, 1, 1), exhaustive=(7, 6, 7))
    runs = [
        partial(kill_again_and_again, cluster, kind, count, random.Random(rng.random()))
        for kind, count in zip((ServeJob, PumpJob, DrainJob), kills, strict=True)
    ]
    figure(f"{sum(kills)} kills, {sum(side_by_side(*runs))} of them before the commit")


def through_datanode_proxy(site, kind):
    """Returns a proxy of that kind for the DataNode, and the flag that leads to it."""
    datanode = site.enter_context(kind(site.hdfs.upload_url("unused")))
    namenode = site.enter_context(Proxy(site.hdfs.url))
    namenode.redirect_through(datanode)
    return datanode, ("--webhdfs", namenode.url)


def cells(paths):
    return {match[1] for path in paths if (match := re.search(r"cell(?:=|%3D)(\w+)", path))}


@pytest.mark.parametrize("kind", [ServeJob, DrainJob], ids=["serve", "drain"])
def test_parts_in_hdfs_are_not_sent_again(kind, cluster):
    def stored_cells():
        return cells(path for path in site.hdfs.files() if path.endswith("/part.parquet"))

    edition = Edition(0, SIZE)
    with Site(cluster, with_hive=False) as site:
        stalling, flag = through_datanode_proxy(site, Proxy)
        stall = stalling.inject(Fault(b"/data/cell", spare=2))
        job = kind(Processes(site))
        job.kill()
        job.restart(*flag)
        job.begin(edition)
        stall.await_strike()
        eventually(lambda: len(stored_cells()) == 2, "two parts are in HDFS")
        job.kill()
        before = stored_cells()

        watching, flag = through_datanode_proxy(site, CallProxy)
        job.restart(*flag)
        ended = job.finish()
        assert ended["state"] == "done", ended
        assert site.stored(edition)
        sent = cells(line for line in watching.request_lines if "op=CREATE" in line)
        assert sent == stored_cells() - before
        assert site.litter([ended["version"]]) == []


def test_what_a_dead_job_left_goes_from_every_server(cluster):
    """It dies with its parts stored and its table made, and is never run again."""
    with Site(cluster) as site:
        processes = Processes(site)
        stalling, flag = through_datanode_proxy(site, Proxy)
        stall = stalling.inject(Fault(b'"attribution"'))
        dead = processes.run_import(Edition(0, SIZE), *flag)
        stall.await_strike()
        dead.kill()
        stalling.down = True
        assert site.hdfs.versions()
        assert site.hive.tables()
        assert site.redis.client.keys()

        service = processes.serve()
        site.await_only()
        assert service.datasets() == {}
