"""A kill at any moment leaves one whole version, and the accepted job finishes after a restart."""

import http.client
import os
import shutil
import time
from collections import Counter
from contextlib import suppress

import pytest

from support import editions, power_cut, regions
from support.disk import KILL, Disk, disk_lane
from support.editions import Edition
from support.folder import DataFolder
from support.paths import RELEASE_BINARY
from support.program import Program
from support.service import serve_folder
from support.sweep import MISSED, RIGHT, some, sweep
from support.waiting import eventually

RELEASE = Program(RELEASE_BINARY)
OLD, NEW = Edition(0, 3), Edition(1, 8)
LARGE = Edition(2, 3000)
CUT_OFF = (OSError, http.client.HTTPException)


def test_kills_at_random_moments(serve, data, rng, sized, figure):
    def start():
        return serve("--part-rows", 500, program=RELEASE)

    pair = [Edition(0, 3000), Edition(1, 4000)]
    files = [edition.content() for edition in pair]
    service = start()
    job = service.submit(files[1])
    began = time.monotonic()
    versions = [service.finish(job)["version"]]
    job_s = time.monotonic() - began

    moments = Counter()
    for turn in range(sized(plain=6, slow=20, exhaustive=200)):
        new = pair[turn % 2]
        job = service.submit(files[turn % 2])
        time.sleep(rng.uniform(0, job_s))
        service.kill()
        moments[editions.stored(data, *pair) == new] += 1

        service = start()
        editions.served(service, *pair)
        job = service.finish(job)
        assert job["state"] == "done", job
        assert editions.served(service, *pair) == editions.stored(data, *pair) == new
        versions.append(job["version"])
    eventually(lambda: not data.work_files(), "the dead jobs' files are removed")
    assert editions.litter_in_folder(data, versions) == []
    figure(f"{moments.total()} kills, {moments[False]} of them before the commit")


def test_sweep_of_kills_after_each_file_operation(
    write_file, tmp_path_factory, new_disk, rng, sized, figure
):
    """The trace goes on over the restart, since a power cut may follow a kill."""
    before = DataFolder(tmp_path_factory.mktemp("before"))
    old_version = RELEASE.import_file(write_file(OLD.content()), before)["version"]

    def start(data, disk):
        return serve_folder(RELEASE, data, "--part-rows", 6, env=disk.env)

    def upload_and_die(data, disk, at):
        """Returns the job if it was accepted, and how many operations there were."""
        shutil.rmtree(data.path, ignore_errors=True)
        shutil.copytree(before.path, data.path)
        disk.forget()
        job = None
        with start(data, disk) as service:
            disk.arm(KILL, at)
            with suppress(*CUT_OFF):
                job = service.submit(NEW.content())
                eventually(service.is_idle, "the job is over")
            service.kill()
        return job, disk.heal()

    def take(data, disk, at):
        accepted, _ = upload_and_die(data, disk, at)
        editions.stored(data, OLD, NEW)
        with start(data, disk) as service:
            editions.served(service, OLD, NEW)
            # A job may be in the journal although its 202 never left.
            jobs = [service.finish(job) for job in ([accepted] if accepted else service.jobs())]
            assert [job["error"] for job in jobs if job["state"] != "done"] == [], disk.struck()
            assert editions.served(service, OLD, NEW) == (NEW if jobs else OLD)
            kept = [old_version, data.current()]
            eventually(lambda: not data.work_files(), "the upload is removed")
            assert editions.litter_in_folder(data, kept) == [], disk.struck()
        for job in jobs:
            power_cut.assert_survives(disk.trace(), data, job)
        return RIGHT if disk.struck() else MISSED

    _, operations = upload_and_die(*new_disk(), 0)
    steps = some(range(1, operations + 1), sized(plain=5, slow=20, exhaustive=None), rng)
    sweep(steps, disk_lane(new_disk, take), figure, lanes=sized(plain=1, slow=1, exhaustive=2))


@pytest.fixture
def killed_job(serve, data):
    """Uploads LARGE over OLD, and has the service die after the Nth operation of that pattern."""

    def kill_after(pattern, at=1):
        disk = Disk(data)
        service = serve("--part-rows", 500, env=disk.env)
        service.load(OLD.content())
        with data.lease():
            job = service.submit(LARGE.content())
            disk.arm(KILL, at, pattern)
        eventually(lambda: not service.is_running(), "the service dies")
        service.kill()
        return job

    return kill_after


def identities(paths):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def unpublished_parts(data):
    (version,) = data.versions() - {data.current()}
    return sorted(data.path.glob(f"store/sample/{version}/data/*/part.parquet"))


def test_parts_in_the_store_are_not_written_again(killed_job, serve, data):
    job = killed_job("rename */part.parquet", 3)
    written = identities(unpublished_parts(data))
    assert len(written) >= 3

    assert serve("--part-rows", 500).finish(job)["state"] == "done"
    assert editions.stored(data, LARGE)
    assert written.items() <= identities(data.parts().values()).items()


def test_a_half_written_index_is_not_kept(killed_job, serve, data):
    job = killed_job("write */index/*/.draft-*")
    assert list(data.path.glob("index/sample/*/.draft-*"))

    assert serve("--part-rows", 500).finish(job)["state"] == "done"
    assert list(data.path.glob("index/sample/*/.draft-*")) == []


@pytest.mark.parametrize("change", ["a_part_is_damaged", "parts_are_larger"])
def test_parts_that_no_longer_fit_are_not_kept(change, killed_job, serve, data):
    job = killed_job("rename */manifest.json")
    if change == "a_part_is_damaged":
        part = unpublished_parts(data)[0]
        part.write_bytes(part.read_bytes()[::-1])

    service = serve("--part-rows", 2000 if change == "parts_are_larger" else 500)
    assert service.finish(job)["state"] == "done"
    # Whoever reads the folder, as Hive does, would take a part too many for more rows.
    assert editions.stored(data, LARGE)
    assert editions.served(service, LARGE)


def test_a_job_killed_after_its_commit_just_ends(killed_job, serve, data):
    job = killed_job("rename */CURRENT")
    assert editions.stored(data, LARGE)
    version, files = data.current(), identities(data.parts().values())

    service = serve("--part-rows", 500)
    job = service.finish(job)
    assert (job["state"], job["version"], job["counts"]["places"]) == ("done", version, LARGE.size)
    assert identities(data.parts().values()) == files
    assert editions.served(service, LARGE)


def test_a_job_that_keeps_killing_the_service_is_given_up(killed_job, serve, data):
    job, disk = killed_job("rename */part.parquet"), Disk(data)
    for _ in range(9):
        with data.lease():
            service = serve(env=disk.env, program=RELEASE)
            disk.arm(KILL, 1, "rename */index/*")
        eventually(lambda service=service: not service.is_running(), "the service dies")
        service.kill()
        disk.heal()

    service = serve()
    assert "died 10 times" in service.finish(job)["error"]
    assert editions.served(service, OLD)


def test_a_removal_that_was_cut_short_can_be_repeated(service, serve, data):
    service.load(OLD.content())
    service.stop()
    (data.path / "store/sample/CURRENT").unlink()
    (data.path / "store/strangers/file").mkdir(parents=True)

    service = serve()
    assert service.delete("/datasets/sample").status == 204
    assert [*data.path.glob("store/sample"), *data.path.glob("index/sample")] == []
    assert service.delete("/datasets/strangers").status == 404


def test_a_dead_draft_of_regions_is_removed(service, data):
    dead, live = (data.path / "store/_regions" / name for name in (".draft-1", ".draft-2"))
    dead.parent.mkdir(parents=True)
    dead.touch()
    live.touch()
    os.utime(dead, (0, 1))
    service.put_regions(regions.geojson(regions.ZONES)).json()
    assert (dead.exists(), live.exists()) == (False, True)


def test_the_next_import_removes_what_a_killed_one_left(waypost, write_file, data):
    path, disk = write_file(LARGE.content()), Disk(data)
    disk.arm(KILL, 2, "rename */part.parquet")
    killed = waypost.run("import", path, "--data", data, "--part-rows", 500, env=disk.env)
    assert killed.returncode < 0
    assert editions.litter_in_folder(data, [])

    version = waypost.import_file(path, data)["version"]
    assert editions.litter_in_folder(data, [version]) == []


def test_all_that_a_202_or_a_commit_rests_on_is_synced(serve, data):
    disk = Disk(data)
    service = serve("--part-rows", 500, env=disk.env)
    for edition in (LARGE, NEW):
        job = service.load(edition.content(), force="true")
        checked = power_cut.assert_survives(disk.trace(), data, job)
        assert checked.keys() >= {"accepted", "committed", "ended"}
        disk.forget()
