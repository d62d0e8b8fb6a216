"""A Redis, an HDFS folder and a Hive database, for a test that needs several sets side by side."""

import secrets
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from support import editions
from support.folder import DataFolder
from support.hdfs import HdfsFolder
from support.hive import HiveDatabase
from support.redis_server import RedisServer
from support.waiting import PATIENCE_S


class Site(ExitStack):
    """Leaving a `with` removes it, after whatever else was entered into it."""

    def __init__(self, cluster, with_hive=True):
        super().__init__()
        name = f"test_{secrets.token_hex(6)}"
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="waypost-site-")))
        self.data = DataFolder(self.folder / "data")
        self.redis = self.enter_context(RedisServer(self.folder))
        self.hdfs = HdfsFolder(f"{cluster.webhdfs}/{name}")
        self.callback(self.hdfs.remove)
        self.store_flags = ["--webhdfs", self.hdfs.url]
        self.hive = HiveDatabase(cluster.hive, name) if with_hive else None
        if self.hive:
            self.callback(self.hive.drop)
            self.store_flags += ["--hive", self.hive.url, "--hive-database", name]

    def write(self, edition):
        path = self.folder / "sample.osm.pbf"
        path.write_bytes(edition.content())
        return path

    def stored(self, *candidates):
        """Asserts that HDFS has published one of these editions, whole, and returns it."""
        with tempfile.TemporaryDirectory() as copy:
            return editions.stored(self.hdfs.download(Path(copy)), *candidates)

    def viewed(self, *candidates):
        """The same for Hive's view."""
        rows = self.hive.run("SELECT name FROM sample")
        return editions.which([name for (name,) in rows], *candidates)

    def litter(self, versions):
        """What HDFS and Hive hold beyond these versions."""
        files = [path for path in self.hdfs.files() if not path.startswith("_leases/")]
        found = editions.litter(files, versions) + [*self.hdfs.versions() - set(versions)]
        if self.hive:
            stems = ["sample", *(f"sample__{each}" for each in versions)]
            layers = ["", "__streets", "__boundaries"]
            found += self.hive.tables() - {stem + layer for stem in stems for layer in layers}
        return found

    def leases(self):
        return [*self.hdfs.entries("_leases/sample")]

    def await_only(self, *versions):
        """Waits until nothing but these versions is left on any server."""

        def left():
            return self.redis.client.keys() or self.leases() or self.litter(versions)

        give_up = time.monotonic() + PATIENCE_S
        while found := left():
            assert time.monotonic() < give_up, f"these are never removed: {found}"
            time.sleep(1)
