"""Reads all that Waypost says during a test, and fails the test if a secret is in it."""

import base64
import re
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote, unquote, urlsplit

from support.client import Client, authorized
from support.program import Program
from support.service import Service

# A secret that was cut short has still leaked.
FRAGMENT = 24
# What the tests never get to see: tokens in redirects, SPNEGO's messages, and session cookies.
UNSEEN_SECRETS = re.compile(
    r"delegation=[\w-]{8}|YII[\w+/]{24}|(hadoop|hive\.server2)\.auth=\S{8}|[\w-]{100}"
)


def _fragments(secret):
    return {secret[i : i + FRAGMENT] for i in range(max(1, len(secret) - FRAGMENT + 1))}


class Secrets:
    """Inside a `with`, it hears every program's output and every reply of a service."""

    def __init__(self):
        self._fragments = set()
        self._heard = []
        self._logs = []
        self._cleanup = ExitStack()

    def add(self, *secrets):
        for secret in secrets:
            self._fragments |= _fragments(secret) | _fragments(quote(secret, safe=""))

    def add_login(self, url):
        """The password of a URL, also as Basic authentication sends it."""
        parts = urlsplit(url)
        user, password = unquote(parts.username), unquote(parts.password)
        self.add(password, base64.b64encode(f"{user}:{password}".encode()).decode().rstrip("="))

    def leaks(self, text):
        found = [fragment for fragment in self._fragments if fragment in text]
        return found + [match[0] for match in UNSEEN_SECRETS.finditer(text)]

    def __enter__(self):
        for owner, name, listener in [
            (Program, "spawn", self._spawn),
            (Program, "run", self._run),
            (Client, "request", self._request),
            (Service, "stop", self._stop),
        ]:
            self._intercept(owner, name, listener)
        return self

    def __exit__(self, *_):
        with self._cleanup:
            for text in self._heard + [log.read() for log in self._logs]:
                assert not self.leaks(text), f"a secret has leaked:\n{text}"

    def _intercept(self, owner, name, listener):
        original = getattr(owner, name)

        def method(*arguments, **options):
            return listener(original, *arguments, **options)

        self._cleanup.enter_context(patch.object(owner, name, method))

    def _spawn(self, spawn, *arguments, **options):
        # Held open, since their owners delete them.
        for stream in filter(None, map(options.get, ["stdout", "stderr"])):
            log = self._cleanup.enter_context(Path(stream.name).open(errors="replace"))  # noqa: SIM115
            self._logs.append(log)
        return spawn(*arguments, **options)

    def _run(self, run, program, command, *arguments, **options):
        result = run(program, command, *arguments, **options)
        self._heard.append(result.stderr)
        if command != "token":
            self._heard.append(result.stdout)
        return result

    def _request(self, request, *arguments, **options):
        reply = request(*arguments, **options)
        self._heard.append(f"{reply.headers}{reply.body.decode(errors='replace')}")
        return reply

    def _stop(self, stop, service):
        try:
            if not service._stopped:
                for path in ("/jobs", "/datasets", "/metrics", "/readyz"):
                    authorized(service).get(path)
        finally:
            stop(service)
