"""/near within 10 km on Hive, beside the original pipeline's query of its text table."""

import random
import time
from statistics import mean

import duckdb

from cluster_servers import cluster_servers
from measuring import WAYPOST, alternate, report, report_ratio
from support.engines import Engine
from support.service import Service

TARGET = 15
POINTS_PER_ROUND = 3
WARM_UP_QUERIES = 30
TEXT_ROW = """printf('%f\t%f\t%s\n', lat, lon, regexp_replace(
    array_to_string([entry.key || ':' || entry.value FOR entry IN map_entries(tags)], ' '),
    '[\t\r\n]', ' ', 'g'))"""


def make_text_table(data, hdfs, hive):
    for cell, part in data.parts().items():
        rows = duckdb.execute(f"SELECT {TEXT_ROW} FROM read_parquet(?)", [str(part)]).fetchall()
        hdfs.write(f"text/{cell}.csv", "".join(row for (row,) in rows).encode())
    hive.create_text_table("waypoints", f"{hdfs.path}/text")
    hive.load_macros()


def some_places(data, rng, count):
    files = [str(part) for part in data.parts().values()]
    if not files:
        raise SystemExit("the file has no places to ask about")
    places = duckdb.execute("SELECT lat, lon FROM read_parquet(?)", [files]).fetchall()
    return rng.choices(places, k=count)


def ask_text_table(hive, lat, lon):
    distance = f"udf_rough_distance({lat}, {lon}, lat, lon)"
    return hive.run(
        f"SELECT {distance} AS km, name FROM waypoints WHERE {distance} < 10 ORDER BY km LIMIT 10"
    )


def contender(ask, points):
    """Each call gives the mean seconds for the next few points, so both sides meet the same."""
    remaining = iter(points)

    def seconds(point):
        start = time.perf_counter()
        if not ask(*point):
            raise SystemExit(f"nothing was found at {point}, where there is a place")
        return time.perf_counter() - start

    return lambda: mean(seconds(next(remaining)) for _ in range(POINTS_PER_ROUND))


def run(setting):
    rng = random.Random(setting.seed)
    with cluster_servers(setting) as (_, hdfs, hive):
        data = setting.scratch / "data"
        flags = ["--webhdfs", hdfs.url, "--hive", hive.url, "--hive-database", hive.name]
        WAYPOST.import_file(setting.pbf, data, *flags)
        stored = hdfs.download(setting.scratch / "stored")
        make_text_table(stored, hdfs, hive)
        points = some_places(stored, rng, (setting.rounds + 1) * POINTS_PER_ROUND)
        print(f"  {POINTS_PER_ROUND} places a round, seed {setting.seed}", flush=True)

        with Service(
            WAYPOST, "serve", "--listen", "127.0.0.1:0", "--data", data, *flags
        ) as service:

            def ask_waypost(lat, lon):
                return Engine(service, "hive").near(lat, lon, radius="10km", limit=10)["features"]

            # One scan of the text warms the JVM for the next; a short query takes many.
            for point in some_places(stored, rng, WARM_UP_QUERIES):
                ask_waypost(*point)
            ours, theirs = alternate(
                setting.rounds,
                contender(ask_waypost, points),
                contender(lambda lat, lon: ask_text_table(hive, lat, lon), points),
            )

    report("/near with engine=hive", ours, "s", 3)
    report("the text table, through impyla", theirs, "s", 3)
    return report_ratio("speed against the text table", theirs, ours, TARGET)
