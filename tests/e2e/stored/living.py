"""What the folders named living-* hold: datasets with edits and feeds, as a release left them.

A release adds its folder, from the repository's root:

    PYTHONPATH=tests/e2e .cache/venv/bin/python -m stored.living build/release/waypost living-N
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from support import pbf
from support.file_server import FileServer
from support.histories import Object, diff
from support.outlines import Drawing, at, square
from support.program import Program
from support.service import Service
from support.waiting import eventually

SHOPS = (
    b"code;Shop name;phone;lat;lon\nA;Alpha;1;60,1;24,9\nB;Beta;2;60,2;24,9\nC;Gamma;3;60,3;24,9\n"
)
DROPPED = b"id,name,lat,lon\nA,Dropped,1,1\n"
DROPPED_AT = 1_700_000_000


def town():
    drawing = Drawing()
    drawing.refs([(9, 47)], {"name": "Cafe", "amenity": "cafe"})
    drawing.area(at(square(0, 9), lat=48))
    return pbf.extract(drawing.objects())


def renaming(number):
    return diff([Object("n", 1, number, {"name": f"Diff {number}", "amenity": "cafe"}, (47, 9))])


def fill(service, web, root):
    service.load(SHOPS, "shops", key="code", tz="Europe/Helsinki")
    service.put_item("D", 60.4, 24.9, "shops", **{"shop name": "Delta", "name": "Delta"}).json(201)
    service.delete("/collections/shops/items/C")

    extract = pbf.dated(town(), sequence=4, folder=f"{web.origin}/diffs")
    assert service.attempt(extract, "town", updatable="true")["state"] == "done"
    web.add_diff(5, renaming(5))
    service.put_feed("town", replication=f"{web.origin}/diffs").json()
    eventually(lambda: service.datasets()["town"]["sequence"] == 5, "the diff is applied")

    drop(root)
    service.put_feed("drops", folder="in", mode="add", key="id").json()
    eventually(lambda: "drops" in service.datasets(), "the file is imported")
    service.put_item("A", 1, 1, "drops", name="Edited").json()


def drop(root):
    (root / "in").mkdir(parents=True)
    (root / "in/1.csv").write_bytes(DROPPED)
    os.utime(root / "in/1.csv", (DROPPED_AT, DROPPED_AT))


def write(binary, folder):
    with tempfile.TemporaryDirectory() as scratch, FileServer() as web:
        data, root = Path(scratch, "data"), Path(scratch)
        flags = ["--data", data, "--import-root", root, "--fetch-from", web.origin]
        with Service(Program(binary), "serve", "--listen", "127.0.0.1:0", *flags) as service:
            fill(service, web, root)
        unwanted = shutil.ignore_patterns("index", "work", "_leases", "jobs.sqlite")
        shutil.copytree(data, folder, ignore=unwanted)


if __name__ == "__main__":
    write(sys.argv[1], Path(__file__).with_name(sys.argv[2]))
