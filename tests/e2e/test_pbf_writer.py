"""The other tests trust the fixture writer, so pyosmium checks it."""

import osmium
import pytest

from support import oracle, outlines, pbf, reference, synthetic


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


def test_pyosmium_assembles_the_areas_that_were_drawn(rng, write_file):
    town = outlines.town(rng, 60)
    areas = reference.read_areas(write_file(pbf.extract(town.objects())))
    assert areas.keys() == town.shapes.keys()
    assert all(shape.equals(town.shapes[name]) for name, (_, shape) in areas.items())


def test_pyosmium_reads_locations_on_ways(write_file):
    way = pbf.Way(-7, [1, 2], version=3, locations=[pbf.Node(1, 47.5, -9.25), pbf.unlocated(2)])
    path = write_file(pbf.extract([way], features=[pbf.LOCATIONS_ON_WAYS]))
    found = [
        (
            each.id,
            each.version,
            each.nodes[0].lat,
            each.nodes[0].lon,
            each.nodes[1].location.valid(),
        )
        for each in osmium.FileProcessor(path)
    ]
    assert found == [(-7, 3, 47.5, -9.25, False)]
