"""A Hive database, seen through impyla, a client that shares no code with Waypost."""

import re
from urllib.parse import urlsplit

import impala.dbapi

from support.paths import REPOSITORY

MACROS = REPOSITORY / "api/hive.sql"


class HiveDatabase:
    """`url` is written as for --hive. The session opens on first use."""

    def __init__(self, url, name):
        self.url = url
        self.name = name
        self._connection = self._cursor = None

    def _connect(self):
        url = urlsplit(self.url)
        self._connection = impala.dbapi.connect(
            url.hostname,
            url.port,
            user=url.username,
            password=url.password,
            auth_mechanism="PLAIN",
            use_http_transport=True,
            http_path=url.path.lstrip("/"),
        )
        self._cursor = self._connection.cursor()
        self._cursor.execute(f"CREATE DATABASE IF NOT EXISTS {self.name}")
        self._cursor.execute(f"USE {self.name}")

    def run(self, statement):
        """Returns the rows, if the statement has any."""
        if not self._cursor:
            self._connect()
        self._cursor.execute(statement)
        return self._cursor.fetchall() if self._cursor.has_result_set else None

    def value(self, statement):
        ((value,),) = self.run(statement)
        return value

    def tables(self):
        """Views too."""
        return {name for (name,) in self.run("SHOW TABLES")}

    def load_macros(self):
        script = re.sub(r"(?m)^\s*--.*$", "", MACROS.read_text())
        for statement in filter(str.strip, re.split(r"(?m);\s*$", script)):
            self.run(statement)

    def create_text_table(self, name, location):
        """The table that the original pipeline's users have."""
        self.run(
            f"CREATE EXTERNAL TABLE {name} (lat FLOAT, lon FLOAT, name STRING) "
            f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '{location}'"
        )

    def drop(self):
        self.run(f"DROP DATABASE {self.name} CASCADE")
        self._cursor.close()
        self._connection.close()
