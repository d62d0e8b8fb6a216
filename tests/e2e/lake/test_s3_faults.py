"""Writers to S3 that are refused, never answered, killed or paused, at each of their requests."""

import itertools
import os
import re
import signal
import threading
from contextlib import suppress
from http.client import HTTPException

import pytest

from support import editions, s3
from support.background import Background
from support.changing import TABLE, Ledger
from support.sweep import MISSED, REFUSED, RIGHT, some
from support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.slow

FAULTS = ("refused once", "refused for good", "reply lost")


def is_own_work(request):
    """A service's polls would make the numbers of a job's requests vary."""
    return request.command != "GET"


class Strike:
    """Calls `act` for the request with this number among those that count."""

    def __init__(self, number, act, counts=lambda _: True):
        self._numbers, self._number, self._act, self._counts = (
            itertools.count(),
            number,
            act,
            counts,
        )
        self.has_struck = False

    def __call__(self, request):
        if not self._counts(request) or next(self._numbers) != self._number:
            return None
        self.has_struck = True
        return self._act(request)


def fail(gateway, fault):
    def act(request):
        if fault == "reply lost":
            request.forward()
            return gateway.HANG_UP
        if fault == "refused for good":
            gateway.answer = lambda _: s3.error(503, "SlowDown")
        return s3.error(500, "InternalError")

    return act


def forget_leases(bucket):
    """Spares the test the 15 seconds after which they lapse."""
    for path in bucket.leases():
        bucket.write(path, b"")


def test_sweep_of_an_imports_requests(
    waypost, bucket, gateway, serve_s3, data, write_file, rng, sized, figure
):
    def load(edition):
        flags = ["--s3", bucket.url, "--data", data, "--part-rows", 6, "--deadline", 1]
        return waypost.run("import", write_file(edition.content()), *flags, env=bucket.env(gateway))

    def published(*candidates):
        with serve_s3(env=bucket.env()) as reader:
            return editions.served(reader, *candidates)

    series, outcomes = editions.series(8), []
    for old in itertools.islice(series, 4):
        gateway.requests.clear()
        assert load(old).returncode == 0
    steps = [*itertools.product(FAULTS, range(len(gateway.requests)))]
    for fault, number in some(steps, sized(plain=5, slow=10, exhaustive=None), rng):
        strike = gateway.answer = Strike(number, fail(gateway, fault))
        result = load(new := next(series))
        gateway.heal()
        assert result.returncode == 0 or (fault, "s3://" in result.stderr) == (FAULTS[1], True), (
            result
        )
        old = published(*([old, new] if result.returncode else [new]))
        outcomes.append(
            MISSED if not strike.has_struck else REFUSED if result.returncode else RIGHT
        )
        forget_leases(bucket)
    figure({outcome: outcomes.count(outcome) for outcome in set(outcomes)})
    assert outcomes.count(MISSED) < len(outcomes) / 2
    assert (
        waypost.run("check", "--s3", bucket.url, "--data", data, env=bucket.env()).returncode == 0
    )


def test_sweep_of_an_edits_and_a_checkpoints_requests(serve_s3, gateway, rng, sized):
    service, ledger = serve_s3("--deadline", 3), Ledger()
    service.load(TABLE, key="code")
    steps = [*itertools.product(("refused once", "reply lost"), range(40))]
    for fault, number in some(steps, sized(plain=4, slow=8, exhaustive=None), rng):
        gateway.answer = Strike(number, fail(gateway, fault), is_own_work)
        assert ledger.edit(service) is None
        service.checkpoint()
    gateway.heal()
    ledger.check(serve_s3())


def has_ended(service, job):
    with suppress(OSError, HTTPException):
        return service.get(f"/jobs/{job['id']}").json()["state"] == "done"
    return False


def test_a_killed_service_loses_nothing_and_finishes_its_job(serve_s3, bucket, gateway, rng, sized):
    series = editions.series(8)
    service = serve_s3("--part-rows", 3, name="own")
    service.load(next(series).content())
    gateway.requests.clear()
    service.load((old := next(series)).content())
    writes = [request for request in gateway.requests if not request.startswith("GET")]
    commit = max(i for i, request in enumerate(writes) if "history.json" in request)
    for number in some(range(commit), sized(plain=2, slow=5, exhaustive=None), rng):
        struck, accepted = threading.Event(), threading.Event()

        def kill(request, service=service, struck=struck, accepted=accepted):
            accepted.wait(PATIENCE_S)
            service.kill()
            request.forward()
            struck.set()
            return gateway.HANG_UP

        gateway.answer = Strike(number, kill, is_own_work)
        job = service.submit((new := next(series)).content())
        accepted.set()
        # Tidying in the background can change how many requests there are.
        eventually(lambda e=struck, s=service, j=job: e.is_set() or has_ended(s, j), "it is killed")
        service.kill()
        gateway.heal()
        with serve_s3() as reader:
            editions.served(reader, old, new)
        service = serve_s3("--part-rows", 3, name="own")
        assert service.finish(job)["state"] == "done"
        old = editions.served(service, new)
        forget_leases(bucket)


def test_a_writer_that_was_stopped_while_another_committed_publishes_nothing(
    waypost, bucket, gateway, serve_s3, write_file, tmp_path
):
    """It is stopped with its commit on the way, and the rollback makes CURRENT what it last saw."""
    first, stale, later = itertools.islice(editions.series(8), 3)
    service = serve_s3(env=bucket.env())
    service.load(first.content())
    stopped, over = threading.Event(), threading.Event()

    def hold(request):
        if request.command == "POST" and re.search(r"CURRENT\?uploadId", request.path):
            gateway.heal()
            os.kill(writer.pid, signal.SIGSTOP)
            stopped.set()
            over.wait(PATIENCE_S)

    gateway.answer = hold
    flags = ["--dataset", "sample", "--s3", bucket.url, "--data", tmp_path / "stale"]
    path = write_file(stale.content())
    with Background(waypost, "import", path, *flags, env=bucket.env(gateway)) as writer:
        assert stopped.wait(PATIENCE_S)
        service.load(later.content())
        version = service.roll_back().json()["version"]
        over.set()
        os.kill(writer.pid, signal.SIGCONT)
        writer.finish(1)
        assert "lost its lease" in writer.log()
    assert (bucket.current(), len(service.versions())) == (version, 2)
    assert editions.served(serve_s3(), first)
    eventually(lambda: not bucket.leases(), "no lease is left")
