"""Tables as people really have them give the right places, or an error with the cause."""

import pytest

from support.client import ids, names
from support.packing import zipped

PIERS = [
    "stop_id,stop_name,stop_lat,stop_lon\n7,Pier,37.8087,-122.4098",
    "title,decimalLatitude,decimalLongitude\nPier,37.8087,-122.4098",
    "Name,Latitude (deg),Longitude (deg)\nPier,37.8087,-122.4098",
    "name,geometry\nPier,POINT (-122.4098 37.8087)",
    'name,location\nPier,"37.8087, -122.4098"',
    "name,lat,lon\nPier,37°48\u203231.32\u2033N,122°24\u203235.28\u2033W",
    "name,lat,lon\nPier,37°48'31.32\"N,122°24'35.28\"W",
    "name,lat,lon\nPier,37.8087 N,122.4098 W",
    "name,lat,ns,lon,ew\nPier,37.8087,N,122.4098,W",
    "name,lat,lon\nPier,\u00a0\uff13\uff17.8087,\u2212122.4098",
    "name,lat,lon\nPier,37.8087,237.5902",
    "name,Latitude (N),Longitude (°W)\nPier,37.8087,122.4098",
    "name,lat,lon,hemisphere\nPier,37.8087,122.4098,W",
    "name,lat,lon,We,NS station\nPier,37.8087,-122.4098,9-17,S",
    "# Columns: name, latitude, longitude\nname,lon,lat\nPier,-122.4098,37.8087",
    "#lat,lon,name\n37.8087,-122.4098,Pier",
]
UNICODE_TEXT = "name\tlat\tlon\r\nPier\t37.8087\t-122.4098\r\n".encode("utf-16")


def table(rows, header="name,lat,lon"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def city(count=40):
    return [(f"Shop {i}", 37.9 + i / 1000, 23.7 + i / 1000) for i in range(count)]


def failure(service, content, **options):
    job = service.finish(service.submit(content, **options))
    assert job["state"] == "failed", job
    return job["error"]


def test_each_way_to_write_a_position_gives_the_same_place(service):
    for content in [text.encode() for text in PIERS] + [UNICODE_TEXT]:
        service.load(content)
        [pier] = service.near(37.8, -122.4)["features"]
        assert pier["properties"]["name"] == "Pier", content
        assert pier["geometry"]["coordinates"] == [-122.4098, 37.8087], content


def test_zero_zero_is_unknown_unless_the_other_rows_surround_it(service):
    assert service.load(table(city() + [("Lost", 0, 0)] * 3))["counts"]["places"] == 40
    grid = [("Cell", lat, lon) for lat in range(-60, 61, 30) for lon in range(-150, 151, 30)]
    assert service.load(table(grid))["counts"]["places"] == len(grid)


def test_one_longitude_over_180_is_a_slip(service):
    assert service.load(table([*city(), ("Slip", 37.9, 237.59)]))["counts"]["places"] == 40


def test_swapped_columns_fail_the_job(service):
    assert "swapped" in failure(service, table([("A", -122.4, 37.8)] * 20 + [("B", -80, 37)] * 3))


def test_ditto_marks_swallow_no_row(service):
    rows = [("A", 1, 2, "x"), ("B", 1, 2, '"'), ("C", 1, 2, '"'), ("D", 1, 2, "y")]
    content = table(rows, "name,lat,lon,note")
    assert "quote=none" in failure(service, content)
    assert service.load(content, quote="none")["counts"]["places"] == 4


def test_metres_need_their_system(service):
    content = table([("Station", 385700, 6672300)], "name,x,y")
    assert "crs=" in failure(service, content)
    service.load(content, crs="EPSG:3067")
    assert names(service.near(60.17, 24.94, radius=500)) == ["Station"]


def test_the_csv_of_near_reads_back(service):
    def places(dataset):
        features = service.near(37.9, 23.7, dataset=dataset)["features"]
        return [(f["geometry"], f["properties"]["tags"]) for f in features]

    service.load(table([(*row, f'"a, {row[0]}"') for row in city(5)], "name,lat,lon,note"))
    service.load(service.get("/near", lat=37.9, lon=23.7, f="csv").body, "again")
    assert places("again") == places("sample")


def test_a_key_is_the_id_and_must_be_there_once(service):
    header = "code,lat,lon"
    service.load(table([("A/1", 1, 2), ("007", 1, 2.001), ("7", 1, 2.002)], header), key="code")
    assert ids(service.near(1, 2)) == ["A/1", "007", "7"]
    assert "line 3" in failure(service, table([("A", 1, 2), ("A", 1, 2)], header), key="code")
    assert "line 2" in failure(service, table([("", 1, 2)], header), key="code")


@pytest.mark.parametrize(
    ("start", "kind"), [(b"%PDF-1.7", "PDF"), (b"\0\0\x27\x0a", ".shp"), (b"PAR1\x15", "Parquet")]
)
def test_a_file_of_another_kind_is_named(start, kind, service):
    assert kind in failure(service, start + bytes(200))


def test_a_dry_run_stores_nothing_and_shows_the_reading(service):
    content = table([("Pier", 1, 2), ("Bad", "x", 2)], "stop_name,stop_lat,stop_lon")
    preview = service.load(content, dry_run="true")["preview"]
    assert [column["used_as"] for column in preview["columns"]] == ["name", "lat", "lon"]
    assert [row["name"] for row in preview["rows"]] == ["Pier"]
    assert [row["line"] for row in preview["bad_rows"]] == [3]
    assert service.datasets() == {}


def test_what_could_be_read_in_two_ways_is_refused(service):
    split = table([(37, 48, -122, 24)], "lat_deg,lat_min,lon_deg,lon_min")
    assert "minutes" in failure(service, split)
    assert "easting" in failure(service, b'coordinates\n"385000,6672000"', crs="EPSG:3067")
    kml = "<kml/>"
    assert "one at a time" in failure(service, zipped({"a.kml": kml, "b.csv": table(city())}))


def test_a_byte_order_mark_comes_before_the_option(service):
    service.load("name,lat,lon\nÄ,1,2".encode("utf-8-sig"), encoding="windows-1252")
    assert names(service.near(1, 2)) == ["Ä"]


def test_stand_ins_are_bad_rows_in_any_system_and_among_far_rows(service):
    metres = [("A", 385000 + i, 6672000) for i in range(3)] + [("Lost", 0, 0)]
    assert service.load(table(metres, "name,x,y"), crs="EPSG:3067")["counts"]["places"] == 3
    far = [("A", 37.8, -122.4)] * 5 + [("B", -33.9, 151.2), ("Lost", 0, 0)]
    assert service.load(table(far))["counts"]["places"] == 6
