"""What an import puts on disk when memory is short, and what it leaves when the disk is full."""

import random
import re
import subprocess

import pytest

from support import outlines, pbf, synthetic
from support.folder import DataFolder
from support.program import Program

ALL = ("--objects", "all")
NO_ROOM = re.compile(r"no space|disk is full|disk full|too large", re.I)
# A mount in a namespace of its own needs no root, and cannot outlive the test.
IN_NAMESPACE = ("unshare", "--map-root-user", "--mount")
MOUNT = 'mount -t tmpfs -o "size=$1" tmpfs "$2" && disk=$2 && shift 2'


@pytest.fixture(scope="module")
def town(pytestconfig):
    return outlines.town(random.Random(pytestconfig.getoption("seed")), 6000)


@pytest.fixture(scope="module")
def town_file(town, tmp_path_factory):
    path = tmp_path_factory.mktemp("town") / "sample.osm.pbf"
    path.write_bytes(pbf.extract(town.objects(), per_block=4000))
    return path


@pytest.fixture(scope="module")
def roomy(waypost, town_file, tmp_path_factory):
    """The town, imported with no shortage of anything."""
    data = DataFolder(tmp_path_factory.mktemp("roomy"))
    waypost.import_file(town_file, data, *ALL, "--memory", "1G", "--part-rows", 3000)
    return data


@pytest.fixture
def on_small_disk(pytestconfig, data):
    """Gives the program with a tmpfs for its data folder. `script` runs it as "$@"."""
    data.path.mkdir()

    def mounting(size, script):
        return [*IN_NAMESPACE, "sh", "-c", f"{MOUNT} && {script}", "sh", str(size), data.path]

    if subprocess.run(mounting(4096, "true"), capture_output=True).returncode != 0:
        pytest.skip("needs the right to mount a tmpfs in a user namespace")
    return lambda size, script: Program(*mounting(size, script), pytestconfig.getoption("waypost"))


def assert_failed_for_room(result):
    assert result.returncode == 1, result.stdout + result.stderr
    assert NO_ROOM.search(result.stdout + result.stderr), result.stdout + result.stderr


def files_of_imports(data):
    patterns = ("store/sample/**/*", "index/**/*", "work/**/*")
    return {path for pattern in patterns for path in data.path.glob(pattern) if path.is_file()}


@pytest.mark.parametrize(("memory", "threads"), [("1M", 1), ("1M", 4), ("8M", 2)])
def test_spilling_gives_the_same_bytes(memory, threads, waypost, data, town_file, roomy):
    flags = ["--memory", memory, "--threads", threads, "--part-rows", 3000]
    waypost.import_file(town_file, data, *ALL, *flags)
    assert data.part_bytes() == roomy.part_bytes()
    assert data.manifest()["counts"] == roomy.manifest()["counts"]
    assert data.work_files() == []


def test_spilling_a_file_out_of_order(waypost, data, write_file, town, roomy):
    town.assert_placed(roomy.places())
    assert len(roomy.parts()) > 3
    path = write_file(pbf.extract(town.objects()[::-1] + town.ways[::10], per_block=4000))
    job = waypost.import_file(path, data, *ALL, "--memory", "1M", "--part-rows", 3000)
    assert job["counts"]["skipped"]["superseded"] == len(town.ways[::10])
    assert data.part_bytes() == roomy.part_bytes()
    assert data.work_files() == []


@pytest.mark.parametrize("memory", ["1M", "1G"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_full_disk_leaves_nothing(share, memory, on_small_disk, data, town_file, roomy):
    """The shares of the room that the dataset needs run out at different stages."""
    needed = sum(path.stat().st_size for path in files_of_imports(roomy))
    script = '{ "$@"; status=$?; cp -a "$disk" "$disk.after"; exit $status; }'
    program = on_small_disk(int(needed * share), script)
    flags = ["--data", data, "--memory", memory, "--part-rows", 3000]
    assert_failed_for_room(program.run("import", town_file, *ALL, *flags))

    after = DataFolder(data.path.with_suffix(".after"))
    assert after.path.is_dir()
    assert (files_of_imports(after), after.versions(), after.work_files()) == (set(), set(), [])


def test_a_service_outlives_a_full_disk(on_small_disk, serve, town_file):
    program = on_small_disk(768 << 10, 'exec "$@"')
    service = serve("--import-root", town_file.parent, "--memory", "1M", program=program)
    service.load(pbf.extract(synthetic.street(3)))

    body = f'{{"path": "{town_file.name}", "dataset": "sample", "objects": "all"}}'
    reply = service.request("POST", "/jobs", body, {"Content-Type": "application/json"})
    job = service.finish(reply.json(202))
    assert job["state"] == "failed"
    assert NO_ROOM.search(str(job["error"])), job
    assert service.count() == 3

    service.load(pbf.extract(synthetic.street(5)))
    assert service.count() == 5


@pytest.mark.parametrize("memory", ["1M", "1G"])
def test_a_limit_on_file_size_keeps_the_old_version(
    memory, waypost, pytestconfig, data, write_file, town_file
):
    waypost.import_file(write_file(pbf.extract(synthetic.street(3))), data)
    version, files = data.current(), files_of_imports(data)

    limited = Program("prlimit", f"--fsize={128 << 10}", pytestconfig.getoption("waypost"))
    assert_failed_for_room(
        limited.run("import", town_file, *ALL, "--data", data, "--memory", memory)
    )
    assert (data.current(), data.versions()) == (version, {version})
    assert (files_of_imports(data), data.work_files()) == (files, [])
