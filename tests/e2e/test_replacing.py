"""What keeps a slip from replacing a good dataset."""

import json

import pytest

from support import editions, pbf
from support.editions import Edition
from support.waiting import eventually

GOOD, OTHER, THIRD = (Edition(number, 10) for number in range(3))
LONG = "openstreetmap_extract_of_the_whole_region_of_northern_"


def upload_named(service, name, edition):
    return service.request("PUT", f"/jobs/{name}", edition.content())


@pytest.mark.parametrize(
    ("content", "left"),
    [(b"name,lat,lon\n", 0), (pbf.extract([]), 0), (b"name,lat,lon\nA,1,2\n", 1)],
    ids=["header_only", "empty_pbf", "one_row"],
)
def test_a_job_that_would_lose_most_places_needs_force(content, left, service, data):
    version = service.load(GOOD.content())["version"]
    job = service.finish(service.submit(content))
    assert job["state"] == "failed"
    assert all(word in job["error"] for word in ("has 10 places", f"with {left},", "force=true"))
    assert editions.served(service, GOOD)
    assert editions.litter_in_folder(data, [version]) == []

    service.load(content, force="true")
    assert service.count() == left


def test_half_of_the_places_is_enough(service):
    service.load(GOOD.content())
    assert service.finish(service.submit(Edition(1, 4).content(), force="false"))["error"]
    service.load(Edition(1, 5).content())
    assert "force" in service.upload(b"", force="yes").problem(400)


def test_the_command_has_the_shrink_guard(waypost, write_file, data):
    waypost.import_file(write_file(GOOD.content()), data)
    small = write_file(Edition(1, 2).content())
    result = waypost.run("import", small, "--data", data)
    assert (result.returncode, "--force" in result.stderr) == (1, True)
    assert editions.stored(data, GOOD)
    waypost.import_file(small, data, "--force")
    assert editions.stored(data, Edition(1, 2))


def test_force_is_a_boolean_in_json(serve, write_file):
    path = write_file(pbf.extract([]))
    service = serve("--import-root", path.parent)
    service.load(GOOD.content())
    body = json.dumps({"path": path.name, "dataset": "sample", "force": True})
    assert service.finish(service.request("POST", "/jobs", body).json(202))["state"] == "done"


def test_long_names_stay_distinct(service):
    for name, edition in [(f"{LONG}italy.pbf", GOOD), (f"{LONG}spain.pbf", OTHER)] * 2:
        assert service.finish(upload_named(service, name, edition).json(202))["state"] == "done"
    assert [len(name) <= 48 for name in service.datasets()] == [True, True]


@pytest.mark.parametrize("rival", ["My-Shops.pbf", "my.shops.pbf", "my_shops.osm.pbf"])
def test_a_derived_name_replaces_only_its_own_file(rival, service, waypost, write_file, data):
    service.finish(upload_named(service, "my_shops.pbf", GOOD).json(202))
    detail = upload_named(service, rival, OTHER).problem(409)
    assert all(word in detail for word in ("my_shops.pbf", rival, "dataset="))
    result = waypost.run("import", write_file(OTHER.content(), rival), "--data", data)
    assert (result.returncode, "--dataset" in result.stderr) == (1, True)
    assert editions.served(service, GOOD)

    service.finish(upload_named(service, "my_shops.pbf", THIRD).json(202))
    assert editions.served(service, THIRD)
    service.load(OTHER.content(), "my_shops")
    assert editions.served(service, OTHER)


def test_a_queued_job_holds_its_name(service, data):
    with data.lease("shops"):
        first = upload_named(service, "shops.pbf", GOOD).json(202)
        assert upload_named(service, "Shops.pbf", OTHER).problem(409)
    assert service.finish(first)["state"] == "done"


@pytest.mark.parametrize("change", ["upload", "rollback"])
def test_a_restart_with_the_same_file_undoes_nothing(change, serve, waypost, write_file, data):
    waypost.import_file(write_file(OTHER.content()), data)
    path = write_file(GOOD.content())
    service = serve(path)
    assert editions.served(service, GOOD)
    if change == "upload":
        service.load(OTHER.content())
    else:
        service.roll_back().json()
    service.stop()

    service = serve(path)
    assert editions.served(service, GOOD, OTHER) == OTHER
    service.stop()
    result = waypost.run("import", path, "--data", data, "--if-changed")
    assert (result.returncode, editions.stored(data, GOOD, OTHER)) == (0, OTHER)

    path.write_bytes(THIRD.content())
    assert editions.served(serve(path), THIRD)


def test_a_file_that_is_overwritten_during_its_job_is_not_published(serve, write_file, data):
    def table(name):
        return b"name,lat,lon\n" + f"{name},47,9\n".encode() * 10

    path = write_file(table("Old"), "sample.csv")
    service = serve("--import-root", path.parent)
    service.load(GOOD.content())
    with data.lease():
        job = service.post_path(path).json(202)
        before = path.stat().st_mtime_ns

        def overwrite_half():
            with path.open("r+b") as file:
                file.write(table("New")[:58])
            return path.stat().st_mtime_ns != before

        eventually(overwrite_half, "the file system shows the change")
    job = service.finish(job)
    assert job["state"] == "failed"
    assert "changed during the job" in job["error"]
    assert editions.served(service, GOOD)
