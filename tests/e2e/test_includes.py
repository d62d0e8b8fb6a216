"""The lint that keeps includes pointing one way."""

import shutil
import subprocess
import sys

import pytest

from support.paths import REPOSITORY


def lint(folder):
    command = [sys.executable, REPOSITORY / "tests/includes.py", folder]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("source", "header", "complaint"),
    [
        ("geo/box.c", "model/place.h", "geo/box.c includes model/place.h"),
        ("ingest/csv.c", "../cluster/redis/wire.h", "includes cluster/redis/wire.h"),
        ("base/error.c", "base/files.h", "these include each other"),
        ("misc/new.c", "base/error.h", "is in none of the folders"),
    ],
)
def test_a_planted_include_is_found(source, header, complaint, tmp_path):
    copy = shutil.copytree(REPOSITORY / "service", tmp_path / "service")
    assert lint(copy).returncode == 0
    (copy / source).parent.mkdir(exist_ok=True)
    with (copy / source).open("a") as file:
        file.write(f'#include "{header}"\n')
    result = lint(copy)
    assert (result.returncode, complaint in result.stderr) == (1, True), result.stderr
