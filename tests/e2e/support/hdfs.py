"""A folder in HDFS, seen through WebHDFS with none of Waypost's code."""

from urllib.parse import urlsplit

import requests

from support.folder import DataFolder
from support.waiting import PATIENCE_S


class HdfsFolder:
    """`url` is written as for --webhdfs. Paths are relative to it."""

    def __init__(self, url):
        self.url = url
        parts = urlsplit(url)
        self.path = parts.path
        self._user = parts.username
        self._base = f"http://{parts.hostname}:{parts.port}/webhdfs/v1{self.path}"

    def _call(self, method, operation, path, body=None, **parameters):
        parameters |= {"op": operation, "user.name": self._user}
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(
                method, f"{self._base}/{path}", parameters, body, timeout=PATIENCE_S
            )
        assert reply.ok or reply.status_code == 404, reply.text
        return reply

    def entries(self, path=""):
        """Maps each name to FILE or DIRECTORY. A missing folder has none."""
        reply = self._call("GET", "LISTSTATUS", path)
        statuses = reply.json()["FileStatuses"]["FileStatus"] if reply.ok else []
        return {status["pathSuffix"]: status["type"] for status in statuses}

    def files(self, folder=""):
        """The path of every file under a folder, which is given with its final slash."""
        found = []
        for name, kind in self.entries(folder).items():
            found += [folder + name] if kind == "FILE" else self.files(f"{folder}{name}/")
        return sorted(found)

    def read(self, path):
        """Returns None for a missing file."""
        reply = self._call("GET", "OPEN", path)
        return reply.content if reply.ok else None

    def upload_url(self, path):
        """Where on a DataNode the file's bytes must be put."""
        return self._call("PUT", "CREATE", path, noredirect="true").json()["Location"]

    def write(self, path, content):
        assert self._call("PUT", "CREATE", path, content).status_code == 201

    def remove(self, path=""):
        self._call("DELETE", "DELETE", path, recursive="true")

    def current(self, dataset="sample"):
        content = self.read(f"{dataset}/CURRENT")
        return content and content.decode().removesuffix("\n")

    def versions(self, dataset="sample"):
        return {name for name, kind in self.entries(dataset).items() if kind == "DIRECTORY"}

    def download(self, target, dataset="sample"):
        """Copies the published version, so that it can be read like an embedded import's."""
        version = self.current(dataset)
        assert version, f"{dataset} is not published"
        for path in self.files(f"{dataset}/{version}/"):
            copy = target / "store" / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(self.read(path))
        # A commit may have moved CURRENT since it was read.
        (target / "store" / dataset / "CURRENT").write_text(version)
        return DataFolder(target)
