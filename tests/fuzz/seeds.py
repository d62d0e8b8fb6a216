"""Writes a few sound inputs for each fuzz target into FOLDER/TARGET."""

import gzip
import sys
from pathlib import Path

from stored import sample
from support import pbf

STORED = Path(sample.__file__).with_name("format-1") / "store" / "town"
THRIFT_ROWS = bytes.fromhex(
    "80010002 00000001 46 00000000 0c0000 0f0003 0c 00000001"
    "0c0007 0f0001 0b 00000002 00000001 61 00000000 0b0002 00000001 02 00 00 00 00"
)
FORM = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\nx\r\n--b--\r\n'
WHERE = "NOT (name LIKE 'a\\%_%' OR CASEI(\"x y\") IN ('é', 'b')) AND lat BETWEEN -1 AND 2e1"


def seeds():
    objects = sample.town().objects()
    return {
        "pbf": [pbf.extract(order, codec="raw") for order in (objects, objects[::-1] + objects)],
        "table": [sample.SHOPS, gzip.compress(sample.SHOPS)],
        "parquet": [part.read_bytes() for part in STORED.rglob("*.parquet")],
        "manifest": [manifest.read_bytes() for manifest in STORED.rglob("manifest.json")],
        "thrift": [THRIFT_ROWS],
        "multipart": [FORM],
        "regions": [sample.ZONES],
        "query": [text.encode() for text in (WHERE, "name=a,b", "1,2,3,4", "5mi", "a IS NOT NULL")],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content)
