"""Imports from Hive and HDFS, the parts' codecs, and Hive behind a balancer."""

import bz2
import gzip
import json
import shutil

import pyarrow.parquet
import pytest

from support import exporting, iceberg, lake_files, pbf, synthetic
from support.balancer import Balancer
from support.client import names
from support.exporting import Exports
from support.paths import RELEASE_BINARY
from support.program import Program
from support.waiting import eventually

pytestmark = pytest.mark.slow


def imported(service, source="hive", **members):
    job = service.run_job(**{"from": source, "dataset": "back"} | members)
    assert job["state"] == "done", job
    return job


def contents(service, dataset="back"):
    features = service.get(f"/datasets/{dataset}/download").json()["features"]
    return {f["id"]: (f["geometry"], f["properties"]["tags"]) for f in features}


def test_an_exported_table_comes_back_as_the_same_places_and_tags(serve_cluster, hive):
    service = serve_cluster()
    exporting.load_awkward(service)
    Exports(service, "hive").done(columns={"amenity": "string"})
    imported(service, table="places")
    assert contents(service) == contents(service, "sample")

    hive.run("CREATE VIEW joined AS SELECT *, 7 AS revenue FROM places")
    imported(service, table="joined", dataset="other")
    assert contents(service, "other")["w1"][1] == {"shop": "mall", "revenue": "7"}


@pytest.mark.parametrize(
    "storage",
    [
        "ORC",
        pytest.param("AVRO", marks=pytest.mark.slow),
        pytest.param("TEXTFILE", marks=pytest.mark.slow),
    ],
)
def test_a_table_made_by_hive_imports_with_every_row(serve_cluster, hive, storage):
    texts = [
        'a "b", c',
        "tab\tand \\ too",
        "Ἀθηνᾶ 東京",
        "NULL",
        "=1+1",
        *["two\nlines"] * (storage != "TEXTFILE"),
    ]
    rows = (
        f"('s{i}', decode(unhex('{text.encode().hex()}'), 'UTF-8'),"
        f" {i + 1}.5, 0.0001, true, 'p{i % 2}')"
        for i, text in enumerate(texts)
    )
    hive.run(
        "CREATE TABLE shops (code STRING, name STRING, latitude DOUBLE, longitude DOUBLE,"
        f" open BOOLEAN) PARTITIONED BY (part STRING) STORED AS {storage}"
    )
    if storage == "TEXTFILE":
        hive.run("SET hive.exec.compress.output=true")
        hive.run(
            "SET mapreduce.output.fileoutputformat.compress.codec="
            "org.apache.hadoop.io.compress.BZip2Codec"
        )
    hive.run(f"INSERT INTO shops VALUES {', '.join(rows)}")
    service = serve_cluster()
    imported(service, table=f"{hive.name}.shops", key="code")
    assert contents(service) == {
        f"s{i}": (
            {"type": "Point", "coordinates": [0.0001, i + 1.5]},
            {"code": f"s{i}", "name": text, "open": "true", "part": f"p{i % 2}"},
        )
        for i, text in enumerate(texts)
    }
    assert (
        imported(service, table="shops", where="part = 'p1'", dataset="odd")["counts"]["places"]
        == len(texts) // 2
    )
    assert "absent" in service.run_job(**{"from": "hive", "table": "absent"})["error"]
    service.request("POST", "/jobs", json.dumps({"from": "hive", "table": "a`; DROP"})).problem(400)


def text_table(hive, hdfs, columns):
    hive.run(
        f"CREATE EXTERNAL TABLE shops ({columns}) ROW FORMAT DELIMITED"
        f" FIELDS TERMINATED BY ',' LOCATION '{hdfs.path}/_lake/shops'"
    )


def test_a_feed_fetches_only_the_rows_since_its_mark(serve_cluster, hive, hdfs):
    hdfs.write(
        "_lake/shops/1", b"a,Old,1,1,2020-01-01 00:00:00\nb,Second,2,2,2020-02-01 00:00:00\n"
    )
    text_table(hive, hdfs, "code STRING, name STRING, lat DOUBLE, lon DOUBLE, changed TIMESTAMP")
    service, source = (
        serve_cluster(),
        {"table": "shops", "key": "code", "since": "changed", "mode": "add"},
    )
    imported(service, **source)
    hdfs.write(
        "_lake/shops/2", b"c,Late,3,3,2020-01-31 23:59:00\nd,Too old,4,4,2019-01-01 00:00:00\n"
    )
    service.put_feed("back", every="1d", **source, **{"from": "hive"}).json()
    eventually(lambda: "c" in contents(service), "the late row comes")
    assert sorted(contents(service)) == ["a", "b", "c"]


def test_a_million_rows_take_bounded_memory(serve, hive, hdfs):
    rows = "".join(f"Shop {i} {'x' * 200},{i % 80},{i % 170}.{i}\n" for i in range(1_000_000))
    hdfs.write("_lake/shops/1.gz", gzip.compress(rows.encode(), 1))
    text_table(hive, hdfs, "name STRING, lat DOUBLE, lon DOUBLE")
    flags = ["--webhdfs", hdfs.url, "--hive", hive.url, "--hive-database", hive.name]
    service = serve(*flags, "--memory", "128M", program=Program(RELEASE_BINARY, checks={}))
    body = json.dumps({"from": "hive", "table": "shops", "dry_run": True})
    job, peak = service.request("POST", "/jobs", body).json(202), 0
    while job["state"] in ("queued", "running"):
        job = service.get(f"/jobs/{job['id']}", wait=0.1).json()
        peak = max(peak, service.own_memory_bytes())
    assert job["counts"]["places"] == 1_000_000, job
    assert peak < len(rows) * 0.7


def test_a_file_and_a_folder_of_parts_import_from_hdfs(serve, hdfs):
    header = b"name,lat,lon\n"
    for name, content in {
        "town.osm.pbf": pbf.extract(synthetic.street(3)),
        "shops/_SUCCESS": b"",
        "shops/.part-0.crc": b"\x00\x01",
        "shops/part-0": header + b"A,1,1",
        "shops/part-1.gz": gzip.compress(header + b"B,2,2\n"),
        "shops/part-2.bz2": bz2.compress(b"nowhere,,\nC,3,3\n"),
        "shops/part-3": b"",
        "mixed/part-0": header + b"A,1,2\n",
        "mixed/part-1": b"name,lon,lat,line1\nB,1,2,x\n",
    }.items():
        hdfs.write(f"_lake/{name}", content)
    service = serve("--webhdfs", hdfs.url, "--hdfs-import-root", f"{hdfs.path}/_lake")
    assert imported(service, "hdfs", path="town.osm.pbf")["counts"]["places"] == 3
    imported(service, "hdfs", path=f"{hdfs.path}/_lake/shops")
    assert names(service.near(0, 0)) == ["A", "B", "C"]
    for path, words in [("mixed", "header"), ("absent", "no data"), (".", "folder")]:
        assert words in service.run_job(**{"from": "hdfs", "path": path, "dataset": "bad"})["error"]
    for path in ("../back", f"{hdfs.path}/_lake2", "/"):
        body = json.dumps({"from": "hdfs", "path": path})
        assert "--hdfs-import-root" in service.request("POST", "/jobs", body).problem(403)


def test_a_partitioned_folder_of_parquet_imports_from_hdfs(serve, hdfs):
    for name in "AB":
        part = lake_files.written({"name": [name], "lat": [1.0], "lon": [2.0]})
        hdfs.write(f"_lake/shops/chain={name}/part-0.parquet", part)
    service = serve("--webhdfs", hdfs.url, "--hdfs-import-root", f"{hdfs.path}/_lake")
    imported(service, "hdfs", path="shops")
    assert [tags for _, tags in contents(service).values()] == [
        {"chain": n, "name": n} for n in "AB"
    ]
    imported(service, "hdfs", path="shops/chain=B/part-0.parquet")
    assert names(service.near(1, 2)) == ["B"]


def test_spark_reads_a_store_in_hdfs_through_the_iceberg_catalog(
    serve, hdfs, hive, write_file, tmp_path
):
    service = serve("--webhdfs", hdfs.url)
    earlier = service.load(pbf.extract(synthetic.street(7)), "helsinki")["version"]
    service.load(pbf.extract([pbf.Node(5, 1, 2, {"shop": "florist"})]), "helsinki", force="true")
    ((setting,),) = hive.run("SET fs.defaultFS")
    name, value = setting.split("=")
    site = f"<property><name>{name}</name><value>{value}</value></property>"
    site = f"<configuration>{site}</configuration>"
    folder = write_file(site.encode(), "hadoop/core-site.xml").parent
    lines = iceberg.run_recipe("Spark", service, earlier, tmp_path, HADOOP_CONF_DIR=folder)
    assert lines == ["5\t1.0\t2.0", "7"]


@pytest.mark.parametrize("codec", ["snappy", "gzip"])
def test_parts_in_another_codec_are_read_by_hive_pyarrow_and_the_index(
    serve_cluster, sample, published, data, codec
):
    service = serve_cluster("--parquet-codec", codec, *sample.flags)
    service.load(sample.path.read_bytes())
    expected = service.near(47, 9, engine="hive")["features"]
    stored = published()
    assert stored.places() == sample.places
    part = pyarrow.parquet.ParquetFile(next(iter(stored.parts().values())))
    assert part.metadata.row_group(0).column(0).compression == codec.upper()
    service.stop()
    shutil.rmtree(data.path / "index")
    assert serve_cluster().near(47, 9, engine="local")["features"] == expected


def test_a_session_keeps_its_cookies_and_logs_in_once(serve_cluster, hive):
    with Balancer(hive.url) as balancer:
        service = serve_cluster("--hive", balancer.url)
        service.load(pbf.extract(synthetic.street(12_000)))
        assert len(service.near(47, 9, engine="hive", limit=10_000)["features"]) == 10_000
        assert balancer.logins == balancer.sessions > 0
        balancer.passes_cookies = False
        assert names(service.near(47, 9, engine="hive", limit=1)) == ["Cafe 0"]
        service.stop()
