"""Asks every route that reads a dataset, so that two states can be compared."""

import io
import json
import re
from itertools import groupby, zip_longest
from urllib.parse import quote, urlencode

import pyarrow.parquet

from support.client import next_link
from support.mercator import tile_of

# These differ between two states that have the same rows, or name the service.
OF_THE_STATE = {"version", "sizes", "pending_changes", "timeStamp", "links", "tiles", "$id"}
SQL = [
    "SELECT kind, id, name, lat, lon FROM sample ORDER BY kind, id",
    "SELECT name, count(*) FROM sample WHERE lat > 47 AND lon > 9 GROUP BY 1 ORDER BY 1",
    "SELECT count(*) FROM sample WHERE name LIKE '%a%'",
]


def about(lat, lon, name):
    """The paths that ask about one place and what is around it."""
    at = urlencode({"lat": lat, "lon": lon})
    box = ",".join(f"{x:.6f}" for x in (lon - 0.002, lat - 0.002, lon + 0.002, lat + 0.002))
    yield f"/near?{at}&limit=30&geometry=shape"
    yield f"/near?{at}&tag=shop&radius=3000"
    yield f"/near?{at}&category=food&f=csv"
    yield f"/count?{at}&radius=400&by=categories:"
    yield f"/count?bbox={box}"
    yield f"/reverse?{at}"
    yield f"/search?{at}&q=books"
    yield f"/search?{at}&q=cafe"
    yield f"/photon/sample/reverse?{at}"
    yield f"/nominatim/sample/reverse?{at}&format=jsonv2"
    yield f"/collections/sample/items?bbox={box}&limit=50"
    for zoom in (9, 13, 16):
        _, x, y = tile_of(lat, lon, zoom)
        yield from (f"/tiles/sample/{zoom}/{x}/{y}.{ending}" for ending in ("mvt", "png"))
    yield from by_name(lat, lon, name)


def by_name(lat, lon, name):
    if name and any(map(str.isalnum, name)):
        at, text = urlencode({"lat": lat, "lon": lon}), quote(name[:60])
        yield f"/near?{at}&q={text}"
        yield f"/search?{at}&q={text}"
        yield f"/search?q={text}"
        yield f"/photon/sample/api?{at}&q={text}"


def of_the_whole(has_layers):
    yield from ("/datasets/sample", "/collections/sample", "/collections/sample/queryables")
    yield from ("/tiles/sample.json", "/categories?dataset=sample", "/count", "/count?by=shop")
    yield from (f"/datasets/sample/download?f={f}&geometry=shape" for f in ("csv", "geojson"))
    yield "/datasets/sample/download?f=parquet"
    for layer in ("streets", "boundaries") if has_layers else ():
        yield f"/datasets/sample/download?f=csv&geometry=shape&layer={layer}"
    if has_layers:
        yield "/count?by=boundaries:8"


def _content(reply):
    kind = reply.headers.get_content_type()
    if kind.endswith("parquet"):
        return pyarrow.parquet.read_table(io.BytesIO(reply.body)).to_pylist()
    if not kind.endswith("json"):
        return reply.body
    answer = json.loads(reply.body)
    if isinstance(answer, dict):
        return {name: value for name, value in answer.items() if name not in OF_THE_STATE}
    return answer


def _as_address(feature):
    """Which way stands for a street, or which shop for a house, goes by where row groups end."""
    properties = feature["properties"]
    if properties.get("match", {}).get("level") in ("street", "house"):
        return [properties["address"].get(part) for part in ("street", "housenumber")]
    if properties.get("type") == "street":
        return properties["name"]
    if "housenumber" in properties:
        return properties.get("street"), properties["housenumber"]
    return feature


def _all_pages(service, path):
    page = service.get(path).json()
    features = page["features"]
    while link := next_link(page):
        page = service.follow(link).json()
        features += page["features"]
    return features


def answers_to(service, paths):
    replies = {path: service.get(path) for path in paths}
    assert {path: r.body for path, r in replies.items() if r.status != 200} == {}
    found = {path: _content(reply) for path, reply in replies.items()}
    for path in filter(re.compile("/(search|api)").search, replies):
        found[path]["features"] = [
            each for each, _ in groupby(found[path]["features"], _as_address)
        ]
    return found


def answers(service, probes, has_layers):
    """The service has only this dataset. A probe is a latitude, a longitude, and a text."""
    paths = [*of_the_whole(has_layers), *(path for probe in probes for path in about(*probe))]
    found = answers_to(service, paths)
    # The rarer tags are found by a sample of each row group.
    del found["/datasets/sample"]["tags"][50:]
    found |= {statement: service.rows(statement) for statement in SQL}
    points = "lat,lon\n" + "".join(f"{lat},{lon}\n" for lat, lon, _ in probes)
    for route in ("/near", "/reverse"):
        found[f"POST {route}"] = service.request("POST", route, points, f="csv").csv()
    line = {"type": "LineString", "coordinates": [[lon, lat] for lat, lon, _ in probes[:3]]}
    found["/along"] = _content(service.request("POST", "/along", json.dumps(line), radius=50))
    lat, lon, _ = probes[0]
    for path in ("/collections/sample/items?limit=700", f"/near?lat={lat}&lon={lon}&radius=300"):
        found[f"all of {path}"] = _all_pages(service, f"{path}&fields=name")
    return found


def _first_difference(ours, theirs, path=""):
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        pairs = ((name, ours[name], theirs[name]) for name in ours)
    elif isinstance(ours, list) and isinstance(theirs, list):
        pairs = ((i, *pair) for i, pair in enumerate(zip_longest(ours, theirs)))
    else:
        return f"{path}: {ours!s:.300} against {theirs!s:.300}"
    return next(_first_difference(a, b, f"{path}/{at}") for at, a, b in pairs if a != b)


def assert_alike(pending, whole):
    differing = [
        _first_difference(pending[question], answer, f"{question} ")
        for question, answer in whole.items()
        if pending[question] != answer
    ]
    assert not differing, "\n".join(differing)
