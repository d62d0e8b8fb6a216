"""The join of docs/recipes.md, run as it is printed."""

import pytest

from support import pbf, recipes


@pytest.mark.slow
def test_places_join_another_table(serve_cluster, hive, hdfs):
    tags = [{"amenity": "cafe"}, {"amenity": "cafe"}, {"amenity": "bar"}, {"shop": "florist"}]
    nodes = [pbf.Node(i, i, i % 2, each) for i, each in enumerate(tags, start=1)]
    school = pbf.Way(1, [1, 2, 3, 1], {"amenity": "school"})
    service = serve_cluster()
    job = service.request("POST", "/jobs", pbf.extract([*nodes, school]), dataset="helsinki")
    assert service.finish(job.json(202))["counts"]["places"] == 5
    hdfs.write("visits/week", b"1,10\n1,1\n2,200\n3,3000\n4,4\n5,5\n")
    hive.run(
        "CREATE EXTERNAL TABLE visits (osm_id BIGINT, visitors INT) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{hdfs.path}/visits'"
    )
    (join,) = recipes.blocks("A join in Hive")
    assert sorted(hive.run(join.strip().removesuffix(";"))) == [("bar", 3000), ("cafe", 211)]
