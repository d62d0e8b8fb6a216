"""Replacing a dataset while it is in use."""

import threading
from concurrent.futures import ThreadPoolExecutor

from support import oracle, pbf, synthetic
from support.client import ids, names, next_link
from support.waiting import eventually

OLD = pbf.extract(synthetic.street(30, name="Old"))
NEW = pbf.extract(synthetic.street(40, name="New"))


def test_queries_during_replacements_neither_fail_nor_mix(serve):
    editions = [synthetic.street(600, name="Even"), synthetic.street(500, 1001, name="Odd")]
    service = serve("--part-rows", 100)
    published = {service.load(pbf.extract(editions[0]))["version"]: editions[0]}
    finished = threading.Event()
    seen = []

    def keep_asking():
        while not finished.is_set():
            page = service.near(47, 9, limit=1000)
            seen.append((page["version"], names(page), service.get("/count").json()))

    def replace_with(nodes):
        version = service.load(pbf.extract(nodes))["version"]
        published[version] = nodes
        eventually(
            lambda: any(a.done() for a in askers) or any(entry[0] == version for entry in seen),
            "a query sees the new version",
        )

    with ThreadPoolExecutor() as pool:
        askers = [pool.submit(keep_asking) for _ in range(3)]
        try:
            for turn in range(1, 9):
                replace_with(editions[turn % 2])
        finally:
            finished.set()
    for asker in askers:
        asker.result()

    for version, found, counted in seen:
        assert found == [node.tags["name"] for node in published[version]]
        assert counted["count"] == len(published[counted["version"]])


def test_a_next_link_stays_with_its_version(service):
    old_version = service.load(OLD)["version"]
    link = next_link(service.near(47, 9, limit=2))
    service.load(NEW)

    page = service.follow(link).json()
    assert (page["version"], names(page)) == (old_version, ["Old 2", "Old 3"])
    assert names(service.near(47, 9, limit=1)) == ["New 0"]


def test_a_next_link_survives_the_arrival_of_a_second_dataset(service):
    service.load(OLD)
    link = next_link(service.near(47, 9, limit=2))
    service.load(NEW, "other")
    assert names(service.follow(link).json()) == ["Old 2", "Old 3"]


def test_an_old_version_is_removed_and_its_links_are_gone(serve, data):
    service = serve("--deadline", 2, "--keep-versions", 2)
    old_version = service.load(OLD)["version"]
    link = next_link(service.near(47, 9, limit=2))
    kept = {service.load(NEW)["version"] for _ in range(2)}

    eventually(lambda: data.versions() == kept, "the old parts are removed")
    eventually(lambda: not (data.path / "index/sample" / old_version).exists(), "its index goes")
    eventually(lambda: service.follow(link).status != 200, "the link stops working")
    assert service.follow(link).problem(410)
    assert service.count() == 40


def test_a_second_service_follows_the_folder(serve):
    writer, reader = serve(), serve()

    def reader_serves(version):
        reply = reader.get("/count", dataset="sample")
        return reply.status == 200 and reply.json()["version"] == version

    for content in (OLD, NEW):
        version = writer.load(content)["version"]
        eventually(lambda v=version: reader_serves(v), "the other service notices the commit")
        assert reader.near(47, 9)["features"] == writer.near(47, 9)["features"]

    assert writer.delete("/datasets/sample").status == 204
    eventually(lambda: reader.datasets() == {}, "the other service notices the deletion")


def test_a_service_notices_an_import_by_the_command(service, waypost, data, write_file):
    waypost.import_file(write_file(OLD), data)
    eventually(service.datasets, "the service notices the dataset")
    assert ids(service.near(47, 9, limit=2)) == ["n1", "n2"]


def test_imports_in_several_processes_leave_one_whole_version(waypost, data, write_file):
    editions = [synthetic.street(2000, name=name) for name in "ABCD"]
    paths = [write_file(pbf.extract(nodes), f"{i}.pbf") for i, nodes in enumerate(editions)]
    with ThreadPoolExecutor(len(paths)) as pool:
        jobs = pool.map(lambda path: waypost.import_file(path, data, "--part-rows", 200), paths)
    published = {job["version"]: nodes for job, nodes in zip(jobs, editions, strict=True)}
    assert len(published) == len(editions)
    assert data.places() == oracle.places_of(published[data.current()])
