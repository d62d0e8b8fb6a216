"""Real extracts. Those beside the repository are extra cases, skipped where they are absent."""

import subprocess

import pytest

from support.paths import REPOSITORY, SHARED

DATA = SHARED / "data"


def helsinki():
    """The sample that ./run serves."""
    command = ["bash", "-euc", "source scripts/setup.sh && fetch_sample"]
    return REPOSITORY / subprocess.check_output(command, cwd=REPOSITORY, text=True).strip()


def real_file(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs ../shared/data/{name}")
    return path


def real_extract(name):
    return real_file(f"osm/{name}")


def every_real_file():
    """Parameters for pytest, one a file."""
    paths = sorted([*DATA.glob("osm/*.pbf"), *DATA.glob("format/*.pbf")])
    absent = pytest.param(None, marks=pytest.mark.skip(reason="needs ../shared/data"))
    return [pytest.param(path, id=path.name) for path in paths] or [absent]
