"""Jobs that pass through Redis into HDFS and become a Hive table."""

import pytest

from support import pbf, synthetic
from support.client import names
from support.engines import Engine
from support.folder import DataFolder
from support.waiting import eventually


@pytest.mark.parametrize("route", ["upload", "path"])
def test_a_job_stores_the_bytes_of_an_embedded_import(
    route, serve_cluster, sample, redis, hdfs, hive, published, waypost, tmp_path
):
    embedded = DataFolder(tmp_path / "embedded")
    waypost.import_file(sample.path, embedded, *sample.flags)
    parts = embedded.part_bytes()
    service = serve_cluster(*sample.flags, "--import-root", sample.path.parent)

    if route == "upload":
        reply = service.upload(sample.path.read_bytes())
    else:
        reply = service.post_path(sample.path)
    job = service.finish(reply.json(202))

    assert job["state"] == "done", job
    assert {"buffer", "store", "publish"} <= job["stages"].keys()
    assert hive.tables() == {"sample", f"sample__{job['version']}"}
    assert len(parts) > 1
    assert published().part_bytes() == parts
    assert published().manifest()["parts"] == embedded.manifest()["parts"]
    version = f"sample/{job['version']}"
    expected_files = {f"{version}/data/cell={cell}/part.parquet" for cell in parts}
    assert set(hdfs.files(f"{version}/")) == expected_files | {f"{version}/manifest.json"}
    assert redis.bytes_received() > sum(map(len, parts.values()))
    redis.await_empty()


def test_import_publishes_with_no_service(waypost, sample, data, redis, hdfs, hive):
    flags = ["--redis", redis.url, "--webhdfs", hdfs.url]
    flags += ["--hive", hive.url, "--hive-database", hive.name]
    job = waypost.import_file(sample.path, data, *flags, *sample.flags)
    assert hdfs.current() == job["version"]
    assert sorted(hive.run("SELECT id FROM sample")) == [(place.id,) for place in sample.places]
    redis.await_empty()


@pytest.mark.slow
def test_the_view_follows_the_version_and_deleting_drops_all(serve_cluster, hdfs, hive):
    service = serve_cluster()
    for name in ("Old", "New"):
        service.load(pbf.extract(synthetic.street(1, name=name)))
        assert hive.run("SELECT name FROM sample") == [(f"{name} 0",)]
        assert names(Engine(service, "hive").near(47, 9)) == [f"{name} 0"]

    assert service.delete("/datasets/sample").status in (200, 204)
    assert hdfs.current() is None
    assert hive.tables() == set()


@pytest.mark.slow
def test_an_old_version_goes_with_its_table(serve_cluster, hdfs, hive):
    service = serve_cluster("--deadline", 20, "--keep-versions", 2)
    old, *kept = (service.load(pbf.extract(synthetic.street(n)))["version"] for n in (1, 2, 3))
    assert hdfs.versions() == {old, *kept}
    eventually(lambda: hdfs.versions() == set(kept), "the old version's files are gone")
    tables = {"sample", *(f"sample__{version}" for version in kept)}
    eventually(lambda: hive.tables() == tables, "its table is gone")


def test_an_empty_dataset_answers_from_hive(serve_cluster, hive):
    service = serve_cluster()
    service.load(pbf.extract([]))
    assert Engine(service, "hive").near(0, 0)["features"] == []
    assert Engine(service, "hive").count() == 0
    assert hive.run("SELECT id FROM sample") == []


def test_a_lost_index_is_rebuilt_from_hdfs(waypost, sample, hdfs, serve, tmp_path):
    waypost.import_file(sample.path, tmp_path / "elsewhere", "--webhdfs", hdfs.url)
    assert serve("--webhdfs", hdfs.url).count() == len(sample.places)
