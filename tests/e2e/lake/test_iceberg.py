"""The Iceberg catalog, as real engines read it."""

import shutil

import pytest
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError

from support import exporting, oracle, pbf, synthetic
from support.client import TOKEN, authorized
from support.folder import DataFolder
from support.iceberg import catalog_of, run_recipe
from support.service import serve_folder

TABLE = b"code,name,lat,lon\na,Alpha,1,1\n"
COUNTS = {
    "PyIceberg": "table.refresh().scan().to_arrow().num_rows",
    "DuckDB": "duckdb.sql('SELECT count(*) FROM lake.waypost.helsinki').fetchone()[0]",
    "Spark": "spark.table('lake.waypost.helsinki').count()",
}


def rows_of(catalog, name="sample"):
    return catalog.load_table(f"waypost.{name}").scan().to_arrow().to_pylist()


def in_order(rows):
    return sorted(rows, key=lambda row: (row["kind"], row["id"]))


@pytest.mark.parametrize(
    "engine", ["PyIceberg", "DuckDB", pytest.param("Spark", marks=pytest.mark.slow)]
)
def test_an_engine_reads_the_rows_an_earlier_snapshot_and_a_new_version(
    engine, serve, rng, tmp_path
):
    service, nodes = serve("--part-rows", 1000), synthetic.world(rng, 4000)
    earlier = service.load(pbf.extract(synthetic.street(7)), "helsinki")["version"]
    service.load(pbf.extract(nodes), "helsinki")
    roll_back = f"{service.origin}/datasets/helsinki/rollback"
    then = "import urllib.request as r\nr.build_opener(r.ProxyHandler({}))"
    then += f".open({roll_back!r}, b'')\nprint({COUNTS[engine]})\n"
    *rows, before, after = run_recipe(engine, service, earlier, tmp_path, then)
    florists = [p for p in oracle.places_of(nodes) if p.tags.get("shop") == "florist"]
    found = sorted(tuple(map(float, row.split())) for row in rows)
    assert found == [(place.id, place.lat, place.lon) for place in florists] != []
    assert (before, after) == ("7", "7")


def test_every_column_of_every_layer_is_that_of_the_parts(service, data):
    exporting.load_awkward(service)
    service.load(pbf.extract([]), "empty")
    catalog = catalog_of(service)
    assert catalog.list_namespaces() == [("waypost",)]
    tables = [name for _, name in catalog.list_tables("waypost")]
    assert tables == ["empty", "sample", "sample__streets", "sample__boundaries"]
    for name in tables[1:]:
        layer = name.partition("__")[2] or "places"
        assert in_order(rows_of(catalog, name)) == in_order(data.rows(layer=layer))
    assert rows_of(catalog, "empty") == []
    assert catalog.table_exists("waypost.sample")
    for name in ("absent", "empty__streets", "sample__places", "sample__"):
        assert not catalog.table_exists(f"waypost.{name}")
    with pytest.raises(NoSuchNamespaceError):
        catalog.list_tables("other")
    service.delete("/iceberg/v1/namespaces/waypost/tables/sample").problem(405)


def test_a_small_box_opens_few_parts(serve, data, rng):
    service = serve("--part-rows", 100)
    points = [(rng.uniform(40, 60), rng.uniform(0, 20)) for _ in range(5000)]
    service.load(("lat,lon\n" + "".join(f"{y:.5f},{x:.5f}\n" for y, x in points)).encode())
    table = catalog_of(service).load_table("waypost.sample")
    scan = table.scan("lat >= 50 AND lat <= 51 AND lon >= 7 AND lon <= 8")
    assert len(scan.plan_files()) <= 4 < 50 <= len(data.parts())
    assert scan.to_arrow().num_rows == service.count(bbox="7,50,8,51") > 0


def test_a_store_that_has_moved_is_described_again(service, waypost, data, tmp_path):
    service.load(TABLE)
    before = rows_of(catalog_of(service))
    service.stop()
    moved = DataFolder(shutil.move(data.path, tmp_path / "moved here"))
    with serve_folder(waypost, moved) as again:
        assert rows_of(catalog_of(again)) == before != []
    assert waypost.run("check", "--data", moved).returncode == 0


def test_the_catalog_follows_the_rules_for_access(serve, token_file):
    service = serve("--token-file", token_file)
    owner = authorized(service)
    owner.load(TABLE, "shops")
    owner.load(TABLE, "town")
    owner.load(pbf.extract(synthetic.street(3)), "town")
    anybody = catalog_of(service)
    assert anybody.list_tables("waypost") == [("waypost", "town")]
    with pytest.raises(NoSuchTableError):
        anybody.load_table("waypost.shops")
    assert len(anybody.load_table("waypost.town").snapshots()) == 1
    assert len(catalog_of(service, token=TOKEN).load_table("waypost.town").snapshots()) == 2
    with pytest.raises(NoSuchTableError):
        catalog_of(service, token="wrong").load_table("waypost.shops")


def test_a_table_in_s3_shows_an_edit_after_its_checkpoint(serve_s3, bucket):
    service = serve_s3()
    service.load(TABLE, key="code")
    service.put_item("b", 2, 2, name="Beta").json(201)
    service.checkpoint()
    assert sorted(row["name"] for row in rows_of(catalog_of(service, bucket))) == ["Alpha", "Beta"]
