"""The roads' layer in the store, and the network that is made of it."""

import json

import duckdb
import pytest

from support import extracts
from support.folder import DataFolder
from support.histories import EVERYWHERE, History, Object, diff, run_osmium
from support.road_oracle import Roads
from support.streets import river_town

AROUND = {"lat": 60.1699, "lon": 24.9444, "limit": 200}


def roads_of(data, dataset="sample"):
    return [part.read_bytes() for part in data.parts(dataset, "roads").values()]


def network_of(data):
    (path,) = data.index_files(pattern="network")
    return path


def answers(service):
    modes = ("walk", "bike", "drive")
    return [service.near(travel=mode, **AROUND)["features"] for mode in modes]


def test_duckdb_reads_the_roads_that_osmium_finds(waypost, data):
    job = waypost.import_file(extracts.helsinki(), data, "--roads")
    roads = Roads(extracts.helsinki())
    files = [str(part) for part in data.parts(layer="roads").values()]
    query = f"SELECT id, name, tags FROM read_parquet({files}) WHERE kind = 'way'"
    stored = {way: (name, json.loads(tags)) for way, name, tags in duckdb.sql(query).fetchall()}
    whole = {way for way, (_, nodes) in roads.ways.items() if roads.points.keys() >= set(nodes)}
    assert whole <= stored.keys() <= roads.ways.keys()
    assert job["counts"]["roads"] == len(stored) > 1000
    for way, (name, tags) in stored.items():
        theirs = roads.ways[way][0]
        assert name == theirs.get("name", theirs.get("ref", ""))
        assert tags.items() <= theirs.items()


def test_roads_change_no_place(waypost, data, tmp_path):
    plain = DataFolder(tmp_path / "plain")
    waypost.import_file(extracts.helsinki(), data, "--roads")
    waypost.import_file(extracts.helsinki(), plain)
    assert data.part_bytes() == plain.part_bytes()
    assert (roads_of(plain), plain.index_files(pattern="network")) == ([], [])


def test_memory_threads_and_the_form_of_the_file_change_no_byte(waypost, data, tmp_path):
    flags = ("--roads", "--part-rows", 1000)
    waypost.import_file(extracts.helsinki(), data, *flags)
    assert len(roads_of(data)) > 2
    xml = run_osmium("cat", tmp_path / "sample.osm", extracts.helsinki())
    for number, (path, *more) in enumerate(
        [(extracts.helsinki(), "--memory", "1M", "--threads", 4), (xml, "--objects", "nodes")]
    ):
        other = DataFolder(tmp_path / str(number))
        waypost.import_file(path, other, *flags, *more)
        assert roads_of(other) == roads_of(data)
        assert other.work_files() == []
    assert network_of(DataFolder(tmp_path / "0")).read_bytes() == network_of(data).read_bytes()


@pytest.mark.parametrize("damage", ["lost", "cut", "flipped"])
def test_a_damaged_network_is_built_again(waypost, data, serve, damage):
    waypost.import_file(extracts.helsinki(), data, "--roads")
    with serve() as service:
        expected = answers(service)
    path = network_of(data)
    sound = path.read_bytes()
    broken = bytearray(sound[: len(sound) // 2] if damage == "cut" else sound)
    for at in range(100, len(broken) // 2, 5000):
        broken[at] ^= 4
    path.unlink()
    if damage != "lost":
        path.write_bytes(broken)
    assert answers(serve()) == expected
    assert path.read_bytes() == sound


def test_damaged_roads_are_reported_and_never_served(waypost, data, serve):
    waypost.import_file(extracts.helsinki(), data, "--roads")
    (part,) = data.parts(layer="roads").values()
    part.write_bytes(part.read_bytes()[::-1])
    network_of(data).unlink()
    checked = waypost.run("check", "--data", data)
    assert (checked.returncode, "roads/" in checked.stdout) == (1, True)
    service = serve(await_ready=False)
    assert service.get("/near", travel="walk", **AROUND).status >= 500


def test_places_follow_each_change_and_roads_a_checkpoint(service, data):
    town = river_town().load(service, updatable="true", bbox="8,46,10,48")
    changes = [
        Object("w", 90, 1, {"highway": "footway"}, (town.node((0, 0)), town.node((0, 100)))),
        Object("n", 91, 1, {"amenity": "cafe", "name": "New"}, town.position((50, 0))),
    ]
    with data.without_checkpoints():
        job = service.attempt(diff(changes), checkpoint="false")
        assert job["version"].endswith(".1")
        assert town.reached((0, 0), q="new") + town.reached((0, 0), q="far") == [
            ("New", 50),
            ("Far", 1110),
        ]
    service.checkpoint()
    assert town.reached((0, 0), limit=2) == [("New", 50), ("Far", 110)]
    service.roll_back(job["version"].removesuffix(".1")).json()
    assert town.reached((0, 0))[-1] == ("Far", 1110)


def test_diffs_give_the_roads_of_a_new_import(waypost, data, rng, write_file, tmp_path):
    changes = write_file(diff(History(extracts.helsinki(), rng).step(1500)), "1.osc.gz")
    waypost.import_file(extracts.helsinki(), data, "--roads", "--updatable", *EVERYWHERE)
    before = roads_of(data)
    waypost.import_file(changes, data, "--force")
    in_order = run_osmium("sort", tmp_path / "sorted.osm.pbf", extracts.helsinki())
    expected = run_osmium("apply-changes", tmp_path / "new.osm.pbf", in_order, changes)
    waypost.import_file(expected, data, "--roads", dataset="expected")
    assert roads_of(data) == roads_of(data, "expected") != before


def test_a_replacement_inherits_the_roads(service):
    town = river_town().load(service)
    assert service.attempt(town.content())["state"] == "done"
    assert service.dataset()["roads"] == 3
    town.load(service, roads="false")
    assert "roads=true" in town.ask("/near", (0, 0)).problem(400)


def test_a_table_has_no_roads_to_store(service):
    service.load(b"name,lat,lon\nA,1,2\n", roads="true")
    assert "is a table" in service.get("/near", lat=1, lon=2, travel="walk").problem(400)
