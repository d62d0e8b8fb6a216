"""Whatever Waypost gives of a keyed dataset can be sent back to it, and changes nothing."""

import csv
import io
import itertools
import json
import math
from urllib.parse import quote

import pytest

from support.client import ids

TEXTS = [
    "Plain",
    "Ärø & <b>",
    "=1+1",
    "+358 40 1",
    "'quoted",
    "'=both",
    "a,b;c",
    'say "x"',
    "two\nlines",
    "007",
    "1.50",
]
TEXTS += [
    "-5",
    "12",
    "9007199254740993",
    "0.30000000000000004",
    "{not json",
    "amenity/cafe",
    "名前",
]
COLUMNS = [
    "phone",
    "Seats",
    "category",
    "hours",
    "label",
    "fid",
    "wkt_note",
    "name:sv",
    "amenity",
    "opening hours",
]
DOWNLOADS = [
    {"f": form} | more
    for form in ("csv", "geojson", "geojsonseq")
    for more in ({}, {"geometry": "shape"}, {"lang": "sv"})
]


def draw_geometry(rng):
    x, y = round(rng.uniform(24, 26), 7), round(rng.uniform(60, 61), 7)

    def ring(radius, east=0):
        turns = sorted(rng.uniform(i, i + 0.9) for i in range(6))
        corners = [
            [round(x + east + radius * math.cos(t), 7), round(y + radius * math.sin(t), 7)]
            for t in turns
        ]
        return [*corners, corners[0]]

    bow = [[x, y], [x + 0.1, y + 0.1], [x + 0.1, y], [x, y + 0.1], [x, y]]
    shapes = [
        ("Point", [x, y]),
        ("Point", [x, y]),
        ("LineString", ring(0.01)[:4]),
        ("MultiPoint", ring(0.01)[:2]),
        ("MultiLineString", [ring(0.01)[:3], ring(0.02)[:3]]),
        ("Polygon", [ring(0.01)]),
        ("Polygon", [ring(0.1), ring(0.001)]),
        ("Polygon", [bow]),
        ("MultiPolygon", [[ring(0.01)], [ring(0.01, 0.1)]]),
    ]
    drawn = [{"type": kind, "coordinates": points} for kind, points in shapes]
    return rng.choice([*drawn, {"type": "GeometryCollection", "geometries": [drawn[2], drawn[5]]}])


def draw_file(rng, form):
    """Returns its bytes and its options."""
    key, name = rng.choice(["id", "Code"]), rng.choice(["name", "Shop", "stop_name", "Wording"])
    columns = rng.sample(COLUMNS, 5)
    numbers = {"fid": ["1", "2"], "Seats": ["3", "4.5", "0.30000000000000004"]}
    rows = [
        {key: f"{rng.choice(['', 'K/', '=', 'ö ', '0'])}{number}", name: rng.choice(["", *TEXTS])}
        | {column: rng.choice(["", *numbers.get(column, TEXTS)]) for column in columns}
        for number in range(12)
    ]
    options = {"key": key} | ({"name": name} if name == "Wording" else {})
    if form == "geojson":
        features = [
            {"type": "Feature", "geometry": draw_geometry(rng), "properties": row} for row in rows
        ]
        for feature in features if key == "id" else ():
            feature["id"] = feature["properties"].pop("id")
        return json.dumps({"type": "FeatureCollection", "features": features}).encode(), options

    for row in rows:
        if form == "shapes":
            row["Outline"] = json.dumps(draw_geometry(rng))
        else:
            row |= {"E": rng.uniform(380_000, 390_000), "N": rng.uniform(6_670_000, 6_680_000)}
    options |= (
        {"position": "Outline"}
        if form == "shapes"
        else {"lon": "E", "lat": "N", "crs": "EPSG:3067"}
    )
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=";")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("gb18030"), options | {"delimiter": ";", "encoding": "gb18030"}


def facts(service):
    """As a set, so that a failure shows only what has changed."""
    file = service.get("/datasets/sample/download", f="geojson", geometry="shape")
    return {
        (feature["id"], key, str(value))
        for feature in file.json()["features"]
        for key, value in [("", feature["geometry"]), *feature["properties"]["tags"].items()]
    }


@pytest.mark.parametrize("form", ["projected", "shapes", "geojson"])
def test_what_was_fetched_changes_nothing_when_it_is_sent_back(form, service, rng, sized):
    for _ in range(sized(plain=2, slow=6, exhaustive=60)):
        content, options = draw_file(rng, form)
        version = service.load(content, reset="true", **options)["version"]

        def add(file, what, version=version):
            before, job = facts(service), service.load(file, mode="add")
            changes = facts(service) ^ before
            assert not changes, what
            assert (job["version"], job["bad_rows"], job["counts"]["places"]) == (
                version,
                [],
                12,
            ), what

        add(content, "the first file")
        for asked in DOWNLOADS:
            add(service.get("/datasets/sample/download", **asked).body, asked)
        add(service.get("/near", lat=60, lon=25, limit=99, f="csv").body, "an answer")
        add(service.get("/collections/sample/items", limit=99).body, "the items")

        for key in ids(service.near(60, 25, limit=99)):
            path = f"/collections/sample/items/{quote(key, safe='')}"
            item = service.get(path, **rng.choice([{}, {"geometry": "shape"}, {"lang": "sv"}]))
            body = rng.choice([item.body, json.dumps(item.json())])
            reply = service.request("PUT", path, body)
            assert (reply.json()["version"], reply.headers["ETag"]) == (
                version,
                item.headers["ETag"],
            ), item.body
            assert service.patch_item(key, {}).json()["version"] == version


def test_a_download_of_some_fields_changes_nothing(service, rng):
    cells = [json.dumps(draw_geometry(rng)).replace('"', '""') for _ in range(9)]
    rows = "".join(f'{i},Shop {i},+358 {i},9-5,"{cell}"\n' for i, cell in enumerate(cells))
    version = service.load(f"id,shop,phone,hours,geometry\n{rows}".encode(), key="id")["version"]
    for form, geometry in itertools.product(["csv", "geojson"], ["point", "shape"]):
        file = service.get(
            "/datasets/sample/download", f=form, fields="phone", geometry=geometry
        ).body
        before, job = facts(service), service.load(file, mode="add")
        assert (facts(service) ^ before, job["version"]) == (set(), version), file
