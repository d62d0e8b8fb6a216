"""Writes the seeds that take Python to make into FOLDER/TARGET. The others are in each target."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
from pathlib import Path

from stored import sample
from support import pbf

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


def seeds():
    packers = (bytes, gzip.compress, bz2.compress, lzma.compress, zipped)
    stored = [*STORED.rglob("*.parquet"), *STORED.rglob("manifest.json")]
    return {
        "pbf": pbf_seeds(),
        "table": [PLAIN + pack(sample.SHOPS) for pack in packers],
        "parquet": [path.read_bytes() for path in stored],
        "multipart": [sample.ZONES],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content)
