"""Requests for an export that never become a job. Those for Hive alone are with the cluster."""

import pytest

from support import exporting, synthetic
from support.client import authorized
from support.exporting import HOSTILE_NAMES, NOT_TABLE_NAMES, Exports, load_nodes
from support.impostor import WEB_PAGE, Impostor


@pytest.fixture
def service(database, serve):
    with Impostor(WEB_PAGE) as web_server:
        service = serve("--postgresql", database.url, "--hbase", f"http://{web_server.address}")
        load_nodes(service, synthetic.street(3))
        yield service


@pytest.fixture
def refusal(service, database):
    """Returns the detail of a 400."""
    yield lambda to, **members: Exports(service, to).request(**members).problem(400)
    assert len(service.jobs()) == 1
    assert database.tables() == set()


@pytest.mark.parametrize("to", ["postgresql", "hbase"])
def test_hostile_names(to, refusal):
    for name in [*HOSTILE_NAMES, *NOT_TABLE_NAMES, "x\0y"]:
        assert refusal(to, table=name), name
    for name in [*HOSTILE_NAMES, "x\0y"]:
        assert refusal(to, columns={name: "int"}), name
    assert "table" in refusal(to, table="x; drop table y")
    assert "column" in refusal(to, columns={"x; drop table y": "int"})


def test_columns_that_clash_or_have_no_type(refusal):
    for name in ("kind", "id", "lat", "lon", "name", "tags", "geom"):
        assert name in refusal("postgresql", columns={name: "string"})
    assert "addr_city" in refusal("postgresql", columns={"addr:city": "int", "addr_city": "int"})
    for columns in [{"a": "int); drop table y"}, {"a": "float"}, {"a": 1}, ["a"], "a"]:
        assert "column" in refusal("postgresql", columns=columns), columns


def test_members_that_are_wrong_are_named(refusal):
    for to, member, value in [
        ("postgresql", "mode", "delete"),
        ("postgresql", "replace", "yes"),
        ("postgresql", "limit", 10),
        ("postgresql", "table", "pg_temp.places"),
        ("postgresql", "columns", {"seats": {"type": "int"}}),
        ("postgresql", "format", "orc"),
        ("postgresql", "codec", "none"),
        ("postgresql", "partition_by", "kind"),
        ("hbase", "buckets", 4),
        ("hbase", "mode", "upsert"),
        ("hbase", "table", "schema.table"),
        ("hbase", "table", "namespaces"),
        ("hbase", "tag", {"shop": "florist"}),
        ("hbase", "bbox", "1,2,3"),
        ("hbase", "where", "name ="),
        ("hbase", "radius", 100),
    ]:
        assert member in refusal(to, **{member: value}), (to, member)
    assert "lat" in refusal("hbase", lat=120, lon=0, radius=1)
    for to in ("mysql", "", None, 1):
        assert "to" in refusal(to)


def test_a_server_never_comes_from_the_request(refusal, database):
    for member in ("url", "postgresql", "hbase", "host"):
        assert member in refusal("postgresql", **{member: database.url})
    assert refusal(database.url)


def test_a_body_that_is_no_request(service):
    for body in (b"", b"[]", b"{", b'{"to": "postgresql"}', b'{"table": "places"}', b"\xff"):
        assert service.request("POST", "/datasets/sample/exports", body, exporting.JSON).problem(
            400
        )


def test_an_unknown_dataset(service):
    assert "absent" in Exports(service, "postgresql").request(dataset="absent").problem(404)


def test_a_web_server_is_not_taken_for_hbase(service):
    assert "HBase" in Exports(service, "hbase").failure(replace=True)


def test_a_target_with_no_flag_names_the_flag(serve):
    service = serve()
    load_nodes(service, synthetic.street(3))
    for to in ("hive", "postgresql", "hbase"):
        assert f"--{to}" in Exports(service, to).request().problem(400)


def test_an_export_is_guarded_like_any_write(database, serve, token_file):
    service = serve("--postgresql", database.url, "--token-file", token_file)
    owner = authorized(service)
    load_nodes(owner, synthetic.street(3))
    assert Exports(service, "postgresql").request().problem(401)
    foreign_page = owner.with_headers(Origin="https://elsewhere.example")
    assert Exports(foreign_page, "postgresql").request().problem(403)
    assert database.tables() == set()
    assert Exports(owner, "postgresql").done()["counts"]["places"] == 3
