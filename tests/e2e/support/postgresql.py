"""A private PostgreSQL from Debian's programs, removed after use."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.ports import free_port
from support.waiting import eventually

PROGRAMS = Path("/usr/lib/postgresql/15/bin")
USER = "waypost"


def _environment():
    """Deaf to the caller's PG variables, which could name another server."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PG")}


class Postgres:
    """It listens on a socket in its own folder, and on loopback for those with the password."""

    def __init__(self, folder):
        self.port = free_port()
        self.password = secrets.token_hex(12)
        self._folder = folder
        own = {"PGHOST": folder, "PGPORT": str(self.port), "PGUSER": USER, "PGDATABASE": "postgres"}
        self._env = _environment() | own

    def url(self, database="postgres"):
        return f"postgresql://{USER}:{self.password}@127.0.0.1:{self.port}/{database}"

    def socket_url(self, database="postgres"):
        return f"postgresql:///{database}?host={self._folder}&port={self.port}&user={USER}"

    def client(self, *command, stdin=None):
        result = subprocess.run(command, input=stdin, env=self._env, capture_output=True, text=True)
        assert result.returncode == 0, f"{command[0]} failed:\n{result.stderr}"
        return result.stdout

    def sql(self, script):
        flags = ["-XqAt", "-v", "ON_ERROR_STOP=1"]
        output = self.client(PROGRAMS / "psql", *flags, stdin=script)
        return [line.split("|") for line in output.splitlines()]

    def is_ready(self):
        return subprocess.run([PROGRAMS / "pg_isready", "-q"], env=self._env).returncode == 0


@contextmanager
def private_server(**settings):
    """Nothing that it stores is made durable."""
    assert PROGRAMS.exists(), "PostgreSQL 15 is not installed; tests/run installs it"
    # PostgreSQL refuses to run as root, and another user may be unable to reach the repository.
    with tempfile.TemporaryDirectory(prefix="waypost-postgresql-", dir="/var/tmp") as folder:
        options = {"cwd": folder, "env": _environment()}
        if os.getuid() == 0:
            shutil.chown(folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        data, log = Path(folder, "data"), Path(folder, "log")
        initdb = [PROGRAMS / "initdb", "-N", "-U", USER, "--locale=C.UTF-8", data]
        initdb += ["--auth-local=trust", "--auth-host=scram-sha-256"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)

        server = Postgres(folder)
        settings |= {"listen_addresses": "127.0.0.1", "port": server.port, "fsync": "off"}
        # SIGQUIT is the immediate shutdown: nothing here is worth a checkpoint.
        command = ["setpriv", "--pdeathsig=QUIT", PROGRAMS / "postgres", "-D", data, "-k", folder]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with (
            log.open("w") as errors,
            subprocess.Popen(command, stderr=errors, **options) as process,
        ):
            try:
                eventually(lambda: process.poll() is not None or server.is_ready(), "it starts")
                assert process.poll() is None, f"PostgreSQL ended:\n{log.read_text()}"
                server.sql(f"ALTER ROLE {USER} PASSWORD '{server.password}'")
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)
