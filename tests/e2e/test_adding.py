"""A file that is added to a keyed dataset changes what it speaks of, and nothing else."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

SHOPS = b"""id,Shop,address,hours,lat,lon
A,Alpha,1 Main St,9-5,60.1,24.9
B,Beta,2 Main St,8-4,60.2,24.8
"""
ALPHA = {"name": "Alpha", "id": "A", "shop": "Alpha", "address": "1 Main St", "hours": "9-5"}
SQUARE = {"type": "Polygon", "coordinates": [[[24, 60], [25, 60], [25, 61], [24, 61], [24, 60]]]}


@pytest.fixture
def shops(service):
    service.load(SHOPS, key="id")
    return service


@pytest.fixture
def park(service):
    feature = {
        "type": "Feature",
        "id": "P",
        "geometry": SQUARE,
        "properties": {"name": "Park", "gates": {"n": 1, "s": 2}},
    }
    service.load(json.dumps(feature).encode(), key="id")
    return service


def kind_of(service, key):
    return service.item(key, geometry="shape").json()["geometry"]["type"]


def test_a_row_keeps_its_shape_while_its_point_is_unchanged(park):
    feature = park.item("P").json()
    feature["properties"]["name"] = "Renamed"
    park.request("PUT", "/collections/sample/items/P", json.dumps(feature)).json()
    assert (kind_of(park, "P"), park.tags("P")["name"]) == ("Polygon", "Renamed")
    for form in ("csv", "geojson"):
        file = park.get("/datasets/sample/download", f=form).body
        park.load(
            file.replace(b"Renamed", form.encode(), 1).replace(b'"csv"', b'"geojson"', 1),
            mode="add",
        )
        assert (kind_of(park, "P"), park.tags("P")["name"]) == ("Polygon", form)
    park.load(b"id,lat,lon\nP,60.1,24.1\n", mode="add")
    assert kind_of(park, "P") == "Point"


def test_a_table_changes_only_its_own_columns(shops):
    shops.load(b"id,lat,lon,phone\nA,60.3,24.9,123\n", mode="add")
    assert (shops.tags("A"), shops.position("A")) == (ALPHA | {"phone": "123"}, (60.3, 24.9))
    job = shops.load(b"ID;Phone;Shop;Contact name\nA;;Alma;Kim\nZ;1;Zeta;\n", mode="add")
    assert shops.tags("A") == ALPHA | {"name": "Alma", "shop": "Alma", "contact name": "Kim"}
    assert shops.position("A") == (60.3, 24.9)
    assert "no position" in job["bad_rows"][0]["reason"]
    shops.load(b"id,contact name,lat,lon\nB,Lee,,\nC,Max,60,25\n", mode="add")
    assert (shops.tags("B")["name"], "name" in shops.tags("C")) == ("Beta", False)
    assert "other coordinate" in shops.attempt(b"id,lat\nA,61\n", mode="add")["error"]


def test_a_feature_replaces_the_row_and_is_named_by_the_datasets_column(shops):
    shops.put_item("A", 60.1, 24.9, shop="Alma").json()
    assert shops.tags("A") == {"name": "Alma", "id": "A", "shop": "Alma"}


def test_a_column_that_was_deleted_from_a_download_stays(shops):
    shops.load(b'id,lat,lon,name,hours,tags\nA,60.1,24.9,Alpha,,"{""id"":""A""}"\n', mode="add")
    assert shops.tags("A") == {key: value for key, value in ALPHA.items() if key != "hours"}


def test_a_new_row_of_a_download_needs_no_tags(shops):
    file = shops.get("/datasets/sample/download", f="csv").body + b"N,60.5,24.5,New,,,,\r\n"
    assert shops.load(file, "copy")["counts"]["places"] == 3
    shops.load(file, mode="add")
    assert shops.tags("N") == {"name": "New", "id": "N"}


def test_degrees_are_read_as_degrees_whatever_the_first_file_had(service, tmp_path):
    service.load(b"id,x,y\nA,385000,6672000\n", key="id", crs="EPSG:3067")
    service.load(b"id,lat,lon\nA,60.17,24.93\n", mode="add")
    service.load(b"id,x,y\nB,385000,6672000\n", mode="add")
    assert service.position("A") == (60.17, 24.93)
    assert service.position("B") == pytest.approx((60.168666, 24.927458), abs=1e-5)

    (tmp_path / "a.csv").write_text('id,WKT\nA,"POINT (385000 6672000)"\n')
    subprocess.run(["ogr2ogr", "a.gpkg", "a.csv", "-select", "id"], cwd=tmp_path, check=True)
    first = (tmp_path / "a.gpkg").read_bytes()
    version = service.load(first, "gis", key="id", crs="EPSG:3067")["version"]
    assert service.load(first, "gis", mode="add")["version"] == version
    service.load(service.get("/datasets/gis/download", f="gpkg").body, "gis", mode="add")
    assert service.position("A", "gis") == service.position("B")


def test_utf_8_is_not_read_in_the_first_files_encoding(service):
    service.load("id,name,lat,lon\nA,Äiti,60,25\n".encode("cp1252"), key="id", encoding="cp1252")
    service.load("id,name\nA,Öljy\n".encode(), mode="add")
    assert service.tags("A")["name"] == "Öljy"


def test_added_rows_are_judged_beside_the_dataset(service, rng):
    rows = "".join(f"{i},{rng.uniform(60, 66)},{rng.uniform(22, 30)}\n" for i in range(1000))
    version = service.load(f"id,lat,lon\n{rows}".encode(), key="id")["version"]
    for row, cause in [
        ("7,0,0", "0,0"),
        ("7,24.9,60.1", "swapped"),
        ("N,24.9,60.1", "swapped"),
        ("7,60.1,249", "globe"),
    ]:
        assert cause in service.attempt(f"id,lat,lon\n{row}\n".encode(), mode="add")["error"]
    assert service.datasets()["sample"]["version"] == version
    assert service.load(b"id,lat,lon\nLisbon,38.7,-9.1\n", mode="add")["bad_rows"] == []


def test_a_patch_changes_only_what_it_names(park):
    park.patch_item("P", {"properties": {"Phone": "1", "gates": {"s": None, "e": 3}}}).json()
    assert park.tags("P") == {"name": "Park", "phone": "1", "gates": '{"n":1,"e":3}'}
    body = json.dumps({"properties": {"gates": None, "tags": {"phone": None, "FIXME": "x"}}})
    park.request(
        "PATCH", "/collections/sample/items/P", body, {"Content-Type": "application/json"}
    ).json()
    assert (park.tags("P"), kind_of(park, "P")) == ({"name": "Park", "FIXME": "x"}, "Polygon")
    park.patch_item("P", {"geometry": {"coordinates": [24.5, 60.9]}}).json()
    assert (park.position("P"), park.tags("P")["name"]) == ((60.9, 24.5), "Park")
    assert park.patch_item("Q", {}).problem(404)
    for patch in ([], {"geometry": None}, {"id": "Q"}, {"properties": 1}):
        assert park.patch_item("P", patch).problem(400)


def test_an_edit_tells_whole_numbers_apart(service):
    service.load(b"id,n,lat,lon\nA,9007199254740992,1,1\n", key="id")
    service.patch_item("A", {"properties": {"n": 9007199254740993}}).json()
    assert service.tags("A")["n"] == "9007199254740993"


def test_conditions_guard_an_edit(shops):
    tag = shops.item("A").headers["ETag"]
    shops.put_item("B", 60, 25).json()
    assert shops.item("A").headers["ETag"] == tag
    matching = shops.with_headers(**{"If-Match": tag})
    changed = matching.patch_item("A", {"properties": {"hours": "9-6"}})
    assert changed.headers["ETag"] == shops.item("A").headers["ETag"] != tag
    for reply in (
        matching.put_item("A", 60, 25),
        matching.put_item("Z", 60, 25),
        matching.delete("/collections/sample/items/A"),
    ):
        assert "If-Match" in reply.problem(412)
    only_new = shops.with_headers(**{"If-None-Match": "*"})
    assert [only_new.put_item("Z", 60, 25).status for _ in range(2)] == [201, 412]


def test_racing_edits_of_one_row_lose_nothing(serve):
    services = [serve(), serve()]
    services[0].load(SHOPS, key="id")
    services[1].load(SHOPS, key="id")
    matching = [
        each.with_headers(**{"If-Match": services[0].item("B").headers["ETag"]})
        for each in services
    ]
    with ThreadPoolExecutor(16) as pool:
        patches = [
            pool.submit(services[i % 2].patch_item, "A", {"properties": {f"c{i}": i}})
            for i in range(8)
        ]
        puts = [pool.submit(matching[i % 2].put_item, "B", 60, 25, winner=i) for i in range(8)]
    assert {patch.result().status for patch in patches} == {200}
    assert sorted(put.result().status for put in puts) == [200] + [412] * 7
    assert serve().tags("A") == ALPHA | {f"c{i}": str(i) for i in range(8)}
