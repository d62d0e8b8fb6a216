"""Kinds of place, from iD's presets and Waypost's groups of them."""

import json

from support import extracts, pbf
from support.client import ids, names
from support.paths import REPOSITORY


def test_a_place_is_in_each_category_whose_tags_it_has(service, county):
    def found(category):
        return set(names(service.near(47, 9, category=category, limit=100)))

    assert found("amenity/cafe") == found("shop/bakery") == {"Both"}
    assert found("amenity/restaurant") == found("amenity/restaurant/pizza") == {"Pizza"}
    assert found("food") == {"Both", "Pizza"}
    assert found("health,outdoors") == {"Chemist", "Ring"}
    assert found("poi") == {"Both", "Pizza", "Chemist", "Ring", "Mall", "Books"}
    assert service.count(category="food,shop/bakery") == 2
    assert "/categories" in service.get("/count", category="pharmacies").problem(400)


def test_what_is_vacant_or_disused_has_no_category(service, county):
    features = service.near(47, 9, limit=100)["features"]
    best = {f["properties"]["name"]: f["properties"]["category"] for f in features}
    assert [best[name] for name in ("Empty", "Gone", "Pizza", "Lamp")] == [
        None,
        None,
        "amenity/restaurant/pizza",
        "highway/street_lamp",
    ]
    assert service.count(tag="amenity=restaurant") == 2


def test_categories_are_listed_and_counted(service, county):
    listed = service.get("/categories").json()
    assert {
        "id": "amenity/cafe",
        "name": "Cafe",
        "group": "food",
        "icon": "maki-cafe",
        "count": 1,
    } in listed["categories"]
    for entry in listed["categories"] + listed["groups"]:
        assert service.count(category=entry["id"]) == entry["count"], entry
    food = [("amenity/cafe", 1), ("amenity/restaurant", 1), ("amenity/restaurant/pizza", 1)]
    assert service.groups("categories:food") == (12, food)
    assert "group" in service.get("/count", by="categories:amenity/cafe").problem(400)


def test_counts_on_real_data_follow_the_presets_own_file(serve, waypost, data):
    presets = json.loads((REPOSITORY / ".cache/npm/presets/dist/presets.json").read_text())
    waypost.import_file(extracts.helsinki(), data, "--objects", "all")
    rows = [dict(row["tags"]) for row in data.rows() if row["category"]]

    def has(tags, key, value):
        items = {item.strip() for item in tags[key].split(";")} if key in tags else set()
        return bool(items - {"no"}) if value == "*" else value in items

    listed = serve().get("/categories").json()["categories"]
    assert len(listed) > 200
    for entry in (entry for entry in listed if entry["group"]):
        wanted = presets[entry["id"]]["tags"].items()
        assert entry["count"] == sum(all(has(tags, *tag) for tag in wanted) for tags in rows), entry


def test_a_guidepost_is_no_service_and_a_boundary_stone_no_sight(service):
    tags = [{"tourism": "information", "information": kind} for kind in ("guidepost", "office")]
    tags += [{"historic": "boundary_stone"}, {"historic": "castle"}]
    service.load(pbf.extract([pbf.Node(i, 47, 9, each) for i, each in enumerate(tags, 1)]))
    assert ids(service.near(47, 9, category="poi")) == ["n2", "n4"]
    assert service.near(47, 9)["features"][0]["properties"]["category"].endswith("/guidepost")
    assert service.groups("categories:sights")[1] == [("historic", 1), ("historic/castle", 1)]
    alias = "SELECT tags ->> 'historic' AS category FROM sample WHERE category = 'castle'"
    assert service.rows(alias) == [["castle"]]


def test_a_preset_that_borrows_its_name_has_it_in_every_language(service):
    dist = REPOSITORY / ".cache/npm/presets/dist"
    presets = json.loads((dist / "presets.min.json").read_text())
    borrowers = {id_: each for id_, each in presets.items() if each.get("name", "")[:1] == "{"}
    nodes = [pbf.Node(i, 47, 9, each["tags"]) for i, each in enumerate(borrowers.values(), start=1)]
    service.load(pbf.extract(nodes))
    for language in ("de", "fr"):
        translation = json.loads((dist / f"translations/{language}.min.json").read_text())
        texts = translation[language]["presets"]["presets"]
        listed = service.get("/categories", lang=language).json()["categories"]
        shown = {each["id"]: each["name"] for each in listed if each["id"] in borrowers}
        owners = {id_: borrowers[id_]["name"].strip("{}") for id_ in shown}
        expected = {id_: texts[owner]["name"] for id_, owner in owners.items() if owner in texts}
        assert len(expected) > 10
        assert expected.items() <= shown.items()


def test_a_borrowed_name_finds_its_places(service):
    kinds = ["school", "driving_school", "kindergarten", "cafe", "music_school"]
    nodes = [pbf.Node(i, 47, 9 + i / 1000, {"amenity": k}) for i, k in enumerate(kinds, start=1)]
    service.load(pbf.extract(nodes))
    for text, language, first in [
        ("Schule", "de", "n1"),
        ("école", "fr", "n1"),
        ("Fahrschule", "de", "n2"),
        ("auto-école", "fr", "n2"),
        ("Kindergarten", "de-AT", "n3"),
    ]:
        assert ids(service.search(text, lang=language, lat=47, lon=9))[:1] == [first], text
    assert ids(service.search("écoles", lang="fr")) == ["n1"]
