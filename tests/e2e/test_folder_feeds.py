"""A feed's folder gives the result of its files in the order of their names."""

import os

import pytest

from support.client import ids
from support.waiting import eventually

FIRST = b"id,name,phone,lat,lon\nA,Old,1,1,1\nB,Beta,2,1,2\nC,Gamma,3,1,3\n"
SECOND = b"id,name,lat,lon\nA,New,1,1.5\nC,Gamma,1,3\n"


def sources(service, dataset):
    return [version["source"] for version in service.versions(dataset)]


@pytest.mark.slow
def test_an_earlier_file_never_undoes_a_later_one(serve, write_file, tmp_path):
    first = write_file(FIRST, "in/1.csv")
    write_file(SECOND, "in/2.csv")
    service = serve("--import-root", tmp_path, "--keep-versions", 20)
    modes = ("add", "replace")
    for mode in modes:
        service.put_feed(mode, folder="in", mode=mode, key="id").json()

    def await_file(name):
        """A file that cannot be imported shows that the feeds have passed all names before it."""
        write_file(b"%PDF-", f"in/{name}")
        for mode in modes:
            eventually(
                lambda m=mode: name in str(service.feed(m)["bad_files"]), f"{name} is reached"
            )

    await_file("3.csv")
    for key in "BC":
        service.delete(f"/collections/add/items/{key}")
    before = service.datasets()
    os.utime(first)
    await_file("4.csv")
    assert service.datasets() == before

    first.write_bytes(b"id,name,phone,lat,lon\nA,Old,11,1,1\nC,Gamma,3,1,3\nD,Delta,4,1,4\n")
    await_file("5.csv")
    assert ids(service.near(1, 0, dataset="add")) == ["A", "D"]
    assert service.tags("A", "add") == {"id": "A", "name": "New", "phone": "11"}
    assert service.position("A", "add") == (1, 1.5)
    assert sources(service, "replace") == ["2.csv", "1.csv"]


def test_stray_files_hold_up_nothing(serve, write_file, tmp_path):
    write_file(b"Drop the files here.\n", "in/README.txt")
    write_file(b"Nothing but a note.\n", "in/NOTES.txt")
    write_file(SECOND, "in/a.csv")
    write_file(FIRST, "in/a.csv.bak")
    write_file(SECOND.replace(b"Gamma", b"Last"), "in/b.csv")
    growing = [write_file(b"", f"in/{name}") for name in ("a.log", "a.out")]
    service = serve("--import-root", tmp_path)
    service.put_feed(folder="in", mode="replace", key="id").json()

    def has_last():
        for path in growing:
            path.write_bytes(path.read_bytes() + b"another line\n")
        return service.item("C").status == 200 and service.tags("C")["name"] == "Last"

    eventually(has_last, "the last file is served", 30)
    assert sources(service, "sample") == ["b.csv", "a.csv"]
    bad_files = eventually(lambda: service.feed()["bad_files"], "the feed's state is written", 30)
    assert [bad["file"] for bad in bad_files] == ["NOTES.txt"]


@pytest.mark.slow
def test_each_cell_has_the_value_of_the_last_file_that_gives_it(serve, write_file, tmp_path):
    first = write_file(FIRST, "in/1.csv")
    write_file(b"id,phone\nA,11\n", "in/3.csv")
    write_file(b"id,name\nB,Bravo\n", "in/4.csv")
    write_file(b"id,phone\nN,77\n", "in/5.csv")
    service = serve("--import-root", tmp_path)
    service.put_feed(folder="in", mode="add", key="id").json()
    eventually(lambda: service.feed()["bad_files"], "the last file has failed")

    first.write_bytes(FIRST.replace(b"Old", b"Mended").replace(b"Beta,2", b"Beta,22"))
    write_file(b"id,name,phone,lat,lon\nN,Late,7,1,4\n", "in/2.csv")
    eventually(lambda: not service.feed()["bad_files"], "the last file is applied")
    found = [(service.tags(key)["name"], service.tags(key)["phone"]) for key in "ABN"]
    assert found == [("Mended", "11"), ("Bravo", "22"), ("Late", "77")]

    service.delete("/collections/sample/items/C")
    first.rename(first.with_name("1.done.csv"))
    write_file(b"id,phone\nA,12\n", "in/6.csv")
    eventually(lambda: service.tags("A")["phone"] == "12", "the renamed file is passed")
    assert service.item("C").status == 404


def test_a_name_that_is_not_utf8_is_reported(serve, write_file, tmp_path):
    write_file(FIRST, os.fsdecode(b"in/caf\xe9.csv"))
    service = serve("--import-root", tmp_path)
    service.put_feed(folder="in", mode="replace", key="id").json()
    eventually(lambda: "is not UTF-8: rename it" in str(service.feed()), "the feed names the file")
