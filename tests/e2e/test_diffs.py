"""Diffs and added extracts give what osmium and a new import would."""

import shutil

import pytest

from support import pbf
from support.client import names
from support.extracts import DATA, helsinki
from support.folder import LAYERS
from support.histories import EVERYWHERE, History, Object, diff, run_osmium
from support.waiting import eventually

NODES = [pbf.Node(i, 1, i, {"name": f"Shop {i}"}) for i in range(1, 5)]
REAL = ["andorra-2021", "monaco-2023", "munich-2020", "fiji-ferry-antimeridian"]


@pytest.fixture
def load(waypost, data):
    return lambda path, *flags, dataset="sample": waypost.import_file(
        path, data, "--objects", "all", *flags, dataset=dataset
    )


def assert_rows_of(expected, load, data, *flags):
    load(expected, "--force", *flags, dataset="expected")
    for layer in LAYERS:
        assert data.rows("sample", layer) == data.rows("expected", layer)


def extracts():
    real = (DATA / f"osm/{name}.osm.pbf" for name in REAL)
    return [None, *(pytest.param(p, id=p.name, marks=pytest.mark.slow) for p in real if p.exists())]


@pytest.mark.parametrize("extract", extracts())
def test_a_random_history_gives_the_rows_of_osmium(extract, load, data, rng, write_file, tmp_path):
    extract = extract or helsinki()
    history = History(extract, rng)
    diffs = [write_file(diff(history.step(300)), f"{i}.osc.gz") for i in range(4)]
    load(extract, "--updatable", *EVERYWHERE)
    # osmium applies changes rightly only to a sorted file, which not every extract is.
    in_order, applied = run_osmium("sort", tmp_path / "sorted.osm.pbf", extract), []
    for number in (0, 2, 1, 2, 3):
        load(diffs[number], "--force")
        applied.append(diffs[number])
        if len(applied) in (1, 3, 5):
            expected = run_osmium("apply-changes", tmp_path / "new.osm.pbf", in_order, *applied)
            assert_rows_of(expected, load, data)


def test_two_extracts_are_merged_and_then_take_diffs(load, data, rng, write_file, tmp_path):
    boxes = {"west": "24.93,60.16,24.946,60.18", "east": "24.944,60.16,24.96,60.18"}
    halves = [
        run_osmium("extract", tmp_path / f"{name}.osm.pbf", helsinki(), "-s", "simple", "-b", box)
        for name, box in boxes.items()
    ]

    def areas(dataset):
        return {
            (r["kind"], r["id"]) for r in data.rows(dataset) if r["shape"] and r["shape"][1] == 3
        }

    load(halves[0], "--updatable", *EVERYWHERE)
    load(halves[1], dataset="east")
    in_a_half = areas("sample") | areas("east")
    load(halves[1], "--mode", "add")
    merged = run_osmium("merge", tmp_path / "merged.osm.pbf", *halves)
    assert_rows_of(merged, load, data)
    assert areas("sample") - in_a_half, "no outline became whole"

    changes = write_file(diff(History(merged, rng).step(300)), "a.osc.gz")
    load(changes)
    assert_rows_of(run_osmium("apply-changes", tmp_path / "n.osm.pbf", merged, changes), load, data)


def test_a_diff_that_is_older_than_the_extract_changes_nothing(
    load, data, rng, write_file, tmp_path
):
    history = History(helsinki(), rng)
    old, new = (write_file(diff(history.step(200)), f"{i}.osc.gz") for i in range(2))
    newer = run_osmium("apply-changes", tmp_path / "newer.osm.pbf", helsinki(), old, new)
    load(newer, "--updatable", *EVERYWHERE)
    load(old)
    assert_rows_of(run_osmium("apply-changes", tmp_path / "n.osm.pbf", newer, old), load, data)


def test_the_box_and_the_other_options_stay(service, data):
    job = service.load(pbf.extract(NODES), updatable="true", bbox="0,0,3.5,2", tz="Europe/Rome")
    assert job["counts"]["skipped"]["outside_bbox"] == 1
    moves = [
        Object("n", 1, 9, {"name": "Left"}, (1, 9)),
        Object("n", 4, 9, {"name": "Came"}, (1, 0)),
    ]
    job = service.request("POST", "/jobs", diff(moves), dataset="sample").json(202)
    assert service.finish(job)["state"] == "done"
    assert names(service.near(1, 0)) == ["Came", "Shop 2", "Shop 3"]
    assert (service.datasets()["sample"]["tz"], data.manifest()["objects"]) == (
        "Europe/Rome",
        "nodes",
    )
    assert "bbox" in service.finish(service.submit(diff(moves), bbox="0,0,9,9"))["error"]


def test_a_diff_never_replaces_a_dataset(service):
    changes = diff([Object("n", 1, 9, {"name": "New"}, (1, 1))])
    assert "updatable" in service.finish(service.submit(changes))["error"]
    version = service.load(pbf.extract(NODES))["version"]
    for content, options in [(changes, {"force": "true"}), (pbf.extract(NODES), {"mode": "add"})]:
        assert "updatable" in service.finish(service.submit(content, **options))["error"]
    assert service.datasets()["sample"]["version"] == version


def test_versions_share_an_extract_which_goes_with_the_last(serve, data):
    service = serve("--deadline", 0.5, "--keep-versions", 1)

    def kept():
        return {path.name for path in data.path.glob("store/sample/_extract-*")}

    first = service.load(pbf.extract(NODES), updatable="true")["version"]
    for version in (5, 6, 7):
        service.load(diff([Object("n", 1, version, {"name": f"V{version}"}, (1, 1))]))
    eventually(lambda: len(data.versions() - kept()) == 3, "the old versions are removed")
    assert kept() == {f"_extract-{first}"}
    service.roll_back().json()
    service.load(diff([Object("n", 2, 5, {}, (1, 2), "delete")]))
    assert names(service.near(1, 0)) == ["V6", "Shop 3", "Shop 4"]
    service.load(pbf.extract(NODES), updatable="false")
    service.load(pbf.extract(NODES))
    eventually(lambda: not kept(), "the extract is removed")


def test_a_lost_extract_is_named_and_the_dataset_stays(service, data, waypost):
    version = service.load(pbf.extract(NODES), updatable="true")["version"]
    shutil.rmtree(data.path / f"store/sample/_extract-{version}")
    job = service.finish(service.submit(diff([Object("n", 1, 9, {"a": "b"}, (1, 1))])))
    assert "_extract-" in job["error"]
    assert service.count() == 4
    assert waypost.run("check", "--data", data).returncode == 1
