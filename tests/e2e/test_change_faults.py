"""Kills, disk faults and damage lose no acknowledged change, and apply none twice."""

import time
from contextlib import contextmanager, suppress

import pytest

from support import power_cut
from support.changing import CUT_OFF, TABLE, Ledger, error_of
from support.client import ids
from support.disk import BROKEN, CAUSE, FULL, KILL, ONCE, Disk
from support.folder import DataFolder
from support.paths import RELEASE_BINARY
from support.program import Program
from support.service import serve_folder
from support.sweep import MISSED, REFUSED, RIGHT, some, sweep
from support.waiting import eventually

RELEASE = Program(RELEASE_BINARY)


def change_and_fold(ledger, service):
    """It begins a log, appends to it, and makes a checkpoint. Returns the errors."""
    errors = [ledger.edit(service), ledger.edit(service), ledger.job(service)]
    errors.append(error_of(service, service.request("POST", "/datasets/sample/checkpoint")))
    return [*filter(None, [*errors, ledger.edit(service)])]


def check_both(ledger, services, data):
    for service in services:
        eventually(service.is_idle, "the jobs are over")
    for service in services:
        assert not ledger.edit(service)
        ledger.check(service)
    services[0].checkpoint()
    assert ledger.acknowledged <= {row["key"] for row in data.rows()} <= ledger.sent
    assert RELEASE.run("check", "--data", data).returncode == 0


@pytest.mark.parametrize(
    "fault", [KILL, ONCE, FULL, BROKEN], ids=["kill", "once", "full", "broken"]
)
def test_sweep_of_changes(fault, waypost, tmp_path_factory, sized, rng, figure):
    """A second service edits all the while, so checkpoints have changes to carry over."""
    program = RELEASE if fault == KILL else waypost

    def take(at):
        data, ledger = DataFolder(tmp_path_factory.mktemp("step") / "data"), Ledger()
        disk, errors = Disk(data), []
        with serve_folder(RELEASE, data) as other:
            other.load(TABLE, key="code")
            with serve_folder(program, data, env=disk.env) as service:
                with ledger.editing(other), suppress(*(CUT_OFF if fault == KILL else ())):
                    disk.arm(fault, at)
                    errors = change_and_fold(ledger, service)
                operations = disk.heal()
                assert all(map(CAUSE.search, errors)), (disk.struck(), errors)
                if fault == KILL:
                    service.kill()
                else:
                    check_both(ledger, [service, other], data)
            with serve_folder(program, data) as again:
                check_both(ledger, [again, other], data)
        return (
            operations if not at else MISSED if not disk.struck() else REFUSED if errors else RIGHT
        )

    @contextmanager
    def lane():
        yield take

    steps = some(range(1, take(0) + 1), sized(plain=3, slow=10, exhaustive=None), rng)
    sweep(steps, lane, figure, lanes=sized(plain=1, slow=1, exhaustive=2), spares=range(1, 99, 7))


@pytest.mark.parametrize("fault", [KILL, ONCE], ids=["kill", "once"])
def test_sweep_of_a_replay(fault, serve, data):
    service, ledger, disk = serve(), Ledger(), Disk(data)
    service.load(TABLE, key="code")
    with data.without_checkpoints():
        for _ in range(3):
            assert not ledger.edit(service)
        service.kill()
        for at in range(1, 5):
            disk.forget()
            disk.arm(fault, at, "* */log*")
            with suppress(AssertionError, *CUT_OFF):
                serve(env=disk.env, program=RELEASE, start_within_s=10).kill()
            assert disk.struck() or at > 2
            disk.heal()
            service = serve(env=disk.env)
            ledger.check(service)
            service.stop()


def test_kills_at_random_moments(serve, data, rng, sized):
    other, ledger = serve(program=RELEASE), Ledger()
    other.load(TABLE, key="code")
    with ledger.editing(other, pause_s=0.02):
        for _ in range(sized(plain=3, slow=10, exhaustive=200)):
            service = serve(program=RELEASE)
            with suppress(AssertionError), ledger.editing(service, pause_s=0):
                service.begin_checkpoint()
                time.sleep(rng.uniform(0, 0.05))
                service.kill()
    check_both(ledger, [serve(), other], data)


def test_an_edit_is_synced_before_it_is_answered(serve, data):
    disk, ledger = Disk(data), Ledger()
    service = serve(env=disk.env)
    service.load(TABLE, key="code")
    with data.without_checkpoints():
        assert [ledger.edit(service) for _ in range(3)] == [None] * 3
        assert power_cut.unsynced_at_replies(disk.trace(), "201", data.log()) == [[]] * 3


def test_a_job_that_was_killed_after_its_change_is_not_applied_again(serve, data):
    disk = Disk(data)
    service, other = serve(env=disk.env), serve()
    service.load(TABLE, key="code")
    with data.lease():
        job = service.submit(b"code,name\nfirst,By job\n", mode="add", checkpoint="false")
        disk.arm(KILL, 1, "rename */log/*")
    eventually(lambda: not service.is_running(), "the service dies")
    service.kill()
    eventually(lambda: other.datasets() and other.tags("first")["name"] == "By job", "it follows")
    other.put_item("first", 1, 1, name="Later").json()
    other.checkpoint()
    again = serve()
    job = again.finish(job)
    assert (job["state"], job["counts"]["read"], job["version"][-2:]) == ("done", 1, ".1")
    assert again.tags("first")["name"] == "Later"


@pytest.fixture
def three_edits(serve, data):
    """The size of the log after each."""
    service, sizes = serve(), []
    service.load(TABLE, key="code")
    with data.without_checkpoints():
        for key in "ABC":
            service.put_item(key, 1, 1, name=key * 400).json(201)
            sizes.append(data.log().stat().st_size)
        service.stop()
        yield sizes


@pytest.mark.parametrize("zeros", [False, True])
def test_a_torn_tail_is_dropped(zeros, three_edits, serve, data, waypost):
    torn = data.log().read_bytes()[: three_edits[1] + 40]
    data.log().write_bytes(torn.ljust(three_edits[2] if zeros else 0, b"\0"))
    assert waypost.run("check", "--data", data).returncode == 0
    serve().put_item("D", 1, 1).json(201)
    assert set(ids(serve().near(1, 1))) == {"first", "A", "B", "D"}


def test_zeros_over_several_records_are_damage(three_edits, data, waypost):
    data.log().write_bytes(data.log().read_bytes()[:512].ljust(three_edits[2], b"\0"))
    checked = waypost.run("check", "--data", data)
    assert (checked.returncode, "is damaged after change" in checked.stdout) == (1, True)


def test_a_rollback_does_not_skip_changes_that_it_cannot_undo_singly(serve, data):
    service = serve("--keep-versions", 1, "--deadline", 1)
    service.load(TABLE, key="code")
    for key in "ABC":
        service.put_item(key, 1, 1).json(201)
        service.checkpoint()
    eventually(lambda: len([*data.path.glob("store/sample/*/manifest.json")]) == 3, "it tidies")
    assert service.roll_back().json()["places"] == 3
    assert "no longer kept" in service.roll_back().problem(409)
    assert service.count() == 3


@pytest.mark.parametrize("record", [0, 1, 2])
def test_other_damage_is_reported_and_never_served(record, three_edits, serve, data, waypost):
    content = bytearray(data.log().read_bytes())
    content[three_edits[record] - 100] ^= 1
    data.log().write_bytes(content)
    checked = waypost.run("check", "--data", data)
    assert (checked.returncode, f"after change {record}" in checked.stdout) == (1, True)
    service = serve(await_ready=False)
    assert "log is damaged" in service.get("/count").problem(500)
    assert "log is damaged" in service.put_item("D", 1, 1).problem(500)
    assert "damaged" in service.finish(service.submit(TABLE, mode="add"))["error"]
    assert "log is damaged" in service.roll_back().problem(409)
    assert service.load(TABLE, force="true")["inherited"] == ["key"]
    assert service.count() == 1
