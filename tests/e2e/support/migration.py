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
    assert [{column: row[column] for column in old[0]} for row in new] == old
