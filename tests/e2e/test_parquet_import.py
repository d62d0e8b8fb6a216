"""Parquet as a source of places."""

import io
import json

import geopandas
import pandas
import pyarrow
import pyarrow.parquet
import pytest
import shapely

from support import exporting, lake_files
from support.client import ids, names
from support.lake_files import described, overture, overture_place, point, written
from support.paths import SHARED

SAMPLES = SHARED / "data/places"
SHAPES = [
    "POINT (9 47)",
    "LINESTRING (9 47, 9.1 47.1)",
    "POLYGON ((9 47, 9.4 47, 9.4 47.4, 9 47.4, 9 47), (9.1 47.1, 9.1 47.2, 9.2 47.2, 9.1 47.1))",
    "MULTIPOINT ((9 47), (9.1 47))",
    "MULTILINESTRING ((9 47, 9.1 47), (9 48, 9.1 48))",
    "MULTIPOLYGON (((9 47, 9.1 47, 9 47.1, 9 47)), ((8 47, 8.1 47, 8 47.1, 8 47)))",
]


def features(service, dataset="sample", **parameters):
    return service.get(f"/datasets/{dataset}/download", **parameters).json()["features"]


def by_id(service, dataset="sample"):
    return {f["id"]: f["properties"] for f in features(service, dataset)}


def refusal(service, content, **options):
    job = service.attempt(content, **options)
    assert job["state"] == "failed", job
    return job["error"]


def test_a_plain_table_follows_the_rules_for_tables(service):
    table = {
        "Code": ["a", "b", "c"],
        "Shop Name": ["Alpha", " Beta ", "Nowhere"],
        "Latitude": [47.1, 47.2, None],
        "Longitude": [9.1, 9.2, None],
        "owner": [{"name": "Co-op", "since": 1999}, None, None],
        "days": [["Mo", "Tu"], [], None],
        "labels": pyarrow.array([[("de", "Laden")], [], None], pyarrow.map_("string", "string")),
    }
    job = service.load(written(table), key="code")
    assert [(row["line"], row["reason"]) for row in job["bad_rows"]] == [(3, "latitude is empty")]
    assert service.position("a") == (47.1, 9.1)
    assert service.tags("a") == {
        "name": "Alpha",
        "code": "a",
        "shop name": "Alpha",
        "owner.name": "Co-op",
        "owner.since": "1999",
        "days": '["Mo","Tu"]',
        "labels.de": "Laden",
    }
    service.load(written({"code": ["b"], "floor": [2]}), mode="add")
    assert (service.position("b"), service.tags("b")["name"]) == ((47.2, 9.2), "Beta")
    assert service.tags("b")["floor"] == "2"
    assert "has name, size" in refusal(
        service, written({"name": ["A"], "size": [1]}), dataset="other"
    )
    preview = service.attempt(written(table), dataset="other", dry_run="true")["preview"]
    assert preview["format"] == "parquet"


@pytest.mark.parametrize("shape", SHAPES, ids=lambda text: text.split()[0])
@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_each_geometry_keeps_its_shape(service, shape, encoding):
    geometry, file = shapely.from_wkt(shape), io.BytesIO()
    frame = geopandas.GeoDataFrame({"name": ["A", "B"]}, geometry=[geometry, None], crs=4326)
    frame.to_parquet(file, geometry_encoding=encoding, write_covering_bbox=True)
    assert service.load(file.getvalue())["bad_rows"][0]["reason"] == "it has no geometry"
    (feature,) = features(service, geometry="shape")
    assert shapely.geometry.shape(feature["geometry"]).equals(geometry)
    assert feature["properties"]["tags"] == {"name": "A"}


def test_heights_and_either_byte_order_are_read(service):
    high = shapely.from_wkt("POINT Z (9 47 455)")
    forms = [
        shapely.to_wkb(high, byte_order=o, flavor=f) for o in (0, 1) for f in ("iso", "extended")
    ]
    job = service.load(written({"geom": [*forms, b"\1\1\0"]}))
    assert [f["geometry"]["coordinates"] for f in features(service)] == [[9, 47]] * 4
    assert "well-known binary" in job["bad_rows"][0]["reason"]


def test_a_files_reference_system_is_heeded(service):
    file = io.BytesIO()
    frame = geopandas.GeoDataFrame(geometry=[shapely.Point(24.9, 60.2)], crs=4326)
    frame.to_crs(3067).to_parquet(file)
    service.load(file.getvalue())
    assert features(service)[0]["geometry"]["coordinates"] == pytest.approx([24.9, 60.2])
    unknown = described(pyarrow.table({"geometry": [point(1, 1)]}), crs={"name": "Site grid"})
    assert "Site grid" in refusal(service, written(unknown), dataset="other")


@pytest.mark.parametrize("name", ["crs-default", "crs-srid", "crs-projjson", "crs-geography"])
def test_the_formats_own_geometry_types_are_found(service, name):
    path = SHARED / f"data/parquet/{name}.parquet"
    if not path.exists():
        pytest.skip("needs the format's test files")
    service.load(path.read_bytes())
    assert service.dataset()["bbox"] == pytest.approx([-107.5, 43, -107.5, 43], abs=0.5)


def test_overtures_places_get_the_tags_of_osm(service):
    address = {"freeform": "12 Mill Lane", "locality": "Leeds", "postcode": "LS1", "country": "GB"}
    other_names = {
        "primary": "Golden Lotus",
        "common": [("de", "Goldener Lotus")],
        "rules": [{"variant": "short", "value": "Lotus"}, {"variant": "common", "value": "Lian"}],
    }
    places = [
        overture_place(
            *("a", 53.8, -1.5, None, "thai_restaurant"),
            names=other_names,
            addresses=[address],
            phones=["+44113", "+44114"],
            websites=["https://lotus.example"],
        ),
        overture_place("b", 53.8, -1.51, "Gone", "pharmacy", operating_status="permanently_closed"),
        overture_place("c", 53.8, -1.52, "Pills", "pharmacy"),
        overture_place(
            "d", 53.8, -1.53, "Odd", "x", taxonomy={"hierarchy": ["shopping", "bakery"]}
        ),
    ]
    service.load(overture(places))
    assert service.tags("a").items() >= {
        ("name", "Golden Lotus"),
        ("names.primary", "Golden Lotus"),
        ("name:de", "Goldener Lotus"),
        ("short_name", "Lotus"),
        ("alt_name", "Lian"),
        ("phone", "+44113"),
        ("phones", '["+44113","+44114"]'),
        ("website", "https://lotus.example"),
        ("cuisine", "thai"),
    }
    assert {key: place["category"] for key, place in by_id(service).items()} == {
        "a": "amenity/restaurant/thai",
        "b": None,
        "c": "amenity/pharmacy",
        "d": "shop/bakery",
    }
    assert ids(service.search("chemist", lat=53.8, lon=-1.5)) == ["c"]
    for text in ("Goldener Lotus", "golden lotus leeds", "12 Mill Lane, Leeds"):
        assert ids(service.search(text))[:1] == ["a"], text
    assert "12 Mill Lane" in service.search("lotus")["features"][0]["properties"]["label"]
    house = service.get("/reverse", lat=53.8, lon=-1.5).json()["features"][0]["properties"][
        "address"
    ]
    assert (house["street"], house["housenumber"]) == ("Mill Lane", "12")
    assert (service.dataset()["key"], service.dataset()["attribution"][:8]) == ("id", "Overture")
    service.load(overture([overture_place("c", 53.8, -1.52, "Cups", "cafe")]), mode="add")
    assert (service.count(category="amenity/pharmacy"), service.count()) == (0, 4)
    assert "inherited" not in refusal(service, overture(places * 2), dataset="twice")


def test_a_category_is_found_by_its_name_before_the_broader_ones(service):
    expected = {
        "food_and_drink bar": "amenity/bar",
        "food_and_drink restaurant fast_food_restaurant": "amenity/fast_food",
        "cultural_and_historic religious_organization baptist_church": (
            "amenity/place_of_worship/christian"
        ),
        "geographic_entities island": "place/island",
        "sports_and_recreation swimming_pool": "leisure/swimming_pool",
        "shopping bakery unheard_of_shop": "shop/bakery",
        "unheard_of_shop": "shop/yes",
        "unheard_of": None,
    }
    service.load(
        overture(
            [
                overture_place(k, 1, 1, "A", k.split()[-1], taxonomy={"hierarchy": k.split()})
                for k in expected
            ]
        )
    )
    assert {key: place["category"] for key, place in by_id(service).items()} == expected


def test_attribution_follows_the_rows(service):
    for options in ({}, {"checkpoint": "false"}):
        service.load(b"id,name,lat,lon\nown,Own,1,1\n", key="id", force="true")
        service.load(overture([overture_place("a", 1, 1, "A")]), mode="add", **options)
        service.load(b"id,name\nown,Renamed\n", mode="add")
        assert service.dataset()["attribution"] == "Overture Maps Foundation"
    service.load(service.get("/datasets/sample/download", f="parquet").body, "back")
    assert service.dataset("back")["attribution"] == "Overture Maps Foundation"


@pytest.mark.parametrize("name", ["places/part.parquet", "places"])
def test_an_unchanged_source_is_known_although_row_groups_were_skipped(
    waypost, data, write_file, tmp_path, name
):
    content = overture([overture_place(str(i), i, i, "A") for i in (1, 50)], row_group_size=1)
    versions = []
    for each in (content, content, overture([overture_place("1", 1, 1, "B")])):
        write_file(each, "places/part.parquet")
        flags = ["--dataset", "sample", "--bbox", "0,0,2,2", "--if-changed"]
        assert waypost.run("import", tmp_path / name, "--data", data, *flags).returncode == 0
        versions.append(data.current())
    assert versions[0] == versions[1] != versions[2]


def test_what_pandas_adds_is_no_tag(service):
    frame = pandas.DataFrame({"name": list("ABCD"), "lat": 1.0, "lon": 2.0}).iloc[[0, 1, 3]]
    table = pyarrow.Table.from_pandas(frame).append_column("floors", [[float("nan")] * 3])
    service.load(written(table))
    assert [place["tags"] for place in by_id(service).values()] == [{"name": n} for n in "ABD"]


def test_foursquares_places_get_the_tags_of_osm(service):
    labels = [
        "Dining and Drinking > Restaurant > Pizzeria",
        "Retail > Food and Beverage Retail > Grocery Store",
        "Travel and Transportation > Fuel Station",
        "Health and Medicine > Dentist",
    ]
    table = {
        "fsq_place_id": list("abcd"),
        "name": list("ABCD"),
        "latitude": [1.0, 1.1, 1.2, 1.3],
        "longitude": [2.0] * 4,
        "tel": ["555 0100"] * 4,
        "locality": ["Town"] * 4,
        "date_closed": [None, None, None, "2020-01-01"],
        "fsq_category_labels": [[label] for label in labels],
    }
    service.load(written(table))
    assert {key: place["category"] for key, place in by_id(service).items()} == {
        "a": "amenity/restaurant/pizza",
        "b": "shop/supermarket",
        "c": "amenity/fuel",
        "d": None,
    }
    assert (service.tags("a")["phone"], service.tags("a")["addr:city"]) == ("555 0100", "Town")
    assert "Foursquare" in service.dataset()["attribution"]


@pytest.mark.parametrize("name", ["overture-honduras", "foursquare"])
def test_a_real_sample_imports_with_no_option_and_every_name(service, name, figure):
    path = SAMPLES / f"{name}.parquet"
    if not path.exists():
        pytest.skip("needs the samples of places")
    rows = pyarrow.parquet.read_table(path).to_pylist()
    service.load(path.read_bytes())
    places = by_id(service)
    assert {key: place["name"] for key, place in places.items()} == {
        row.get("id") or row["fsq_place_id"]: (row.get("name") or row["names"]["primary"]).strip()
        for row in rows
    }
    given = [
        places[row["id"]]["category"]
        for row in rows
        if (row.get("categories") or {}).get("primary")
    ]
    mapped = [category for category in given if category not in (None, "address")]
    if given:
        figure(f"{len(mapped)} of the {len(given)} rows with a category get one")
    assert len(mapped) >= 0.8 * len(given)


def test_a_download_comes_back_as_the_same_places(service):
    def places(dataset):
        found = features(service, dataset), features(service, dataset, geometry="shape")
        return sorted(
            json.dumps([at["geometry"], whole["geometry"], at["properties"]], sort_keys=True)
            for at, whole in zip(*found, strict=True)
        )

    exporting.load_awkward(service)
    service.load(service.get("/datasets/sample/download", f="parquet").body, "back")
    assert places("back") == places("sample")
    service.load(b"code,name,lat,lon\n007,A,1,1\nb,B,2,2\n", "keyed", key="code")
    download = service.get("/datasets/keyed/download", f="parquet").body
    service.load(download, "again")
    assert by_id(service, "again") == by_id(service, "keyed")
    assert service.attempt(download, "keyed", mode="add")["unchanged"]


def test_a_folder_of_parts_is_one_table(serve, waypost, data, write_file, tmp_path):
    def part(name, **more):
        return written({"name": [name], "lat": [1.0], "lon": [2.0]} | more)

    write_file(part("A"), "in/shops/country=FI/part-0.parquet")
    write_file(part("B", floor=[3]), "in/shops/country=C%C3%B4te/part-0.parquet")
    write_file(written({}), "in/shops/empty.parquet")
    write_file(written({"lat": [1.0], "lon": [2.0]}), "in/shops/nameless.parquet")
    write_file(b"x", "in/shops/_SUCCESS")
    write_file(part("A"), "in/delta/part-0.parquet")
    write_file(b"{}", "in/delta/_delta_log/0.json")
    write_file(part("A"), "in/mixed/part-0.parquet")
    write_file(b"Notes on the data", "in/mixed/readme")
    write_file(part("A"), "in/linked/part-0.parquet")
    (tmp_path / "in/linked/part-1.parquet").symlink_to(write_file(part("Secret"), "outside"))
    service = serve("--import-root", tmp_path / "in")
    assert service.run_job(path="shops")["state"] == "done"
    assert {key: place["tags"] for key, place in by_id(service, "shops").items()} == {
        "1": {"country": "Côte", "name": "B", "floor": "3"},
        "2": {"country": "FI", "name": "A"},
        "3": {},
    }
    assert "readme: " in service.run_job(path="mixed")["error"]
    assert "Delta" in service.post_path("delta").problem(400)
    assert "leads out" in service.post_path("linked").problem(403)
    assert waypost.import_file(tmp_path / "in/shops", data)["counts"]["places"] == 3


def test_threads_and_skipped_row_groups_change_nothing(waypost, data, write_file, rng):
    places = [overture_place(str(i), 40 + i / 1000, rng.uniform(0, 9), "A") for i in range(3000)]
    path = write_file(overture(places, row_group_size=100), "places.parquet")
    waypost.import_file(path, data, "--threads", 1, dataset="one")
    waypost.import_file(path, data, "--threads", 4, dataset="many")
    assert data.rows("one") == data.rows("many")
    assert waypost.run("import", path, "--data", data).stdout.startswith("places: 3000 places")
    job = waypost.import_file(path, data, "--bbox", "0,41.2,9,41.399")
    assert data.rows() == [row for row in data.rows("one") if 41.2 <= row["lat"] <= 41.399]
    assert (job["counts"]["places"], job["counts"]["read"]) == (200, 3000)
    # The first row group is outside the box, so damage there shows whether it is read.
    content = bytearray(path.read_bytes())
    content[4:100] = bytes(96)
    waypost.import_file(write_file(content, "places.parquet"), data, "--bbox", "0,41.2,9,41.399")
    assert "damaged" in waypost.run("import", path, "--data", data).stderr


def test_what_cannot_be_read_is_named(service, rng):
    table = {"name": ["A" * 100], "lat": [1.0], "lon": [2.0]}
    assert "send polygons as" in service.put_regions(written(table)).problem(400)
    assert "Brotli" in refusal(service, written(table, compression="brotli"))
    assert "cut short" in refusal(service, written(table)[:-20])
    assert "encryption" in refusal(service, written(table)[:-4] + b"PARE")
    checked = written(table, compression="none", write_page_checksum=True, write_statistics=False)
    assert '"name" is damaged' in refusal(service, checked.replace(b"AAAA", b"AABA", 1))
    assert "1 MiB" in refusal(service, written(table | {"notes": [["x" * 1000] * 2000]}))
    for _ in range(30):
        content = bytearray(lake_files.random_file(rng, rows=20))
        content[rng.randrange(8, len(content))] ^= 1 << rng.randrange(8)
        assert service.attempt(bytes(content), force="true")["state"] in ("done", "failed")


def test_two_keys_with_one_hash_are_both_kept(service, data):
    def table(*keys):
        return ("code,name,lat,lon\n" + "".join(f"{k},Shop {k},1,1\n" for k in keys)).encode()

    def names_of(*keys):
        return [service.item(key).status == 200 and service.tags(key)["name"] for key in keys]

    service.load(table("text"), key="code")
    # A key that is a number has that as its id, so this one has the hash of the other.
    number = str(data.rows()[0]["id"])
    both = ["Shop text", f"Shop {number}"]
    assert names_of("text", number) == [both[0], False]
    service.put_item(number, 1, 1, name=both[1]).json(201)
    assert names_of("text", number) == both
    service.checkpoint()
    assert {row["key"]: str(row["id"]) for row in data.rows()}["text"] == number
    assert service.delete("/collections/sample/items/text").status == 204
    service.put_item(number, 1, 1, name="Renamed").json(200)
    assert names(service.near(1, 1)) == ["Renamed"]
    for options in ({}, {"mode": "add"}, {"mode": "add", "checkpoint": "false"}):
        service.load(table("other"), force="true")
        service.load(table(number, "text", "other"), **options)
        assert (names_of("text", number), service.count()) == (both, 3)
    assert "is also that of" in refusal(service, table("text", number, "text"))
