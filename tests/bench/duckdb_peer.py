"""DuckDB on Waypost's own Parquet: one query at a time, each on every core."""

import math
import time

import duckdb

from questions import LIMIT
from support.oracle import EARTH_RADIUS_M


def _box(lat, lon, radius):
    """Conditions by which DuckDB can skip row groups."""
    angle = (radius + 1) / EARTH_RADIUS_M
    reach = math.degrees(angle)
    conditions = [f"lat BETWEEN {lat - reach:.17e} AND {lat + reach:.17e}"]
    if abs(lat) + reach < 90:
        across = math.degrees(math.asin(math.sin(angle) / math.cos(math.radians(lat))))
        if abs(lon) + across < 180:
            conditions.append(f"lon BETWEEN {lon - across:.17e} AND {lon + across:.17e}")
    return conditions


def _statement(question, lat, lon):
    distance = f"""round({2 * EARTH_RADIUS_M} * asin(sqrt(least(1,
        pow(sin(radians(lat - ({lat})) / 2), 2) + {math.cos(math.radians(lat)):.17e}
        * cos(radians(lat)) * pow(sin(radians(lon - ({lon})) / 2), 2)))), 3)"""
    conditions = ["true"]
    if question.radius:
        conditions += [*_box(lat, lon, question.radius), f"{distance} <= {question.radius}"]
    if question.tag:
        key, pattern = question.tag_pattern()
        conditions.append(f"regexp_matches(tags['{key}'], '{pattern}')")
    if question.q:
        conditions.append(f"contains(search, '{question.q}')")
    source = f"FROM places WHERE {' AND '.join(conditions)}"
    if question.counts:
        return f"SELECT count(*) {source}"
    return f"SELECT id, {distance} AS distance {source} ORDER BY distance, id LIMIT {LIMIT}"


class Duckdb:
    name = "DuckDB"

    def __init__(self, data, setting, points):
        self._points, self._seconds = points, setting.seconds
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._database.execute("SET parquet_metadata_cache = true")
        files = [str(part) for part in data.parts().values()]
        self._database.read_parquet(files).create_view("places")

    def place_count(self):
        return self._database.execute("SELECT count(*) FROM places").fetchone()[0]

    def answer(self, question, number):
        rows = self._database.execute(_statement(question, *self._points[number])).fetchall()
        return rows[0][0] if question.counts else rows

    def rate(self, question):
        start, answered = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < self._seconds:
            self.answer(question, answered % len(self._points))
            answered += 1
        return answered / elapsed
