"""A PostgreSQL database, seen through psycopg."""

from contextlib import contextmanager

import psycopg

from support.exporting import places_in
from support.waiting import PATIENCE_S, eventually

OBSERVER = "observer"
OTHERS = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    f"AND backend_type = 'client backend' AND application_name <> '{OBSERVER}'"
)


class PgDatabase:
    """`url` is written as for --postgresql."""

    def __init__(self, url):
        self.url = url
        self._connection = self._connect(autocommit=True)

    def _connect(self, **options):
        options |= {"application_name": OBSERVER, "client_encoding": "UTF8"}
        return psycopg.connect(self.url, options=f"-c lock_timeout={PATIENCE_S}s", **options)

    def close(self):
        self._connection.close()

    def run(self, statement, values=None):
        """Returns the rows, if the statement has any."""
        cursor = self._connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else None

    def value(self, statement):
        ((value,),) = self.run(statement)
        return value

    def tables(self):
        query = "SELECT relname FROM pg_stat_user_tables WHERE relname <> 'spatial_ref_sys'"
        return {name for (name,) in self.run(query)}

    def columns(self, table):
        """Each name with its type, in the table's order."""
        return self.run(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
            "WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
            [table],
        )

    def places(self, table="places"):
        rows = self.run(f"SELECT kind, id, lat, lon, name, tags FROM {table}")
        return places_in(rows)

    @contextmanager
    def holding(self, statement):
        """Keeps the locks that the statement takes."""
        with self._connect() as other:
            other.execute(statement)
            yield

    def await_blocked_client(self):
        query = f"{OTHERS} AND wait_event_type = 'Lock'"
        eventually(lambda: self.value(query), "a client waits for a lock")

    def await_no_transaction(self):
        query = f"{OTHERS} AND state <> 'idle'"
        eventually(lambda: not self.value(query), "no client has a transaction open")
