"""What any release stored opens whole, and what a later one stored is left alone."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from stored import living, sample
from support import pbf, synthetic
from support.client import ids, names
from support.file_server import FileServer
from support.histories import Object, diff
from support.waiting import eventually

FOLDERS = sorted(Path(sample.__file__).parent.glob("format-*"))
LIVING = sorted(Path(sample.__file__).parent.glob("living-*"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_folder_answers(folder, data, serve):
    shutil.copytree(folder, data.path)
    service = serve()

    town = service.near(47, 9, dataset="town")
    assert ids(town) == ["n1", "n2", "n3", "n4", "w1", "r1"]
    assert names(town) == [*sample.NAMES, None, None]
    assert ids(service.near(47, 9, dataset="town", q="aero", tag="amenity=bar")) == ["n3"]
    shops = service.near(0, 0, dataset="shops")["features"]
    assert [shop["geometry"]["coordinates"] for shop in shops] == [
        [2.25, 1.5],
        [179.9999999, -1e-7],
    ]
    assert [shop["properties"]["tags"] for shop in shops] == [{"name": "Blumen; Co"}, {}]
    assert service.count(dataset="shops", within="zones/Near") == 1
    assert [job["dataset"] for job in service.jobs() if job["state"] == "done"] == ["shops", "town"]


@pytest.mark.parametrize("folder", FOLDERS[1:], ids=lambda folder: folder.name)
def test_stored_shapes_and_layers_answer(folder, data, serve):
    shutil.copytree(folder, data.path)
    service = serve()
    assert ids(service.near(49.00005, 9.00005, dataset="town", radius=0)) == ["r1"]
    reply = service.get("/reverse", lat=50, lon=9, dataset="town").json()
    assert (names(reply), reply["boundaries"][0]["name"]) == (["Lane"], "Shire")


@pytest.mark.parametrize("folder", LIVING, ids=lambda folder: folder.name)
def test_stored_datasets_take_updates_and_their_feeds_go_on(folder, data, serve, tmp_path, waypost):
    shutil.copytree(folder, data.path)
    living.drop(tmp_path)
    stored = {name: data.current(name) for name in ("shops", "town", "drops")}
    with FileServer() as web:
        # The server of the diffs has another port each time.
        for path in [
            *data.path.glob("store/_feeds/town.json"),
            *data.path.glob("store/town/*/manifest.json"),
        ]:
            path.write_text(
                re.sub(r"127\.0\.0\.1:\d+", web.origin.removeprefix("http://"), path.read_text())
            )
        web.add_diff(5, living.renaming(5))
        service = serve("--import-root", tmp_path, "--fetch-from", web.origin)
        assert {name: each["version"] for name, each in service.datasets().items()} == stored
        assert names(service.near(60, 25, dataset="shops")) == ["Alpha", "Beta", "Delta"]
        assert names(service.near(47, 9, dataset="town")) == ["Diff 5", None]

        web.add_diff(6, living.renaming(6))
        eventually(
            lambda: names(service.near(47, 9, dataset="town"))[0] == "Diff 6", "the feed goes on"
        )
        assert not [path for path in web.requests if "005" in path]
    shops = [
        Object("n", 100 + i, 1, {"shop": "pet"}, at) for i, at in enumerate([(47.5, 9), (45, -75)])
    ]
    assert service.attempt(diff(shops), "town")["counts"]["skipped"]["outside_extract"] == 1
    assert ids(service.near(47, 9, dataset="town")) == ["n1", "n100", "w1"]

    service.load(b"code,shop name\nA,Alma\n", "shops", mode="add")
    service.patch_item("B", {"properties": {"phone": "22"}}, "shops").json()
    assert service.tags("A", "shops") == {
        "name": "Alma",
        "code": "A",
        "shop name": "Alma",
        "phone": "1",
    }
    assert service.tags("B", "shops")["phone"] == "22"
    assert "upload" in [version["source"] for version in service.versions("shops")[2:]]
    assert sorted(service.attempt(living.SHOPS, "shops")["inherited"]) == ["key", "tz"]

    for name in ("2", "3"):
        (tmp_path / f"in/{name}.csv").write_text(f"id,name,lat,lon\n{name},Later,1,2\n")
        eventually(lambda n=name: service.item(n, "drops").status == 200, "the new file is added")
        os.utime(tmp_path / "in/1.csv")
    assert service.tags("A", "drops")["name"] == "Edited"
    service.stop()
    assert waypost.run("check", "--data", data).returncode == 0


def test_the_first_change_to_format_2_makes_a_version_that_an_older_waypost_refuses(data, serve):
    shutil.copytree(LIVING[0], data.path)
    shutil.rmtree(data.path / "store/_feeds")
    service = serve()
    labels = [service.put_item(key, 60, 25, "shops").json(201)["version"] for key in "XY"]
    assert labels[1] == f"{labels[0]}.1"
    job = service.attempt(living.renaming(6), "town", checkpoint="false")
    assert job["version"] == data.current("town")
    assert [data.manifest(name)["format"] for name in ("shops", "town")] == [3, 3]


def test_a_newer_format_is_refused_by_name_and_left_untouched(data, serve):
    shutil.copytree(FOLDERS[0], data.path)
    town = data.path / "store" / "town"
    (manifest,) = town.rglob("manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 999}))

    def contents():
        return {path: path.read_bytes() for path in town.rglob("*") if path.is_file()}

    before = contents()
    service = serve(await_ready=False)
    assert "format 999" in service.get("/count", dataset="town").problem(500)
    assert "format 999" in service.delete("/datasets/town").problem(409)
    job = service.finish(service.submit(pbf.extract(synthetic.street(3)), "town"))
    assert "format 999" in job["error"]
    assert service.count(dataset="shops") == 2
    assert contents() == before


def test_a_newer_version_that_is_not_published_is_kept(waypost, write_file, data):
    path = write_file(pbf.extract(synthetic.street(3)))
    first, second = (waypost.import_file(path, data)["version"] for _ in range(2))
    manifest = data.path / "store/sample" / second / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 999}))
    (data.path / "store/sample/CURRENT").write_text(first)

    waypost.import_file(path, data, "--deadline", 0.001)
    assert second in data.versions()
