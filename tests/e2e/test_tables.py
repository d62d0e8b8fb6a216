"""Tables as people save them: the same places each time, or a reason and a cure."""

import csv
import gzip
import io
import re

import pytest

from support import geonames
from support.client import ids
from support.geoparquet import assert_valid_part
from support.oracle import Place
from support.packing import PACKERS, zipped
from support.waiting import eventually

HEADER = ["name", "lat", "lon", "note"]
ROWS = [
    ["Café, Bar; Grill|Inn", "60.1699001", "24.9384", 'a "good" one'],
    ["Über", "-33.5", "-179.9999999", "two\nlines"],
    ["007", "0", "0", ""],
    ["", "1.25", "2", "1,50"],
]
PLACES = [
    Place("row", i, float(lat), float(lon), {k: v for k, v in [("name", a), ("note", b)] if v})
    for i, (a, lat, lon, b) in enumerate(ROWS, start=1)
]
COMMAS = [[a, lat.replace(".", ","), lon.replace(".", ","), b] for a, lat, lon, b in ROWS]


def saved(rows=ROWS, header=HEADER, above=(), encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([*above, header, *rows])
    return text.getvalue().encode(encoding)


SAVED = {
    "plain": saved(),
    "byte_order_mark": saved(encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "crlf": saved(lineterminator="\r\n"),
    "no_last_line_break": saved()[:-1],
    "tabs": saved(delimiter="\t"),
    "bars": saved(delimiter="|"),
    "semicolons_and_decimal_commas": saved(COMMAS, delimiter=";"),
    "quoted_decimal_commas": saved(COMMAS),
    "title_rows": saved(above=[["Shops; by town"], [], ["As of", "2024", "", ""]]),
    "empty_rows": saved([[], ROWS[0], ["", "", "", ""], *ROWS[1:], [], []]),
    "padded_headers": saved(header=[" Name ", "LATITUDE ", " Longitude", "NOTE"]),
    "padded_cells": saved([[f" {cell} " for cell in row] for row in ROWS]),
    "y_and_x": saved(header=["name", "Y", "X", "note"]),
    "lng": saved(header=["name", "lat", "lng", "note"]),
    "long": saved(header=["name", "lat", "long", "note"]),
    "everything": saved(
        [[], *COMMAS],
        ["NAME", " Lat", "Lon ", "Note"],
        [["Shops, all of them"], []],
        "utf-8-sig",
        delimiter=";",
        lineterminator="\r\n",
    ),
}
# Each file, what its error must name, and the options that cure it.
CURABLE = {
    "latin_1": (saved(encoding="cp1252"), "encoding=", {"encoding": "windows-1252"}),
    "utf_16": (saved(encoding="utf-16-le", delimiter="\t"), "encoding=", {"encoding": "utf-16le"}),
    "no_known_header": (
        saved(header=["name", "Nord", "Öst", "note"]),
        "lat=",
        {"lat": "Nord", "lon": "Öst"},
    ),
}


def failure(service, content, **options):
    job = service.finish(service.submit(content, **options))
    assert job["state"] == "failed", job
    return job["error"]


def test_one_table_however_it_was_saved(service, data):
    for name, content in SAVED.items():
        assert service.load(content)["counts"]["places"] == len(PLACES), name
        assert data.places() == PLACES, name


def test_one_table_however_it_was_packed(service, data):
    for name, pack in PACKERS.items():
        service.load(pack(saved()))
        assert data.places() == PLACES, name


def test_rows_are_answered_and_stored_like_other_places(service, data):
    service.load(saved())
    page = service.near(0, 0, limit=2)
    assert (ids(page), page["attribution"]) == (["3", "4"], None)
    assert service.count(q="uber", where="kind = 'row'") == 1
    for part in data.parts().values():
        assert_valid_part(part)


@pytest.mark.parametrize("name", CURABLE)
def test_a_refusal_names_the_option_that_cures_it(name, service, data):
    content, cure, options = CURABLE[name]
    assert cure in failure(service, content)
    service.load(content, **options)
    assert data.places() == PLACES


def test_two_candidates_for_a_coordinate_need_a_choice(service, data):
    for option, other, place in [
        ("lat", "latitude", Place("row", 1, 3, 2, {"lat": "1"})),
        ("lon", "lng", Place("row", 1, 1, 3, {"lon": "2"})),
    ]:
        content = f"lat,lon,{other}\n1,2,3\n".encode()
        assert f"{option}=" in failure(service, content)
        service.load(content, **{option: other})
        assert data.places() == [place]


def test_options_are_flags_too(waypost, write_file, data, serve):
    content = saved(header=["name", "n", "e", "note"], encoding="cp1252", delimiter=":")
    flags = ["--lat", "n", "--lon", "e", "--encoding", "windows-1252", "--delimiter", ":"]
    path = write_file(content, "shops.csv")
    waypost.import_file(path, data, *flags)
    assert data.places() == PLACES
    service = serve(path, *flags)
    eventually(lambda: "shops" in service.datasets(), "the file is imported")
    assert data.places("shops") == PLACES


def test_tab_is_a_delimiter_by_name(service, data):
    service.load(SAVED["tabs"], delimiter="tab")
    assert data.places() == PLACES
    assert service.upload(saved(), delimiter="many").problem(400)


def test_bad_rows_are_counted_and_reported_by_line(service, data):
    lines = ["Title", "lat,lon,name", '1,1,"two', 'lines"', "", "north,1,a", "91,1,b", "1,181,c"]
    lines += [",,d", "1,5,2,5,e", "nan,1,f", "2,2,good", *["x,x,x"] * 10, "3,3"]
    job = service.load("\r\n".join(lines).encode())
    assert job["counts"]["skipped"]["bad_rows"] == 16
    assert [row["line"] for row in job["bad_rows"]] == [6, 7, 8, 9, 10, 11, 13, 14, 15, 16]
    assert all(row["reason"] for row in job["bad_rows"])
    assert [(place.id, place.lat) for place in data.places()] == [(1, 1), (8, 2), (19, 3)]


def test_a_table_that_cannot_be_read_whole_changes_nothing(service, data):
    version = service.load(saved())["version"]
    long = b"lat,lon,name\n" + b"".join(b"1,2,shop %d\n" % i for i in range(8000))
    for content, reason in [
        (b"lat,lon\nx,y\n99,0\n", "row"),
        (b'lat,lon,name\n1,1,a\n2,2,"open\n3,3,c\n4,4,d\n', r"line 3\b"),
        (b"1.5,2.5,no header\n", "lat="),
        (long + b"1,2,caf\xe9\n", "encoding="),
        ("lat,lon\n1,2\n".encode("utf-16-be"), "encoding="),
        (zipped({"a.csv": saved(), "b.csv": saved()}), "."),
        (b"7z\xbc\xaf\x27\x1c\x00\x04" + bytes(64), "7-?z"),
        (b"Rar!\x1a\x07\x01\x00" + bytes(64), "rar"),
        *((PACKERS[name](long)[:-30], ".") for name in ("gzip", "bzip2", "xz", "zstd", "lz4")),
    ]:
        assert re.search(reason, failure(service, content), re.IGNORECASE), content[:40]
    assert data.current() == version


def test_a_geonames_dump_gets_its_column_names(service, data, rng):
    towns = geonames.made_up(rng)
    service.load(gzip.compress(geonames.dump(towns)))
    assert data.places() == towns
    assert "GeoNames" in service.near(39, -84)["attribution"]


def test_a_gzip_file_with_a_wrong_checksum_is_refused(service):
    packed = gzip.compress(b"name,lat,lon\nA,48.1,2.5\n", compresslevel=0)
    job = service.finish(service.submit(packed.replace(b"48.1", b"18.1")))
    assert job["state"] == "failed"
    assert "damaged" in job["error"]


def test_a_row_that_a_stray_comma_shifted_is_bad(service):
    job = service.load(b"name,floor,lat,lon,note\nA,1,48.1,2.5,\nSmith, J,3,48.2,2.4,\n")
    assert [row["line"] for row in job["bad_rows"]] == [3]
