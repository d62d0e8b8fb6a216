"""Runs the tests of secured/ and spark/, each beside its own cluster in a network namespace."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.cluster import LAUNCHER
from support.paths import REPOSITORY

# Only a hang should reach this.
FINISH_WITHIN_S = 2400


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["secured", "spark"])
def test_the_suite_passes_on_its_cluster(kind, pytestconfig, tmp_path, figure):
    command = [
        "timeout",
        str(FINISH_WITHIN_S),
        LAUNCHER,
        f"--{kind}",
        sys.executable,
        "-m",
        "pytest",
    ]
    command += ["-c", "tests/pytest.ini", "--rootdir=.", "-p", "no:cacheprovider", "--quiet"]
    command += [f"--basetemp={tmp_path}/tests", f"--seed={pytestconfig.getoption('seed')}"]
    command += [f"--waypost={Path(pytestconfig.getoption('waypost')).resolve()}"]
    env = {k: v for k, v in os.environ.items() if not k.startswith(("CLUSTER_", "PYTEST_"))}
    result = subprocess.run(
        [*command, Path(__file__).with_name(kind)],
        cwd=REPOSITORY,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    )
    print(result.stdout)
    assert result.returncode == 0
    summary = result.stdout.splitlines()[-1]
    assert "skipped" not in summary
    figure(summary)
