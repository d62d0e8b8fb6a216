"""Looks into a --data folder, reading the Parquet with pyarrow."""

import fcntl
import json
import zlib
from contextlib import contextmanager

import pyarrow.parquet

from support.oracle import Place, by_identity

LAYERS = ("places", "streets", "boundaries")
# A few bytes that are worked out on demand, and so are not in the size that a dataset reports.
SAVED_FACTS = {"summary", *(f"{layer}.keys" for layer in LAYERS)}


class DataFolder:
    def __init__(self, path):
        self.path = path

    def __str__(self):
        return str(self.path)

    def current(self, dataset="sample"):
        return (self.path / "store" / dataset / "CURRENT").read_text().removesuffix("\n")

    def versions(self, dataset="sample"):
        return {entry.name for entry in self.path.glob(f"store/{dataset}/*") if entry.is_dir()}

    def _published(self, dataset):
        return self.path / "store" / dataset / self.current(dataset)

    def manifest(self, dataset="sample"):
        return json.loads((self._published(dataset) / "manifest.json").read_text())

    def parts(self, dataset="sample", layer="places"):
        """The published version's files, by cell."""
        folder = self._published(dataset) / ("data" if layer == "places" else layer)
        files = sorted(folder.glob("cell=*/part.parquet"))
        return {file.parent.name.removeprefix("cell="): file for file in files}

    def part_bytes(self, dataset="sample"):
        parts = (part for layer in LAYERS for part in self.parts(dataset, layer).items())
        return {cell: file.read_bytes() for cell, file in parts}

    def names_in(self, version, dataset="sample"):
        """The names in any version, after asserting that its parts are those of its manifest."""
        folder = self.path / "store" / dataset / version
        listed = json.loads((folder / "manifest.json").read_text())["parts"]
        files = sorted(folder.glob("data/cell=*/part.parquet"))
        assert [zlib.crc32(f.read_bytes()) for f in files] == [part["crc32"] for part in listed]
        tables = (pyarrow.parquet.ParquetFile(file).read(["name"]) for file in files)
        return [name for table in tables for name in table["name"].to_pylist()]

    def rows(self, dataset="sample", layer="places"):
        files = self.parts(dataset, layer).values()
        return [row for f in files for row in pyarrow.parquet.ParquetFile(f).read().to_pylist()]

    def places(self, dataset="sample"):
        places = (
            Place(row["kind"], row["id"], row["lat"], row["lon"], dict(row["tags"] or ()))
            for row in self.rows(dataset)
        )
        return sorted(places, key=by_identity)

    def index_files(self, dataset="sample", pattern="*.idx"):
        """By default, those of the parts."""
        return sorted(self.path.glob(f"index/{dataset}/{self.current(dataset)}/{pattern}"))

    def index_size(self):
        files = self.index_files(pattern="*")
        return sum(file.stat().st_size for file in files if file.name not in SAVED_FACTS)

    def work_files(self):
        return list(self.path.glob("work/*"))

    @contextmanager
    def lease(self, dataset="sample"):
        """Holds the dataset as a job in another process would."""
        leases = self.path / "store/_leases"
        leases.mkdir(parents=True, exist_ok=True)
        with (leases / dataset).open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def without_checkpoints(self, dataset="sample"):
        """Keeps changes pending, as a checkpoint in another process would."""
        return self.lease(f"{dataset}.checkpoint")

    def log(self, dataset="sample"):
        """The one piece of the published version's log."""
        (piece,) = self._published(dataset).glob("log/*")
        return piece
