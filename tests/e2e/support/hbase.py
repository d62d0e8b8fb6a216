"""A real HBase, and a table in it seen through the gateway's scanner."""

import json
import os
import subprocess
from base64 import b64decode, b64encode
from collections import Counter
from contextlib import contextmanager

from support.client import Client
from support.exporting import JSON, places_in
from support.paths import REPOSITORY
from support.ports import free_port


@contextmanager
def private_server(folder, keytab=""):
    """Gives the gateway's URL."""
    launcher = REPOSITORY / "docker/neighbours/hbase"
    command = ["setpriv", "--pdeathsig=TERM", launcher, str(free_port()), str(free_port())]
    env = os.environ | {"TMPDIR": str(folder), "HBASE_KEYTAB": str(keytab)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            announcement = process.stdout.readline()
            assert announcement.startswith("HBase is at "), "HBase did not start"
            yield announcement.split()[-1]
        finally:
            process.terminate()


def _text(encoded):
    return b64decode(encoded).decode()


class HbaseTable:
    def __init__(self, url, name):
        self.name = name
        self._gateway = Client(url, JSON | {"Accept": "application/json"})

    def exists(self):
        return {"name": self.name} in self._gateway.get("/").json()["table"]

    def _put(self, path, body):
        reply = self._gateway.request("PUT", f"/{self.name}/{path}", json.dumps(body))
        assert reply.status in (200, 201), reply.body
        return reply

    def create_with_a_row(self, key, column, value):
        self._put("schema", {"ColumnSchema": [{"name": column.partition(":")[0]}]})
        key, column, value = (b64encode(text.encode()).decode() for text in (key, column, value))
        self._put("row", {"Row": [{"key": key, "Cell": [{"column": column, "$": value}]}]})

    def rows(self):
        """Each key's cells by column. Fails if a scan of every version gives any cell twice."""
        scanner = self._put("scanner", {"batch": 10_000, "maxVersions": 10}).headers["Location"]
        rows, seen = {}, Counter()
        while (reply := self._gateway.follow(scanner)).status != 204:
            # A row may be split between two replies.
            for row in reply.json()["Row"]:
                for cell in row["Cell"]:
                    key, column = _text(row["key"]), _text(cell["column"])
                    rows.setdefault(key, {})[column] = _text(cell["$"])
                    seen[key, column] += 1
        assert set(seen.values()) <= {1}, seen.most_common(3)
        return rows

    def places(self):
        rows = self.rows()
        places = places_in(
            (
                cells["d:kind"],
                int(cells["d:id"]),
                float(cells["d:lat"]),
                float(cells["d:lon"]),
                cells.get("d:name"),
                json.loads(cells["d:tags"]),
            )
            for cells in rows.values()
        )
        assert all(rows[place.feature_id]["d:id"] == str(place.id) for place in places)
        return places
