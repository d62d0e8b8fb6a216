"""Fails each file operation of a replacement in turn: once, as a full disk, and as a broken one."""

import shutil
from contextlib import contextmanager

import pytest

from support import editions
from support.disk import BROKEN, CAUSE, FULL, ONCE, disk_lane
from support.editions import Edition
from support.folder import DataFolder
from support.paths import RELEASE_BINARY
from support.program import Program
from support.service import serve_folder
from support.sweep import MISSED, REFUSED, RIGHT, some, sweep
from support.waiting import eventually

OLD, NEW = Edition(0, 3), Edition(1, 8)
NAME = ("--dataset", "sample")
TWO_PARTS = ("--part-rows", 6)
# Retired versions expire at once, so removing one is part of each import.
NO_GRACE = ("--deadline", 0.001)
RELEASE = Program(RELEASE_BINARY)

pytestmark = pytest.mark.parametrize(
    "fault", [ONCE, FULL, BROKEN], ids=["once", "full_disk", "broken_disk"]
)


@pytest.fixture
def sweep_operations(sized, rng, figure):
    def run(lane, operations):
        assert operations > 30, "the library does not see the program's operations"
        steps = some(range(1, operations + 1), sized(plain=4, slow=12, exhaustive=None), rng)
        sweep(steps, lane, figure, lanes=sized(plain=1, slow=1, exhaustive=2))

    return run


def test_sweep_of_an_import(
    fault, waypost, write_file, tmp_path_factory, new_disk, sweep_operations
):
    before = DataFolder(tmp_path_factory.mktemp("before"))
    # Three of these are kept, and the first is retired.
    old_path = write_file(OLD.content(), "old.pbf")
    _, *old_versions = (RELEASE.import_file(old_path, before)["version"] for _ in range(4))
    path = write_file(NEW.content())

    def run_import(data, disk, at):
        shutil.rmtree(data.path, ignore_errors=True)
        shutil.copytree(before.path, data.path)
        disk.forget()
        disk.arm(fault, at)
        return waypost.run(
            "import", path, "--data", data, *NAME, *TWO_PARTS, *NO_GRACE, env=disk.env
        )

    def take(data, disk, at):
        result = run_import(data, disk, at)
        story = f"{disk.struck()}: {result.stderr}"
        if result.returncode == 0:
            assert editions.stored(data, OLD, NEW) == NEW, story
        else:
            assert (result.returncode, bool(CAUSE.search(result.stderr))) == (1, True), story
            # A failure to sync the commit, or to index after it, leaves the new one published.
            editions.stored(data, OLD, NEW)
        if fault == FULL:
            assert data.work_files() == [], story

        kept = [*old_versions, data.current()]
        kept.append(RELEASE.import_file(path, data, *NO_GRACE)["version"])
        assert editions.litter_in_folder(data, kept) == [], story
        return MISSED if not disk.struck() else REFUSED if result.returncode else RIGHT

    data, disk = new_disk()
    assert run_import(data, disk, 0).returncode == 0
    sweep_operations(disk_lane(new_disk, take), disk.heal())


class UploadLane:
    """One service takes all the steps, so it must also get over each of them."""

    def __init__(self, service, data, disk, fault):
        self._service, self._data, self._disk, self._fault = service, data, disk, fault

    def upload(self, at):
        """Returns the reply once its job is over, and how many operations that took."""
        self._old_version = self._service.load(OLD.content())["version"]
        self._disk.forget()
        self._disk.arm(self._fault, at)
        reply = self._service.upload(NEW.content())
        eventually(self._service.is_idle, "the job is over")
        return reply, self._disk.heal()

    def _error_of(self, reply):
        def all_have_ended():
            return not {job["state"] for job in self._service.jobs()} & {"queued", "running"}

        eventually(all_have_ended, f"no job is left hanging by {self._disk.struck()}", 20)
        if reply.status != 202:
            assert reply.status >= 500, reply.body
            return reply.problem(reply.status)
        job = self._service.finish(reply.json(202))
        assert (job["state"], bool(job["error"])) in [("done", False), ("failed", True)]
        return job["error"]

    def __call__(self, at):
        service, data = self._service, self._data
        reply, _ = self.upload(at)
        error, struck = self._error_of(reply), self._disk.struck()
        assert not error or CAUSE.search(error), f"{struck}: {error}"
        possible = [OLD] if reply.status != 202 else [OLD, NEW] if error else [NEW]
        editions.stored(data, *possible)
        editions.served(service, *possible)
        if self._fault == FULL:
            assert data.work_files() == [], struck

        kept = [self._old_version, data.current(), service.load(NEW.content())["version"]]
        assert editions.litter_in_folder(data, kept) == [], struck
        assert service.delete("/datasets/sample").status == 204
        return MISSED if not struck else REFUSED if error else RIGHT


def test_sweep_of_an_upload(fault, waypost, new_disk, sweep_operations):
    @contextmanager
    def lane():
        data, disk = new_disk()
        with serve_folder(waypost, data, *TWO_PARTS, env=disk.env) as service:
            yield UploadLane(service, data, disk, fault)

    with lane() as unharmed:
        reply, operations = unharmed.upload(0)
    assert reply.status == 202
    sweep_operations(lane, operations)
