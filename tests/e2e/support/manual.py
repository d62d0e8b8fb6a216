"""Runs the questions about cities in docs/recipes.md as they are printed."""

import gzip
import json
import re
import subprocess

from shapely import box

from support import geonames, regions
from support.client import TOKEN
from support.paths import REPOSITORY
from support.waiting import PATIENCE_S

BORDERS = [("Canada", box(-86, 39.5, -82, 42)), ("Mexico", box(-86, 37, -84, 39.5))]
# The user's .curlrc and proxies are left out.
PRELUDE = f'TOKEN={TOKEN}; curl() {{ command curl -q -sS --noproxy "*" --fail-with-body "$@"; }}\n'


def requests(on_hive):
    """The commands in order, from the questions on Hive or from the others."""
    chapters = (REPOSITORY / "docs/recipes.md").read_text().split("\n## ")
    (questions,) = (text for text in chapters if text.startswith("Questions about cities\n"))
    sections = questions.split("\n### ")
    chosen = (section for section in sections if section.startswith("On Hive") == on_hive)
    return [block for text in chosen for block in re.findall(r"(?s)```sh\n(.*?)```", text)]


def write_files(folder, rng):
    """Makes the files that the page names, and returns the cities."""
    cities = geonames.made_up(rng)
    cities[7].tags["name"] = "Florence"
    (folder / "cities1000.txt.gz").write_bytes(gzip.compress(geonames.dump(cities)))
    (folder / "borders.zip").write_bytes(regions.zipped_shapefile(BORDERS))
    return cities


def run(command, service, folder):
    assert command.count("localhost:8080") == 1, command
    script = PRELUDE + command.replace("localhost:8080", service.origin)
    result = subprocess.run(
        ["bash", "-euc", script], cwd=folder, capture_output=True, timeout=PATIENCE_S
    )
    assert result.returncode == 0, (command, result.stdout, result.stderr)
    return json.loads(result.stdout)
