"""A download that somebody has edited, as they would in a spreadsheet or a GIS, is sent back."""

import csv
import io
import json

import pytest

from support.client import ids

SHOPS = b"""ref,id,name,lat,lon,phone,category
A,10,Alpha,60.1,24.9,+358 1,gold
B,20,Beta,60.2,24.8,+358 2,silver
"""
ALPHA = {"ref": "A", "id": "10", "name": "Alpha", "phone": "+358 1", "category": "gold"}
TRIANGLE = [[24.1234567, 60], [25, 60.7654321], [24, 61], [24.1234567, 60]]
PARK = {
    "type": "Feature",
    "id": "P",
    "geometry": {"type": "Polygon", "coordinates": [TRIANGLE]},
    "properties": {"name": "Park"},
}


@pytest.fixture
def shops(service):
    service.load(SHOPS, key="ref")
    return service


def download(service, **asked):
    return service.get("/datasets/sample/download", **asked).body


def rows_of(service, **asked):
    text = download(service, f="csv", **asked).decode("utf-8-sig")
    return sorted(csv.DictReader(io.StringIO(text)), key=lambda row: row["id"])


def table(rows, columns=None):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns or list(rows[0]), extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("fields", [None, "phone", "category", "category,phone"])
def test_each_form_changes_nothing_by_itself(shops, fields):
    asked = {"fields": fields} if fields else {}
    files = [download(shops, f=form, **asked) for form in ("csv", "geojson", "gpkg")]
    files.append(json.dumps(json.loads(files[1]), sort_keys=True).encode())
    for file in files:
        job = shops.load(file, mode="add")
        assert (shops.tags("A"), job["bad_rows"], job["unchanged"]) == (ALPHA, [], True), file[:400]
    shops.request("PUT", "/collections/sample/items/A", shops.item("A", **asked).body).json()
    assert shops.tags("A") == ALPHA


def test_some_fields_are_edited(shops):
    shops.load(download(shops, f="csv", fields="phone").replace(b"358 1", b"358 7"), mode="add")
    shops.load(download(shops, f="geojson", fields="category").replace(b"gold", b"tin"), mode="add")
    assert shops.tags("A") == ALPHA | {"phone": "+358 7", "category": "tin"}


def test_a_table_with_other_ids_is_no_download(shops):
    job = shops.attempt(b"id,lat,lon,name\n10,60.1,24.9,Alpha\n", mode="add")
    assert "no row has this id as its key" in job["error"]


def test_columns_may_move_go_and_come(shops):
    rows = [row | {"note": "new"} for row in rows_of(shops)]
    rows[0]["phone"] = "'+358 7"
    columns = [column for column in reversed(rows[0]) if column not in ("id", "name")]
    shops.load(table(rows, columns), mode="add")
    assert shops.tags("A") == ALPHA | {"phone": "+358 7", "note": "new"}


def test_a_copy_with_a_new_key_is_a_new_row(service):
    service.load(b"id,name,lat,lon\nA,Alpha,60.1,24.9\n", key="id")
    feature = json.loads(download(service, f="geojson"))["features"][0]
    service.load(table([rows_of(service)[0] | {"id": "B", "lat": "60.2"}]), mode="add")
    feature["id"], feature["geometry"]["coordinates"] = "C", [24.9, 60.3]
    service.load(json.dumps(feature).encode(), mode="add")
    assert ids(service.near(60, 24.9)) == ["A", "B", "C"]
    assert [service.tags(key)["id"] for key in "ABC"] == ["A", "B", "C"]


def test_a_row_that_names_two_rows_is_bad(shops):
    first, second = rows_of(shops)
    job = shops.load(table([first | {"id": "C", "name": "Copy"}, second]), mode="add")
    assert "its id and its key differ" in job["bad_rows"][0]["reason"]
    assert shops.tags("A") == ALPHA


def test_the_position_that_was_edited_counts(shops):
    first, second = rows_of(shops, geometry="shape")
    shops.load(table([first | {"lat": "60.5"}, second | {"wkt": "POINT (24 61)"}]), mode="add")
    assert (shops.position("A"), shops.position("B")) == ((60.5, 24.9), (61, 24))


def test_a_shape_outlives_rounding_and_a_forgotten_mode(service):
    service.load(json.dumps(PARK).encode(), key="id")
    (row,) = rows_of(service)
    for digits in (4, 6):
        rounded = {axis: f"{float(row[axis]):.{digits}f}" for axis in ("lat", "lon")}
        assert service.load(table([row | rounded]), mode="add")["unchanged"]
    for form in ("csv", "geojson"):
        assert "only their points" in service.attempt(download(service, f=form))["error"]
        service.load(download(service, f=form, geometry="shape"))
    service.load(download(service, f="csv"), force="true")
    assert service.item("P", geometry="shape").json()["geometry"]["type"] == "Point"


def test_a_patch_may_give_any_category(service):
    service.load(b"id,name,lat,lon\nA,Alpha,60.1,24.9\n", key="id")
    service.patch_item("A", {"properties": {"category": "food"}}).json()
    assert service.tags("A")["category"] == "food"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(b"ref,lat,lon\nA,0,0\n", "0,0"), (b"ref,name,phone,category\nA,555,tin\n", "fewer cells")],
)
def test_a_row_that_cannot_be_meant_changes_nothing(shops, rows, cause):
    assert cause in shops.attempt(rows, mode="add")["error"]
    assert (shops.tags("A"), shops.position("A")) == (ALPHA, (60.1, 24.9))


def test_projected_axes_that_are_swapped_are_noticed(service):
    service.load(b"id,x,y\nA,386000,6672000\n", key="id", crs="EPSG:3067")
    assert "look swapped" in service.attempt(b"id,x,y\nF,6672000,387000\n", mode="add")["error"]
