"""Fails each file operation of a replacement in turn."""

import shutil
import subprocess
from itertools import count

import pytest

from support import pbf, synthetic
from support.folder import DataFolder
from support.paths import RELEASE_BINARY, REPOSITORY
from support.program import Program

RELEASE = Program(RELEASE_BINARY)


@pytest.fixture
def faults(tmp_path):
    library = tmp_path / "fail_nth.so"
    source = REPOSITORY / "tests/faults/fail_nth.c"
    subprocess.run(["gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.mark.parametrize("lasting", [False, True], ids=["once", "for_good"])
def test_sweep_of_file_operations(lasting, faults, tmp_path, data, write_file):
    before = DataFolder(tmp_path / "before")
    RELEASE.import_file(write_file(pbf.extract(synthetic.street(3)), "old.pbf"), before)
    arguments = ["import", write_file(pbf.extract(synthetic.street(8))), "--data", data]
    setting = {"LD_PRELOAD": faults, "FAIL_UNDER": data} | ({"FAIL_ON": 1} if lasting else {})

    for step in count(1):
        shutil.rmtree(data.path, ignore_errors=True)
        shutil.copytree(before.path, data.path)
        result = RELEASE.run(*arguments, "--part-rows", 6, env=setting | {"FAIL_AT": step})
        if "a fault was injected" not in result.stderr:
            break
        if result.returncode == 0:
            assert len(data.rows()) == 8, step
        else:
            assert (result.returncode, "No space left" in result.stderr) == (1, True), result.stderr
            # A failure to sync the commit, or to index after it, leaves the new version published.
            assert len(data.rows()) in (3, 8), step
        assert not data.work_files(), step
    assert step > 50
    assert (result.returncode, len(data.rows())) == (0, 8)
