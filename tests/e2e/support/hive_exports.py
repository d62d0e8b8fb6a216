"""What an export left in Hive and HDFS."""

import json
from urllib.parse import urlsplit

from support.exporting import places_in
from support.hdfs import HdfsFolder


class HiveTable:
    def __init__(self, hive, hdfs, name="places"):
        self._hive, self._hdfs, self._name = hive, hdfs, name

    def places(self):
        rows = self._hive.run(f"SELECT kind, id, lat, lon, name, tags FROM `{self._name}`")
        return places_in((*row, tags and json.loads(tags)) for *row, tags in rows)

    def columns(self):
        """Each name with its type."""
        return [row[:2] for row in self._hive.run(f"DESCRIBE `{self._name}`")]

    def folder(self):
        described = self._hive.run(f"DESCRIBE FORMATTED `{self._name}`")
        (location,) = (value for label, value, _ in described if label.startswith("Location:"))
        return self._folder_at(location)

    def _folder_at(self, url):
        location = urlsplit(url.strip())
        assert location.scheme == "hdfs"
        return HdfsFolder(self._hdfs.url.removesuffix(self._hdfs.path) + location.path)

    def files(self):
        """Each file's bytes, by its path within the table."""
        folder = self.folder()
        return {path: folder.read(path) for path in folder.files()}

    def warehouse(self):
        """The database's folder."""
        ((_, _, location, *_),) = self._hive.run(f"DESCRIBE DATABASE {self._hive.name}")
        return self._folder_at(location)

    def stray_tables(self):
        """Those that are neither this one nor the dataset's, and any rows staged for them."""
        tables = self._hive.tables() - {self._name}
        others = {name for name in tables if name.split("__")[0] != "sample"}
        return others | set(self._hdfs.entries("_exports"))

    def leftovers(self):
        """Stray tables, and other folders than this table's in the database's."""
        warehouse = self.warehouse()
        folders = {f"{warehouse.path}/{name}" for name in warehouse.entries()}
        if self._name in self._hive.tables():
            folders.discard(self.folder().path)
        return self.stray_tables() | folders
