"""What other programs find in the store."""

import re
import zlib

import pyarrow.parquet
import pytest

from support import extracts, geoparquet, oracle, pbf, reference, synthetic
from support.folder import DataFolder
from support.pbf import Node


def assert_stores(data, places):
    assert data.places() == places
    assert geoparquet.places_by_duckdb(data.parts().values()) == places
    for part in data.parts().values():
        geoparquet.assert_valid_part(part)


def test_parts_are_geoparquet_that_others_read(waypost, data, write_file, rng):
    nodes = synthetic.world(rng, 3000)
    waypost.import_file(write_file(pbf.extract(nodes)), data, "--part-rows", 400)
    assert_stores(data, oracle.places_of(nodes))


@pytest.mark.parametrize("path", extracts.every_real_file())
@pytest.mark.slow
def test_a_real_file_is_stored_as_pyosmium_reads_it(path, waypost, data, tmp_path):
    if reference.is_history(path):
        result = waypost.run("import", path, "--data", data, "--objects", "nodes")
        assert result.returncode == 1
        assert "osmium time-filter" in result.stdout + result.stderr
        return

    waypost.import_file(path, data, "--threads", 4)
    assert_stores(data, reference.read_places(path))

    one_thread = DataFolder(tmp_path / "one_thread")
    waypost.import_file(path, one_thread, "--threads", 1)
    assert one_thread.part_bytes() == data.part_bytes()


def test_threads_and_memory_do_not_change_the_bytes(waypost, write_file, tmp_path, rng):
    path = write_file(pbf.extract(synthetic.world(rng, 40_000)))

    def stored_with(threads, memory):
        data = DataFolder(tmp_path / f"{threads}-{memory}")
        waypost.import_file(
            path, data, "--threads", threads, "--memory", memory, "--part-rows", 5000
        )
        assert data.work_files() == []
        return data.part_bytes()

    expected = stored_with(1, "512M")
    assert len(expected) > 4
    for threads, memory in [(4, "512M"), (1, "1M"), (4, "1M")]:
        assert stored_with(threads, memory) == expected


def test_the_manifest_describes_the_source_and_each_part(waypost, data, write_file, rng):
    content = pbf.extract(synthetic.world(rng, 3000))
    job = waypost.import_file(write_file(content, "world.osm.pbf"), data, "--part-rows", 400)
    manifest = data.manifest()

    assert re.fullmatch("[a-z0-9]{1,24}", job["version"])
    assert (manifest["format"], manifest["dataset"], manifest["objects"]) == (3, "sample", "nodes")
    assert manifest["version"] == job["version"] == data.current()
    assert manifest["counts"] == job["counts"]
    assert "OpenStreetMap" in manifest["attribution"]
    source = {"name": "world.osm.pbf", "size": len(content), "crc32": zlib.crc32(content)}
    assert manifest["source"] == source

    files = data.parts()
    assert sorted(part["cell"] for part in manifest["parts"]) == sorted(files)
    for part in manifest["parts"]:
        stored = files[part["cell"]].read_bytes()
        rows = pyarrow.parquet.ParquetFile(files[part["cell"]]).read().to_pylist()
        assert (part["size"], part["crc32"]) == (len(stored), zlib.crc32(stored))
        assert part["rows"] == len(rows) <= 400
        assert part["bbox"] == geoparquet.bounds(rows)


def test_row_groups_cover_small_areas_so_that_readers_can_skip(waypost, data, write_file, rng):
    nodes = [Node(i, *synthetic.random_point(rng, "globe")) for i in range(1, 66_001)]
    waypost.import_file(write_file(pbf.extract(nodes)), data)

    areas = []
    for part in data.parts().values():
        file = pyarrow.parquet.ParquetFile(part)
        for index in range(file.num_row_groups):
            rows = file.read_row_group(index, columns=["lat", "lon"]).to_pylist()
            assert len(rows) <= 20_000
            west, south, east, north = geoparquet.bounds(rows)
            areas.append((east - west) * (north - south))
    # In file order every group would span the whole globe.
    assert sum(areas) / len(areas) < 0.6 * 360 * 180
