"""POST /near answers a file of points."""

import json

import pytest

from support import oracle, pbf, synthetic
from support.client import authorized


def test_a_batch_equals_brute_force_in_the_order_of_its_points(serve, rng):
    service, regions = serve("--part-rows", 50), ["town", "antimeridian", "north_pole"]
    tags = [{"amenity": "cafe"}, {"amenity": "bar"}]
    nodes = [
        pbf.Node(i, *synthetic.random_point(rng, regions[i % 3]), tags[i % 2])
        for i in range(1, 300)
    ]
    service.load(pbf.extract(nodes))
    places = oracle.places_of(nodes)
    points = [synthetic.random_point(rng, rng.choice(regions)) for _ in range(5000)]
    body = "lat,lon\n" + "".join(f"{lat:.7f},{lon:.7f}\n" for lat, lon in points)
    query = {"limit": 2, "radius": 5000, "tag": ["amenity=cafe"]}
    features = service.request("POST", "/near", body, **query).json()["features"]
    expected = []
    for number, point in enumerate(points, start=1):
        nearest = oracle.nearest(places, *point, 5000, tag=query["tag"])[:2]
        rows = [(number, place.feature_id, pytest.approx(d, abs=0.002)) for d, place in nearest]
        expected += rows or [(number, None, None)]
    found = [
        (f["properties"]["from"], f.get("id"), f["properties"]["distance_m"]) for f in features
    ]
    assert found == expected


def test_csv_keeps_its_own_columns_and_a_bad_row_is_reported_in_its_place(service):
    service.load(b"name,lat,lon,phone\nShop,47,9,007\n")
    body = '\ufeffcode;name;lat;lon\r\nk1;"Å; B";47,0;9,0\r\nk2;=1+1;north;9\r\nk3;Far;1;1\r\n'
    query = {"f": "csv", "radius": "1km", "key": "code", "fields": "phone"}
    header, *rows = service.request("POST", "/near", body.encode(), **query).csv()
    near, bad, far = (dict(zip(header, row, strict=True)) for row in rows)
    assert [near[c] for c in ("name", "from", "near_name", "phone")] == [
        "Å; B",
        "k1",
        "Shop",
        "007",
    ]
    assert (bad["name"], bad["id"]) == ("'=1+1", "")
    assert "north" in bad["error"]
    assert (far["name"], far["id"], far["error"]) == ("Far", "", "")


def test_geojson_points_are_taken(town):
    geometries = [{"type": "Point", "coordinates": [9, 47]}, None]
    features = [{"type": "Feature", "geometry": g, "properties": {}} for g in geometries]
    body = json.dumps({"type": "FeatureCollection", "features": features})
    good, bad = town.request("POST", "/near", body).json()["features"]
    assert good["id"] == town.near(47, 9)["features"][0]["id"]
    assert (bad["properties"]["from"], bad["geometry"]) == (2, None)
    assert bad["properties"]["error"]
    assert "nope" in town.request("POST", "/near", body, key="nope").problem(400)


def test_a_file_with_no_positions_and_too_large_a_limit_are_refused(town):
    assert "lat" in town.request("POST", "/near", "a,b\nc,d\n").problem(400)
    assert "100" in town.request("POST", "/near", "lat,lon\n1,1\n", limit=101).problem(400)


def test_the_two_posts_that_only_read_need_no_token(serve, token_file):
    service = serve("--token-file", token_file, "--cors", "https://app.example")
    authorized(service).load(b"name,lat,lon\nShop,47,9\n", public="true")
    page = service.with_headers(Origin="https://app.example")
    route = '{"type": "LineString", "coordinates": [[9, 47], [9, 48]]}'
    for path, body in [("/near", "lat,lon\n47,9\n"), ("/along?radius=1", route)]:
        asked = page.request("OPTIONS", path, headers={"Access-Control-Request-Method": "POST"})
        assert "POST" in asked.headers["Access-Control-Allow-Methods"]
        reply = page.request("POST", path, body)
        assert len(reply.json()["features"]) == 1
        assert reply.headers["Access-Control-Allow-Origin"] == "https://app.example"
    assert page.request("POST", "/sql", "{}").status in (401, 403)
