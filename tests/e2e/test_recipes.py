"""The manual's recipes, run as they are printed. The join in Hive is with the cluster's tests."""

import os
import sys

import pytest

from support import oracle, pbf, recipes, synthetic
from support.file_server import FileServer
from support.histories import Object, diff
from support.paths import REPOSITORY
from support.waiting import eventually


@pytest.fixture
def service(serve):
    return serve("--part-rows", 1000)


@pytest.fixture
def places(service, rng):
    nodes = synthetic.world(rng, 4000)
    service.load(pbf.extract(nodes), "helsinki")
    return oracle.places_of(nodes)


@pytest.fixture
def run(data, tmp_path):
    """Runs a command after the page's lines that find the published version."""
    (preamble,) = recipes.blocks("Read the stored files")
    return lambda command, **more: recipes.shell(preamble + command, tmp_path, DATA=data, **more)


@pytest.fixture
def run_python(run, write_file):
    def run_recipe(heading, **variables):
        (code,) = recipes.blocks(heading)
        write_file(code.encode(), "recipe.py")
        return run('"$PYTHON" recipe.py', PYTHON=sys.executable, **variables)

    return run_recipe


def assert_counts_amenities(text, service, places):
    counts = [(value, int(n)) for value, n in (line.split("\t") for line in text.splitlines())]
    _, groups = service.groups("amenity")
    assert sorted(counts) == sorted(groups) == sorted(oracle.groups(places, "amenity"))
    assert len(counts) > 1


def test_duckdb(places, run_python):
    rows = [tuple(map(float, line.split())) for line in run_python("DuckDB").splitlines()]
    florists = [place for place in places if place.tags.get("shop") == "florist"]
    assert sorted(rows) == [(place.id, place.lat, place.lon) for place in florists] != []


@pytest.mark.slow
def test_spark(places, run_python, service, tmp_path):
    output = run_python("Spark", **recipes.spark_variables(REPOSITORY / ".cache/spark", tmp_path))
    assert_counts_amenities(output, service, places)


@pytest.mark.slow
def test_pig(places, run, service, write_file, tmp_path):
    script, command = recipes.blocks("Pig")
    write_file(script.encode(), "amenities.pig")
    run(command, PATH=f"{REPOSITORY / 'docker/neighbours'}:{os.environ['PATH']}")
    output = "".join(part.read_text() for part in tmp_path.glob("amenities/part-*"))
    assert_counts_amenities(output, service, places)


def test_the_nightly_refresh_is_a_feed(serve, tmp_path):
    (script,) = recipes.blocks("A nightly refresh")
    extract = pbf.extract([pbf.Node(1, 1, 1, {"name": "Old"})])
    with FileServer() as web:
        web.files["/andorra-latest.osm.pbf"] = pbf.dated(
            extract, sequence=6, folder=f"{web.origin}/diffs"
        )
        web.add_diff(7, diff([Object("n", 1, 9, {"name": "New"}, (1, 1))]))
        service = serve("--fetch-from", web.origin)
        script = script.replace("localhost:8080", service.origin).replace(
            "andorra-updates", "diffs"
        )
        recipes.shell(script, tmp_path, MIRROR=web.origin)
        eventually(lambda: service.count(tag="name=New"), "the diff is applied")
