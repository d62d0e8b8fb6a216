"""A Hive table is replaced whole or not at all, however its export is interrupted."""

import pytest

from support import pbf, synthetic
from support.exporting import Exports, finished, load_nodes
from support.hive_exports import HiveTable
from support.oracle import places_of
from support.proxy import Fault
from support.waiting import eventually

NODES = synthetic.street(20)
FILLING, READING_BACK, RENAMING = b"INSERT OVERWRITE", b"crc32(", b"RENAME TO"


@pytest.fixture
def table(hive, hdfs):
    return HiveTable(hive, hdfs)


@pytest.fixture
def start(serve_cluster, hive_proxy):
    return lambda: Exports(serve_cluster("--hive", hive_proxy.url), "hive")


@pytest.fixture
def exports(start, hive, hdfs):
    """The dataset holds NODES, and someone else's table already has the export's name."""
    exports = start()
    load_nodes(exports.service, NODES)
    hdfs.write("their.table/rows", b"1\t2\tTheirs\n")
    hive.create_text_table("places", f"{hdfs.path}/their.table")
    return exports


def assert_is_theirs(hive):
    assert hive.run("SELECT * FROM places") == [(1, 2, "Theirs")]


def start_writing(exports, table, hive_proxy):
    """Returns once Hive's tasks have begun. The job cannot end, however quick they are.

    A task that outlives its table may make the folder again, so only tables can be counted after.
    """
    read_back = hive_proxy.inject(Fault(READING_BACK))
    job = exports.start(replace=True)
    warehouse = table.warehouse()
    eventually(lambda: read_back.seen or warehouse.files(), "Hive writes")
    return job


def assert_resumes(start, job, table):
    assert finished(start().service, job)["counts"]["places"] == len(NODES)
    assert (table.places(), table.stray_tables()) == (places_of(NODES), set())


def test_only_replace_replaces_and_never_a_view(exports, table, hive):
    assert "replace" in exports.failure()
    assert table.leftovers() == set()
    hive.run("CREATE VIEW report AS SELECT name FROM places")
    assert "view" in exports.failure(table="report", replace=True)
    assert hive.run("SELECT * FROM report") == [("Theirs",)]


def test_a_dataset_does_not_replace_a_table_of_its_name(exports, hive):
    service = exports.service
    job = finished(service, service.submit(pbf.extract(NODES), "places"), "failed")
    assert "places" in job["error"]
    assert_is_theirs(hive)


@pytest.mark.slow
def test_a_cancellation_while_hive_writes(exports, table, hive, hive_proxy):
    exports.cancel(start_writing(exports, table, hive_proxy))
    assert_is_theirs(hive)
    assert table.stray_tables() == set()


@pytest.mark.slow
def test_rows_that_read_back_differently_are_not_published(exports, table, hive, hdfs, hive_proxy):
    filling = hive_proxy.inject(Fault(FILLING))
    job = exports.start(replace=True)
    filling.await_strike()
    (path,) = hdfs.files("_exports/")
    damaged = hdfs.read(path).replace(b"Cafe 7", b"Cafe ?")
    hdfs.remove(path)
    hdfs.write(path, damaged)
    hive_proxy.heal()
    assert "back as it was written" in finished(exports.service, job, "failed")["error"]
    assert_is_theirs(hive)
    assert table.leftovers() == set()


@pytest.mark.slow
def test_a_kill_leaves_the_old_table_and_the_job_resumes(exports, start, table, hive, hive_proxy):
    job = start_writing(exports, table, hive_proxy)
    exports.service.kill()
    hive_proxy.sever()
    assert_is_theirs(hive)
    assert_resumes(start, job, table)


@pytest.mark.slow
def test_a_kill_between_the_renames_is_undone(exports, start, table, hive, hive_proxy):
    second_rename = hive_proxy.inject(Fault(RENAMING, spare=1))
    job = exports.start(replace=True)
    second_rename.await_strike()
    exports.service.kill()
    hive_proxy.sever()

    filling = hive_proxy.inject(Fault(FILLING))
    exports = start()
    filling.await_strike()
    assert_is_theirs(hive)
    exports.cancel(job)
    assert table.leftovers() == set()


@pytest.mark.slow
def test_a_kill_just_after_the_renames_ends_done(exports, start, table, hdfs, hive_proxy):
    tidying = hive_proxy.inject(Fault(b"DROP TABLE"))
    job = exports.start(replace=True)
    tidying.await_strike()
    exports.service.kill()
    hive_proxy.sever()
    filling = hive_proxy.inject(Fault(FILLING, spare=1000))
    assert_resumes(start, job, table)
    assert (filling.seen, table.leftovers()) == (0, set())
    # The files of an external table are its owner's.
    assert hdfs.read("their.table/rows")
