"""Many connections that ask all the time, and check each answer against the editions."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from support import editions
from support.client import Reply, names

THREADS = 4
TILE = "/tiles/sample/6/33/22.png"
STATEMENT = json.dumps({"sql": "SELECT count(*), min(name), max(name) FROM sample"})


class Traffic:
    """Asks about the dataset `sample` for as long as its `with` lasts.

    It loads each edition once first, to learn what its tile looks like.
    """

    def __init__(self, service, candidates, connections):
        self._service, self._candidates, self._connections = service, candidates, connections
        self._tiles = set()
        for edition in candidates:
            service.load(edition.content())
            self._tiles.add(service.get(TILE).body)
        assert len(self._tiles) == len(candidates), "the editions must look different"
        self._stopping = threading.Event()
        self._pool = ThreadPoolExecutor(THREADS)
        self._seen = set()
        self._answers = itertools.count()

    def __enter__(self):
        self._askers = [self._pool.submit(self._keep_asking) for _ in range(THREADS)]
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._pool.shutdown()
        for asker in self._askers:
            asker.result()
        self.answers = next(self._answers)

    def is_sound(self):
        return not any(asker.done() for asker in self._askers)

    def assert_answered_from(self, published):
        """`published` has the edition of each version. Returns how many versions answered."""
        assert [(v, e) for v, e in self._seen if published.get(v, e) != e] == []
        versions = {version for version, _ in self._seen}
        assert len(versions) == len(self._seen), "one version gave the answers of two editions"
        return len(versions)

    def _check_near(self, reply):
        page = reply.json()
        self._seen.add((page["version"], editions.which(names(page), *self._candidates)))

    def _check_count(self, reply):
        answer = reply.json()
        (edition,) = (each for each in self._candidates if each.size == answer["count"])
        self._seen.add((answer["version"], edition))

    def _check_groups(self, reply):
        found = [group["value"] for group in reply.json()["groups"]]
        assert editions.which(found, *self._candidates).size == reply.json()["count"]

    def _check_tile(self, reply):
        assert (reply.status, reply.body in self._tiles) == (200, True), reply.body[:300]

    def _check_statement(self, reply):
        right = [[[each.size, each.names()[0], each.names()[-1]]] for each in self._candidates]
        assert reply.json()["rows"] in right

    def _keep_asking(self):
        questions = [
            (self._check_near, "GET", "/near?dataset=sample&lat=47&lon=9&limit=1000"),
            (self._check_count, "GET", "/count?dataset=sample&tag=amenity=cafe"),
            (self._check_groups, "GET", "/count?dataset=sample&by=name"),
            (self._check_tile, "GET", TILE),
            (self._check_statement, "POST", "/sql", STATEMENT),
        ]
        turns = itertools.cycle(questions)
        with ExitStack() as stack:
            share = range(self._connections // THREADS)
            connections = [stack.enter_context(closing(self._service.connect())) for _ in share]
            while not self._stopping.is_set():
                asked = list(zip(connections, turns, strict=False))
                for connection, (_, *request) in asked:
                    connection.request(*request)
                for connection, (check, *_) in asked:
                    response = connection.getresponse()
                    check(Reply(response.status, response.headers, response.read()))
                    assert not response.will_close, "a connection was not kept alive"
                    next(self._answers)
