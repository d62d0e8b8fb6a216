"""OSM XML, as osmium, Overpass and JOSM save it."""

import subprocess

import pytest

from support.client import ids
from support.extracts import DATA, helsinki
from support.folder import LAYERS

CORNERS = [(1, 1), (1, 1.002), (1.002, 1.002), (1.002, 1), (1, 1)]
RING = "".join(f'<nd lat="{lat}" lon="{lon}"/>' for lat, lon in CORNERS)
PARK = '<tag k="leisure" v="park"/>'


def load(service, objects):
    content = f'<?xml version="1.0"?><osm version="0.6">{objects}</osm>'
    return service.finish(service.request("POST", "/jobs", content, dataset="sample").json(202))


def assert_same_rows(waypost, data, extract, xml):
    subprocess.run(["osmium", "cat", extract, "-o", xml], check=True)
    for name, file in [("pbf", extract), ("xml", xml)]:
        waypost.import_file(file, data, "--objects", "all", dataset=name)
    assert data.rows("pbf")
    for layer in LAYERS:
        assert data.rows("xml", layer) == data.rows("pbf", layer)


def test_packed_xml_gives_the_rows_of_its_pbf(waypost, data, tmp_path):
    assert_same_rows(waypost, data, helsinki(), tmp_path / "a.osm.gz")


@pytest.mark.slow
@pytest.mark.parametrize("extract", sorted(DATA.glob("osm/*.pbf")), ids=lambda path: path.name)
def test_so_does_every_real_extract(extract, waypost, data, tmp_path):
    assert_same_rows(waypost, data, extract, tmp_path / "a.osm")


def test_out_center_gives_points(service):
    centre = '<center lat="1.5" lon="2.5"/>'
    relation = f'<relation id="8">{centre}<tag k="type" v="multipolygon"/>{PARK}</relation>'
    assert load(service, f'<way id="7">{centre}{PARK}</way>{relation}')["state"] == "done"
    features = service.near(1, 2, geometry="shape")["features"]
    assert {f["id"]: f["geometry"]["coordinates"] for f in features} == {
        "w7": [2.5, 1.5],
        "r8": [2.5, 1.5],
    }


def test_out_geom_gives_shapes(service):
    member = f'<member type="way" ref="9" role="outer">{RING}</member>'
    relation = f'<relation id="8">{member}<tag k="type" v="multipolygon"/>{PARK}</relation>'
    assert load(service, f'<way id="7">{RING}{PARK}</way>{relation}')["state"] == "done"
    features = service.near(1.001, 1.001, geometry="shape")["features"]
    assert [(f["id"], f["geometry"]["type"], f["properties"]["distance_m"]) for f in features] == [
        ("w7", "Polygon", 0),
        ("r8", "Polygon", 0),
    ]


def test_what_josm_marks_as_deleted_is_left_out(service):
    nodes = [
        f'<node id="{number}" action="{action}" lat="1" lon="1">{PARK}</node>'
        for number, action in [(-5, "modify"), (6, "delete")]
    ]
    assert load(service, "".join(nodes))["state"] == "done"
    assert ids(service.near(1, 1)) == ["n-5"]


def test_an_answer_that_overpass_did_not_finish_is_refused(service):
    remark = "<remark> runtime error in query: it timed out </remark>"
    assert (
        "timed out" in load(service, f'<node id="1" lat="1" lon="1">{PARK}</node>{remark}')["error"]
    )
