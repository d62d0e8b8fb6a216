"""The store that the release with format 1 wrote."""

import shutil
from pathlib import Path

from stored import sample
from support.folder import DataFolder

FORMAT_1 = DataFolder(Path(sample.__file__).with_name("format-1"))
DATASETS = ("town", "shops")


def copy_format_1(data):
    shutil.rmtree(data.path, ignore_errors=True)
    shutil.copytree(FORMAT_1.path, data.path)


def assert_nothing_lost(data, dataset):
    old, new = FORMAT_1.rows(dataset), data.rows(dataset)
    # `search` follows from the tags, by a folding that has changed.
    kept = old[0].keys() - {"search"}
    assert [{c: row[c] for c in kept} for row in new] == [{c: row[c] for c in kept} for row in old]
