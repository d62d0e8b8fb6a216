"""What a user sees of the log: labels, checkpoints, rollbacks, links, backups and the disk."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.changing import TABLE, Ledger
from support.client import ids, names, next_link
from support.county import County, spot
from support.folder import DataFolder
from support.histories import Object, diff
from support.paths import REPOSITORY
from support.service import serve_folder
from support.waiting import eventually


def table(count, first=0):
    rows = (f"{i},Shop {i},{i % 997 / 997},{i % 991 / 991}\n" for i in range(first, first + count))
    return ("code,name,lat,lon\n" + "".join(rows)).encode()


def backup_commands():
    manual = (REPOSITORY / "docs/running.md").read_text()
    return manual.split("## Back up and restore")[1].split("```sh")[1].split("```")[0]


def name_of(service):
    return service.tags("first")["name"]


def rename(service, name):
    return service.put_item("first", 1, 1, name=name).json()["version"]


@pytest.fixture
def first(service):
    return service.load(TABLE, key="code")["version"]


def test_edits_are_numbered_and_make_no_job_and_no_version(service, data, first):
    with data.without_checkpoints():
        assert [rename(service, name) for name in "ABB"] == [f"{first}.{n}" for n in (1, 2, 2)]
        shown = service.dataset()
        assert (shown["version"], shown["pending_changes"]) == (f"{first}.2", 2)
        assert service.near(1, 1)["version"] == f"{first}.2"
        assert b'waypost_pending_changes{dataset="sample"} 2' in service.get("/metrics").body
        listed = [(v["version"], v["source"], v["current"]) for v in service.versions()]
        assert listed == [
            (f"{first}.2", "edits", True),
            (f"{first}.1", "edits", False),
            (first, "upload", False),
        ]
        assert (len(service.jobs()), data.versions()) == (1, {first})


def test_the_latest_hundred_changes_are_listed(service, data, first):
    with data.without_checkpoints():
        labels = [rename(service, str(number)) for number in range(105)]
        assert [each["version"] for each in service.versions()] == [*labels[:4:-1], first]


def test_a_checkpoint_starts_by_itself_and_another_service_follows(serve, service, data, first):
    other = serve()
    rename(service, "New")
    eventually(lambda: name_of(other) == "New", "the other service has the edit")
    eventually(lambda: not other.dataset()["pending_changes"], "there is a checkpoint")
    assert [row["name"] for row in data.rows()] == ["New"]
    assert (len(data.versions()), len(service.jobs())) == (2, 1)


def test_a_checkpoint_that_is_not_needed_is_done(service, first):
    job = service.checkpoint()
    assert (job["version"], job["unchanged"]) == (first, True)
    rename(service, "New")
    both = [service.finish(job) for job in [service.begin_checkpoint() for _ in range(2)]]
    assert {(job["state"], job["version"]) for job in both} == {
        ("done", service.dataset()["version"])
    }
    assert service.request("POST", "/datasets/absent/checkpoint").problem(404)


@pytest.mark.parametrize("name", ["New", "Newer"])
def test_any_other_job_ends_with_a_checkpoint(name, service, data, first):
    rename(service, "New")
    job = service.load(f"code,name\nfirst,{name}\n".encode(), mode="add")
    assert (job["version"], service.dataset()["pending_changes"]) == (data.current(), 0)
    assert [row["name"] for row in data.rows()] == [name]


def test_the_import_command_builds_on_pending_changes(service, data, first, waypost, write_file):
    service.put_item("second", 1, 2, name="Second").json(201)
    service.stop()
    waypost.import_file(write_file(table(1), "more.csv"), data, "--mode", "add")
    assert {row["key"] for row in data.rows()} == {"first", "second", "0"}


def test_the_guard_against_a_small_file_counts_pending_rows(service, data, first):
    with data.without_checkpoints():
        service.load(table(9), mode="add", checkpoint="false")
        assert "has 10 places" in service.finish(service.submit(table(4)))["error"]


def test_edits_are_undone_one_by_one_whatever_checkpoints_lie_between(service, first):
    for name in "ABCD":
        rename(service, name)
        if name in "BC":
            service.checkpoint()
    for name in ("C", "B", "A", "First"):
        service.roll_back().json()
        assert name_of(service) == name
    assert service.roll_back().problem(409)


def test_a_label_is_never_used_twice_and_can_be_gone_back_to(service, data, first, waypost):
    with data.without_checkpoints():
        labels = [rename(service, name) for name in "AB"]
        assert service.roll_back().json()["version"] == labels[0]
        assert rename(service, "C") == f"{first}.3"
        assert service.dataset()["pending_changes"] == 2
    service.checkpoint()
    for label, name in [(labels[1], "B"), (first, "First"), (f"{first}.3", "C")]:
        assert service.roll_back(label).json()["version"] == label
        assert name_of(service) == name
    assert service.roll_back(f"{first}.4").problem(404)
    assert labels[0] in waypost.run("rollback", "sample", labels[0], "--data", data).stdout
    eventually(lambda: name_of(service) == "A", "the service follows")


def test_undoing_an_import_brings_back_the_changes_before_it(service, first):
    rename(service, "Edited")
    service.load(table(3))
    service.roll_back().json()
    assert name_of(service) == "Edited"


@pytest.mark.parametrize("path", ["/near?lat=0&lon=0&", "/collections/sample/items?"])
def test_a_next_link_stays_on_its_state(path, service):
    service.load(table(40), key="code")
    started = []
    for number in range(30):
        service.delete(f"/collections/sample/items/{number}")
        service.put_item(f"new{number}", number / 30, 0.01, name="New")
        whole = ids(service.get(f"{path}limit=99").json())
        started.append((whole, service.get(f"{path}limit=15").json()))
        if number == 20:
            service.checkpoint()
    for whole, page in started:
        found = ids(page)
        while link := next_link(page):
            page = service.follow(link).json()
            found += ids(page)
        assert found == whole


def test_a_tile_has_another_etag_after_an_edit(service, first):
    tags = set()
    for name in "AB":
        tags.add(service.get("/tiles/sample/0/0/0.mvt").headers["ETag"])
        rename(service, name)
    assert len(tags) == 2


def test_a_changed_boundary_and_street_show_in_addresses(service, data):
    county = County()
    service.attempt(county.content(), updatable="true")
    road = next(way for way in county.ways if way.tags.get("name") == "Long Road")
    town = next(each for each in county.relations if each.tags.get("name") == "Westby")
    members = tuple((kind[0], ref, role) for kind, ref, role in town.members)
    changes = [
        Object("w", road.id, 9, road.tags | {"name": "Short Road"}, tuple(road.refs)),
        Object("r", town.id, 9, town.tags | {"name": "Newby"}, members),
    ]
    with data.without_checkpoints():
        assert service.attempt(diff(changes), checkpoint="false")["version"].endswith(".1")
        lat, lon = spot(80, 55)
        found = service.get("/reverse", lat=lat, lon=lon).json()
        assert names(found)[0] == "Short Road"
        assert "Newby" in service.search("Books")["features"][0]["properties"]["label"]


def test_changes_that_outgrow_their_memory_are_written_whole(serve, data):
    service = serve("--memory", "4M")
    service.load(table(10), key="code")
    with data.without_checkpoints():
        job = service.load(table(30_000), mode="add", checkpoint="false")
        assert (job["version"], job["counts"]["places"]) == (data.current(), 30_000)


def test_a_dataset_can_be_removed_while_a_checkpoint_runs(service, data):
    service.load(table(50_000), key="code")
    service.put_item("1", 1, 1, name="New").json()
    job = service.begin_checkpoint()
    assert service.delete("/datasets/sample").status == 204
    assert service.finish(job)["state"] in ("cancelled", "done")
    assert [*data.path.glob("store/sample"), *data.path.glob("index/sample")] == []


def test_a_backup_has_every_change_from_before_it(service, data, first, waypost, tmp_path):
    ledger, backups = Ledger(), []
    with ledger.editing(service):
        for number in range(5):
            checkpoints = [service.begin_checkpoint() for _ in range(2)]
            copy, before = DataFolder(tmp_path / str(number)), set(ledger.acknowledged)
            environment = {"DATA": str(data), "BACKUP": str(copy), "PATH": "/usr/bin:/bin"}
            subprocess.run(["bash", "-ec", backup_commands()], env=environment, check=True)
            backups.append((copy, before))
            assert {service.finish(job)["state"] for job in checkpoints} == {"done"}
    for copy, before in backups:
        assert waypost.run("check", "--data", copy).returncode == 0
        with serve_folder(waypost, copy) as restored:
            ledger.check(restored, before)


def test_a_backup_can_be_put_back_while_the_service_runs(service, data, first, tmp_path):
    with data.without_checkpoints():
        rename(service, "Saved")
        saved = shutil.copy(data.log(), tmp_path)
        rename(service, "Later")
        shutil.copy(saved, data.log())
        eventually(lambda: name_of(service) == "Saved", "the service follows")
        rename(service, "After")
        assert name_of(service) == "After"


def test_the_disk_does_not_grow_with_the_edits(serve, data, sized):
    service = serve("--deadline", 2)
    service.load(table(2000), key="code")
    with ThreadPoolExecutor(8) as pool:
        for turn in range(sized(plain=6, slow=6, exhaustive=100)):
            edits = pool.map(lambda i, t=turn: service.put_item(str(i), 1, 1, turn=t), range(100))
            assert {reply.status for reply in edits} == {200}
            service.checkpoint()
    # The last three are kept, and so is the import.
    eventually(lambda: len(data.versions()) == 4, "the old checkpoints are removed")
    eventually(lambda: len([*data.path.glob("index/sample/*")]) == 4, "their indexes are removed")
