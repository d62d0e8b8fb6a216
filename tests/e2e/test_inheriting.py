"""A file that replaces a dataset is read as the dataset was."""

from support import pbf
from support.client import ids, names
from support.histories import Object, diff
from support.waiting import eventually

SHOPS = b"code,title,brand,lat,lon\nA,First,Alpha,60.1,24.9\nB,Second,Beta,60.2,24.9\n"
NODES = [pbf.Node(i, 60, 24 + i / 10, {"name": f"Shop {i}"}) for i in range(1, 4)]
ELSEWHERE = pbf.extract([pbf.Node(i, 41, -8 - i / 10) for i in range(11, 14)])


def test_a_table_inherits_its_key_name_and_zone(service):
    service.load(SHOPS, key="code", name="brand", tz="Europe/Helsinki")
    job = service.attempt(SHOPS)
    page = service.near(60, 25)
    assert (ids(page), names(page)) == (["A", "B"], ["Alpha", "Beta"])
    assert service.datasets()["sample"]["tz"] == "Europe/Helsinki"
    assert sorted(job["inherited"]) == ["key", "name", "tz"]
    service.put_item("A", 60.1, 24.9, brand="Edited").json()

    tags = service.tags("B")
    for form in ("csv", "geojson"):
        assert (
            service.attempt(service.get("/datasets/sample/download", f=form).body)["state"]
            == "done"
        )
        assert service.tags("B") == tags
    assert service.attempt(SHOPS, reset="true")["inherited"] == []
    assert ids(service.near(60, 25)) == ["1", "2"]


def test_an_extract_inherits_its_options(service):
    service.attempt(
        pbf.extract(NODES), objects="pois", keep="power", updatable="true", bbox="24,59,24.25,61"
    )
    job = service.attempt(pbf.extract(NODES))
    assert (
        service.attempt(diff([Object("n", 1, 2, {"name": "New"}, (60, 24.1))]))["state"] == "done"
    )
    assert names(service.near(60, 24)) == ["New", "Shop 2"]
    assert sorted(job["inherited"]) == ["bbox", "keep", "objects", "updatable"]
    assert "updatable" not in service.attempt(pbf.extract(NODES), updatable="false")["inherited"]
    assert not service.datasets()["sample"]["updatable"]
    assert service.attempt(b"name,lat,lon\nA,60,24.1\n")["inherited"] == ["bbox"]


def test_an_inherited_option_that_does_not_fit_is_named(service):
    cases = [
        (SHOPS, {"key": "code"}, SHOPS.replace(b"code", b"nr")),
        (SHOPS, {"key": "code"}, SHOPS.replace(b"B,", b"A,")),
        (SHOPS, {"name": "brand"}, SHOPS.replace(b"brand", b"make")),
        (pbf.extract(NODES), {"tz": "Europe/Helsinki"}, ELSEWHERE),
        (pbf.extract(NODES), {"bbox": "24,59,25,61"}, ELSEWHERE),
    ]
    for number, (first, options, second) in enumerate(cases):
        service.load(first, f"case{number}", **options)
        [(option, value)] = options.items()
        error = service.attempt(second, f"case{number}", force="true")["error"]
        assert f"{option}={value} was inherited" in str(error)
        assert service.attempt(second, f"case{number}", reset="true")["state"] == "done"


def test_a_file_is_unchanged_without_the_options_that_it_inherits(waypost, data, write_file):
    path = write_file(SHOPS, "shops.csv")
    version = waypost.import_file(path, data, "--key", "code")["version"]
    assert waypost.import_file(path, data, "--if-changed")["version"] == version
    assert waypost.import_file(path, data, "--if-changed", "--reset")["version"] != version


def test_an_added_extract_keeps_the_datasets_zone_and_meets_its_box(service):
    service.load(pbf.extract(NODES), updatable="true", tz="Europe/Helsinki", bbox="24,59,25,61")
    nearby = pbf.extract([pbf.Node(9, 60, 24.9)])
    assert str(service.attempt(nearby, mode="add", tz="Europe/Lisbon")["error"]).startswith("tz")
    assert service.attempt(nearby, mode="add", tz="Europe/Helsinki")["state"] == "done"


def test_an_added_extract_outside_the_box_fails(service):
    service.load(pbf.extract(NODES), updatable="true", bbox="24,59,25,61")
    assert str(service.attempt(ELSEWHERE, mode="add")["error"]).startswith("bbox")


def test_the_latest_import_outlasts_any_number_of_updates(serve, data):
    service = serve("--deadline", 0.5, "--keep-versions", 1)
    _, before, latest = (service.load(SHOPS, key="code")["version"] for _ in range(3))
    edits = []
    for number in range(4):
        service.put_item("A", 60, 25, number=number).json()
        edits.append(service.checkpoint()["version"])
    eventually(lambda: data.versions() == {before, latest, *edits[-2:]}, "the others are removed")
    service.roll_back(latest).json()
    assert service.tags("A")["brand"] == "Alpha"


def test_an_added_extract_does_not_take_the_clock_of_a_far_one(service):
    service.load(pbf.extract(NODES), updatable="true", tz="Europe/Helsinki")
    assert "give tz again" in service.attempt(ELSEWHERE, mode="add")["error"]
    service.load(pbf.extract([pbf.Node(21, 65, 25)]), mode="add")
    service.load(ELSEWHERE, mode="add", tz="Europe/Helsinki")
