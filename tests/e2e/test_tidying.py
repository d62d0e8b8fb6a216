"""Only what the store's own records show as retired or abandoned is removed."""

import os
import shutil

import pytest

from support import editions
from support.disk import KILL, Disk
from support.editions import Edition
from support.folder import DataFolder
from support.waiting import eventually

A, B, C = (Edition(number, 10) for number in range(3))
YEAR_S = 365 * 86400


def set_times(folder, seconds):
    for path in [folder, *folder.rglob("*")]:
        os.utime(path, (seconds, seconds))


@pytest.fixture
def service(serve):
    return serve("--deadline", 1, env={"WAYPOST_KEEP_VERSIONS": 2})


def await_tidying(service, data):
    """Returns once every dataset was tidied, by seeing old versions of another one go, twice."""
    versions = [service.load(each.content(), "witness")["version"] for each in (A, B)]
    for edition in (C, A):
        versions.append(service.load(edition.content(), "witness")["version"])
        eventually(lambda: versions[-3] not in data.versions("witness"), "it has tidied")


@pytest.fixture
def backup(waypost, write_file, tmp_path):
    """Another store's version, whose files are a year old."""
    other = DataFolder(tmp_path / "other")
    version = waypost.import_file(write_file(C.content()), other)["version"]
    folder = other.path / "store/sample" / version
    set_times(folder, folder.stat().st_mtime - YEAR_S)
    return folder


@pytest.mark.slow
def test_a_backup_is_left_alone_while_it_is_copied_back(backup, service, data):
    target = data.path / "store/sample" / backup.name
    shutil.copytree(backup / "data", target / "data")
    await_tidying(service, data)
    shutil.copy2(backup / "manifest.json", target)
    await_tidying(service, data)
    shutil.copy2(backup.parent / "CURRENT", target.parent)
    eventually(lambda: "sample" in service.datasets(), "the backup is served")
    assert editions.stored(data, C)


def test_a_backup_from_the_middle_of_a_job_does_not_doom_its_version(
    serve, waypost, write_file, data, tmp_path
):
    waypost.import_file(write_file(A.content()), data)
    disk = Disk(data)
    disk.arm(KILL, 1, "rename */part.parquet")
    service = serve(env=disk.env)
    with data.lease():
        job = service.submit(B.content())
    eventually(lambda: not service.is_running(), "the job stands still")
    service.kill()
    shutil.copytree(data.path / "store", tmp_path / "backup")

    service = serve("--deadline", 1, "--keep-versions", 2)
    version = service.finish(job)["version"]
    service.stop()
    shutil.copytree(tmp_path / "backup", data.path / "store", dirs_exist_ok=True)
    service = serve("--deadline", 1, "--keep-versions", 2)
    await_tidying(service, data)
    assert editions.which(data.names_in(version), B)
    assert version in [entry["version"] for entry in service.versions()]


def test_a_version_that_was_moved_in_outlasts_later_imports(backup, service, data):
    service.load(A.content())
    shutil.move(backup, data.path / "store/sample")
    for edition in (B, A, B):
        service.load(edition.content())
    await_tidying(service, data)
    assert editions.which(data.names_in(backup.name), C)


def test_newer_versions_stay_when_current_is_set_back(service, data):
    a, b = (service.load(each.content())["version"] for each in (A, B))
    (data.path / "store/sample/CURRENT").write_text(f"{a}\n")
    await_tidying(service, data)
    assert editions.which(data.names_in(a), A)
    assert editions.which(data.names_in(b), B)
    assert service.datasets()["sample"]["version"] == a


def test_a_retired_version_that_is_made_current_by_hand_stays(serve, service, data):
    service.stop()
    slow = serve("--keep-versions", 2)
    a, _, _ = (slow.load(each.content())["version"] for each in (A, B, C))
    slow.stop()
    (data.path / "store/sample/CURRENT").write_text(f"{a}\n")
    await_tidying(serve("--deadline", 1, "--keep-versions", 2), data)
    assert editions.stored(data, A)


@pytest.mark.parametrize("damage", [b"", b"{", b'{"versions": [{"version": ".."}]}'])
def test_a_damaged_record_allows_no_removal(damage, waypost, write_file, data):
    path, flags = write_file(A.content()), ("--deadline", 0.001, "--keep-versions", 2)
    before = {waypost.import_file(path, data, *flags)["version"] for _ in range(3)}
    (data.path / "store/sample/history.json").write_bytes(damage)
    before.add(waypost.import_file(path, data, *flags)["version"])
    assert data.versions() == before


@pytest.mark.parametrize("shift_s", [-YEAR_S, YEAR_S])
def test_file_times_decide_nothing_and_a_removal_is_logged(shift_s, service, data):
    a, b = (service.load(each.content())["version"] for each in (A, B))
    folder = data.path / "store/sample"
    set_times(folder / b, folder.stat().st_mtime + shift_s)
    set_times(folder / a, folder.stat().st_mtime - shift_s)
    c = service.load(C.content())["version"]
    line = f"removed the retired version {a} of sample"
    eventually(lambda: line in service.log(), "the removal is logged")
    assert data.versions() == {b, c}


def test_an_accepted_upload_runs_after_the_clock_went_backwards(serve, waypost, write_file, data):
    """The published version is made to look as a clock that was years ahead would have left it."""
    version = waypost.import_file(write_file(A.content()), data)["version"]
    folder, ahead = data.path / "store/sample", "2099" + version[4:]
    (folder / version).rename(folder / ahead)
    for record in folder.glob("*"):
        if record.is_file():
            record.write_text(record.read_text().replace(version, ahead))
    set_times(folder, folder.stat().st_mtime + 60 * YEAR_S)

    service = serve()
    with data.lease():
        job = service.submit(B.content())
        service.kill()
    service = serve()
    assert service.finish(job)["state"] == "done"
    assert editions.served(service, B)
