"""An export to PostgreSQL is one transaction on one version, however it is interrupted."""

import pytest

from support import pbf, synthetic
from support.exporting import Exports, finished, load_nodes
from support.oracle import places_of
from support.proxy import Fault
from support.waiting import eventually

pytestmark = pytest.mark.slow

OLD = synthetic.street(50, name="Old")
NEW = synthetic.street(5000, name="New")
# A lock that stops each way of writing when it is well under way.
OBSTACLES = {
    "upsert": ({"mode": "upsert"}, "SELECT FROM places WHERE id = 25 FOR UPDATE"),
    "replace": ({"replace": True}, "SELECT FROM places"),
}


@pytest.fixture
def start(database_proxy, serve):
    flags = ["--postgresql", database_proxy.url, "--part-rows", 1000]
    return lambda *more: Exports(serve(*flags, *more), "postgresql")


@pytest.fixture
def exports(start):
    """The table holds OLD, and the dataset NEW."""
    exports = start()
    load_nodes(exports.service, OLD)
    exports.done()
    load_nodes(exports.service, NEW)
    return exports


def assert_settles_as(database, nodes):
    database.await_no_transaction()
    assert database.places() == places_of(nodes)
    assert database.tables() == {"places"}


def assert_resumes(start, job, database):
    job = finished(start().service, job)
    assert job["counts"]["places"] == len(NEW)
    assert_settles_as(database, NEW)


@pytest.mark.parametrize("ending", ["kill", "stop"])
@pytest.mark.parametrize("way", OBSTACLES)
def test_an_interrupted_export_changes_nothing_and_resumes(way, ending, exports, start, database):
    members, lock = OBSTACLES[way]
    with database.holding(lock):
        job = exports.start(**members)
        database.await_blocked_client()
        getattr(exports.service, ending)()
    assert_settles_as(database, OLD)
    assert_resumes(start, job, database)


def test_a_kill_among_the_rows_changes_nothing(exports, start, database, database_proxy):
    fault = database_proxy.inject(Fault(b"New 4"))
    job = exports.start(replace=True)
    fault.await_strike()
    exports.service.kill()
    database_proxy.heal()
    assert_settles_as(database, OLD)
    assert_resumes(start, job, database)


@pytest.mark.parametrize("members", [{}, {"mode": "insert"}], ids=["create", "insert"])
def test_a_kill_just_after_the_commit_ends_done(members, exports, start, database, database_proxy):
    database.run("DROP TABLE places")
    database_proxy.inject(Fault(b"COMMIT\0", in_reply=True))
    job = exports.start(**members)
    eventually(database.tables, "the table is committed")
    exports.service.kill()
    database_proxy.heal()
    assert_resumes(start, job, database)


@pytest.mark.parametrize("way", OBSTACLES)
def test_cancelling_does_not_wait_for_a_lock(way, exports, database):
    members, lock = OBSTACLES[way]
    with database.holding(lock):
        job = exports.start(**members)
        database.await_blocked_client()
        running = exports.service.get(f"/jobs/{job['id']}").json()
        assert running["state"] == "running"
        assert 0 <= running["progress"] < 1
        exports.cancel(job)
        # A statement left waiting on the server would hold up the table's other users.
        database.await_no_transaction()
    assert_settles_as(database, OLD)


def test_cancelling_does_not_wait_for_a_silent_server(exports, database, database_proxy):
    fault = database_proxy.inject(Fault(b"New 4"))
    job = exports.start(replace=True)
    fault.await_strike()
    exports.cancel(job)
    database_proxy.heal()
    assert_settles_as(database, OLD)


def test_a_cut_connection_fails_the_job_and_the_next_one_works(exports, database, database_proxy):
    database_proxy.inject(Fault(b"New 4", cut=True))
    assert "PostgreSQL" in exports.failure(mode="upsert")
    assert_settles_as(database, OLD)
    database_proxy.heal()
    exports.done(mode="upsert")
    assert_settles_as(database, NEW)


def test_an_export_keeps_its_version(start, database, database_proxy, waypost, data, write_file):
    exports = start("--deadline", 1)
    service = exports.service
    first = service.load(pbf.extract(NEW))["version"]
    fault = database_proxy.inject(Fault(b"COPY"))
    job = exports.start()
    fault.await_strike()

    path, flags = write_file(pbf.extract(OLD)), ("--force", "--keep-versions", 2)
    _, last = (waypost.import_file(path, data, *flags)["version"] for _ in range(2))
    eventually(lambda: service.datasets()["sample"]["version"] == last, "the dataset changes")
    eventually(lambda: first not in data.versions(), "the export's version is removed")
    database_proxy.heal()
    assert finished(service, job)["version"] == first
    assert_settles_as(database, NEW)


def test_an_export_waits_for_earlier_imports_and_can_be_cancelled_there(exports, database, data):
    service = exports.service
    newest = synthetic.street(7, name="Newest")
    with data.lease():
        upload = service.submit(pbf.extract(newest), force="true")
        exports.cancel(exports.start(table="unwanted"))
        job = exports.start(replace=True)
    assert finished(service, job)["version"] == finished(service, upload)["version"]
    assert_settles_as(database, newest)


def test_a_refused_login_is_explained_and_no_password_is_shown(postgres, database, serve):
    wrong = "not-the-password"
    service = serve("--postgresql", database.url.replace(postgres.password, wrong))
    load_nodes(service, OLD)
    assert "password authentication failed" in Exports(service, "postgresql").failure()
    assert wrong not in str(service.jobs()) + service.output() + service.log()


def test_the_password_is_not_stored(exports, postgres, data):
    exports.service.stop()
    files = [path for path in data.path.rglob("*") if path.is_file()]
    assert data.path / "jobs.sqlite" in files
    assert [path for path in files if postgres.password.encode() in path.read_bytes()] == []


def test_a_restart_waits_for_the_server_to_learn_the_outcome(
    exports, start, database, database_proxy
):
    database_proxy.inject(Fault(b"COMMIT\0", in_reply=True))
    job = exports.start(replace=True)
    eventually(lambda: database.value("SELECT count(*) FROM places") == len(NEW), "it commits")
    exports.service.kill()
    database_proxy.heal()
    database_proxy.down = True
    service = start().service
    assert service.get(f"/jobs/{job['id']}", wait=1).json()["state"] == "queued"
    database_proxy.down = False
    assert finished(service, job)["counts"]["places"] == len(NEW)


def test_replace_lets_readers_by_and_gives_up_on_a_table_in_use(exports, start, database):
    exports.service.stop()
    exports = start("--deadline", 3)
    with database.holding("SELECT FROM places"):
        job = exports.start(replace=True)
        database.await_blocked_client()
        assert database.places() == places_of(OLD)
        assert "in use" in finished(exports.service, job, "failed")["error"]
    assert_settles_as(database, OLD)
