"""What each release stores of a real extract and a table, today's Waypost must serve whole."""

import pytest

from support import releases
from support.extracts import helsinki
from support.program import Program

SHOPS = b"name,phone,lat,lon\n" + b"".join(
    b"Shop %d,0%d,%f,25\n" % (number, number, 60 + number / 1000) for number in range(3000)
)
LAYERS = {
    releases.COMMIT: [{}],
    releases.LAST_COMMIT: [
        {"layer": layer, "geometry": "shape"} for layer in ("places", "streets", "boundaries")
    ],
}


def every_row(service, commit):
    questions = [{"dataset": "shops"}, *({"dataset": "city"} | each for each in LAYERS[commit])]
    return [
        {
            feature["id"]: (feature["geometry"], feature["properties"]["tags"])
            for page in service.pages(60, 25, engine="local", limit=5000, **question)
            for feature in page["features"]
        }
        for question in questions
    ]


@pytest.mark.exhaustive
@pytest.mark.parametrize("store", ["folder", "hdfs"])
@pytest.mark.parametrize("commit", LAYERS)
def test_what_a_release_stored_opens_whole(commit, store, request):
    serve = request.getfixturevalue("serve" if store == "folder" else "serve_cluster")
    earlier = serve("--part-rows", 1000, program=Program(releases.binary(commit), checks={}))
    for name, content in (("city", helsinki().read_bytes()), ("shops", SHOPS)):
        assert earlier.attempt(content, name)["state"] == "done"
    stored = every_row(earlier, commit)
    assert len(stored[0]) == 3000
    assert len(stored[1]) > 3000
    earlier.stop()

    service = serve()
    assert every_row(service, commit) == stored
    # On the cluster, Hive answers this.
    assert service.count(dataset="city") == len(stored[1])
    assert service.search("Shop 1234", dataset="shops")["features"][0]["id"] == "1235"
