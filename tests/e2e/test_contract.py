"""api/openapi.yaml tells the truth, and all of it."""

import re

from support import pbf, regions
from support.browsing import QUARTERS, TOWN
from support.client import next_link
from support.contract import CheckedClient
from support.county import County
from support.exporting import Exports
from support.paths import REPOSITORY
from support.streets import river_town

FILTERS = {
    "tag": "amenity",
    "q": "e",
    "bbox": "8,46,10,48",
    "where": "lat > 0",
    "within": "zones/North",
}
FILE = pbf.extract([*TOWN, pbf.Node(4, 47.004, 9)])


def shape_of(path):
    return re.sub(r"[^/]*[{*][^/]*", "{}", path)


def test_every_route_is_described():
    table = (REPOSITORY / "service/http/routes.c").read_text()
    rows = re.findall(r'\{"([A-Z ]+)",\s*"(/[^"]*)"', table)
    routes = {(m.lower(), shape_of(path)) for methods, path in rows for m in methods.split()}
    assert {(method, shape_of(path)) for method, path in CheckedClient("").operations} == routes


def run_jobs(client):
    for method in ("POST", "PUT"):
        for path in ("/jobs", "/jobs/town.osm.pbf"):
            job = client.request(method, path, FILE, dataset="town", objects="nodes").json(202)
            assert client.finish(job)["state"] == "done"
    assert client.finish(client.submit(b"<html>Not found</html>"))["state"] == "failed"
    job = client.load(b"name,lat,lon\nA,1,2\nB,north,2\n", "shops")
    client.get(f"/jobs/{job['id']}/bad_rows").csv()
    client.load(pbf.extract([]), "nothing")
    client.load(b"name,lat,lon\nA,1,2\n", "keyed", key="name", bbox="0,0,9,9", dry_run="true")
    client.load(b"name,lat,lon\nA,1,2\n", "keyed", key="name", mode="add")
    for status in (201, 200):
        client.put_item("B", 1, 1, "keyed").json(status)
    client.patch_item("B", {"properties": {"seats": 4}}, "keyed").json()
    client.set_public("keyed", True).json()
    client.delete("/collections/keyed/items/A")
    client.put_feed("keyed", folder=".", mode="add", every="1d").json()
    client.feed("keyed")
    client.delete("/datasets/keyed/feed")
    upload = client.request("PUT", "/uploads/keyed.csv", b"name,lat,lon\nC,1,2\n").json(201)["id"]
    assert client.run_job(upload=upload, mode="add", dry_run=True)["preview"]["changes"]["added"]
    client.delete(f"/uploads/{upload}")
    County().load(client)
    client.roll_back(client.versions("town")[1]["version"], "town").json()
    client.roll_back(dataset="shops").problem(409)
    client.checkpoint("shops")


def ask_questions(client):
    for path in ("/jobs", "/datasets", "/regions"):
        client.get(path).json()
    for name in ("town", "shops", "nothing"):
        client.get(f"/datasets/{name}").json()
        client.get(f"/collections/{name}").json()
        client.get(f"/collections/{name}/items").json()
        client.pages(47, 9, dataset=name, limit=3)
    for form in ("json", "csv"):
        asked = FILTERS | {"dataset": "town", "engine": "local", "f": form}
        assert client.get("/near", lat=47, lon=9, radius="5km", **asked).status == 200
        for by in ("name", "regions:zones"):
            assert client.get("/count", by=by, **asked).status == 200
        assert client.sql("SELECT name, lat, NULL FROM town", engine="local", f=form).status == 200
    client.count(dataset="town")
    for form in ("json", "csv"):
        assert client.get("/categories", dataset="sample", f=form).status == 200
    client.get("/reverse", dataset="sample", lat=47.005, lon=9.005, geometry="shape").json()
    now = {"hours_at": "now", "tz": "UTC", "holiday": "public"}
    assert client.search("food near Mall", dataset="sample", lang="de", **now)["features"]
    assert client.search("7 Long Road", dataset="sample", lat=47, lon=9)["features"]
    client.get("/photon/sample/api", q="Ring", osm_tag="leisure").json()
    client.get("/photon/sample/reverse", lat=47.005, lon=9.005).json()
    client.get("/photon/sample/structured", street="Long Road", exclude="osm.shop").json()
    client.get("/nominatim/sample/search", q="Ring", addressdetails=1).json()
    client.get("/nominatim/sample/reverse", lat=47.005, lon=9.005, zoom=10)
    client.get("/nominatim/sample/lookup", osm_ids="N1", format="geojson").json()
    for api in ("photon", "nominatim"):
        client.get(f"/{api}/sample/status")
    rows = "address,lat,lon\n7 Long Road,47,9\nNowhere,x,1\n"
    for path, more in (("/search", {}), ("/reverse", {}), ("/count", {"radius": 500})):
        client.request("POST", path, rows, dataset="sample,town", **more).json()
    client.near(47, 9, dataset="sample", layer="boundaries")
    client.groups("boundaries:8", dataset="sample", category="poi")
    client.get("/collections/sample__streets/items").json()


def travel(client):
    town, how = (
        river_town().load(client, "river"),
        {"dataset": "river", "network": "river", "minutes": 30},
    )
    for path, more in (
        ("/near", {}),
        ("/count", {}),
        ("/search", {"q": "cafe"}),
        ("/isochrone", {}),
    ):
        town.ask(path, (0, 0), **how, **more).json()
    town.route((0, 0), (0, 100), **how).json()
    client.request("POST", "/count", "lat,lon\n47,9\n", travel="bike", **how).json()


def browse(client):
    for path in ("/", "/conformance", "/collections", "/collections/town/items/n4"):
        client.get(path, f="json").json()
    items = "/collections/town/items"
    client.get(items, datetime="2020-01-01T00:00:00Z", **FILTERS).json()
    client.get(items, filter="lat > 0", **{"filter-lang": "cql2-text"}).json()
    client.follow(next_link(client.get(items, limit=1).json())).json()
    tile = client.get("/tiles/town/0/0/0.png", v=1, **FILTERS)
    client.get("/tiles/town/0/0/0.png", headers={"If-None-Match": tile.headers["ETag"]}, **FILTERS)
    client.get("/tiles/town.json", lang="de", **FILTERS).json()
    client.get("/tiles/town/0/0/0.mvt", fields="amenity", **FILTERS)
    client.get("/collections/town/queryables").json()
    for form in ("csv", "geojson", "geojsonseq", "parquet", "gpkg"):
        client.get("/datasets/town/download", f=form, **FILTERS)
    asked = {"dataset": "town", "radius": "1km", "fields": "amenity", "lang": "de"}
    client.get("/along", polyline="_uz}G_y|u@", precision=5, **asked).json()
    route = '{"type": "LineString", "coordinates": [[9, 47], [9, 48]]}'
    assert client.request("POST", "/along", route, **asked).json()["features"]
    client.request("POST", "/near", "lat,lon\n47,9\n1,1\nx,1\n", **asked).json()
    client.get("/", f="html")
    for path in ("/healthz", "/readyz", "/metrics", "/openapi.yaml", "/web/style.css"):
        assert client.get(path).status == 200
    if ("get", "/openapi.json") in client.operations:
        client.get("/openapi.json").json()


def test_every_operation_replies_as_described(serve, data, tmp_path):
    # A folder with no server's socket in it: the export is accepted, and then fails.
    (tmp_path / "empty").mkdir()
    flags = [
        "--postgresql",
        f"postgresql:///db?host={tmp_path}",
        "--import-root",
        tmp_path / "empty",
    ]
    client = CheckedClient(serve(*flags).origin)
    run_jobs(client)
    assert "PostgreSQL" in Exports(client, "postgresql").failure(dataset="town")
    with data.lease("town"):
        client.delete(f"/jobs/{client.submit(FILE, 'town')['id']}").json()
    client.put_regions(regions.geojson(QUARTERS), label="name").json()
    client.get("/regions/zones").json()
    ask_questions(client)
    travel(client)
    browse(client)
    for path in (
        "config",
        "namespaces",
        *(f"namespaces/waypost{s}" for s in ("", "/tables", "/tables/town")),
    ):
        client.get(f"/iceberg/v1/{path}").json()

    client.get("/count", dataset="town", where="name =").problem(400)
    client.get("/tiles/town/23/0/0.png").problem(400)
    client.get("/collections/town/items/n99").problem(404)
    client.delete("/regions/zones")
    client.delete("/datasets/shops")
    assert client.succeeded == client.operations
