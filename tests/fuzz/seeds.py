"""Writes the seeds that take Python to make into FOLDER/TARGET. The others are in each target."""

import bz2
import gzip
import io
import lzma
import random
import sys
import zipfile
from pathlib import Path

import pyarrow

from stored import sample
from support import lake_files, pbf

STORED = Path(sample.__file__).with_name("format-1") / "store"
ONLY_NODES, SPILLING, ONE_GROUP = b"\1", b"\2", b"\4"
PLAIN = b"\0"


def pbf_seeds():
    objects = sample.town().objects()
    corners = [pbf.Node(i, i % 2, i // 2, {}) for i in range(4)]
    located = pbf.Way(1, [0, 1, 3, 2], {"shop": b"\xff"}, locations=corners)
    long_column = pbf.bytes_field(1, bytes(range(100, 200)) + b"\x81\1" * 50)
    return [
        PLAIN + pbf.extract(objects, codec="raw"),
        SPILLING + pbf.extract(objects[::-1] + objects, codec="raw"),
        PLAIN + pbf.extract(objects, codec="raw", dense=False, packed=False, granularity=1000),
        ONLY_NODES + pbf.extract(objects, codec="raw", features=[pbf.SORTED], per_block=8),
        PLAIN + pbf.extract([located], codec="raw", features=[pbf.LOCATIONS_ON_WAYS]),
        PLAIN + pbf.header(["HistoricalInformation"], codec="raw"),
        ONE_GROUP + pbf.bytes_field(2, long_column),
        *(PLAIN + pbf.extract(objects[:2], codec=codec) for codec in pbf.CODECS),
    ]


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr(zipfile.ZipInfo("readme.txt"), "notes")
        files.writestr(zipfile.ZipInfo("shops.csv"), content)
    return archive.getvalue()


def lake_seeds():
    """Pages that are not compressed let a change reach the decoders."""
    rng = random.Random(1)
    files = [lake_files.random_file(rng, rows=6, columns=1, codec="none") for _ in range(150)]
    files += [lake_files.random_file(rng, rows=6, columns=1) for _ in range(15)]
    point = {"x": 1.0, "y": 2.0}
    for encoding, value in [("WKB", lake_files.point(1, 2)), ("multipolygon", [[[point] * 4]])]:
        table = lake_files.described(pyarrow.table({"geometry": [value]}), encoding=encoding)
        files.append(lake_files.written(table, compression="none", store_schema=False))
    place = lake_files.overture_place("a", 1, 2, "A", "thai_restaurant")
    del place["bbox"], place["sources"]
    foursquare = {"fsq_place_id": "a", "lat": 1.0, "lon": 2.0, "fsq_category_labels": ["A > Bar"]}
    for row in (place, foursquare):
        table = pyarrow.Table.from_pylist([row])
        files.append(lake_files.written(table, compression="none", store_schema=False))
    return [bytes([number % 2]) + file for number, file in enumerate(files)]


def seeds():
    packers = (bytes, gzip.compress, bz2.compress, lzma.compress, zipped)
    stored = [*STORED.rglob("*.parquet"), *STORED.rglob("manifest.json")]
    return {
        "pbf": pbf_seeds(),
        "table": [PLAIN + pack(sample.SHOPS) for pack in packers],
        "parquet": [path.read_bytes() for path in stored],
        "lake": lake_seeds(),
        "multipart": [sample.ZONES],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content)
