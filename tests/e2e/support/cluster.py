"""The real Redis, HDFS and HiveServer2 that docker/cluster runs."""

import fcntl
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.paths import REPOSITORY
from support.waiting import eventually

LAUNCHER = REPOSITORY / "docker/cluster"
# The first start downloads the jars.
START_WITHIN_S = 1200
# Publishes the URLs in file $0, and keeps the cluster for as long as process $1 lives.
KEEPER = 'env | grep ^CLUSTER_ >"$0.new"; mv "$0.new" "$0"; exec tail -s 0.1 --pid "$1" -f "$0"'


@contextmanager
def _locked(path, mode=fcntl.LOCK_EX):
    with path.open("a") as file:
        fcntl.flock(file, mode)
        yield


def _launch(folder, urls, owner_pid, options):
    log = folder / "cluster.log"
    assert not log.exists(), f"the cluster has already failed to start:\n{log.read_text()}"
    with log.open("w") as stderr:
        launcher = subprocess.Popen(
            [LAUNCHER, *options, "sh", "-c", KEEPER, urls, str(owner_pid)],
            env=os.environ | {"TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
        )
    eventually(lambda: urls.exists() or launcher.poll() is not None, "it is up", START_WITHIN_S)
    assert urls.exists(), f"the cluster did not start:\n{log.read_text()}"
    return launcher


class Cluster:
    """The one that the environment names, or else one shared by all who give the same folder.

    A cluster started here lasts until stop(), or until the process `owner_pid` ends.
    """

    def __init__(self, folder, owner_pid, *options):
        self._launcher = None
        self._variables = dict(os.environ)
        if (
            options
            or not {"CLUSTER_REDIS", "CLUSTER_WEBHDFS", "CLUSTER_HIVE"} <= self._variables.keys()
        ):
            urls = folder / "cluster.env"
            with _locked(folder / "cluster.lock"):
                if not urls.exists():
                    self._launcher = _launch(folder, urls, owner_pid, options)
            self._variables |= dict(line.split("=", 1) for line in urls.read_text().splitlines())
        self.redis = self._variables["CLUSTER_REDIS"]
        self.webhdfs = self._variables["CLUSTER_WEBHDFS"]
        self.hive = self._variables["CLUSTER_HIVE"]
        self._folder = Path(self._variables.get("CLUSTER_DIR", folder))

    def stop(self):
        if self._launcher:
            self._launcher.terminate()
            self._launcher.wait()

    @contextmanager
    def claim(self, alone=False):
        """Waits for a turn. The queue keeps newcomers from starving one who must be alone."""
        with (self._folder / "users.lock").open("a") as users:
            with _locked(self._folder / "queue.lock"):
                fcntl.flock(users, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            yield self

    @property
    def can_restart(self):
        return (self._folder / "launcher.pid").exists()

    def restart(self, server):
        """Kills the server, and returns once its successor answers. Claim the cluster alone."""
        command = [LAUNCHER, "--restart", server]
        subprocess.run(command, env=self._variables, check=True, timeout=START_WITHIN_S)
