"""Whole downloads, and the parameters `fields` and `lang`."""

import csv
import io
import json
import subprocess

import pyarrow.parquet
import pytest
import shapely

from support import pbf, synthetic, texts
from support.client import ids
from support.county import spot

AWKWARD = [
    "=1+1",
    "'=1",
    "'",
    "+358 9",
    "-5",
    "007",
    " padded ",
    'a "b", c',
    "x\r\ny",
    "Äö",
    texts.EMOJI,
]
KEYS = ["name", "amenity", "ref", "Ref", "id", "lat", "tags", "addr:street", "=key"]


def download(service, form, dataset="sample", **query):
    reply = service.get(f"/datasets/{dataset}/download", f=form, **query)
    assert reply.status == 200, reply.body
    assert reply.headers["Content-Disposition"].startswith("attachment")
    return reply.body


def rows_of(features):
    return sorted(
        (*f["geometry"]["coordinates"], sorted(f["properties"]["tags"].items())) for f in features
    )


@pytest.fixture
def nodes(rng):
    def tags():
        common = {key: rng.choice(AWKWARD) for key in rng.sample(KEYS, 3)}
        return common | {f"rare{rng.randrange(99)}": "1"}

    return [pbf.Node(i, *synthetic.random_point(rng, "town"), tags()) for i in range(1, 12_001)]


def test_every_format_has_every_place(serve, nodes, tmp_path):
    service = serve("--part-rows", 5000)
    service.load(pbf.extract(nodes))
    expected = {f"n{node.id}": (node.lon, node.lat, node.tags) for node in nodes}

    def read(features):
        return {f["id"]: (*f["geometry"]["coordinates"], f["properties"]["tags"]) for f in features}

    assert read(json.loads(download(service, "geojson"))["features"]) == expected
    records = download(service, "geojsonseq").split(b"\x1e")[1:]
    assert read(map(json.loads, records)) == expected
    table = pyarrow.parquet.read_table(pyarrow.BufferReader(download(service, "parquet")))
    assert b"geo" in table.schema.metadata
    assert {
        f"n{r['id']}": (r["lon"], r["lat"], dict(r["tags"])) for r in table.to_pylist()
    } == expected

    (tmp_path / "a.gpkg").write_bytes(download(service, "gpkg"))
    command = ["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", tmp_path / "a.gpkg"]
    assert {
        f["properties"]["id"]: (*f["geometry"]["coordinates"], f["properties"]["tags"])
        for f in json.loads(subprocess.check_output(command))["features"]
    } == expected


def test_a_csv_imports_again_as_the_same_places_and_tags(service, nodes):
    service.load(pbf.extract(nodes))
    content = download(service, "csv")
    assert content.startswith(b"\xef\xbb\xbfid,lat,lon,name,")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert "amenity" in rows[0]
    assert rows[0][-1] == "tags"
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+"))]
    service.load(content, "again")
    first, second = (json.loads(download(service, "geojson", n)) for n in ("sample", "again"))
    assert rows_of(second["features"]) == rows_of(first["features"])


@pytest.mark.parametrize(
    ("form", "query"), [("geojson", {}), ("geojsonseq", {}), ("csv", {"lang": "de"})]
)
def test_other_downloads_import_again_with_their_tags(service, form, query):
    tags = {"name": "Kahvila", "name:de": "Kaffeehaus", "amenity": "cafe", "Ref": "1"}
    service.load(pbf.extract([pbf.Node(1, 47, 9, tags)]))
    service.load(download(service, form, **query), "again")
    assert service.near(47, 9, dataset="again")["features"][0]["properties"]["tags"] == tags


def test_columns_never_share_a_name(town):
    fields = "Name,name,Category,FID,phone,Phone,id,tag_id"
    assert download(town, "gpkg", "town", fields=fields).startswith(b"SQLite")
    header = town.get("/near", lat=47, lon=9, fields=fields, f="csv").csv()[0]
    assert len({name.lower() for name in header}) == len(header)
    header = town.request("POST", "/near", "near_name,name,lat,lon\na,b,1,1\n", f="csv").csv()[0]
    assert len(set(header)) == len(header)
    town.load(b"Name,lat,lon,fid,Size\nA,1,1,7,8\n", "table")
    (item,) = town.get("/collections/table/items").json()["features"]
    assert item["properties"]["tag_fid"] == 7
    assert (
        town.near(1, 1, dataset="table", fields="Size")["features"][0]["properties"]["size"] == "8"
    )
    for condition, words in [("tag_fid = 7", "double quotes"), ("tags LIKE '%A%'", "name one")]:
        assert words in town.get("/collections/table/items", filter=condition).problem(400)


def test_a_table_downloads_with_its_own_columns(service):
    service.load(b"name,lat,lon,zip,population\nA,1,2,007,5\n")
    (row,) = csv.DictReader(io.StringIO(download(service, "csv").decode("utf-8-sig")))
    assert (row["name"], row["zip"], row["population"]) == ("A", "007", "5")


def test_a_download_takes_filters_a_circle_and_shapes(service, county):
    lat, lon = spot(13, 13)
    for query in [
        {"category": "food"},
        {"lat": lat, "lon": lon, "radius": 50},
        {"layer": "streets"},
    ]:
        whole = json.loads(download(service, "geojson", **query))
        assert len(set(ids(whole))) == service.count(**query) > 0
    (park,) = json.loads(download(service, "geojson", q="Ring", geometry="shape"))["features"]
    assert (
        shapely.get_num_interior_rings(
            shapely.get_parts(shapely.geometry.shape(park["geometry"]))[0]
        )
        == 1
    )
    assert json.loads(download(service, "geojson", q="nothing"))["features"] == []
    assert "gpkg" in service.get("/datasets/sample/download", f="shp").problem(400)
    service.get("/datasets/absent/download").problem(404)


def test_fields_and_lang_apply_wherever_places_are_given(service):
    tags = {"name": "Kahvila", "name:de": "Kaffeehaus", "shop": "bakery"}
    service.load(pbf.extract([pbf.Node(1, 47, 9, tags | {"addr:housenumber": "1", "id": "own"})]))
    here = {"lat": 47, "lon": 9}
    for method, path, body, query in [
        ("GET", "/near", None, here),
        ("GET", "/reverse", None, here),
        ("GET", "/search", None, {"q": "Kahvila"}),
        ("GET", "/collections/sample/items", None, {}),
        ("GET", "/collections/sample/items/n1", None, {}),
        ("GET", "/datasets/sample/download", None, {}),
        ("POST", "/near", "lat,lon\n47,9\n", {}),
        ("POST", "/along", '{"type":"LineString","coordinates":[[9,47]]}', {"radius": 1}),
    ]:
        answer = service.request(
            method, path, body, fields="shop,id,absent", lang="de", **query
        ).json()
        found = answer.get("features", [answer])[0]["properties"]
        assert (found["name"], found["category_name"]) == ("Kaffeehaus", "Bäckerei"), path
        assert (found["shop"], found["tag_id"], found["absent"]) == ("bakery", "own", None), path
        assert "tags" not in found
    header, row = service.get("/near", f="csv", fields="shop", lang="fi", **here).csv()
    assert (row[header.index("name")], row[header.index("shop")]) == ("Kahvila", "bakery")
