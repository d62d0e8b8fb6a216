"""The manual's requests for Overpass queries, run as they are printed."""

import re

from support import pbf
from support.county import BORDER
from support.paths import REPOSITORY
from support.workbooks import records

PLACES = {
    "Kahvila Near": (
        60.17,
        24.939,
        {"amenity": "cafe", "wheelchair": "yes", "opening_hours": "24/7"},
    ),
    "Far Cafe": (60.19, 24.939, {"amenity": "cafe"}),
    "Tap": (60.15, 24.95, {"amenity": "drinking_water"}),
    "Far Tap": (60.25, 24.95, {"amenity": "drinking_water"}),
    "School": (60.15, 24.96, {"amenity": "school"}),
    "Far School": (60.45, 24.96, {"amenity": "school"}),
    "Books": (60.16, 24.96, {"shop": "books"}),
    "Bar": (60.16, 24.97, {"amenity": "bar"}),
    "Pub": (60.16, 24.98, {"amenity": "pub"}),
    "Pharmacy": (60.16, 24.99, {"amenity": "pharmacy"}),
    "Hotel": (60.16, 24.91, {"tourism": "hotel", "phone": "123"}),
}
EXPECTED = {
    "Cafes within 500 m": {"Kahvila Near"},
    "Drinking water in a box": {"Tap"},
    "Schools in an area": {"School"},
    "Any shop": {"Books"},
    "One of several values": {"Bar", "Pub"},
    "Two tags": {"Kahvila Near"},
    "A tag that is missing": {"Far Cafe"},
    "A part of a name": {"Kahvila Near"},
    "A count": 1,
    "Chosen tags as CSV": [("Hotel", "123")],
}


def summary(reply):
    if reply.headers.get_content_type() == "text/csv":
        return [(row["name"], row["phone"]) for row in records(reply)]
    answer = reply.json()
    return answer.get("count") or {each["properties"]["name"] for each in answer["features"]}


def test_each_request_finds_what_its_query_would(service):
    corners = [(60, 24.8), (60, 25.1), (60.3, 25.1), (60.3, 24.8)]
    nodes = [pbf.Node(1 + i, *corner, {}) for i, corner in enumerate(corners)]
    nodes += [
        pbf.Node(10 + i, lat, lon, tags | {"name": name})
        for i, (name, (lat, lon, tags)) in enumerate(PLACES.items())
    ]
    border = pbf.Relation(
        34914, [("way", 1, "outer")], BORDER | {"admin_level": "8", "name": "Helsinki"}
    )
    job = service.attempt(pbf.extract([*nodes, pbf.Way(1, [1, 2, 3, 4, 1]), border]), "helsinki")
    assert job["state"] == "done"
    page = (REPOSITORY / "docs/other-tools.md").read_text()
    requests = re.findall(r"(?m)^\| ([^|`]+) \| `.*` \| `(/.*)` \|$", page)
    assert {task: summary(service.get(path)) for task, path in requests} == EXPECTED
