"""Listing, choosing and deleting datasets."""

from support import pbf, synthetic
from support.client import names
from support.waiting import eventually

CONTENT = pbf.extract(synthetic.street(5))


def test_a_dataset_describes_itself(service, data):
    version = service.load(CONTENT)["version"]
    dataset = service.get("/datasets/sample").json()

    assert service.datasets() == {"sample": dataset}
    assert (dataset["places"], dataset["version"]) == (5, version)
    assert dataset["bbox"] == [9, 47, 9, 47.004]
    assert dataset["attribution"] == "© OpenStreetMap contributors"
    assert dataset["tags"][0] == {"key": "amenity", "value": "cafe", "count": 5}
    assert dataset["sizes"] == {
        "source": len(CONTENT),
        "parquet": sum(map(len, data.part_bytes().values())),
        "index": data.index_size(),
    }


def test_the_dataset_must_be_named_once_there_are_two(service):
    service.load(CONTENT, "first")
    assert service.near(47, 9)["dataset"] == "first"

    service.load(pbf.extract(synthetic.street(1, name="Bar")), "second")
    assert "dataset" in service.get("/near", lat=47, lon=9).problem(400)
    assert "dataset" in service.get("/count").problem(400)
    assert names(service.near(47, 9, dataset="second")) == ["Bar 0"]
    assert service.count(dataset="first") == 5


def test_an_unknown_dataset_is_not_found(service):
    assert service.get("/count").problem(404)
    service.load(CONTENT)
    assert "atlantis" in service.get("/near", lat=0, lon=0, dataset="atlantis").problem(404)
    assert service.get("/datasets/atlantis").problem(404)
    assert service.delete("/datasets/atlantis").problem(404)


def test_a_deleted_dataset_stays_deleted_and_frees_its_name(serve):
    first = serve()
    first.load(CONTENT)
    first.load(CONTENT, "kept")
    assert first.delete("/datasets/sample").status == 204
    assert first.get("/count", dataset="sample").problem(404)
    first.stop()

    second = serve()
    assert list(second.datasets()) == ["kept"]
    second.load(CONTENT)
    assert second.count(dataset="sample") == 5


def test_a_deleted_datasets_files_are_removed(serve, data):
    service = serve("--deadline", 1)
    service.load(CONTENT)
    assert service.delete("/datasets/sample").status == 204
    eventually(lambda: not data.versions(), "the parts are removed")
    eventually(lambda: not list(data.path.glob("index/sample/*")), "the index is removed")
