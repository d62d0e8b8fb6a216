"""What any release stored opens whole, and what a later one stored is left alone."""

import json
import shutil
from pathlib import Path

import pytest

from stored import sample
from support import pbf, synthetic
from support.client import ids, names

FOLDERS = sorted(Path(sample.__file__).parent.glob("format-*"))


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
