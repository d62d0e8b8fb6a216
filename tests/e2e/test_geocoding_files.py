"""Files of addresses are answered row by row, or become datasets, and no row is lost."""

import json

import pytest

from support import pbf
from support.asking import HABITS, metres_from, read_houses
from support.client import ids
from support.county import County, spot
from support.extracts import real_extract
from support.workbooks import as_csv, records, workbook

HEADER = ["Id", "Firma", "Straße", "Nr.", "Ort", "E-Mail-Adresse", "Telefon"]
CUSTOMERS = [
    ["a", "Alpha", "Long Road", "7", "Westby", "a@example.org", "+423 1"],
    ["b", "Beta", "Long Road", "77", "Westby", "", "+423 2"],
    ["c", "Gamma", "Long Road", "12", "Eastby", "", ""],
    ["d", "Delta", "", "", "Westby", "", ""],
    ["e", "Epsilon", "Long Road", "12", "Otherton", "", ""],
]
SEVEN, TWELVE = pytest.approx(spot(51, 51)), pytest.approx(spot(150, 56))


@pytest.fixture
def county(service):
    made = County()
    made.node("Twelve", 150, 56, **{"addr:street": "Long Road", "addr:housenumber": "12"})
    return made.load(service)


def post(service, path, body, **parameters):
    return service.request("POST", path, body, **{"dataset": "sample"} | parameters)


def bad_rows(service, job):
    return service.get(f"/jobs/{job['id']}/bad_rows")


@pytest.mark.parametrize("save", [as_csv, workbook])
def test_each_address_comes_back_in_order_with_a_position_or_a_reason(save, service, county):
    rows = records(post(service, "/search", save([HEADER, *CUSTOMERS]), f="csv", key="id"))
    assert [row["from"] for row in rows] == [row["Id"] for row in rows] == list("abcde")
    assert [(float(row["lat"]), float(row["lon"])) for row in rows if row["lat"]] == [SEVEN, TWELVE]
    assert [bool(row["error"]) for row in rows] == [not row["lat"] for row in rows]
    assert (rows[0]["city"], rows[0]["match_level"]) == ("Westby", "house")
    assert (rows[1]["match_level"], rows[1]["label"]) == ("street", "")
    assert "0.60" in rows[1]["error"]
    assert "no address" in rows[3]["error"]


def test_the_columns_and_the_confidence_can_be_chosen(service, county):
    table = as_csv([["Billing address", "Shipping address", "label"], ["x", "77 Long Road", "=1"]])
    assert "address=" in post(service, "/search", table).problem(400)
    assert "no header" in post(service, "/search", table, address="Where").problem(400)
    assert "address=" in post(service, "/search", b"name,size\nA,1\n").problem(400)
    asked = {"address": "shipping address", "min_confidence": 0.5}
    [feature] = post(service, "/search", table, **asked).json()["features"]
    assert feature["geometry"]["type"] == "Point"
    assert feature["properties"]["match"] == {"level": "street", "confidence": 0.6}
    assert (feature["properties"]["tag_label"], feature["properties"]["Billing address"]) == (
        "=1",
        "x",
    )
    [row] = records(post(service, "/search", table, f="csv", **asked))
    assert (row["label"], row["search_label"].split(",")[0]) == ("'=1", "Long Road")
    towns = records(post(service, "/search", b"town\nEastby\npharmacy\n" + b"x" * 300, f="csv"))
    assert [(row["match_level"], bool(row["error"])) for row in towns] == [
        ("area", False),
        ("", True),
        ("", True),
    ]


@pytest.mark.parametrize("save", [as_csv, workbook])
def test_each_point_gets_what_it_would_get_alone(save, service, county, rng):
    points = [spot(rng.randrange(200), rng.randrange(200)) for _ in range(2500)]
    body = save([["lat", "lon"], *points, ["north", 9]])
    addresses = records(post(service, "/reverse", body, f="csv"))
    counts = post(service, "/count", body, radius=400, category="poi").json()["features"]
    nearest = post(service, "/near", body).json()["features"]
    assert len(addresses) == len(counts) == len(nearest) == len(points) + 1
    for number in rng.sample(range(len(points)), 30):
        lat, lon = points[number]
        [alone] = service.get("/reverse", lat=lat, lon=lon).json()["features"]
        assert addresses[number]["label"] == alone["properties"]["label"]
        count = service.count(lat=lat, lon=lon, radius=400, category="poi")
        assert counts[number]["properties"]["count"] == count
        assert [nearest[number]["id"]] == ids(service.near(lat, lon, limit=1))
    assert "north" in addresses[-1]["error"]
    assert (counts[-1]["geometry"], counts[-1]["properties"]["count"]) == (None, None)
    assert "radius" in post(service, "/count", body).problem(400)


@pytest.mark.parametrize("save", [as_csv, workbook])
def test_an_import_places_what_is_sure_and_the_rest_can_be_mended(save, service, county):
    job = service.load(save([HEADER, *CUSTOMERS]), "customers", geocode="sample", key="id")
    assert [service.position(key, "customers") for key in "ac"] == [SEVEN, TWELVE]
    assert "OpenStreetMap" in service.near(47, 9, dataset="customers")["attribution"]
    header, *left_out = bad_rows(service, job).csv()
    assert header == [*HEADER, "reason"]
    assert [row[:5] for row in left_out] == [CUSTOMERS[i][:5] for i in (1, 3, 4)]
    left_out[0][3] = "9"
    added = service.load(as_csv([header, *left_out]), "customers", mode="add")
    assert service.position("b", "customers") == SEVEN
    assert service.tags("b", "customers")["telefon"] == "+423 2"
    assert "reason" not in service.tags("b", "customers")
    assert [row["Id"] for row in records(bad_rows(service, added))] == ["d", "e"]
    assert bad_rows(service, added).csv()[0] == header


def test_a_row_follows_its_address_unless_it_has_its_own_position(service, county):
    table = "id,address,lat,lon,note\na,7 Long Road,,,\nb,7 Long Road,48,10,\nc,7 Long Road,,,\n"
    service.load(table.encode(), "shops", geocode="sample", key="id")
    download = service.get("/datasets/shops/download", f="csv").body
    service.load(download.replace(b"7 Long", b"12 Long"), "shops", mode="add")
    assert [service.position(key, "shops") for key in "ab"] == [TWELVE, (48, 10)]
    job = service.load(b"id,address\na,9 Long Road\nc,99 Long Road\n", "shops", mode="add")
    assert [service.position(key, "shops") for key in "ac"] == [SEVEN, TWELVE]
    assert [row["id"] for row in records(bad_rows(service, job))] == ["c"]
    service.patch_item("c", {"properties": {"address": "7 Long Road"}}, "shops").json()
    assert service.position("c", "shops") == SEVEN
    assert (
        "no dataset absent" in service.attempt(table.encode(), "other", geocode="absent")["error"]
    )
    assert "geocode=" in service.attempt(b"name,address\nA,7 Long Road\n", "other")["error"]


def test_every_import_gives_back_its_bad_rows(service):
    lines = [f"Row {n};{'47,1' if n % 2 else 'nördlich'};9" for n in range(300)]
    text = "\n".join(["Name;Lat;Lon", *lines, "Long;47;9;one;more", "Null;0;0"])
    job = service.load(text.encode("windows-1252"), encoding="windows-1252")
    rows = records(bad_rows(service, job))
    assert len(rows) == job["counts"]["skipped"]["bad_rows"] == 152
    assert (rows[0]["Lat"], rows[0]["reason"][:7]) == ("nördlich", "line 2:")
    assert [row["Lon"] for row in rows[-2:]] == ["9;one;more", "0"]
    geometries = [
        {"type": "Point", "coordinates": [9, 47]},
        None,
        {"type": "Point", "coordinates": [9, 470]},
    ]
    features = [
        {"type": "Feature", "geometry": each, "properties": {"name": "A", "n": n}}
        for n, each in enumerate(geometries)
    ]
    job = service.load(json.dumps({"type": "FeatureCollection", "features": features}), "features")
    assert [(row["n"], row["lat"]) for row in records(bad_rows(service, job))] == [
        ("1", ""),
        ("2", "470"),
    ]
    job = service.load(pbf.extract([pbf.Node(1, 47, 9, {"shop": "books"})]), "town")
    assert bad_rows(service, job).csv() == [["reason"]]
    service.get("/jobs/absent/bad_rows").problem(404)


def test_the_file_of_bad_rows_has_a_limit(service):
    job = service.load(b"name,lat,lon\nA,47,9\n" + b"B,x,9\n" * 100_050)
    assert job["counts"]["skipped"]["bad_rows"] == 100_050
    assert len(bad_rows(service, job).csv()) == 1 + 100_000


@pytest.mark.parametrize(
    "columns",
    [
        ("Name,Straße,Nr,PLZ,Ort,Öffnungszeiten", "{},Arnikaweg,{},9490,Vaduz,{}"),
        ("Name,Address,Zip code,City,Opening hours", "{},Arnikaweg {},9490,Vaduz,{}"),
        ("Name,Street,Postcode,Town,Hours", "{},Arnikaweg {},9490,Vaduz,{}"),
    ],
)
def test_a_table_is_searched_by_its_own_address_and_hours(columns, service):
    header, row = columns
    shops = [("Early", 11, "Mo-Fr 06:00-12:00"), ("Late", 25, "Mo-Fr 12:00-22:00")]
    lines = [f"{row.format(*shop)},47.14,{9.52 + i / 100}" for i, shop in enumerate(shops)]
    service.load("\n".join([f"{header},lat,lon", *lines]).encode())
    for text in ("Arnikaweg 25", "25 arnikaweg, 9490 Vaduz", "Late Vaduz"):
        found = service.search(text)["features"][0]["properties"]
        assert found["label"] == "Late, Arnikaweg 25, 9490 Vaduz, Liechtenstein", text
        assert found["match"]["confidence"] >= 0.8, text
    assert list(found["tags"]) == header.lower().split(",")
    [early] = service.near(47, 9, open_at="2026-03-04T08:00")["features"]
    assert (early["properties"]["name"], early["properties"]["hours"]["state"]) == ("Early", "open")


@pytest.mark.parametrize("extract", ["liechtenstein-2021", "baltimore"])
def test_a_real_workbook_of_addresses(extract, serve, waypost, data, rng):
    path, habits = real_extract(f"{extract}.osm.pbf"), HABITS[extract]
    waypost.import_file(path, data, "--objects", "all", "--dataset", "sample")
    service = serve()
    houses = rng.sample([house for house in read_houses(path) if "addr:city" in house.tags], 1000)
    written = [habits.ways(house, house.tags["addr:city"]) for house in houses]
    texts = [ways[rng.choice(["full", "unit", "no accents"])] for ways in written]
    absent = [ways["another town"] for ways in written[950:975]] + [
        f"Nirgendweg {n}, {habits.town}" for n in range(1, 26)
    ]
    rows = [["No", "Address"], *enumerate(texts[:950] + absent)]
    job = service.load(workbook(rows), "customers", geocode="sample", key="no")
    placed = service.near(0, 0, dataset="customers", limit=2000)["features"]
    off = [
        each
        for each in placed
        if metres_from(each, houses[int(each["id"])].lat, houses[int(each["id"])].lon) > 60
    ]
    print(f"{extract}: {len(placed)} of 950 are placed, and {len(off)} of those are off")
    assert len(placed) >= 0.95 * 950
    assert len(off) < 0.01 * len(placed)
    header, *left_out = bad_rows(service, job).csv()
    assert sorted(int(row[0]) for row in left_out) == sorted(
        set(range(1000)) - {int(each["id"]) for each in placed}
    )
    assert {str(n) for n in range(950, 1000)} <= {row[0] for row in left_out}
    sure = placed[0]["properties"]["tags"]["address"]
    service.load(
        as_csv([header, *([row[0], sure, row[2]] for row in left_out)]), "customers", mode="add"
    )
    assert service.count(dataset="customers") == 1000


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Straße/Nr.;PLZ/Ort\nLong Road 7;Westby", "Long Road 7"),
        ("Billing city;Shipping address;Shipping city\nOtherton;Long Road 7;Westby", "Long Road 7"),
        ("Nr;Name;Strasse;Nr;Ort\n12;A;Long Road;7;Westby", "Long Road 7"),
        ("Nr;Name;Strasse;Ort\n7;A;Long Road;Westby", "Long Road,"),
        ("Strasse;Ort\n-;Westby", "no address"),
        ("Wo genau;Ort\nLong Road 7;Westby", "address="),
        ("Adresse;Ort;Stadt\nLong Road 7;Westby;Eastby", "address="),
    ],
)
def test_headers_give_the_right_address_or_a_refusal(table, expected, service, county):
    reply = post(service, "/search", table.encode(), f="csv")
    [row] = records(reply) if reply.status == 200 else [{"label": "", "error": reply.problem(400)}]
    assert expected in row["label"] + row["error"]


def test_a_table_of_towns_is_placed_by_them_in_later_edits_too(service, county):
    service.load(b"id,name,town\na,Alpha,Westby\n", "towns", geocode="sample", key="id")
    service.patch_item("a", {"properties": {"town": "Farby"}}, "towns").json()
    assert service.position("a", "towns") == pytest.approx(spot(500, 500))
