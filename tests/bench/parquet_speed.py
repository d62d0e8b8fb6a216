"""Five million places in Overture's layout, beside DuckDB sorting and indexing them."""

import shutil
import sys

import duckdb

from import_speed import measure, report_usage
from measuring import alternate, report_ratio
from support.iceberg import duckdb_setup
from support.paths import RELEASE_BINARY

ROWS, TOWNS, LEAST_TIMES_DUCKDB = 5_000_000, 20_000, 2
KINDS = [
    ["food_and_drink", "restaurant", "pizza_restaurant"],
    ["food_and_drink", "casual_eatery", "bakery"],
    ["food_and_drink", "beverage_shop", "coffee_shop"],
    ["shopping", "fashion_and_apparel_store", "clothing_store"],
    ["lifestyle_services", "beauty_service", "hair_salon"],
    ["services_and_business", "professional_service"],
    ["health_care", "dentist"],
    ["lodging", "hotel"],
]
# Each use of `pick` is a random choice that depends only on the row and the seed.
PLACES = f"""
CREATE MACRO pick(i, salt, n) AS (hash(i, salt, getvariable('seed')) % n)::BIGINT;
CREATE MACRO word(n) AS ['Al','Bo','Ca','Du','El','Fi','Go','Ha','Ir','Ju'][n % 10 + 1]
    || ['ber','con','dal','fen','gor','lin','mar','nik','ros','tur'][n // 10 % 10 + 1]
    || ['a','el','in','on','us','er','ia','et','o','an'][n // 100 % 10 + 1]
    || ['','s','do','ka','ne','ri','to','va','x','ly'][n // 1000 % 10 + 1];
CREATE VIEW places AS
SELECT md5(i::VARCHAR)::UUID::VARCHAR AS id, ST_Point(lon, lat) AS geometry,
    {{xmin: lon::FLOAT, xmax: lon::FLOAT, ymin: lat::FLOAT, ymax: lat::FLOAT}} AS bbox,
    pick(i, 1, 5)::INT AS version,
    [{{property: '', dataset: 'meta', license: 'CDLA-Permissive-2.0', record_id: record,
        update_time: '2025-12-01T08:00:00.000Z', confidence: confidence}},
     {{property: '/properties/confidence', dataset: 'Overture', license: 'CDLA-Permissive-2.0',
        record_id: NULL, update_time: '2025-12-11T22:27:08Z', confidence: NULL}}] AS sources,
    {{'primary': name, common: NULL::MAP(VARCHAR, VARCHAR),
        rules: NULL::STRUCT(variant VARCHAR, language VARCHAR, value VARCHAR)[]}} AS names,
    {{'primary': kind[-1], alternate: CASE WHEN i % 2 = 0 THEN [kind[1]] END}} AS categories,
    kind[2] AS basic_category, {{'primary': kind[-1], hierarchy: kind}} AS taxonomy, confidence,
    CASE WHEN i % 2 = 0 THEN ['https://' || lower(replace(name, ' ', '-')) || '.example/'] END
        AS websites,
    ['https://social.example/' || record] AS socials,
    CASE WHEN i % 5 > 0 THEN ['+49' || pick(i, 2, 10_000_000_000)] END AS phones,
    [{{freeform: word(pick(i, 3, 300) + town) || ' Street ' || pick(i, 4, 200),
        locality: word(town), postcode: (10000 + town)::VARCHAR, region: NULL::VARCHAR,
        country: 'DE'}}] AS addresses,
    'open' AS operating_status
FROM (
    SELECT i, (pow(pick(i, 5, 1e6::INT) / 1e6, 2) * {TOWNS})::INT AS town,
        round(pick(town, 6, 4000) / 100 - 10 + pick(i, 7, 1e6::INT) / 1e7, 7) AS lon,
        round(pick(town, 8, 3000) / 100 + 36 + pick(i, 9, 1e6::INT) / 2e7, 7) AS lat,
        word(pick(i, 10, 10000)) || ' ' || word(pick(i, 11, 3000)) AS name,
        {KINDS}[pick(i, 12, {len(KINDS)}) + 1] AS kind,
        pick(i, 13, 1e15::BIGINT)::VARCHAR AS record,
        CASE WHEN i % 3 = 0 THEN 0.77 ELSE pick(i, 14, 2000) / 2003 END AS confidence
    FROM range({ROWS}) AS numbers(i));
"""
# An R-tree can only be on a table of DuckDB's own. It has every column, as Waypost's index has.
PEER = """
LOAD spatial; SET enable_progress_bar = false;
COPY (FROM '{source}'
    ORDER BY ST_Hilbert(geometry, ST_MakeBox2D(ST_Point(-10, 36), ST_Point(31, 67))))
    TO '{folder}/sorted.parquet' (COMPRESSION zstd);
CREATE TABLE places AS FROM '{folder}/sorted.parquet';
CREATE INDEX near ON places USING RTREE (geometry); CHECKPOINT;
"""


def write_places(path, seed):
    with duckdb.connect() as database:
        database.execute(f"{duckdb_setup(path.parent)} SET VARIABLE seed = {seed}; {PLACES}")
        database.execute(f"COPY places TO '{path}' (COMPRESSION zstd, ROW_GROUP_SIZE 50000)")


def run(setting):
    source, data, peer = (setting.scratch / name for name in ("places.parquet", "data", "peer"))
    write_places(source, setting.seed)
    print(f"  {ROWS:,} rows in {source.stat().st_size / 1e6:,.0f} MB")

    def waypost():
        shutil.rmtree(data, ignore_errors=True)
        return measure(RELEASE_BINARY, "import", source, "--data", data, "--memory", "256M")

    def with_duckdb():
        shutil.rmtree(peer, ignore_errors=True)
        peer.mkdir()
        statements = duckdb_setup(setting.scratch) + PEER.format(source=source, folder=peer)
        code = "import sys, duckdb; duckdb.connect(sys.argv[1]).execute(sys.argv[2]).close()"
        return measure(sys.executable, "-c", code, peer / "places.duckdb", statements)

    ours, theirs = alternate(setting.rounds, waypost, with_duckdb)
    report_usage("waypost import --memory 256M", ours)
    report_usage("DuckDB, with all the memory", theirs)
    times = [[usage.wall_s for usage in runs] for runs in (theirs, ours)]
    return report_ratio("Waypost against DuckDB", *times, LEAST_TIMES_DUCKDB)
