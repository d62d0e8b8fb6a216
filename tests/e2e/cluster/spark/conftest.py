"""Fixtures on Spark and HttpFS. These tests exist only inside `docker/cluster --spark`."""

import os
import secrets as random_text

import pytest

from support.hive import HiveDatabase
from support.secrecy import Secrets

if "CLUSTER_HTTPFS" not in os.environ:
    collect_ignore_glob = ["test_*"]


class SparkDatabase(HiveDatabase):
    def define(self, statement):
        """Spark claims a result for such a statement, which impyla cannot read."""
        if not self._cursor:
            self._connect()
        self._cursor.execute(statement)

    def tables(self):
        return {name for _, name, temporary in self.run("SHOW TABLES") if not temporary}


@pytest.fixture(autouse=True)
def secrets(cluster):
    with Secrets() as watched:
        watched.add_login(cluster.hive)
        yield watched


@pytest.fixture
def hive(cluster):
    """Spark stands in Hive's place. Its cluster ends with these tests, so nothing is dropped."""
    return SparkDatabase(cluster.hive, f"test_{random_text.token_hex(6)}")
