"""Ways and relations through Redis, HDFS and Hive."""

from support import outlines, pbf
from support.comparison import assert_answers_like_a_scan
from support.engines import ENGINES, Engine
from support.folder import DataFolder
from support.outlines import MULTIPOLYGON, PARK, at


def test_both_engines_agree_on_areas(serve_cluster, published, waypost, tmp_path, write_file, rng):
    town = outlines.town(rng, 300)
    areas = set(town.shapes)
    # Three kinds on one spot, so that only the kind can order them.
    line = town.way(town.refs(at([(0, 0)], 10, 10), PARK), PARK)
    town.relation([("way", line.id, "outer")], MULTIPOLYGON | PARK)
    content = pbf.extract(town.objects())

    service = serve_cluster("--part-rows", 200)
    job = service.finish(service.request("POST", "/jobs", content, dataset="sample").json(202))
    assert job["state"] == "done", job
    stored = published()
    places = stored.places()
    town.assert_placed([place for place in places if place.feature_id in areas])
    assert len(places) == 603

    for query in [
        {"lat": 47.02, "lon": 9.53, "radius": 2000},
        {"lat": 0, "lon": 0, "tag": ["type=multipolygon"]},
        {"lat": 10, "lon": 10, "radius": 1},
    ]:
        for name in ENGINES:
            assert assert_answers_like_a_scan(Engine(service, name), places, 40, **query) >= 3

    embedded = DataFolder(tmp_path / "embedded")
    waypost.import_file(write_file(content), embedded, "--objects", "all", "--part-rows", 200)
    assert stored.part_bytes() == embedded.part_bytes()
