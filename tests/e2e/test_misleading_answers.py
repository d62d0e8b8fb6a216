"""A request that cannot mean what its author meant is refused, with what to write instead."""

import re
from contextlib import closing
from urllib.parse import quote

import pytest

from support import pbf
from support.client import ids, next_link
from support.replies import reply_to
from support.service import serve_folder

TOWN = [
    {"amenity": "cafe", "name": "Corner", "population": "900"},
    {"amenity": "bar", "name": "Anchor", "population": "250000"},
    {"amenity": "bench"},
    {"shop": "bakery", "brand": "Crumb"},
    {"amenity": "cafe", "shop": "bakery"},
    {"amenity": "fast_food", "odd,key": "a|b", "in": "side"},
]
EXTRACT = pbf.extract([pbf.Node(i, 47 + i / 1e4, 9, tags) for i, tags in enumerate(TOWN, 1)])


@pytest.fixture(scope="module")
def town(waypost, tmp_path_factory):
    with serve_folder(waypost, tmp_path_factory.mktemp("town")) as service:
        service.load(EXTRACT, "town")
        yield service


def found(town, query):
    page = town.get("/near?lat=47&lon=9&" + quote(query, safe="=&")).json()
    return [int(each[1:]) for each in ids(page)]


@pytest.mark.parametrize(
    ("typed", "places"),
    [
        ("amenity=*", [1, 2, 3, 5, 6]),
        ("amenity = cafe", [1, 5]),
        ("brand=Starbucks", []),
        ("cuisine", []),
        ("amenity=cafe,pub", [1, 5]),
        ("odd,key=a|b", [6]),
    ],
)
def test_a_tag_that_has_one_meaning_is_answered(typed, places, town):
    assert found(town, f"tag={typed}") == places


@pytest.mark.parametrize(
    ("typed", "right", "places"),
    [
        ("amenity,shop", "tag=amenity&tag=shop", [5]),
        ("amenity,shop", "where=amenity IS NOT NULL OR shop IS NOT NULL", [1, 2, 3, 4, 5, 6]),
        ("amenity!=bench", "where=amenity <> 'bench'", [1, 2, 5, 6]),
        ("amenity!=*", "where=amenity IS NULL", [4]),
        ("in!=out", "where=\"in\" <> 'out'", [6]),
        ("amenity=cafe|bar", "tag=amenity=cafe,bar", [1, 2, 5]),
        ("amenity=cafe,shop=bakery", "tag=amenity=cafe&tag=shop=bakery", [5]),
        ("Amenity=Cafe", "tag=amenity=cafe", [1, 5]),
        ("amenity=Fast Food", "tag=amenity=fast_food", [6]),
        ("population>1000", "where=population > 1000", [2]),
    ],
)
def test_a_misspelt_tag_is_refused_with_the_right_spelling(typed, right, places, town):
    for route in ("/near?lat=47&lon=9&", "/count?", "/tiles/town/0/0/0.png?"):
        assert right in town.get(f"{route}tag={quote(typed)}").problem(400)
    assert right in town.get("/collections/town/items", tag=typed).problem(400)
    assert found(town, right) == places


def test_an_id_in_where_leads_to_the_item(town):
    reason = town.get("/count", where="id=2").problem(400)
    path = re.search(r"/collections/\S+", reason)[0].replace("123", "2")
    assert town.get(path).json()["properties"]["name"] == "Anchor"
    assert town.count(where='"id"=2') == 0


def test_a_column_named_id_can_be_tested(service):
    service.load(b"id,lat,lon\n7,47,9\n8,47,9\n")
    assert service.count(where="id=8") == 1


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT id FROM town WHERE tags ->> 'population' > 100000",
        "SELECT id FROM town WHERE 1e5 <= json_extract(tags, '$.population')",
        "SELECT id FROM town WHERE tags ->> 'population' = 900",
        "SELECT id FROM town WHERE tags ->> 'population' BETWEEN 1 AND 1000",
        "SELECT id FROM town WHERE tags ->> 'population' IN (900, 901, 902)",
        "SELECT id FROM town WHERE tags ->> 'population' > -1",
        "SELECT id FROM town WHERE coalesce(tags ->> 'population', 0) > 100 * 1000",
        "SELECT tags ->> 'population' AS people FROM town WHERE people > 100000",
        "SELECT CASE WHEN tags ->> 'population' > 100000 THEN 'city' END FROM town",
        "SELECT id FROM town WHERE CASE WHEN id THEN tags ->> 'population' ELSE 0 END > 100000",
        "SELECT id FROM town WHERE iif(id, tags ->> 'population', 0) > 100000",
        "SELECT sum(tags ->> 'population' > 100000) FROM town",
        "SELECT kind FROM town GROUP BY kind HAVING max(tags ->> 'population') > 100000",
        "SELECT tags ->> 'population' AS p FROM town GROUP BY p HAVING p > count(*)",
        "SELECT id FROM nearby('town', 47, 9, 1000) WHERE tags ->> 'population' > 100000",
        "WITH t AS MATERIALIZED (SELECT tags ->> 'population' p FROM town) SELECT p > 5 FROM t",
        "SELECT * FROM (SELECT tags ->> 'population' p FROM town ORDER BY 1 LIMIT 5) WHERE p > 5",
        "SELECT town.id FROM town, json_each(tags) WHERE key = 'population' AND value > 100000",
    ],
)
def test_sql_refuses_to_compare_a_tag_with_a_number(statement, town):
    assert "CAST(tags ->> 'KEY' AS REAL)" in town.sql(statement).problem(400)


CONDITIONS = {
    "CAST(tags ->> 'population' AS REAL) > 100000": [2],
    "CAST(tags ->> 'population' AS INTEGER) IN (1, 2, 900)": [1],
    "tags ->> 'population' + 0 > 100000": [2],
    "abs(tags ->> 'population') > 100000": [2],
    "tags ->> 'population' = '900'": [1],
    "tags ->> 'population' = CAST(900 AS TEXT)": [1],
    "tags ->> 'population' > lat": [1, 2],
    "tags ->> 'amenity' = 'cafe' AND id > 1 AND lat BETWEEN 0 AND 90": [5],
    "tags ->> 'amenity' IN ('bar', 'bench', 'pub') AND id IN (1, 2, 4)": [2],
    "length(tags ->> 'amenity') = 3": [2],
    "instr(tags ->> 'amenity', 'b') = 1": [2, 3],
    "(tags ->> 'amenity' = 'bar') = 1": [2],
    "(tags ->> 'amenity' LIKE 'b%') + (tags ->> 'population' IS NOT NULL) = 2": [2],
    "(tags ->> 'shop' IS NULL) = 0": [4, 5],
    "coalesce(tags ->> 'amenity', 'none') = 'none'": [4],
    "CASE tags ->> 'amenity' WHEN 'bar' THEN 1 ELSE 0 END = 1": [2],
    "iif(id > 1, tags ->> 'amenity', NULL) = 'cafe'": [5],
    "json_array(1, 2) ->> 1 = id + 0": [2],
    "(SELECT count(*) FROM json_each(tags)) > 2": [1, 2, 6],
    "id IN (SELECT value FROM json_each('[1, 2]') WHERE value > 1)": [2],
    "tags ->> 'amenity' IN (SELECT tags ->> 'amenity' FROM town GROUP BY 1 HAVING count(*) > 1)": [
        1,
        5,
    ],
    "id IN (SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY tags ->> 'shop' "
    "ORDER BY tags ->> 'amenity') AS n FROM town) WHERE n <= 1)": [2, 4],
    "id IN (SELECT id FROM (SELECT id, count(*) OVER (ORDER BY tags ->> 'amenity' "
    "ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS n FROM town) WHERE n = 2)": [4, 6],
    "id IN (SELECT a.id FROM town a JOIN town b ON a.tags ->> 'shop' = b.tags ->> 'shop' "
    "WHERE a.id < b.id AND dist(a.lat, a.lon, b.lat, b.lon) < 1)": [4],
}


def test_sql_answers_sound_comparisons(town):
    for condition, places in CONDITIONS.items():
        rows = town.rows(f"SELECT id FROM town WHERE {condition} ORDER BY id")
        assert rows == [[each] for each in places], condition


def test_a_dataset_named_nearby_is_a_table_beside_the_function(service):
    service.load(EXTRACT, "nearby")
    service.load(EXTRACT, "town")
    assert service.rows("SELECT count(*) FROM nearby WHERE lat > 47.00015") == [[5]]
    for name in ("town", "nearby"):
        assert service.rows(f"SELECT id FROM nearby('{name}', 47, 9, 15)") == [[1]]
    join = "SELECT count(*) FROM nearby a, nearby('nearby', a.lat, a.lon, 1) b WHERE a.id = b.id"
    assert service.rows(join) == [[6]]


def long_query(size, form):
    return f"/near?lat=47&lon=9&limit=1&f={form}&tag=amenity=cafe," + "a" * size


def test_a_long_csv_query_gets_its_link_or_a_reason(town):
    for size in range(13_000, 20_000, 97):
        first = town.get(long_query(size, "csv"))
        if size > 14_500 and first.status != 200:
            assert "f=json" in first.problem(414)
            continue
        assert first.csv()[1][0] == "n1"
        link = re.fullmatch(r'<(.*)>; rel="next"', first.headers["Link"])[1]
        assert size > 14_500 or town.follow(link).csv()[1][0] == "n5"
    first = town.get(long_query(29_000, "json")).json()
    assert ids(town.follow(next_link(first)).json()) == ["n5"]


def test_a_request_of_any_length_gets_a_status(town):
    for size in range(29_500, 34_000, 31):
        assert town.get(long_query(size, "json")).status in (200, 414, 431), size
        assert town.get("/", headers={"X-Long": "a" * size}).status in (200, 431), size
    assert "parameters" in town.get("/count", tag=["amenity"] * 1000).problem(414)
    assert town.delete("/datasets/town?" + "&" * 1000).problem(414)
    assert "town" in town.datasets()
    assert "30 KiB" in town.get(long_query(31_000, "json")).problem(414)
    assert "30 KiB" in town.get("/healthz", headers={"X-Long": "a" * 31_000}).problem(431)


def test_a_nul_does_not_cut_a_path_short(town):
    assert "%00" in town.get("/healthz%00more").problem(400)
    assert "%00" in town.delete("/datasets/town%00_copy").problem(400)
    assert "town" in town.datasets()


@pytest.mark.parametrize("second", ["Content-Length: 0", "Transfer-Encoding: chunked"])
def test_a_body_with_two_lengths_is_refused(second, town):
    body = '{"sql": "SELECT 1"}'
    head = f"POST /sql HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n{second}"
    with closing(town.connect()) as connection:
        connection.send(f"{head}\r\n\r\n{body}".encode())
        reply = reply_to(connection)
    assert "Content-Length" in reply.problem(400)
    assert reply.headers["Connection"].lower() == "close"


def test_allow_lists_head_beside_get(town):
    assert town.delete("/categories").headers["Allow"] == "GET, HEAD"
    assert town.delete("/near").headers["Allow"] == "GET, HEAD, POST"
    assert town.request("PUT", "/datasets/town").headers["Allow"] == "GET, HEAD, PATCH, DELETE"
    assert town.get("/sql").headers["Allow"] == "POST"
