"""The code of docs/recipes.md, as it is printed."""

import os
import re
import subprocess
import sys

from support.paths import REPOSITORY

# A Java program's start, on a busy machine.
RUN_WITHIN_S = 600


def blocks(heading, page="recipes.md"):
    """The code under a heading, in order."""
    sections = re.split(r"(?m)^#+ ", (REPOSITORY / "docs" / page).read_text())
    (section,) = (text for text in sections if text.startswith(f"{heading}\n"))
    return re.findall(r"(?s)```\w+\n(.*?)```", section)


def spark_variables(installation, folder):
    settings = "--master local[1] --conf spark.ui.enabled=false"
    settings += " --driver-java-options -XX:TieredStopAtLevel=1 pyspark-shell"
    return {
        "PYTHONPATH": installation,
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": settings,
        "JAVA_HOME": "/usr/lib/jvm/default-java",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": folder,
    }


def shell(script, folder, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("WAYPOST_")}
    result = subprocess.run(
        ["sh", "-euc", script],
        cwd=folder,
        env=inherited | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        timeout=RUN_WITHIN_S,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
