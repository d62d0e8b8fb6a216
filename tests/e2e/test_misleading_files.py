"""Files that look right and are not, and files that look wrong and are right."""

import datetime
import io
import json
import subprocess
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from support.browsing import drop_file, visit
from support.client import names

POINT = {"type": "Point", "coordinates": [25, 60]}


def reasons(job):
    return [(row["line"], row["reason"]) for row in job["bad_rows"]]


def collection(rows, geometry=POINT, **members):
    features = [{"type": "Feature", "geometry": geometry, "properties": row} for row in rows]
    return json.dumps({"type": "FeatureCollection", "features": features} | members).encode()


def test_a_short_row_far_from_the_others_is_bad(service):
    job = service.load(
        b"name,addr,lat,lon,seats\nB,60.2,24.9,7\nA,x,60.1,24.9,5\nC,y,60.3,24.8\nD,60.2,24.8,8\n"
    )
    assert [(line, "fewer cells" in reason) for line, reason in reasons(job)] == [
        (2, True),
        (5, True),
    ]
    assert names(service.near(60, 25)) == ["A", "C"]
    assert service.load(b"name,lat,lon,note\nA,60,25\nB,-33,151\n", "trimmed")["bad_rows"] == []


@pytest.mark.parametrize("total", ["Total,20.9,21.4", ",20.9,21.4", "Yhteensä,20.9,21.4"])
def test_a_row_of_totals_is_bad(total, service):
    job = service.load(
        f"name,lat,lon\nTotal,6.91,7.1\nB,6.95,7.14\nC,7.01,7.13\n{total}\n".encode()
    )
    assert [(line, "totals" in reason) for line, reason in reasons(job)] == [(5, True)]
    assert service.load(b"name,lat,lon\nA,1,1\nB,2,2\nC,3,3\n", "steps")["bad_rows"] == []


def test_rows_at_zero_do_not_vouch_for_each_other(service, rng):
    rows = (
        [f"{rng.uniform(6, 9)},{rng.uniform(80, 81)}\n" for _ in range(1000)]
        + ["0,0\n"] * 4
        + ["1,1\n"]
    )
    job = service.load(("lat,lon\n" + "".join(rows)).encode())
    assert [line for line, _ in reasons(job)] == [1002, 1003, 1004, 1005]


def test_geojson_may_name_its_system_last(service):
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3067"}}
    file = collection([{"name": "A"}], {"type": "Point", "coordinates": [385000, 6672000]}, crs=crs)
    for options in ({}, {"crs": "EPSG:3067"}):
        assert service.load(file, **options)["counts"]["places"] == 1
        assert service.position("1") == pytest.approx((60.168666, 24.927458), abs=1e-5)
    ring = [[384000, 6671000], [386000, 6671000], [385000, 6674000], [384000, 6671000]]
    service.put_regions(
        collection([{"name": "Z"}], {"type": "Polygon", "coordinates": [ring]}, crs=crs)
    ).json()
    assert service.count(within="zones/Z") == 1
    assert "EPSG:3067" in service.request("POST", "/near", file).problem(400)


def test_properties_that_differ_in_case_are_both_kept(service):
    service.load(
        collection([{"Name": "a", "NAME": "b"}, {"NAME": "d", "Name": "c"}, {"name": "e"}])
    )
    assert [service.tags(key) for key in "123"] == [
        {"name": "a", "name_2": "b"},
        {"name": "c", "name_2": "d"},
        {"name": "e"},
    ]


@pytest.mark.parametrize("header", ["geometry", "GeoJSON", ".geo", "st_asgeojson"])
def test_a_column_of_geojson_is_read(header, service):
    line = {"type": "LineString", "coordinates": [[25, 60], [26, 61]]}
    cells = [json.dumps(each).replace('"', '""') for each in (POINT, line, {"type": "Point"})]
    job = service.load(f'name,{header}\nA,"{cells[0]}"\nB,"{cells[1]}"\nC,"{cells[2]}"\n'.encode())
    assert [f["geometry"] for f in service.near(60, 25, geometry="shape")["features"]] == [
        POINT,
        line,
    ]
    assert [number for number, _ in reasons(job)] == [4]


NAMED = [
    *(
        {"Note": "Some words", header: "Alpha"}
        for header in ["Nom", "nombre_farmacia", "Bezeichnung", "Shop", "Store", "Company"]
    ),
    {"Contact name": "Kim Lee", "Shop": "Alpha"},
    {"Store": "1234", "city_name": "Oulu", "StoreName": "Alpha"},
    {
        "a": "KEY",
        "b": "12.5",
        "c": "+358 40 123",
        "d": "https://a.example/",
        "e": "kim@a.example",
        "f": "Mo-Fr 09:00-17:00",
        "g": "Mon-Sat 9-5",
        "h": None,
        "i": "Alpha",
        "j": "Other words",
    },
]


@pytest.mark.parametrize("row", NAMED, ids=lambda row: " ".join(row))
def test_the_column_of_names_is_found(row, service):
    rows = [
        {key: value + end if value else "Same words" for key, value in row.items()} for end in "xyz"
    ]
    table = "".join(",".join([*cells, "60", "25"]) + "\n" for cells in map(dict.values, rows))
    options = {"key": "a"} if "a" in row else {}
    for file in ((",".join([*row, "lat", "lon\n"]) + table).encode(), collection(rows)):
        service.load(file, **options)
        assert sorted(map(str, names(service.near(60, 25)))) == ["Alphax", "Alphay", "Alphaz"]


def test_a_kind_of_shop_is_no_name(service):
    service.load(collection([{"shop": "bakery"}, {"shop": "florist"}]))
    assert names(service.near(60, 25)) == [None, None]


def test_german_headers_name_a_position_unless_they_are_sizes(service):
    service.load("Name;Breite;Länge\nA;47,1;9,5\n".encode())
    assert service.position("1") == (47.1, 9.5)
    service.load("Name;Breite;Länge;WKT\nA;3,5;20;POINT (9.5 47.2)\n".encode())
    assert service.position("1") == (47.2, 9.5)


def test_a_workbooks_cells_are_read_as_the_sheet_shows_them(service):
    time = datetime.datetime(2024, 3, 1, 14, 5, 9)
    cells = [
        (100, "00000", "00100"),
        (12345678, r"00000\-0000", "01234-5678"),
        (7, '"FI-"000', "FI-007"),
        (time, "yyyy-mm-dd h:mm:ss", "2024-03-01 14:05:09"),
        (time, r"[$-409]d\ mmm\ yy\ h:mm\ AM/PM;@", "1 Mar 24 2:05 PM"),
        (1.5, "[h]:mm", "36:00"),
        (2.5, "0.00", "2.5"),
    ]
    book = openpyxl.Workbook()
    book.active.append(["name", "lat", "lon", *(f"c{i}" for i in range(len(cells)))])
    book.active.append(["A <&>", 60, 25, *(value for value, _, _ in cells)])
    for cell, (_, code, _) in zip(book.active[2][3:], cells, strict=True):
        cell.number_format = code
    book.save(file := io.BytesIO())
    service.load(file.getvalue())
    assert service.tags("1") == {"name": "A <&>"} | {
        f"c{i}": shown for i, (_, _, shown) in enumerate(cells)
    }


def test_an_ods_keeps_its_zeros_and_times(service, tmp_path):
    (tmp_path / "a.csv").write_text("name,lat,lon,zip,at\nA,60,25,100,2024-03-01 14:05:09\n")
    subprocess.run(
        ["ogr2ogr", "a.ods", "a.csv", "-oo", "AUTODETECT_TYPE=YES"], cwd=tmp_path, check=True
    )
    with (
        zipfile.ZipFile(tmp_path / "a.ods") as plain,
        zipfile.ZipFile(file := io.BytesIO(), "w") as padded,
    ):
        for name in plain.namelist():
            shown = b'office:value="100"><text:p>00100</text:p></table:table-cell>'
            padded.writestr(name, plain.read(name).replace(b'office:value="100"/>', shown))
    service.load(file.getvalue())
    assert (service.tags("1")["zip"], "14:05:09" in service.tags("1")["at"]) == ("00100", True)


def geopackage(folder, points, *flags):
    (folder / "a.csv").write_text(
        "name,WKT\n" + "".join(f"P{i},POINT ({p})\n" for i, p in enumerate(points))
    )
    (folder / "a.gpkg").unlink(missing_ok=True)
    subprocess.run(["ogr2ogr", "a.gpkg", "a.csv", *flags], cwd=folder, check=True)
    return (folder / "a.gpkg").read_bytes()


@pytest.mark.parametrize(
    ("system", "good"), [("EPSG:3067", "385000 6672000"), ("EPSG:4326", "25 60")]
)
def test_a_point_that_cannot_be_reprojected_is_one_bad_row(system, good, service, tmp_path):
    job = service.load(geopackage(tmp_path, [good, "1e12 1e12", good], "-a_srs", system))
    assert (job["counts"]["places"], [line for line, _ in reasons(job)]) == (2, [2])


@pytest.mark.parametrize(
    "flags",
    [[], ["-a_srs", 'LOCAL_CS["Undefined Cartesian SRS"]']],
    ids=["geographic", "cartesian"],
)
def test_a_geopackage_with_no_system_asks_for_one(flags, service, tmp_path):
    file = geopackage(tmp_path, ["385000 6672000"], *flags)
    error = service.attempt(file)["error"]
    assert ("crs=" in error, "ogr2ogr" in error) == (True, False)
    service.load(file, crs="EPSG:3067")
    assert service.position("1") == pytest.approx((60.168666, 24.927458), abs=1e-5)


@pytest.mark.parametrize(
    "start",
    [b"\0\0\0\x18ftypheic\0\0\0\0mif1", b"GIF89a\x01\0\x01\0\x80", b"RIFF\xa4\0\0\0WEBPVP8 "],
    ids=["heic", "gif", "webp"],
)
def test_an_image_is_called_one(start, service):
    assert "this is an image" in service.attempt(start + bytes(range(256)))["error"]


@pytest.mark.parametrize("header", ["Name,Address,City", "Firma;Straße;PLZ"])
def test_addresses_without_coordinates_are_called_that(header, service):
    error = service.attempt(f"{header}\n{header.lower()}\n".encode())["error"]
    assert ("addresses" in error, "no coordinates" in error, "KiB" in error) == (True, True, False)


def test_files_that_are_named_in_other_scripts_get_distinct_datasets(service, page):
    table, offered = b"name,lat,lon\nA,1,2\n", set()
    for name in ("магазины.csv", "аптеки.csv", "店舗.csv"):
        visit(page, service)
        drop_file(page, name, table)
        expect(page.locator("#import-start")).to_be_visible()
        offered.add(page.input_value("#import-dataset"))
    assert len(offered) == 3
    for name in ("%D0%B0.csv", "%D0%B1.csv"):
        service.finish(service.request("PUT", f"/jobs/{name}", table).json(202))
    assert len(service.datasets()) == 2
