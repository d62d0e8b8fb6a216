"""Asking for exports, and the places that every target is tried with."""

import json
from datetime import date

from support import pbf, texts
from support.oracle import Place, by_identity, places_of

JSON = {"Content-Type": "application/json"}


def request(service, dataset="sample", **members):
    return service.request("POST", f"/datasets/{dataset}/exports", json.dumps(members), JSON)


class Exports:
    """One service's exports to one target. A call may name another table."""

    def __init__(self, service, to, table="places"):
        self.service = service
        self._defaults = {"to": to, "table": table}

    def request(self, **members):
        return request(self.service, **self._defaults | members)

    def start(self, **members):
        return self.request(**members).json(202)

    def done(self, **members):
        return finished(self.service, self.start(**members))

    def failure(self, **members):
        """Runs an export that must be accepted and then fail, and returns its message."""
        return finished(self.service, self.start(**members), "failed")["error"]

    def cancel(self, job):
        assert self.service.delete(f"/jobs/{job['id']}").json()["id"] == job["id"]
        return finished(self.service, job, "cancelled")


def finished(service, job, state="done"):
    job = service.finish(job)
    assert job["state"] == state, (job["error"], job)
    return job


def places_in(rows):
    """From rows of kind, id, lat, lon, name and tags. No tags may be NULL or empty."""
    places = []
    for kind, number, lat, lon, name, tags in rows:
        places.append(Place(kind, number, lat, lon, tags or {}))
        assert name == places[-1].tags.get("name"), (name, places[-1])
    return sorted(places, key=by_identity)


def load_nodes(service, nodes, dataset="sample"):
    service.load(pbf.extract(nodes), dataset)
    return places_of(nodes)


# Hive's and COPY's separators, their spellings of NULL and of the end, and lines' other endings.
SEPARATORS = ["a\x02b\x03c\x04d", "\\.", "\\", "\\n", "ends with \\", "NULL", "\u2028\x85\x7f"]
AWKWARD = [texts.CONTROL_CHARACTERS, texts.EMOJI, texts.MARKUP, *texts.QUERY_SYNTAX, *SEPARATORS]
AWKWARD += [*texts.NEARLY_NULL, " padded ", '{"a": [1]}', "=1+1", "\\u0000", "Ἀθηνᾶ 東京 " * 5000]


def load_awkward(service):
    """Publishes every kind of OSM object with awkward text, ids and points. Returns the places."""
    nodes = [
        pbf.Node(i, 26.1234567, -80.7654321, {"amenity": "cafe"})
        for i in range(1, len(AWKWARD) + 1)
    ]
    for node, text in zip(nodes, AWKWARD, strict=True):
        if text is not None:
            node.tags |= {"name": text, f"key {text[:50]}": text}
    nodes.insert(0, pbf.Node(-1, -90.0, 179.9999999))
    nodes.append(pbf.Node(9007199254740993, 0.0000001, -180.0))
    places = places_of(nodes)

    for number, (raw, repaired) in enumerate(texts.REPAIRS.items(), start=1001):
        nodes.insert(-1, pbf.Node(number, 1.5, 2.25, {"name": raw}))
        places.append(Place("node", number, 1.5, 2.25, {"name": repaired}))

    # The way and the relation share an id with a node, which only the kind tells apart.
    square = [(10.0, 20.0), (10.0, 22.0), (12.0, 22.0), (12.0, 20.0)]
    nodes[-1:-1] = [pbf.Node(i, *corner, {}) for i, corner in enumerate(square, start=2001)]
    park = {"leisure": "park", "type": "multipolygon"}
    outlines = [
        pbf.Way(1, [2001, 2002, 2003, 2004, 2001], {"shop": "mall"}),
        pbf.Relation(1, [("way", 1, "outer")], park),
    ]
    places += [
        Place("way", 1, 11.0, 21.0, {"shop": "mall"}),
        Place("relation", 1, 11.0, 21.0, park),
    ]

    reply = service.request("POST", "/jobs", pbf.extract(nodes + outlines), dataset="sample")
    finished(service, reply.json(202))
    return sorted(places, key=by_identity)


def load_bare_rows(service, dataset="sample"):
    """Publishes a table in which one row has no tags, and returns the places."""
    service.load(b"lat,lon,note\n1.5,2.5,\n3,4,kept\n", dataset)
    return [Place("row", 1, 1.5, 2.5, {}), Place("row", 2, 3.0, 4.0, {"note": "kept"})]


TYPES = {
    "population": "int",
    "visits": "bigint",
    "height": "double",
    "open": "boolean",
    "opened": "date",
    "addr:city": "string",
}
TYPED_COLUMNS = [key.replace(":", "_") for key in TYPES]
TYPED_TABLE = b"""lat,lon,population,visits,height,open,opened,addr:city
1,1,2147483647,9223372036854775807,1.5,yes,2024-02-29,Turku
2,2,-2147483648,-9223372036854775808,-0.1,no,1969-12-31,007
3,3,many,9007199254740993,12,true,1500-03-01,\\N
4,4,0,0,0,false,2023-02-30,
5,5,,,,1,9999-12-31,
6,6,,,,0,,
"""
# Each row's id, then its values in the order of TYPES.
TYPED_ROWS = [
    (1, 2**31 - 1, 2**63 - 1, 1.5, True, date(2024, 2, 29), "Turku"),
    (2, -(2**31), -(2**63), -0.1, False, date(1969, 12, 31), "007"),
    (3, None, 2**53 + 1, 12.0, True, date(1500, 3, 1), "\\N"),
    (4, 0, 0, 0.0, False, None, None),
    (5, None, None, None, True, date(9999, 12, 31), None),
    (6, None, None, None, False, None, None),
]


def assert_reports_the_bad_values(job):
    """For an export of TYPED_TABLE with TYPES."""
    assert (job["counts"]["places"], job["counts"]["bad_values"]) == (len(TYPED_ROWS), 2), job
    assert sorted(job["bad_values"], key=lambda bad: bad["id"]) == [
        {"id": "3", "column": "population", "value": "many"},
        {"id": "4", "column": "opened", "value": "2023-02-30"},
    ], job


HOSTILE_NAMES = ["", "x; drop table y", "x'--", 'x"y', "x`y", "${env:HOME}", "../x", "a/b", "x y"]
HOSTILE_NAMES += ["x\n", "x\\", "x)", "%2e", "x?y", "x,y", "ä", "a" * 49]
# Tags may be called so, but no table may.
NOT_TABLE_NAMES = ["Places", "1st", "_x", "x_", "sample__1", "a.b.c", ".x", "x.", "ns:x", 7, None]
