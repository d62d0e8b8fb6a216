"""What an export leaves in a real HBase."""

import secrets

import pytest

from support import exporting, hbase, synthetic
from support.exporting import Exports, finished, load_nodes
from support.hbase import HbaseTable
from support.proxy import Fault, Proxy
from support.waiting import eventually

pytestmark = pytest.mark.slow

# Enough for several batches.
MANY = synthetic.street(8000)
A_BATCH = b'{"Row":'


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with hbase.private_server(tmp_path_factory.mktemp("hbase")) as url:
        yield url


@pytest.fixture
def table(gateway):
    return HbaseTable(gateway, f"test_{secrets.token_hex(6)}")


@pytest.fixture
def proxy(gateway):
    with Proxy(gateway) as proxy:
        yield proxy


@pytest.fixture
def start(proxy, table, serve):
    return lambda: Exports(serve("--hbase", proxy.url), "hbase", table.name)


@pytest.fixture
def exports(start):
    return start()


def test_every_place_arrives_whole_under_its_features_id(exports, table):
    places = exporting.load_awkward(exports.service)
    job = exports.done()
    assert table.places() == places
    assert job["export"] == {"to": "hbase", "table": table.name}
    assert job["counts"]["places"] == len(places)


def as_text(value):
    if isinstance(value, bool | float):
        return str(value).lower().removesuffix(".0")
    return None if value is None else str(value)


def test_typed_columns_are_text_and_a_misfit_has_no_cell(exports, table):
    exports.service.load(exporting.TYPED_TABLE)
    exporting.assert_reports_the_bad_values(exports.done(columns=exporting.TYPES))
    rows = table.rows()
    for number, *values in exporting.TYPED_ROWS:
        for column, value in zip(exporting.TYPED_COLUMNS, values, strict=True):
            text = rows[str(number)].get(f"d:{column}")
            assert text == as_text(value), (number, column)


def test_a_batch_that_is_sent_twice_is_stored_once(exports, table, proxy):
    places = load_nodes(exports.service, MANY)
    # HBase stores the second batch, but its answer is lost, and so is that of the repeat.
    lost_answer = proxy.inject(Fault(A_BATCH, in_reply=True, cut=True, spare=1, times=2))
    job = exports.done()
    assert table.places() == places
    assert job["counts"]["places"] == len(places)

    undisturbed = proxy.inject(Fault(A_BATCH, spare=1000))
    exports.done(table=f"{table.name}_again")
    assert lost_answer.seen == undisturbed.seen + 2


def test_only_replace_replaces(exports, table):
    table.create_with_a_row("theirs", "other:note", "kept")
    places = load_nodes(exports.service, synthetic.street(3))
    assert "replace" in exports.failure()
    assert table.rows() == {"theirs": {"other:note": "kept"}}
    exports.done(replace=True, q="Cafe 1")
    assert table.places() == places[1:2]


def test_a_cancelled_export_removes_its_table(exports, table, proxy):
    load_nodes(exports.service, MANY)
    stall = proxy.inject(Fault(A_BATCH, in_reply=True, spare=1))
    job = exports.start()
    stall.await_strike()
    assert table.exists()
    exports.cancel(job)
    assert not table.exists()


def test_a_killed_export_resumes_in_its_own_table(exports, start, table, proxy):
    places = load_nodes(exports.service, MANY)
    proxy.inject(Fault(A_BATCH, in_reply=True, spare=1))
    job = exports.start()
    eventually(lambda: table.exists() and table.rows(), "some rows are stored")
    exports.service.kill()
    proxy.heal()
    assert finished(start().service, job)["counts"]["places"] == len(places)
    assert table.places() == places


def load_keyed(service, keys, note):
    rows = "".join(f'"{key}",1,1,{note}\n' for key in keys)
    service.load(f"code,lat,lon,name\n{rows}".encode(), key="code", force="true")


def test_replace_deletes_stale_rows_and_cells_whatever_their_keys(exports, table):
    load_keyed(
        exports.service,
        ["kept", "schema", "scanner", "a/b", "x,y", "p*", "1+1 %", "東京", ".."],
        "Old",
    )
    exports.done()
    load_keyed(exports.service, ["kept", "new"], "")
    exports.done(replace=True)
    rows = table.rows()
    assert sorted(rows) == ["kept", "new"]
    assert "d:name" not in rows["kept"]


def test_a_replace_that_fails_or_is_killed_loses_no_key(start, table, proxy, rng):
    old, new = [str(i) for i in range(8000)], [str(i) for i in range(20, 8020)]
    exports = start()
    load_keyed(exports.service, old, "Old")
    exports.done()
    load_keyed(exports.service, new, "New")
    exports.service.stop()
    for marker, spare in [
        (A_BATCH, 0),
        (A_BATCH, 1),
        (b"/scanner/", rng.randrange(9)),
        (b"//1", rng.randrange(15)),
    ]:
        stall = proxy.inject(Fault(marker, in_reply=rng.random() < 0.5, spare=spare))
        exports = start()
        job = exports.start(replace=True)
        stall.await_strike()
        exports.service.kill()
        proxy.heal()
        assert table.rows().keys() >= set(old) & set(new)
        # The next service would resume the job, and gives up on one that keeps dying.
        stall = proxy.inject(Fault(b"/schema", times=1))
        exports = start()
        stall.await_strike()
        exports.cancel(job)
        proxy.heal()
        exports.service.stop()

    start().done(replace=True)
    assert {key: cells["d:name"] for key, cells in table.rows().items()} == dict.fromkeys(
        new, "New"
    )


def test_a_failed_replace_says_that_the_table_is_a_mixture(serve, table, proxy):
    exports = Exports(serve("--hbase", proxy.url, "--deadline", 2), "hbase", table.name)
    table.create_with_a_row("n1", "d:name", "Old")
    load_nodes(exports.service, MANY)
    proxy.inject(Fault(A_BATCH, cut=True))
    assert "mixture" in exports.failure(replace=True)
    assert table.rows() == {"n1": {"d:name": "Old"}}
