"""The areas of real extracts, against those that pyosmium assembles."""

import subprocess

import pytest

from support import extracts, oracle, reference
from support.outlines import is_inside

EXTRACTS = [
    case for case in extracts.every_real_file() if case.marks or case.values[0].parent.name == "osm"
]


@pytest.mark.parametrize("path", EXTRACTS)
def test_every_area_is_a_place_with_its_point_inside(path, waypost, data, tmp_path):
    in_order = tmp_path / "sorted.osm.pbf"
    output = ["-f", "pbf,pbf_compression=none", "-o", in_order]
    subprocess.run(["osmium", "sort", "--no-progress", path, *output], check=True)
    areas = reference.read_areas(in_order)

    counts = waypost.import_file(path, data, "--objects", "all")["counts"]
    places = {place.feature_id: place for place in data.places()}
    assert len(places) == counts["places"] == counts["read"] - sum(counts["skipped"].values())
    assert sorted(areas.keys() - places.keys()) == []
    assert [name for name, (tags, _) in areas.items() if places[name].tags != tags] == []
    assert [name for name, (_, shape) in areas.items() if not is_inside(shape, places[name])] == []
    assert all(oracle.rule_names(p.tags) for p in places.values() if p.kind != "node")
