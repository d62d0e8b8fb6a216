"""Files for one dataset that share no place, so that a mixture or a part of one stands out."""

import itertools
import re
from dataclasses import dataclass

from support import pbf, synthetic
from support.client import names

_PART_OF_A_VERSION = re.compile(r"sample/(\w+)/(manifest\.json|data/cell=\w+/part\.parquet)")


@dataclass(frozen=True)
class Edition:
    number: int
    size: int

    def content(self):
        first_id = 1 + self.number * self.size
        return pbf.extract(synthetic.street(self.size, first_id, f"E{self.number}"))

    def names(self):
        return sorted(f"E{self.number} {i}" for i in range(self.size))


def series(size):
    return (Edition(number, size) for number in itertools.count())


def which(found, *candidates):
    """Asserts that the names are those of one candidate, each of them once, and returns it."""
    found = sorted(found)
    matches = [edition for edition in candidates if edition.names() == found]
    assert matches, f"{len(found)} places, {found[:2]} to {found[-2:]}, are none of {candidates}"
    return matches[0]


def stored(data, *candidates):
    return which([row["name"] for row in data.rows()], *candidates)


def served(service, *candidates, engine="local"):
    return which(names(service.near(47, 9, limit=10_000, engine=engine)), *candidates)


def litter(files, versions):
    """Those of a store's files that are neither records nor part of one of these versions."""

    def belongs(path):
        match = _PART_OF_A_VERSION.fullmatch(path)
        return match[1] in versions if match else path in ("sample/CURRENT", "sample/history.json")

    return [path for path in files if not belongs(path)]


def litter_in_folder(data, versions):
    """The same for a data folder, with its unfinished versions, indexes and work files."""
    store = data.path / "store"
    files = [str(path.relative_to(store)) for path in store.glob("sample/**/*") if path.is_file()]
    indexed = {path.name for path in data.path.glob("index/sample/*")}
    strays = (data.versions() | indexed) - set(versions)
    return litter(files, versions) + [*map(str, [*strays, *data.work_files()])]
