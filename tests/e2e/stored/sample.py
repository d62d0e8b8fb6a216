"""What the folders beside this file hold. It may grow, but a change would orphan them.

A new format adds its folder, from the repository's root:

    PYTHONPATH=tests/e2e .cache/venv/bin/python -m stored.sample build/release/waypost format-N
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from support import pbf, texts
from support.outlines import U_SHAPE, Drawing, at, square
from support.program import Program
from support.service import Service

NAMES = [texts.CONTROL_CHARACTERS, texts.EMOJI, "Café Ærø", ""]
SHOPS = b'Name;Lat;Lon\n"Blumen; Co";1,5;2,25\n;-0,0000001;179,9999999\n'
ZONES = json.dumps(
    {
        "type": "Feature",
        "properties": {"name": "Near"},
        "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [3, 0], [3, 3], [0, 3], [0, 0]]]},
    }
).encode()


def town():
    drawing = Drawing()
    for step, name in enumerate(NAMES):
        drawing.refs([(9 + step / 100, 47)], {"name": name, "amenity": "cafe;bar"})
    drawing.area(at(U_SHAPE, lat=48))
    drawing.multipolygon(at(square(0, 9), lat=49), at(square(1, 8), lat=49))
    drawing.way(drawing.refs(at([(0, 0), (9, 9)], lat=50)), {"highway": "path", "name": "Lane"})
    drawing.ring(at(square(-9, 99), lat=50), {"boundary": "administrative", "name": "Shire"})
    return drawing


def write(binary, folder):
    with tempfile.TemporaryDirectory() as data:
        flags = ["--listen", "127.0.0.1:0", "--data", data, "--part-rows", 4]
        with Service(Program(binary), "serve", *flags) as service:
            for name, content in (("town", pbf.extract(town().objects())), ("shops", SHOPS)):
                job = service.request("POST", "/jobs", content, dataset=name).json(202)
                assert service.finish(job)["state"] == "done"
            service.request("PUT", "/regions/zones", ZONES).json()
        shutil.copytree(data, folder, ignore=shutil.ignore_patterns("index", "work", "_leases"))


if __name__ == "__main__":
    write(sys.argv[1], Path(__file__).with_name(sys.argv[2]))
