"""A version in format 1 becomes one in today's format when it is first served."""

import json
import shutil
import time
import zlib

import pytest

from stored import sample
from support import geoparquet, pbf
from support.background import Background
from support.client import distances, ids
from support.disk import BROKEN, FULL, KILL, ONCE, disk_lane
from support.migration import DATASETS, FORMAT_1, assert_nothing_lost, copy_format_1
from support.paths import RELEASE_BINARY
from support.program import Program
from support.service import serve_folder
from support.sweep import MISSED, RIGHT, some, sweep
from support.waiting import eventually

RELEASE = Program(RELEASE_BINARY)
OLD = FORMAT_1.current("town")


def formats(data):
    return {data.manifest(dataset)["format"] for dataset in DATASETS}


def test_every_row_and_tag_is_kept_and_categories_are_added(data, serve):
    copy_format_1(data)
    service = serve()
    for dataset in DATASETS:
        manifest, old = data.manifest(dataset), FORMAT_1.manifest(dataset)
        assert (manifest["format"], manifest["migrated_from"]) == (3, old["version"])
        assert (manifest["source"], manifest["counts"]) == (old["source"], old["counts"])
        assert [entry["version"] for entry in service.versions(dataset)] == [manifest["version"]]
        assert_nothing_lost(data, dataset)
        for part in data.parts(dataset).values():
            geoparquet.assert_valid_part(part)
    assert service.count(dataset="town", category="food") == 4
    assert "migrated version" in service.log()


def test_the_old_files_go_after_the_grace_period(data, serve):
    copy_format_1(data)
    serve("--deadline", 0.05)
    eventually(
        lambda: data.versions("town") == {data.current("town")} != {OLD}, "only the copy is left"
    )


def test_check_never_migrates(waypost, data):
    copy_format_1(data)
    assert waypost.run("check", "--data", data).returncode == 0
    assert formats(data) == {1}


def test_a_rollback_migrates_and_the_copy_keeps_its_place(waypost, data, serve, write_file):
    copy_format_1(data)
    path = write_file(pbf.extract(sample.town().objects()))
    newer = waypost.import_file(path, data, dataset="town")["version"]
    service = serve()
    copy = service.roll_back(dataset="town").json()["version"]
    assert data.manifest("town")["migrated_from"] == OLD
    assert [(v["version"], v["current"]) for v in service.versions("town")] == [
        (newer, False),
        (copy, True),
    ]
    assert service.roll_back(OLD, "town").json()["version"] == copy
    assert service.roll_back(dataset="town").status == 409


@pytest.mark.parametrize("command", ["serve", "import"])
def test_importing_the_same_file_again_adds_the_shapes(command, waypost, data, serve, write_file):
    content = pbf.extract(sample.town().objects())
    path = write_file(content, "town.osm.pbf")
    copy_format_1(data)
    stored = data.path / "store/town" / OLD / "manifest.json"
    manifest = json.loads(stored.read_text())
    manifest["source"] = {"name": path.name, "size": len(content), "crc32": zlib.crc32(content)}
    stored.write_text(json.dumps(manifest))
    serve().stop()

    if command == "import":
        assert waypost.run("import", path, "--data", data, "--if-changed").returncode == 0
    service = serve(*[path] * (command == "serve"))
    assert distances(service.near(48.00005, 9.00005, dataset="town", limit=1)) == [0]
    version = data.current("town")
    assert waypost.run("import", path, "--data", data, "--if-changed").returncode == 0
    assert data.current("town") == version


def test_a_store_that_cannot_be_written_is_served_from_a_local_copy(data, serve):
    copy_format_1(data)
    (data.path / "store/_leases").write_text("in the way of every lease")
    service = serve()
    assert ids(service.near(47, 9, dataset="town", category="food")) == ["n1", "n2", "n3", "n4"]
    assert (formats(data), "served from a local copy" in service.log()) == ({1}, True)


def test_a_held_lease_only_puts_the_migration_off(data, serve):
    copy_format_1(data)
    with data.lease("town"):
        assert serve().count(dataset="town") == 6
        assert data.current("town") == OLD
    eventually(lambda: formats(data) == {3}, "it is migrated")


@pytest.mark.parametrize(
    "fault", [ONCE, FULL, BROKEN, KILL], ids=["once", "full", "broken", "kill"]
)
def test_sweep(fault, new_disk, rng, sized, figure):
    def run(data, disk, at):
        copy_format_1(data)
        shutil.rmtree(data.path / "store/shops")
        disk.forget()
        disk.arm(fault, at, "*/store/*")
        flags = ["--data", data, "--listen", "127.0.0.1:0", "--tile-url", "none", "--threads", 1]
        with Background(RELEASE, "serve", *flags, env=disk.env) as process:
            eventually(lambda: disk.struck() or "migrated version" in process.log(), "it has ended")
            # Whatever the program does about a fault, it does at once.
            time.sleep(0.1)
            process.kill()
        return disk.heal()

    def take(data, disk, at):
        run(data, disk, at)
        assert_nothing_lost(data, "town")
        with serve_folder(RELEASE, data) as service:
            assert data.manifest("town")["format"] == 3, disk.struck()
            assert_nothing_lost(data, "town")
            assert service.count() == 6
            assert [entry["version"] for entry in service.versions("town")] == [
                data.current("town")
            ], disk.struck()
            assert service.get("/datasets").json()["problems"] == []
        return RIGHT if disk.struck() else MISSED

    steps = range(1, run(*new_disk(), 0) + 1)
    count = sized(plain=3, slow=None if fault == KILL else 10, exhaustive=None)
    sweep(some(steps, count, rng), disk_lane(new_disk, take), figure)
