"""The nearest places on foot in PostGIS with pgRouting.

It holds one region alone, and each place is joined to the network beforehand. Both favour it.
"""

import re

import shapely

from support.postgresql import PROGRAMS
from support.road_oracle import SCRAP, WALK_S_PER_M, entrances

TABLES = """
CREATE EXTENSION postgis; CREATE EXTENSION pgrouting;
CREATE TABLE edges (
    id bigint, source bigint, target bigint, cost float, can_be_joined bool, line geography);
CREATE TABLE entrances (place text, edge bigint, share float, walk_s float);
CREATE TABLE places (id text PRIMARY KEY, shape geometry, tags jsonb);
CREATE TABLE points (n int PRIMARY KEY, point geography);
"""
# The search is repeated twice as far until it has ten places, as Waypost's stops once it has them.
NEAREST = """
ALTER TABLE edges ADD box geometry;
UPDATE edges SET box = ST_Envelope(line::geometry);
CREATE INDEX ON edges USING gist (box);
CREATE INDEX ON edges USING gist (line) WHERE can_be_joined;
CREATE INDEX ON entrances (edge);
CREATE INDEX ON places USING gist (shape);
CREATE TABLE doors AS
    SELECT node, place, min(s) AS s FROM entrances JOIN edges ON edge = id, LATERAL (VALUES
        (source, walk_s + share * cost), (target, walk_s + (1 - share) * cost)) ends (node, s)
    GROUP BY node, place;
CREATE INDEX ON doors (node);
VACUUM FULL ANALYZE;

CREATE FUNCTION nearest(origin geography) RETURNS TABLE (id text, s float, tags jsonb) AS $$
DECLARE e edges; part float; walk float; reach float; ids text[]; times float[];
BEGIN
    SELECT * INTO e FROM edges WHERE can_be_joined ORDER BY line <-> origin LIMIT 1;
    walk := 0.72 * ST_Distance(e.line, origin, false);
    IF walk > 720 THEN RETURN; END IF;
    part := ST_LineLocatePoint(
        ST_Transform(e.line::geometry, 3857), ST_Transform(origin::geometry, 3857));
    FOREACH reach IN ARRAY ARRAY[225, 450, 900, 1800, 3600] LOOP
        CONTINUE WHEN reach < walk;
        SELECT array_agg(place), array_agg(total) INTO ids, times FROM (
            SELECT place, min(total) AS total FROM (
                SELECT place, walk + agg_cost + doors.s AS total
                FROM pgr_drivingDistance(format(
                    'SELECT id, source, target, cost FROM edges WHERE box && %L::geometry '
                    'UNION ALL VALUES (-1, 0, %s, %s), (-2, 0, %s, %s)',
                    ST_Expand(origin::geometry,
                        reach / 80000 / cosd(ST_Y(origin::geometry)), reach / 80000),
                    e.source, part * e.cost, e.target, (1 - part) * e.cost),
                    0, reach - walk, directed := false) JOIN doors USING (node)
                UNION ALL SELECT place, walk + abs(share - part) * e.cost + walk_s
                FROM entrances WHERE edge = e.id
                UNION ALL SELECT places.id, 0 FROM places
                WHERE ST_Intersects(shape, origin::geometry)
            ) ways WHERE total <= reach GROUP BY place ORDER BY 2 LIMIT 10) best;
        EXIT WHEN cardinality(ids) = 10;
    END LOOP;
    RETURN QUERY SELECT places.id, total, places.tags
        FROM unnest(ids, times) found (place, total) JOIN places ON places.id = place
        ORDER BY total;
END $$ LANGUAGE plpgsql STABLE;
"""


def _copy(table, rows):
    lines = ("\t".join(map(str, row)).replace("\\", "\\\\") + "\n" for row in rows)
    return f"COPY {table} FROM STDIN;\n{''.join(lines)}\\.\n"


def _edge_rows(network):
    for number, edge in enumerate(network.edges, 1):
        # Each side of a barrier is a dead end of its own.
        ends = (
            -2 * number - side if node in network.closed else node
            for side, node in enumerate(edge.ends)
        )
        joins = edge.can_be_joined and network.size(edge) != SCRAP
        yield number, *ends, edge.time_s, joins, shapely.LineString(edge.points).wkb_hex


class Pgrouting:
    """A place is its id, its shape and its tags as JSON."""

    def __init__(self, server, setting, network, places, points):
        self._server, self._setting, self._point_count = server, setting, len(points)
        numbers = {edge: number for number, edge in enumerate(network.edges, 1)}
        doors = (
            (place, numbers[spot.edge], spot.share, spot.walk_m * WALK_S_PER_M)
            for place, shape, _ in places
            for spot in filter(None, map(network.snap, entrances(shape)))
        )
        tables = {
            "edges": _edge_rows(network),
            "entrances": doors,
            "places": ((place, f"SRID=4326;{shape.wkt}", tags) for place, shape, tags in places),
            "points": ((n, f"POINT({lon} {lat})") for n, (lat, lon) in enumerate(points)),
        }
        server.sql(TABLES + "".join(_copy(*table) for table in tables.items()) + NEAREST)

    def times(self, number):
        rows = self._server.sql(f"SELECT s FROM points, nearest(point) WHERE n = {number}")
        return [float(time_s) for (time_s,) in rows]

    def rate(self):
        script = self._setting.scratch / "travel.pgbench"
        statement = "SELECT found.* FROM points, nearest(point) found WHERE n = :n;"
        script.write_text(f"\\set n random(0, {self._point_count - 1})\n{statement}\n")
        flags = ["-n", "-M", "prepared", "-c16", "-j1", f"-T{self._setting.seconds}"]
        flags += [f"--random-seed={self._setting.seed}", "-f", script]
        output = self._server.client(PROGRAMS / "pgbench", *flags)
        return float(re.search(r"tps = ([\d.]+)", output)[1])
