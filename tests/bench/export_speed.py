"""An export to PostgreSQL, beside psql's \\copy of the same rows from a ready file."""

import time

from measuring import WAYPOST, alternate, report, report_ceiling
from postgres_settings import SETTINGS
from server_time import serve
from support.exporting import Exports
from support.folder import DataFolder
from support.postgresql import private_server

TIMES_PSQL = 1.5
CHECKSUM = "SELECT count(*), sum(hashtextextended(t::text, 0)) FROM {} t"
# psql's quickest way to the same table: frozen rows, and the key made after them.
COPY = r"""
BEGIN;
CREATE TABLE copied (LIKE places);
\timing on
\copy copied FROM '{}' (FREEZE)
\timing off
ALTER TABLE copied ADD PRIMARY KEY (id, kind);
COMMIT;
"""


def timed(server, table, action):
    server.sql(f"DROP TABLE IF EXISTS {table}; CHECKPOINT")
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def run(setting):
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data)
    rows = setting.scratch / "rows.tsv"
    with (
        private_server(**SETTINGS) as server,
        serve(data, "--postgresql", server.socket_url()) as service,
    ):
        exports = Exports(service, "postgresql")
        places = exports.done()["counts"]["places"]
        server.sql(rf"\copy places TO '{rows}'")
        ours, theirs = alternate(
            setting.rounds,
            lambda: timed(server, "places", exports.done)[0],
            lambda: timed(server, "copied", lambda: server.sql(COPY.format(rows))),
        )
        if server.sql(CHECKSUM.format("places")) != server.sql(CHECKSUM.format("copied")):
            raise SystemExit("the two tables differ")

    print(f"  {places:,} places, {rows.stat().st_size / 1e6:,.0f} MB as text")
    with_key = [seconds for seconds, _ in theirs]
    # psql prints "Time: 1234.567 ms".
    alone = [float(output[0][0].split()[1]) / 1000 for _, output in theirs]
    report("export, primary key included", ours, "s")
    report(r"\copy, then the primary key", with_key, "s")
    report(r"  of which \copy", alone, "s")
    report(r"time against \copy with no key", ratios(ours, alone), "x")
    return report_ceiling("time against psql", ratios(ours, with_key), "x", TIMES_PSQL)


def ratios(ours, theirs):
    return [one / other for one, other in zip(ours, theirs, strict=True)]
