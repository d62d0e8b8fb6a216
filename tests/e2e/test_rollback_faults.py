"""After a fault or a kill at any step of a rollback or of tidying, each kept version is whole."""

import shutil

import pytest

from support import editions
from support.disk import BROKEN, CAUSE, FULL, KILL, ONCE, disk_lane
from support.editions import Edition
from support.folder import DataFolder
from support.paths import RELEASE_BINARY
from support.program import Program
from support.service import serve_folder
from support.sweep import MISSED, REFUSED, RIGHT, some, sweep

RELEASE = Program(RELEASE_BINARY)
EDITIONS = [Edition(number, 8) for number in range(5)]
# Two parts each, and a retired version is due at once.
FLAGS = ("--part-rows", 6, "--deadline", 0.001)


@pytest.mark.parametrize(
    "fault", [ONCE, FULL, BROKEN, KILL], ids=["once", "full", "broken", "kill"]
)
@pytest.mark.parametrize("task", ["rollback", "tidying"])
def test_sweep(task, fault, waypost, write_file, tmp_path_factory, new_disk, rng, sized, figure):
    """The store has three kept versions and a retired one, which the next import removes."""
    before = DataFolder(tmp_path_factory.mktemp("before"))
    paths = [write_file(edition.content(), f"{edition.number}.pbf") for edition in EDITIONS]
    versions = [RELEASE.import_file(path, before, *FLAGS)["version"] for path in paths[:4]]
    made_from = dict(zip(versions, EDITIONS, strict=False))
    if task == "rollback":
        command, outcome = ("rollback", "sample"), EDITIONS[2]
    else:
        command, outcome = ("import", paths[4], "--dataset", "sample", *FLAGS), EDITIONS[4]

    def run(data, disk, at):
        shutil.rmtree(data.path, ignore_errors=True)
        shutil.copytree(before.path, data.path)
        disk.forget()
        disk.arm(fault, at)
        return waypost.run(*command, "--data", data, env=disk.env)

    def take(data, disk, at):
        result = run(data, disk, at)
        story = f"{disk.struck()}: {result.stderr}"
        published = editions.stored(data, EDITIONS[3], outcome)
        if result.returncode == 0:
            assert published == outcome, story
        elif fault != KILL:
            assert (result.returncode, bool(CAUSE.search(result.stderr))) == (1, True), story

        with serve_folder(RELEASE, data) as service:
            assert editions.served(service, published)
            assert service.get("/datasets").json()["problems"] == [], story
            kept = [entry["version"] for entry in service.versions()]
            assert set(kept) >= set(versions[2 if published == EDITIONS[4] else 1 :]), story
            for version in kept:
                edition = editions.which(data.names_in(version), made_from.get(version, outcome))
                service.roll_back(version).json()
                assert editions.served(service, edition)

        later = [RELEASE.import_file(paths[4], data, *FLAGS)["version"] for _ in range(4)]
        assert editions.litter_in_folder(data, later) == [], story
        return MISSED if not disk.struck() else REFUSED if result.returncode > 0 else RIGHT

    data, disk = new_disk()
    assert run(data, disk, 0).returncode == 0
    assert (versions[0] in data.versions()) == (task == "rollback")
    steps = some(range(1, disk.heal() + 1), sized(plain=3, slow=12, exhaustive=None), rng)
    sweep(steps, disk_lane(new_disk, take), figure, lanes=sized(plain=1, slow=1, exhaustive=2))
