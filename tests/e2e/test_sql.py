"""POST /sql on SQLite: its answers, and what it refuses."""

import json
import math
import select
from contextlib import closing

import pytest

from support import filter_checks, oracle, pbf, regions, synthetic
from support.comparison import ROUNDING_M

FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
STREET = pbf.extract(synthetic.street(5))


@pytest.fixture
def street(service):
    service.load(STREET)
    return service


def test_a_dataset_is_a_table(service, rng):
    places = filter_checks.load_grid(service, rng)
    answer = service.sql("SELECT * FROM sample ORDER BY id;").json()
    assert answer["engine"] == "local"
    assert answer["columns"] == ["kind", "id", "lat", "lon", "name", "search", "tags"]
    assert [oracle.Place(*row[:4], json.loads(row[6])) for row in answer["rows"]] == places
    assert [row[4] for row in answer["rows"]] == [place.tags.get("name") for place in places]
    boxed = [p for p in places if 1 < p.lat <= 3 and -1 <= p.lon < 2 and "level" in p.tags]
    assert service.rows(
        "SELECT id FROM sample WHERE lat > 1 AND lat <= 3 AND lon >= -1 AND lon < 2 "
        "AND json_extract(tags, '$.level') IS NOT NULL ORDER BY id"
    ) == [[place.id] for place in boxed]


def test_tables_follow_the_published_datasets(street):
    assert street.rows("SELECT count(*) FROM sample") == [[5]]
    street.load(pbf.extract(synthetic.street(2)), force="true")
    street.load(STREET, "other")
    assert street.rows("SELECT count(*) FROM sample, other") == [[10]]
    street.delete("/datasets/other")
    assert "other" in street.sql("SELECT * FROM other").problem(400)


def test_the_distance_functions(service):
    miles = oracle.distance_m(60.1, 24.9, oracle.Place("row", 1, 60.5, 25.7, {})) / oracle.MILE_M
    rough = 6371 * math.radians(math.hypot(0.8 * math.cos(math.radians(60.3)), 0.4))
    distances = "SELECT dist(24.9, 60.1, 25.7, 60.5), udf_rough_distance(60.1, 24.9, 60.5, 25.7)"
    assert service.rows(distances) == [pytest.approx([miles, rough])]
    assert service.rows(
        "SELECT near(0, 0, 0, 1, 70), near(0, 0, 0, 1, 69), near(0, 0, 0, 0, 0)"
    ) == [[1, 0, 0]]
    assert service.rows("SELECT dist(NULL, 0, 0, 0)") == [[None]]


def test_pip_gives_the_first_label_that_holds_the_point(service, rng):
    places = filter_checks.load_grid(service, rng)
    held = regions.members(regions.ZONES, places)
    expected = [[next((label for label in held if p in held[label]), None)] for p in places]
    assert service.rows("SELECT pip(lon, lat, 'zones') FROM sample ORDER BY id") == expected
    assert service.sql("SELECT pip(0, 0, 'absent')").status in (400, 404)


def test_nearby_equals_a_scan(service, rng):
    nodes = synthetic.world(rng, 1500)
    service.load(pbf.extract(nodes))
    for region in synthetic.REGIONS:
        for metres in (2000, 60_000, 3e6):
            lat, lon = synthetic.random_point(rng, region)
            scan = oracle.nearest(oracle.places_of(nodes), lat, lon, metres)
            source = f"nearby('sample', {lat}, {lon}, {metres})"
            found = dict(service.rows(f"SELECT id, distance_m FROM {source}"))
            assert found == pytest.approx({p.id: d for d, p in scan}, rel=0, abs=ROUNDING_M)
            assert service.rows(f"SELECT count(*) FROM {source}") == [[len(scan)]]


def test_only_one_reading_statement_runs(street, tmp_path):
    target = tmp_path / "made.db"
    for statement in [
        "DELETE FROM sample",
        "UPDATE sample SET name = 'x'",
        "WITH t AS (SELECT 1) INSERT INTO sample (id) SELECT * FROM t",
        "DROP TABLE sample",
        "CREATE TEMP TABLE t (a)",
        "PRAGMA hard_heap_limit = 0",
        f"ATTACH '{target}' AS other",
        f"VACUUM INTO '{target}'",
        f"SELECT load_extension('{target}')",
        "SELECT 1; SELECT 2",
        "SELECT 1; /* note */ DELETE FROM sample",
        "SELEC 1",
        "",
        "SELECT * FROM nearby('sample')",
    ]:
        assert street.sql(statement).problem(400), statement
    assert not target.exists()
    assert street.rows("SELECT count(*), ';' FROM sample") == [[5, ";"]]


def test_a_result_past_the_row_cap_is_an_error(service):
    assert len(service.rows(FOREVER + "SELECT i FROM n LIMIT 100000")) == 100_000
    for form in ("json", "csv"):
        assert service.sql(FOREVER + "SELECT i FROM n LIMIT 100001", f=form).problem(400)


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT length(randomblob(300000000))",
        FOREVER
        + "SELECT length(group_concat(hex(zeroblob(500000)))) FROM (SELECT i FROM n LIMIT 600)",
        pytest.param(FOREVER + "SELECT hex(zeroblob(500000)) FROM n", marks=pytest.mark.slow),
    ],
)
def test_memory_is_capped(statement, service):
    assert service.sql(statement).problem(400)
    assert service.rows("SELECT 1") == [[1]]


def test_a_statement_ends_at_the_deadline(serve):
    assert serve("--deadline", 1).sql(FOREVER + "SELECT count(*) FROM n").problem(504)


def test_near_is_answered_while_a_statement_runs(serve):
    service = serve("--threads", 1, "--deadline", 600)
    service.load(STREET)
    body = json.dumps({"sql": FOREVER + "SELECT count(*) FROM n"})
    with closing(service.connect()) as slow:
        slow.request("POST", "/sql", body, {"Content-Type": "application/json"})
        for _ in range(100):
            assert len(service.near(47, 9)["features"]) == 5
        assert select.select([slow.sock], [], [], 0)[0] == [], "the statement has ended"


def test_hive_is_refused_where_there_is_none(street):
    reply = street.sql("SELECT 1", engine="hive")
    assert reply.status in (400, 403)
    assert "--hive" in reply.problem(reply.status)


def test_groups_by_id_come_in_the_order_asked_for(service, rng):
    filter_checks.load_grid(service, rng)
    ids = sorted(row[0] for row in service.rows("SELECT id FROM sample"))
    for direction, expected in (("ASC", ids), ("DESC", ids[::-1])):
        rows = service.rows(f"SELECT id FROM sample GROUP BY id ORDER BY id {direction}")
        assert [row[0] for row in rows] == expected


def test_one_call_cannot_outlast_the_deadline(service):
    haystack, needle = "printf('%.*c', 2000000, 'a')", "printf('%.*c', 1000000, 'a') || 'b'"
    assert "too long" in service.sql(f"SELECT instr({haystack}, {needle})").problem(400)
    assert service.rows("SELECT instr('abc', 'c'), 'Abc' LIKE 'a%', trim('xax', 'x')") == [
        [3, 1, "a"]
    ]


@pytest.fixture
def numbered(service):
    rows = [("9", "00900", "9 m"), ("100", "00100", "100 m"), ("20", "00200", "20 m")]
    tags = [{"n": n, "addr:postcode": code, "height": height} for n, code, height in rows]
    tags[0] |= {"low": "9"}
    tags[1] |= {"high": "100"}
    tags += [{"name": name} for name in ["7", "21", *(f"Shop {i}" for i in range(30))]]
    service.load(pbf.extract([pbf.Node(i, 1, 1, each) for i, each in enumerate(tags, start=1)]))
    return service


MISORDERED = [
    "SELECT max(tags ->> 'n') FROM sample",
    "SELECT min(json_extract(tags, '$.n')) FROM sample GROUP BY kind",
    "SELECT max(tags ->> '$.\"height\"') FROM nearby('sample', 1, 1, 10)",
    "SELECT max(tags ->> 'n', 50) FROM sample",
    "SELECT id FROM sample ORDER BY tags ->> 'n'",
    "SELECT id, tags ->> 'n' AS n FROM sample ORDER BY kind, n DESC LIMIT 1",
    "SELECT DISTINCT tags ->> 'n' FROM sample ORDER BY 1",
    "SELECT tags ->> 'n', count(*) FROM sample GROUP BY 1 ORDER BY 1",
    "SELECT tags ->> 'n', count(*) FROM sample GROUP BY 1 ORDER BY 2, 1",
    "SELECT kind FROM sample GROUP BY id ORDER BY max(tags ->> 'n')",
    "SELECT id FROM sample ORDER BY trim(coalesce(tags ->> 'low', tags ->> 'high', ''))",
    "SELECT id FROM sample ORDER BY CASE WHEN id > 0 THEN tags ->> 'n' END",
    "WITH t AS MATERIALIZED (SELECT tags ->> 'n' AS n FROM sample) SELECT max(n) FROM t",
    "SELECT max(n) FROM (SELECT tags ->> 'n' AS n FROM sample LIMIT 5)",
    "SELECT tags ->> 'low' FROM sample UNION SELECT tags ->> 'high' FROM sample ORDER BY 1",
    "SELECT tags ->> 'n' FROM sample UNION ALL SELECT 'none' ORDER BY 1",
    "SELECT rank() OVER (ORDER BY tags ->> 'n') FROM sample",
    "SELECT max(tags ->> 'n') OVER () FROM sample",
    "SELECT max(tags ->> 'n') OVER (ORDER BY id ROWS 1 PRECEDING) FROM sample",
    "SELECT a.id FROM sample a, sample b WHERE a.tags ->> 'low' < b.tags ->> 'high'",
    "SELECT max(value) FROM sample, json_each(tags) WHERE key = 'n'",
]


def test_numbers_in_a_tag_are_never_ordered_as_text(numbered):
    replies = {statement: numbered.sql(statement) for statement in MISORDERED}
    assert [statement for statement, reply in replies.items() if reply.status != 400] == []
    assert all("CAST(tags ->> '" in reply.problem(400) for reply in replies.values())
    assert "CAST(tags ->> 'n' AS REAL)" in replies[MISORDERED[0]].problem(400)


WELL_ORDERED = {
    "SELECT max(CAST(tags ->> 'n' AS REAL)) FROM sample": [[100]],
    "SELECT max(CAST(tags ->> 'n' AS TEXT)) FROM sample": [["9"]],
    "SELECT id FROM sample ORDER BY tags ->> 'n' + 0 DESC LIMIT 2": [[2], [3]],
    "SELECT max(tags ->> 'addr:postcode') FROM sample": [["00900"]],
    "SELECT tags ->> 'name' FROM sample ORDER BY 1 DESC LIMIT 1": [["Shop 9"]],
    "SELECT tags ->> 'n' FROM sample ORDER BY id LIMIT 2": [["9"], ["100"]],
    "SELECT tags ->> 'n', count(*) FROM sample GROUP BY 1 ORDER BY 2 DESC LIMIT 1": [[None, 32]],
    "SELECT count(*) FROM (SELECT 1 FROM sample GROUP BY tags ->> 'n')": [[4]],
    "SELECT count(DISTINCT tags ->> 'n') FROM sample": [[3]],
    "SELECT id FROM sample WHERE tags ->> 'n' > '5'": [[1]],
}


def test_an_order_that_cannot_mislead_is_answered(numbered):
    for statement, rows in WELL_ORDERED.items():
        assert numbered.rows(statement) == rows, statement


def test_a_key_is_read_as_it_is_written(service):
    service.load(b"name,names.primary,2020_n,a\\b,lat,lon\nA,First,7,x,1,1\nB,,,y,1,2\n")
    sorted_first = "(SELECT * FROM sample ORDER BY name DESC LIMIT 9)"
    for source in ("sample", sorted_first):
        keys = ("names.primary", "2020_n", "a\\b", "$.name")
        columns = ", ".join(f"tags ->> '{key}'" for key in keys)
        rows = service.rows(f"SELECT {columns} FROM {source} ORDER BY id")
        assert rows == [["First", "7", "x", "A"], [None, None, "y", "B"]]
    pairs = "SELECT a.tags ->> 'name', b.tags ->> 'name' FROM sample a, sample b WHERE a.id < b.id"
    assert service.rows(pairs) == [["A", "B"]]
    others = """SELECT '{"a": {"b": 1}}' ->> 'a.b', '[5, 6]' ->> 1, NULL ->> 'a', 'Ab' LIKE 'a_'"""
    assert service.rows(others) == [[1, 6, None, 1]]
    assert "malformed JSON" in service.sql("SELECT name ->> 'a' FROM sample").problem(400)
