"""Diffs that are like a real minute's, for any extract: a few dozen people, each at one spot."""

import itertools
import struct
from dataclasses import replace

import osmium

from support.histories import Object, diff, parts_of

CHANGESETS, MOVED_NODES, NEW_HOUSES, RETAGGED_WAYS, CHANGED_PLACES = 40, 30, 15, 15, 5
CHANGES = CHANGESETS * (MOVED_NODES + 5 * NEW_HOUSES + RETAGGED_WAYS + CHANGED_PLACES)
RUN = 300
HOUSE = [(0, 0), (0, 1e-4), (1e-4, 1e-4), (1e-4, 0)]


def _varint_at(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        if data[at] < 128:
            return value
        at, shift = at + 1, shift + 7


def _list_blobs(file):
    """The offset and the size of each. A header is a type and then the size of its blob."""
    while length := file.read(4):
        start, header = file.tell() - 4, file.read(*struct.unpack(">I", length))
        yield start, file.seek(_varint_at(header, 3 + header[1]), 1) - start


class Minutes:
    """Objects with neighbouring ids were mapped together, so a run of them stands for a spot."""

    def __init__(self, pbf, rng, spots):
        self._rng, self._runs = rng, {"n": [], "w": []}
        self._versions, self._ids = itertools.count(1000), itertools.count(1 << 45)
        with pbf.open("rb") as file:
            first, *blobs = _list_blobs(file)

            def read(blob):
                file.seek(blob[0])
                return file.read(blob[1])

            while min(map(len, self._runs.values())) < spots:
                self._take_run(read(first) + read(rng.choice(blobs)), spots)

    def _take_run(self, content, most):
        objects = iter(osmium.FileProcessor(osmium.io.FileBuffer(content, "pbf")))
        kind = next(objects).type_str()
        if kind == "r" or len(self._runs[kind]) == most:
            return
        skipped = self._rng.randrange(3 * RUN)
        run = [
            Object(kind, each.id, 0, dict(each.tags), parts_of(each))
            for each in itertools.islice(objects, skipped, skipped + RUN)
            if each.type_str() == kind
        ]
        if len(run) == RUN:
            self._runs[kind].append(run)

    def _house(self, lat, lon):
        corners = [
            Object("n", next(self._ids), 1, {}, (lat + y, lon + x), "create") for y, x in HOUSE
        ]
        tags = {"building": "yes", "addr:housenumber": str(self._rng.randrange(1, 200))}
        ring = tuple(node.id for node in [*corners, corners[0]])
        return [*corners, Object("w", next(self._ids), 1, tags, ring, "create")]

    def _changeset(self, version):
        rng = self._rng
        nodes = rng.sample(rng.choice(self._runs["n"]), MOVED_NODES + CHANGED_PLACES)
        for node in nodes[:MOVED_NODES]:
            moved = tuple(x + rng.uniform(-2e-5, 2e-5) for x in node.parts)
            yield replace(node, version=version, parts=moved)
        for node in nodes[MOVED_NODES:]:
            changed = replace(node, version=version, tags={"shop": "pet", "name": f"Pet {version}"})
            yield replace(changed, action="delete") if rng.random() < 0.3 else changed
        for node in nodes[:NEW_HOUSES]:
            yield from self._house(*node.parts)
        for way in rng.sample(rng.choice(self._runs["w"]), RETAGGED_WAYS):
            yield replace(way, version=version, tags=way.tags | {"check_date": str(version)})

    def next(self):
        version = next(self._versions)
        return diff([each for _ in range(CHANGESETS) for each in self._changeset(version)])
