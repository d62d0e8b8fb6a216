"""Several hosts in a PostgreSQL URL, and whether a password is safe on its way."""

import os
import shutil
import socket
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from support.certificates import self_signed
from support.checkup import Checkup
from support.postgresql import private_server


def test_a_silent_first_host_is_passed_over(waypost, data, database):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        live = urlsplit(database.url).netloc.rpartition("@")[2]
        url = database.url.replace(live, f"127.0.0.1:{silent.getsockname()[1]},{live}")
        checkup = Checkup(waypost, "--data", data, "--postgresql", f"{url}?connect_timeout=1")
    assert "write" in checkup.passed("postgresql")
    assert checkup.warnings() == []


def test_check_warns_of_a_password_for_an_unverified_machine(waypost, data, database):
    # The address is given, so the name is never looked up.
    url = database.url.replace("127.0.0.1", "db.example") + "?hostaddr=127.0.0.1"
    (warning,) = Checkup(waypost, "--data", data, "--postgresql", url).warnings()
    assert "sslmode=verify-full" in warning
    verified = Checkup(waypost, "--data", data, "--postgresql", f"{url}&sslmode=verify-full")
    assert verified.warnings() == []


def test_the_ca_file_verifies_postgresql(waypost, data):
    # The server runs as another user, who must own its key.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        certificate, key = self_signed(Path(folder))
        for path in (folder, key) if os.getuid() == 0 else ():
            shutil.chown(path, "postgres")
        with private_server(ssl="on", ssl_cert_file=certificate, ssl_key_file=key) as server:
            flags = ["--data", data, "--postgresql", f"{server.url()}?sslmode=verify-full"]
            assert Checkup(waypost, *flags).failed == {"postgresql"}
            assert Checkup(waypost, *flags, "--ca-file", certificate).failed == set()


def test_a_silent_standby_leaves_the_primary_to_be_used(waypost, data, database):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        live = urlsplit(database.url).netloc.rpartition("@")[2]
        url = database.url.replace(live, f"{live},127.0.0.1:{silent.getsockname()[1]}")
        url += "?connect_timeout=1&target_session_attrs=prefer-standby"
        assert "write" in Checkup(waypost, "--data", data, "--postgresql", url).passed("postgresql")
