"""Edits that each add one row, so that a lost or a repeated one stands out."""

import http.client
import itertools
import threading
from contextlib import contextmanager

from support.client import ids

TABLE = b"code,name,lat,lon\nfirst,First,1,1\n"
CUT_OFF = (OSError, http.client.HTTPException)


class Ledger:
    """Remembers which rows were sent, and which of those were acknowledged."""

    def __init__(self):
        self.sent, self.acknowledged = {"first"}, {"first"}
        self._numbers = itertools.count()

    def _new_key(self):
        key = f"k{next(self._numbers)}"
        self.sent.add(key)
        return key

    def edit(self, service):
        """Returns the error, if there is one."""
        key = self._new_key()
        reply = service.put_item(key, 1, 1, name=key)
        if reply.status != 201:
            assert reply.status >= 500, reply.body
            return reply.problem(reply.status)
        self.acknowledged.add(key)
        return None

    def job(self, service):
        key = self._new_key()
        content = f"code,name,lat,lon\n{key},{key},1,1\n".encode()
        error = error_of(service, service.upload(content, mode="add", checkpoint="false"))
        if not error:
            self.acknowledged.add(key)
        return error

    @contextmanager
    def editing(self, service, pause_s=0.003):
        """Edits go on for as long as the context lasts, and each must succeed."""
        over, errors = threading.Event(), []

        def keep_editing():
            try:
                while not over.wait(pause_s):
                    errors.append(self.edit(service))
            except Exception as error:
                errors.append(error)

        thread = threading.Thread(target=keep_editing)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
        assert not any(errors), [*filter(None, errors)]

    def check(self, service, acknowledged=None):
        served = [key for page in service.pages(1, 1, limit=10_000) for key in ids(page)]
        assert len(served) == len(set(served)) == service.count()
        assert (acknowledged or self.acknowledged) <= set(served) <= self.sent
        by_version = {}
        for state in service.versions():
            by_version.setdefault(state["version"].partition(".")[0], []).append(state)
        # A change that was applied twice would add no row the second time.
        for states in by_version.values():
            starts = {s["places"] - int(s["version"].partition(".")[2] or 0) for s in states}
            assert len(starts) == 1, states


def error_of(service, reply):
    """The error of a request for a job, or of that job."""
    if reply.status != 202:
        assert reply.status >= 500, reply.body
        return reply.problem(reply.status)
    job = reply.json(202)
    while job["state"] in ("queued", "running"):
        reply = service.get(f"/jobs/{job['id']}", wait=10)
        if reply.status != 200:
            return reply.problem(reply.status)
        job = reply.json()
    return job["error"]
