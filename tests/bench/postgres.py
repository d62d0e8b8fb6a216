"""A private PostgreSQL, reached by a socket in its own folder, and removed after use."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.waiting import eventually

PROGRAMS = Path("/usr/lib/postgresql/15/bin")
# Each of these favours PostgreSQL: nothing is made durable, and nothing is loaded during a run.
SETTINGS = {
    "listen_addresses": "",
    "shared_buffers": "2GB",
    "maintenance_work_mem": "1GB",
    "work_mem": "256MB",
    "random_page_cost": 1.1,
    "fsync": "off",
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "max_wal_size": "8GB",
    "autovacuum": "off",
    "jit": "off",
    "max_parallel_workers_per_gather": 0,
    "shared_preload_libraries": "postgis-3,pg_trgm",
}


def _environment():
    """Deaf to the caller's PG variables, which could name another server."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PG")}


class Postgres:
    def __init__(self, folder):
        own = {"PGHOST": str(folder), "PGUSER": "bench", "PGDATABASE": "postgres"}
        self._env = _environment() | own

    def client(self, *command, stdin=None):
        result = subprocess.run(command, input=stdin, env=self._env, capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(f"{command[0]} failed:\n{result.stderr}")
        return result.stdout

    def sql(self, script):
        flags = ["-XqAt", "-v", "ON_ERROR_STOP=1"]
        output = self.client(PROGRAMS / "psql", *flags, stdin=script)
        return [line.split("|") for line in output.splitlines()]

    def is_ready(self):
        return subprocess.run([PROGRAMS / "pg_isready", "-q"], env=self._env).returncode == 0


@contextmanager
def private_server():
    # PostgreSQL refuses to run as root, and another user may be unable to reach the repository.
    with tempfile.TemporaryDirectory(prefix="waypost-bench-", dir="/var/tmp") as folder:
        options = {"cwd": folder, "env": _environment()}
        if os.getuid() == 0:
            shutil.chown(folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        data, log = Path(folder, "data"), Path(folder, "log")
        initdb = [PROGRAMS / "initdb", "-N", "-A", "trust", "-U", "bench", "--locale=C.UTF-8", data]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)

        command = [PROGRAMS / "postgres", "-D", data, "-k", folder]
        command += [f"--{name}={value}" for name, value in SETTINGS.items()]
        with (
            log.open("w") as errors,
            subprocess.Popen(command, stderr=errors, **options) as process,
        ):
            try:
                server = Postgres(folder)
                eventually(lambda: process.poll() is not None or server.is_ready(), "it starts")
                if process.poll() is not None:
                    raise SystemExit(f"PostgreSQL ended:\n{log.read_text()}")
                yield server
            finally:
                # The immediate shutdown, since nothing is worth a checkpoint.
                process.send_signal(signal.SIGQUIT)
