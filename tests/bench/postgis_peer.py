"""Waypost's own places and shapes in PostGIS, with an index made for each query."""

import re
import time

import duckdb

from measuring import report
from questions import LIMIT, QUESTIONS
from support.oracle import EARTH_RADIUS_M
from support.postgresql import PROGRAMS

# PostGIS's sphere is three centimetres smaller than Waypost's.
SCALE = 6_371_008.771415 / EARTH_RADIUS_M
ROWS = """COPY (
    SELECT id, hex(coalesce(shape, geometry)), to_json(tags), search FROM read_parquet({files})
) TO '{path}' (HEADER false)"""
PLACES = r"""
CREATE TABLE places (id bigint, geog geography, tags jsonb, search text);
\copy places FROM '{path}' (FORMAT csv)
CREATE INDEX ON places USING gist (geog);
CREATE INDEX ON places USING gin (search gin_trgm_ops);
CREATE INDEX ON places USING gist (geog) WHERE search IS NOT NULL;
"""


def _has_tag(question):
    key, pattern = question.tag_pattern()
    return f"tags ->> '{key}' ~ '{pattern}'"


def _statement(question, columns, which_points):
    conditions = ["true"]
    if question.radius:
        # Half a millimetre more, since Waypost rounds a distance before it compares.
        reach = (question.radius + 0.0005) * SCALE
        conditions.append(f"ST_DWithin(geog, point, {reach}, false)")
    if question.tag:
        conditions.append(_has_tag(question))
    if question.q:
        conditions.append(f"search LIKE '%{question.q}%'")
    source = f"FROM places WHERE {' AND '.join(conditions)}"
    nearest = f"SELECT {columns} {source} ORDER BY geog <-> point LIMIT {LIMIT}"
    inner = f"SELECT count(*) {source}" if question.counts else nearest
    return f"SELECT found.* FROM points, LATERAL ({inner}) found WHERE {which_points};"


class Postgis:
    def __init__(self, server, setting, data, points):
        self._server, self._setting, self._point_count = server, setting, len(points)
        server.sql("CREATE EXTENSION postgis; CREATE EXTENSION pg_trgm;")
        path = setting.scratch / "places.csv"
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as reader:
            reader.execute("SET enable_geoparquet_conversion = false")
            reader.execute(ROWS.format(files=[str(p) for p in data.parts().values()], path=path))
        start = time.perf_counter()
        partial = "CREATE INDEX ON places USING gist (geog) WHERE {};"
        indexes = "".join(partial.format(_has_tag(each)) for each in QUESTIONS if each.tag)
        server.sql(f"{PLACES.format(path=path)} {indexes} VACUUM ANALYZE places;")
        report("loading and indexing in PostGIS", [time.perf_counter() - start], "s")

        # pgbench cannot read its parameters from a file, so it looks each point up by number.
        rows = "".join(f"{n}\tPOINT({lon:.6f} {lat:.6f})\n" for n, (lat, lon) in enumerate(points))
        server.sql(
            "CREATE TABLE points (n int PRIMARY KEY, point geography);\n"
            f"COPY points FROM STDIN;\n{rows}\\.\nVACUUM ANALYZE points;"
        )

    def place_count(self):
        return int(self._server.sql("SELECT count(*) FROM places")[0][0])

    def answer(self, question, number):
        rows = self._server.sql(_statement(question, "id, geog <-> point", f"n = {number}"))
        if question.counts:
            return int(rows[0][0])
        return [(int(node_id), float(distance) / SCALE) for node_id, distance in rows]

    def rate(self, question):
        statement = _statement(question, "id, geog <-> point, geog, tags", "n = :n")
        script = self._setting.scratch / "query.pgbench"
        script.write_text(f"\\set n random(0, {self._point_count - 1})\n{statement}\n")
        flags = ["-n", "-M", "prepared", "-c16", "-j1", f"-T{self._setting.seconds}"]
        flags += [f"--random-seed={self._setting.seed}", "-f", script]
        output = self._server.client(PROGRAMS / "pgbench", *flags)
        return float(re.search(r"tps = ([\d.]+)", output)[1])
