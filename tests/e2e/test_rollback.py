"""Versions are kept, listed, verified and rolled back to."""

import shutil
import time

import pytest

from support import editions
from support.checkup import Checkup
from support.editions import Edition
from support.waiting import eventually

A, B, C, D, E = (Edition(number, 10) for number in range(5))
NO_GRACE = ("--deadline", 0.001)


def load_each(service, *files):
    return [service.load(edition.content())["version"] for edition in files]


def listed(service):
    return [(entry["version"], entry["current"]) for entry in service.versions()]


def first_part(data, version):
    return next(data.path.glob(f"store/sample/{version}/data/*/part.parquet"))


def test_the_last_three_versions_are_kept_and_listed(serve, data):
    service = serve("--deadline", 2)
    _, b, c, d = load_each(service, A, B, C, D)
    assert listed(service) == [(d, True), (c, False), (b, False)]
    newest = service.versions()[0]
    assert (newest["places"], newest["source"]) == (10, "upload")
    assert newest["created"].endswith("Z")
    assert service.get("/datasets/sample/versions", f="csv").csv()[1][0] == d
    eventually(lambda: data.versions() == {b, c, d}, "the fourth is removed")


def test_the_replaced_version_is_kept_whatever_the_flag_says(waypost, write_file, data):
    flags = (*NO_GRACE, "--keep-versions", 1)
    paths = [write_file(each.content(), f"{each.number}.pbf") for each in (A, B, C, D)]
    a, _, c, d = (waypost.import_file(path, data, *flags)["version"] for path in paths)
    assert a not in data.versions()
    assert {c, d} <= data.versions()
    assert waypost.run("rollback", "sample", "--data", data).returncode == 0
    assert editions.stored(data, C)


def test_an_import_keeps_as_many_versions_as_the_service_was_told(serve, waypost, write_file, data):
    service = serve("--keep-versions", 10)
    load_each(service, A, B, C, D)
    waypost.import_file(write_file(E.content()), data)
    assert len(service.versions()) == 5


def test_a_rollback_after_a_restore_does_not_go_forward(service, data, tmp_path):
    (a,) = load_each(service, A)
    shutil.copytree(data.path / "store", tmp_path / "backup")
    # Only their ids tell the order of versions that are not on record, and those count seconds.
    time.sleep(1)
    (b,) = load_each(service, B)
    shutil.copytree(tmp_path / "backup", data.path / "store", dirs_exist_ok=True)
    assert listed(service) == [(b, False), (a, True)]
    assert service.roll_back().problem(409)
    assert service.roll_back(b).json()["version"] == b
    assert service.roll_back().json()["version"] == a


def test_a_rollback_is_served_at_once_and_removes_nothing(service, data):
    a, b, c = load_each(service, A, B, C)
    for wanted, version, edition in [(None, b, B), (None, a, A), (c, c, C), (c, c, C)]:
        assert service.roll_back(wanted).json()["version"] == version
        assert editions.served(service, edition) == editions.stored(data, edition)
        assert listed(service) == [(each, each == version) for each in (c, b, a)]
    assert data.versions() == {a, b, c}


def test_a_second_mistake_leads_back_to_the_good_version(serve):
    service = serve("--keep-versions", 2)
    good, _ = load_each(service, A, B)
    for mistake in (C, D, E):
        assert service.roll_back().json()["version"] == good
        service.load(mistake.content())
    assert service.roll_back().json()["version"] == good
    assert editions.served(service, A)


def test_one_command_undoes_a_forced_mistake_after_a_restart(serve, waypost, data):
    service = serve()
    (good,) = load_each(service, A)
    service.load(b"name,lat,lon\n", force="true")
    service.stop()
    service = serve()
    assert service.count() == 0

    result = waypost.run("rollback", "sample", "--data", data)
    assert (result.returncode, good in result.stdout) == (0, True), result.stderr
    eventually(lambda: service.count() == A.size, "the service follows")
    assert editions.served(service, A)


def test_a_rollback_that_cannot_be_done_says_why(service, waypost, data):
    assert "no dataset" in service.roll_back().problem(404)
    assert "no dataset" in service.get("/datasets/sample/versions").problem(404)
    (a,) = load_each(service, A)
    assert "no version from before" in service.roll_back().problem(409)
    (b,) = load_each(service, B)
    for unknown in ("2020", "../sample", f"{a}/../{a}"):
        assert "has no version" in service.roll_back(unknown).problem(404)
    for body in (b"[]", b'{"versoin": "1"}', b'{"version": 1}', b"{"):
        assert service.request("POST", "/datasets/sample/rollback", body).problem(400)
    with data.lease():
        assert "a job is writing" in service.roll_back().problem(409)
    for arguments, status in [(["other"], 1), (["sample", "2020"], 1), ([], 2)]:
        assert waypost.run("rollback", *arguments, "--data", data).returncode == status

    part = first_part(data, a)
    part.write_bytes(part.read_bytes()[::-1])
    assert "checksum" in service.roll_back().problem(409)
    assert data.current() == b


def test_a_rollback_needs_the_token(serve, token_file):
    assert serve("--token-file", token_file).roll_back().problem(401)


def test_a_rollback_mends_a_lost_pointer(service, serve, waypost, data):
    _, b = load_each(service, A, B)
    service.stop()
    (data.path / "store/sample/CURRENT").write_bytes(b"\0\0")
    assert waypost.run("rollback", "sample", "--data", data).returncode == 0
    assert data.current() == b
    assert editions.served(serve(), B)


@pytest.mark.parametrize("which", [0, 1], ids=["kept", "published"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_part_is_noticed_while_the_index_hides_it(damage, which, serve, waypost, data):
    service = serve()
    version = load_each(service, A, B)[which]
    service.stop()
    assert not Checkup(waypost, "--data", data).failed
    part = first_part(data, version)
    whole = part.read_bytes()
    if damage == "missing":
        part.unlink()
    else:
        part.write_bytes(whole[:-1])

    checkup = Checkup(waypost, "--data", data)
    assert checkup.failed == {"folder"}
    assert f"{version}/data/{part.parent.name}" in checkup.text
    service = serve()
    (problem,) = service.get("/datasets").json()["problems"]
    assert f"{version}/data/{part.parent.name}" in problem
    assert problem in service.log()
    assert editions.served(service, B)

    part.write_bytes(whole)
    eventually(lambda: not service.get("/datasets").json()["problems"], "the repair is noticed")


def test_check_reads_every_byte(service, waypost, data):
    part = first_part(data, load_each(service, A, B)[0])
    part.write_bytes(part.read_bytes()[::-1])
    assert "checksum" in Checkup(waypost, "--data", data).text


def test_a_version_that_was_moved_in_can_be_published(service, waypost, write_file, data, tmp_path):
    load_each(service, A)
    version = waypost.import_file(write_file(B.content()), tmp_path / "other")["version"]
    shutil.move(tmp_path / "other/store/sample" / version, data.path / "store/sample")
    assert (version, False) in listed(service)
    assert service.roll_back(version).json()["version"] == version
    assert editions.served(service, B)
