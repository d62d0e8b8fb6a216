"""Jobs for a URL, and feeds. Every server here is a local one."""

import re
import time

import pytest

from support import pbf
from support.client import authorized, names
from support.extracts import helsinki
from support.file_server import FileServer
from support.folder import LAYERS
from support.histories import EVERYWHERE, History, Object, diff, run_osmium
from support.waiting import eventually

NODES = [pbf.Node(i, 1, i, {"name": f"Shop {i}"}) for i in range(1, 4)]


def table(*labels):
    return "".join(
        ["code,name,lat,lon\n", *(f"{x[0]},{x},1,{ord(x[0]) % 32}\n" for x in labels)]
    ).encode()


def renaming(number):
    return diff([Object("n", 1, number, {"name": f"Diff {number}"}, (1, 1))])


def served(service):
    return service.datasets() and names(service.near(1, 0))


def await_runs(service, count=2):
    for _ in range(count):
        last = service.feed()["last_run"]
        eventually(lambda last=last: service.feed()["last_run"] != last, "the feed runs again")


def gauge(service, name):
    match = re.search(rf'{name}{{dataset="sample"}} (\d+)', service.get("/metrics").body.decode())
    return match and int(match[1])


@pytest.fixture
def web():
    with FileServer() as server:
        yield server


@pytest.fixture
def start(serve, web):
    prefixes = ["--fetch-from", f"{web.origin}/files", "--fetch-from", f"{web.origin}/diffs/"]
    return lambda *flags: serve(*prefixes, *flags)


def test_a_job_downloads_its_file_and_shows_no_secret(start, web, data):
    service = start()
    web.files |= {"/files/shops.csv": "/files/real", "/files/real": table("Alpha")}
    job = service.run_job(url=web.origin.replace("//", "//me:hush@") + "/files/shops.csv?key=hush")
    assert (job["state"], job["dataset"]) == ("done", "shops")
    failed = service.run_job(url=web.origin.replace("//", "//me:hush@") + "/files/no?key=hush")
    assert "404" in failed["error"]
    assert "hush" not in str([service.jobs(), data.manifest("shops"), service.log()])


def test_only_urls_under_a_prefix_are_asked_for(start, serve, web):
    service = start()
    with FileServer() as other:
        paths = [
            "/files2/a",
            "/files/../a",
            "/files/%2e%2e/a",
            "/files/..%2fa",
            "/files/..;/a",
            "/",
        ]
        urls = [web.origin + path for path in paths]
        urls += [f"{other.origin}/files/a", f"{web.origin}@{other.origin[7:]}/files/a"]
        urls += [web.origin.replace("http", scheme) + "/files/a" for scheme in ("https", "ftp")]
        for url in urls:
            assert service.request("POST", "/jobs", f'{{"url": "{url}"}}').problem(403), url
            assert service.put_feed(url=url).problem(403), url
        assert serve().put_feed(url=f"{web.origin}/files/a").problem(403)
        assert not web.requests
        for target in (f"{other.origin}/files/a", "/private"):
            web.files["/files/a"] = target
            assert "--fetch-from" in service.run_job(url=f"{web.origin}/files/a")["error"]
        assert (web.requests, other.requests) == (["/files/a"] * 2, [])


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "failed"), ("stall", "--stall"), ("huge", "256")]
)
def test_a_broken_download_fails_its_job(fault, cause, start, web, data):
    web.files["/files/a.csv"], web.faults["/files/a.csv"] = table(*"ABCDEF"), [fault]
    assert cause in start("--stall", 1).run_job(url=f"{web.origin}/files/a.csv")["error"]
    assert not data.work_files()


def test_a_url_feed_makes_a_version_for_each_change_and_a_rollback_pauses_it(start, web, data):
    service = start()
    web.files["/files/a.csv"] = table("Alpha")
    assert service.put_feed(url=f"{web.origin}/files/a.csv?hush").json()["url"].endswith("a.csv")
    eventually(lambda: served(service) == ["Alpha"], "the file is served")
    await_runs(service)
    assert (len(data.versions()), len(service.jobs())) == (1, 1)

    web.faults["/files/a.csv"] = [500, 500]
    web.files["/files/a.csv"] = table("Again")
    eventually(lambda: gauge(service, "waypost_feed_failures"), "the failure shows")
    assert "500" in service.feed()["error"]
    eventually(lambda: served(service) == ["Again"] and not service.feed()["error"], "it recovers")

    service.roll_back().json()
    assert (service.feed()["paused"], service.feed()["next_run"]) == (True, None)
    web.files["/files/a.csv"] = table("Anew")
    time.sleep(2.5)
    assert served(service) == ["Alpha"]
    shown = {name: value for name, value in service.feed().items() if name != "dataset"}
    assert not service.put_feed(**shown).json()["paused"]
    eventually(lambda: served(service) == ["Anew"], "it goes on")
    assert web.requests[-1].endswith("?hush")
    eventually(lambda: service.delete("/datasets/sample").status == 204, "the dataset is removed")
    assert service.get("/datasets/sample/feed").problem(404)


def test_waiting_diffs_make_one_version_and_a_gap_is_named(start, web, data, tmp_path, write_file):
    service = start()
    header = [
        "--output-header=osmosis_replication_sequence_number=998",
        f"--output-header=osmosis_replication_base_url={web.origin}/diffs",
    ]
    extract = run_osmium("cat", tmp_path / "a.osm.pbf", write_file(pbf.extract(NODES)), *header)
    service.load(extract.read_bytes(), updatable="true")
    for number in range(998, 1002):
        web.add_diff(number, renaming(number))
    service.put_feed(replication=f"{web.origin}/diffs").json()
    eventually(lambda: served(service)[0] == "Diff 1001", "the diffs are applied")
    await_runs(service)
    assert len(service.versions()) == 2
    fetched = [path[-14:-7] for path in web.requests if path.endswith(".gz")]
    assert fetched == ["000/999", "001/000", "001/001"]
    assert gauge(service, "waypost_data_age_seconds") == pytest.approx(
        time.time() - 1577934245, abs=60
    )

    web.add_diff(1002, diff([]))
    await_runs(service, 3)
    assert len(service.versions()) == 2
    assert len([path for path in web.requests if path.endswith("002.osc.gz")]) == 1

    web.add_diff(1004, renaming(1004))
    assert "diff 1003 is missing" in eventually(lambda: service.feed()["error"], "the gap shows")
    assert served(service)[0] == "Diff 1001"
    assert service.delete("/datasets/sample/feed").status == 204


def test_two_services_apply_each_diff_once(start, web):
    services = [start("--keep-versions", 9), start("--keep-versions", 9)]
    services[0].load(pbf.extract(NODES), updatable="true")
    assert "sequence" in services[0].put_feed(replication=f"{web.origin}/diffs/").problem(400)
    for number in range(5, 9):
        web.add_diff(number, renaming(number))
        if number == 5:
            services[0].put_feed(replication=f"{web.origin}/diffs/", sequence=5).json()
        wanted = [f"Diff {number}", "Shop 2", "Shop 3"]
        eventually(lambda w=wanted: all(served(s) == w for s in services), "both serve the diff")
    assert len(services[1].versions()) == 5
    assert len([path for path in web.requests if path.endswith(".gz")]) == 4


def test_kills_and_faults_end_as_a_clean_run_does(
    start, web, data, rng, waypost, write_file, tmp_path
):
    waypost.import_file(helsinki(), data, "--objects", "all", "--updatable", *EVERYWHERE)
    history, diffs = History(helsinki(), rng), []
    for number in range(1, 7):
        service = start()
        diffs.append(write_file(diff(history.step(50)), f"{number}.osc.gz"))
        web.faults[f"/diffs/000/000/00{number}.osc.gz"] = rng.choice([[], [], [404], ["cut"]])
        web.add_diff(number, diffs[-1].read_bytes())
        if number == 1:
            service.put_feed(replication=f"{web.origin}/diffs", sequence=1).json()
        time.sleep(rng.uniform(0, 2))
        service.kill()
    service = start()
    eventually(lambda: service.datasets()["sample"]["sequence"] == 6, "the feed catches up")
    service.checkpoint()
    expected = run_osmium("apply-changes", tmp_path / "new.osm.pbf", helsinki(), *diffs)
    waypost.import_file(expected, data, "--objects", "all", dataset="expected")
    for layer in LAYERS:
        assert data.rows("sample", layer) == data.rows("expected", layer)


def test_a_folder_feed_takes_each_finished_file_once(serve, write_file, tmp_path):
    write_file(b"%PDF-1.7", "in/0.csv")
    write_file(table("Alpha"), "in/1.csv")
    write_file(table("Hidden"), "in/2.csv.part")
    service = serve("--import-root", tmp_path, "--keep-versions", 9)
    assert "mode" in service.put_feed(folder="in", key="code").problem(400)
    assert service.put_feed(folder="..", mode="add").problem(403)
    service.put_feed(folder="in", mode="add", key="code").json()
    with (tmp_path / "in/3.csv").open("wb", buffering=0) as growing:
        for line in table("Beta", "Cedar", "Delta", "Elm").splitlines(keepends=True):
            growing.write(line)
            time.sleep(0.9)
    everything = ["Alpha", "Beta", "Cedar", "Delta", "Elm"]
    eventually(lambda: served(service) == everything, "both files are added")
    service.put_item("A", 1, 1, name="Edited").json()
    service.stop()

    service = serve("--import-root", tmp_path)
    await_runs(service)
    assert [version["source"] for version in service.versions()] == ["edits", "3.csv", "1.csv"]
    assert re.match("0.csv: .*PDF", service.feed()["error"])
    assert gauge(service, "waypost_feed_bad_files") == 1
    assert len(list((tmp_path / "in").iterdir())) == 4


def test_a_wrong_feed_is_refused_and_a_feed_needs_the_token(start, web, token_file):
    service = start("--token-file", token_file)
    url = f"{web.origin}/files/a"
    for reply in (service.put_feed(url=url), service.get("/datasets/sample/feed")):
        assert reply.problem(401)
    for members, word in [
        ({}, "one source"),
        ({"url": url, "every": "soon"}, "every"),
        ({"url": url, "colour": "red"}, "colour"),
        ({"url": url, "then": [{"to": "hive", "table": "a"}]}, "then"),
        ({"replication": f"{web.origin}/diffs"}, "updatable"),
    ]:
        assert word in authorized(service).put_feed(**members).problem(400)
