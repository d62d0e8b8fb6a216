"""`f=csv` wherever there is a list."""

import json
import re

from support import pbf, synthetic, texts
from support.pbf import Node

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx"]
HARMLESS = ["-5", "+1.5", "a=b", texts.CONTROL_CHARACTERS, texts.EMOJI]


def test_near_has_the_same_places_and_links_to_the_next_page(service):
    service.load(pbf.extract(synthetic.street(3)))
    reply = service.get("/near", lat=47, lon=9, limit=2, f="csv")
    link = re.fullmatch(r'<(.+)>; *rel="?next"?', reply.headers["Link"])[1]
    last = service.follow(link)
    header, *rows = reply.csv()

    assert header == last.csv()[0] == ["id", "lat", "lon", "name", "distance_m", "tags"]
    assert last.headers["Link"] is None
    for row, feature in zip(rows + last.csv()[1:], service.near(47, 9)["features"], strict=True):
        identity, lat, lon, name, distance, tags = row
        assert identity == feature["id"]
        assert [float(lon), float(lat)] == feature["geometry"]["coordinates"]
        properties = {"name": name, "distance_m": float(distance), "tags": json.loads(tags)}
        properties["category"] = "amenity/cafe"
        assert properties == feature["properties"]


def test_a_formula_stays_text_and_a_number_stays_a_number(service):
    written = enumerate(FORMULAS + HARMLESS, start=1)
    service.load(pbf.extract([Node(i, -1, -2, {"name": name}) for i, name in written]))
    expected = [f"'{name}" for name in FORMULAS] + HARMLESS

    _, *near = service.get("/near", lat=0, lon=0, limit=99, f="csv").csv()
    assert [row[3] for row in near] == expected
    assert {(float(row[1]), float(row[2])) for row in near} == {(-1, -2)}
    header, *groups = service.get("/count", by="name", f="csv").csv()
    assert (header, sorted(groups)) == (["value", "count"], sorted([n, "1"] for n in expected))
    rows = service.sql('SELECT name AS "=n", -id AS i FROM sample ORDER BY id', f="csv").csv()
    assert rows == [["'=n", "i"], *([n, str(-i)] for i, n in enumerate(expected, start=1))]


def test_the_other_lists(service):
    job = service.load(pbf.extract(synthetic.street(3)))
    for path, column, value in [
        ("/datasets", "name", "sample"),
        ("/jobs", "id", job["id"]),
        ("/count", "count", "3"),
    ]:
        header, row = service.get(path, f="csv").csv()
        assert dict(zip(header, row, strict=True))[column] == value
    assert service.get("/count", f="xml").problem(400)
