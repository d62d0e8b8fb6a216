"""The other tests trust the fixture writer, so pyosmium checks it."""

import pytest

from support import oracle, pbf, reference, synthetic


@pytest.mark.parametrize(
    "options",
    [{}, {"dense": False}, {"metadata": False}, {"codec": "raw"}, {"codec": "lz4"}]
    + [{"granularity": 10, "lat_offset": 10**9, "lon_offset": -(10**9)}],
    ids=str,
)
def test_pyosmium_reads_back_what_was_written(options, rng, write_file):
    nodes = synthetic.world(rng, 1200)
    path = write_file(pbf.extract(nodes, **options))
    assert reference.read_places(path) == oracle.places_of(nodes)
