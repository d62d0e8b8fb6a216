"""Two services whose Kerberos tickets last a minute, on one dataset."""

import secrets
import subprocess
import time
from contextlib import ExitStack

from support import pbf, synthetic
from support.secured import SecuredFolder
from support.service import serve_folder

TICKET_S = 60
# The servers honour a ticket for so long after its end, as docker/local/credentials.sh says.
CLOCK_SKEW_S = 10


class AgeingServices:
    """`with_keytab` can get new tickets. `with_cache` has only what kinit has put in `cache`."""

    def __init__(self, waypost, cluster, folder):
        self._waypost, self._cluster, self._folder = waypost, cluster, folder
        self.cache = f"FILE:{folder}/tickets"
        name = f"aged_{secrets.token_hex(6)}"
        self._flags = ["--webhdfs", SecuredFolder(cluster, f"/{name}").url, "--kerberos"]
        self._flags += ["--hive", cluster.hive, "--hive-database", name]
        self._flags += ["--ca-file", cluster.ca_file]

    def _serve(self, name, env):
        return serve_folder(self._waypost, self._folder / name, *self._flags, env=env)

    def __enter__(self):
        cluster = self._cluster
        with ExitStack() as services:
            keytab = cluster.keytab_only("brief")
            self.with_keytab = services.enter_context(self._serve("keytab", keytab))
            self.with_keytab.load(pbf.extract(synthetic.street(1, name="Old")))

            cluster.kinit("brief", self.cache)
            self._expiry = time.monotonic() + TICKET_S + CLOCK_SKEW_S
            cache = cluster.no_credentials() | {"KRB5CCNAME": self.cache}
            self.with_cache = services.enter_context(self._serve("cache", cache))
            self._services = services.pop_all()
        return self

    def __exit__(self, *_):
        self._services.close()

    def await_expiry(self):
        """Returns once the first ticket of each is of no use."""
        time.sleep(max(0, self._expiry + 1 - time.monotonic()))
        assert subprocess.run(["klist", "-s", self.cache]).returncode == 1
