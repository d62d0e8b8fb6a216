"""Rows that are added, changed and removed by their key."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.client import ids, names
from support.waiting import eventually

SHOPS = b"code,name,lat,lon,seats\nA/1,Alpha,1,1,10\nB,Beta,1,2,20\nC,Gamma,1,3,30\n"


@pytest.fixture
def shops(service):
    service.load(SHOPS, key="code", bbox="0,0,9,9")
    return service


def test_added_rows_replace_those_with_their_key(shops, data):
    rows = b"code,name,lat,lon\nB,Better,1,2\nD,Delta,1,4\nC,Bad,north,3\nA/1,Moved out,50,1\n"
    shops.load(rows, mode="add")
    shops.load(
        b"code,name,lat,lon,seats\nB,Better,1,2,20\nC,Gamma,1,3,30\nD,Delta,1,4,\n",
        "whole",
        key="code",
    )
    assert data.rows() == data.rows("whole")
    again = shops.load(rows, mode="add")
    assert (again["unchanged"], again["version"]) == (True, data.current())
    assert len(data.versions()) == 2


def test_an_added_file_is_read_as_the_first_was_if_it_has_its_format(service):
    first = "nr;Breite;Länge;name\n1;1;1;Ä\n"
    options = {"key": "nr", "lat": "Breite", "lon": "Länge", "encoding": "windows-1252"}
    service.load(first.encode("cp1252"), **options)
    service.load(first.replace("1;1;1;Ä", "2;1;2;Ö").encode("cp1252"), mode="add")
    point = {"type": "Point", "coordinates": [3, 1]}
    feature = {"type": "Feature", "geometry": point, "properties": {"nr": 3, "name": "Ü"}}
    service.load(json.dumps(feature, ensure_ascii=False).encode(), mode="add")
    assert names(service.near(1, 0)) == ["Ä", "Ö", "Ü"]


def test_a_table_with_no_key_takes_no_updates(service):
    assert "key=" in service.finish(service.submit(SHOPS, mode="add"))["error"]
    service.load(SHOPS)
    assert "key=" in service.finish(service.submit(SHOPS, mode="add"))["error"]
    assert "key=" in service.put_item("1", 1, 1).problem(409)


def test_an_edit_is_served_once_it_is_answered(shops):
    assert shops.put_item("D", 1, 4, name="Delta").json(201)["id"] == "D"
    shops.put_item("A/1", 1, 5, name="Moved", seats=11).json(200)
    assert shops.delete("/collections/sample/items/B").status == 204
    assert shops.delete("/collections/sample/items/B").problem(404)
    assert ids(shops.near(1, 0)) == ["C", "D", "A/1"]
    moved = shops.get("/collections/sample/items/A%2F1").json()
    assert json.loads(moved["properties"]["tags"]) == {
        "name": "Moved",
        "seats": "11",
        "code": "A/1",
    }
    for key in ("C", "D", "A%2F1"):
        assert shops.delete(f"/collections/sample/items/{key}").status == 204
    assert shops.count() == 0


def test_a_fetched_feature_can_be_changed_and_sent_back(shops):
    path = "/collections/sample/items/B"
    feature = shops.get(path).json()
    feature["properties"]["name"] = "Renamed"
    feature["properties"]["tags"] = feature["properties"]["tags"].replace('"20"', '"21"')
    feature["properties"]["hours"] = "9-5"
    shops.request("PUT", path, json.dumps(feature)).json()
    tags = json.loads(shops.get(path).json()["properties"]["tags"])
    assert tags == {"code": "B", "name": "Renamed", "seats": "21", "hours": "9-5"}


def test_a_bad_edit_is_refused_with_its_cause(shops, data):
    version = data.current()
    assert "globe" in shops.put_item("B", 91, 1).problem(400)
    assert "bbox" in shops.put_item("B", 50, 1).problem(400)
    assert "code" in shops.put_item("B", 1, 1, code="X").problem(400)
    assert "space" in shops.put_item("B ", 1, 1).problem(400)
    assert "255" in shops.put_item("k" * 256, 1, 1).problem(400)
    for body in ("{", "[]", '{"type": "Feature", "geometry": null}'):
        assert shops.request("PUT", "/collections/sample/items/B", body).problem(400)
    assert data.current() == version


def test_concurrent_edits_through_two_services_survive_a_kill(serve):
    services = [serve(), serve()]
    rows = "".join(f"{i},Shop {i},{i % 100 / 100},{i // 100 / 100}\n" for i in range(1, 10_001))
    services[0].load(f"code,name,lat,lon\n{rows}".encode(), key="code")
    eventually(services[1].datasets, "the other service has the dataset")

    def edit(i):
        reply = services[i % 2].put_item(str(9900 + i), 0, 0, name="Edited")
        return reply.json(201 if i > 100 else 200)["version"]

    with ThreadPoolExecutor(200) as pool:
        versions = set(pool.map(edit, range(1, 201)))
    assert len(versions) == 200
    for service in services:
        service.kill()
    again = serve()
    assert (again.count(), again.count(tag="name=Edited")) == (10_100, 200)
