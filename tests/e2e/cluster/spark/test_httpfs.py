"""A real HttpFS in the NameNode's place. What it stored is read from HDFS itself."""

import os
from urllib.parse import urlsplit

import pytest

from support import oracle, pbf, regions, synthetic
from support.checkup import Checkup


@pytest.fixture
def httpfs(hdfs):
    return urlsplit(os.environ["CLUSTER_HTTPFS"])._replace(path=hdfs.path).geturl()


def test_an_import_and_its_replacement(httpfs, serve, sample, hdfs, published):
    service = serve("--webhdfs", httpfs, *sample.flags)
    service.load(sample.path.read_bytes())
    assert published().places() == sample.places

    street = synthetic.street(3)
    assert service.load(pbf.extract(street), force="true")["version"] == hdfs.current()
    assert published().places() == oracle.places_of(street)
    assert service.count() == len(street)
    files = {name for name, kind in hdfs.entries("sample").items() if kind == "FILE"}
    assert files == {"CURRENT", "history.json"}

    assert service.delete("/datasets/sample").status in (200, 204)
    assert hdfs.current() is None


def test_regions_are_replaced(httpfs, serve, hdfs):
    service = serve("--webhdfs", httpfs)
    stored = []
    for zones in (regions.ZONES, regions.ZONES[:1]):
        service.put_regions(regions.geojson(zones)).json()
        stored.append(hdfs.read("_regions/zones.geojson"))
    assert len(stored[0]) > len(stored[1])
    assert hdfs.files("_regions/") == ["_regions/zones.geojson"]


def test_an_index_is_built_from_it(httpfs, waypost, sample, hdfs, serve, tmp_path):
    waypost.import_file(sample.path, tmp_path / "elsewhere", "--webhdfs", hdfs.url)
    assert serve("--webhdfs", httpfs).count() == len(sample.places)


def test_check_passes(httpfs, waypost):
    checkup = Checkup(waypost, "--webhdfs", httpfs)
    assert checkup.passed("webhdfs") >= {"connect", "write", "read"}, checkup.text
