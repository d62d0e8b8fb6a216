"""Writes OSM PBF files, including odd and broken ones that no ordinary tool would."""

import struct
import zlib
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import pyarrow

SORTED = "Sort.Type_then_ID"
LOCATIONS_ON_WAYS = "LocationsOnWays"
MEMBER_TYPES = ("node", "way", "relation")
REQUIRED_FEATURES = ("OsmSchema-V0.6", "DenseNodes")
NODES_PER_BLOCK = 500

# Each codec's field in the Blob message, and its compressor.
CODECS = {
    "raw": (1, bytes),
    "zlib": (3, zlib.compress),
    "lz4": (6, lambda data: pyarrow.compress(data, "lz4_raw", asbytes=True)),
    "zstd": (7, lambda data: pyarrow.compress(data, "zstd", asbytes=True)),
}


@dataclass
class Node:
    """`tags` is a dict, or a list of pairs where a key repeats. Text may be raw bytes."""

    id: int
    lat: float
    lon: float
    tags: dict | list = field(default_factory=lambda: {"amenity": "cafe"})
    version: int = 1


@dataclass
class Way:
    """`locations` are nodes, one for each reference, whose coordinates the way itself carries."""

    id: int
    refs: list
    tags: dict = field(default_factory=dict)
    version: int = 1
    locations: list = field(default_factory=list)


@dataclass
class Relation:
    """A member is (type, id, role)."""

    id: int
    members: list
    tags: dict
    version: int = 1


def unlocated(node_id):
    """What osmium writes on a way for a node that it did not find."""
    return Node(node_id, 214.7483647, 214.7483647, {})


def _varint(value):
    value &= (1 << 64) - 1
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*out, value])


def _zigzag(value):
    return value << 1 ^ value >> 63


def _deltas(values):
    return [_zigzag(after - before) for before, after in pairwise([0, *values])]


def _encoded(text):
    return text.encode() if isinstance(text, str) else text


def number_field(number, value):
    return _varint(number << 3) + _varint(value)


def bytes_field(number, content):
    content = _encoded(content)
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def frame(kind, blob):
    """Puts a Blob message behind its header."""
    blob_header = bytes_field(1, kind) + number_field(3, len(blob))
    return struct.pack(">I", len(blob_header)) + blob_header + blob


def compressed(kind, message, codec="zlib"):
    number, compress = CODECS[codec]
    return frame(kind, number_field(2, len(message)) + bytes_field(number, compress(message)))


def header(required=REQUIRED_FEATURES, optional=(), codec="zlib"):
    features = [bytes_field(4, name) for name in required]
    features += [bytes_field(5, name) for name in optional]
    return compressed("OSMHeader", b"".join(features), codec)


def dated(content, box=None, time=None, sequence=None, folder=None):
    """The file under another header. `box` is west, south, east and north."""
    fields = [bytes_field(4, name) for name in REQUIRED_FEATURES]
    if box:
        edges = zip((1, 4, 2, 3), box, strict=True)
        fields.append(
            bytes_field(1, b"".join(number_field(n, _zigzag(round(e * 1e9))) for n, e in edges))
        )
    fields += [number_field(n, value) for n, value in ((32, time), (33, sequence)) if value]
    fields += [bytes_field(34, folder)] if folder else []
    return compressed("OSMHeader", b"".join(fields)) + content.removeprefix(header())


class Block:
    """A PrimitiveBlock. Each call that takes objects adds one group. Offsets are in 1e-9°."""

    def __init__(self, granularity=100, lat_offset=0, lon_offset=0, metadata=True, packed=True):
        self._granularity = granularity
        self._lat_offset = lat_offset
        self._lon_offset = lon_offset
        self._metadata = metadata
        self._packed = packed
        self._strings = {}
        self._groups = []

    def _string_index(self, text):
        # Index 0 ends a dense node's tags, so even the empty string needs one of its own.
        return self._strings.setdefault(_encoded(text), len(self._strings) + 1)

    def _tag_indexes(self, tags):
        pairs = tags.items() if isinstance(tags, dict) else tags
        return [self._string_index(text) for pair in pairs for text in pair]

    def _repeated(self, number, values):
        if self._packed and values:
            return bytes_field(number, b"".join(map(_varint, values)))
        return b"".join(number_field(number, value) for value in values)

    def _keys_and_values(self, tags):
        indexes = self._tag_indexes(tags)
        return self._repeated(2, indexes[0::2]) + self._repeated(3, indexes[1::2])

    def _stored_lat(self, node):
        return round((node.lat * 1e9 - self._lat_offset) / self._granularity)

    def _stored_lon(self, node):
        return round((node.lon * 1e9 - self._lon_offset) / self._granularity)

    def dense(self, nodes, keys_vals=None):
        """`keys_vals` replaces the column that the nodes' tags would give."""
        if keys_vals is None:
            keys_vals = [i for node in nodes for i in (*self._tag_indexes(node.tags), 0)]
        message = self._repeated(1, _deltas(node.id for node in nodes))
        if self._metadata:
            message += bytes_field(5, self._repeated(1, [node.version for node in nodes]))
        message += self._repeated(8, _deltas(map(self._stored_lat, nodes)))
        message += self._repeated(9, _deltas(map(self._stored_lon, nodes)))
        message += self._repeated(10, keys_vals)
        self._groups.append(bytes_field(2, message))
        return self

    def _plain_node(self, node):
        message = number_field(1, _zigzag(node.id)) + self._keys_and_values(node.tags)
        if self._metadata:
            message += bytes_field(4, number_field(1, node.version))
        message += number_field(8, _zigzag(self._stored_lat(node)))
        return message + number_field(9, _zigzag(self._stored_lon(node)))

    def plain(self, nodes):
        self._groups.append(b"".join(bytes_field(1, self._plain_node(node)) for node in nodes))
        return self

    def _identity(self, item):
        message = number_field(1, item.id) + self._keys_and_values(item.tags)
        return message + (bytes_field(4, number_field(1, item.version)) if self._metadata else b"")

    def _way(self, way):
        message = self._identity(way) + self._repeated(8, _deltas(way.refs))
        message += self._repeated(9, _deltas(map(self._stored_lat, way.locations)))
        return message + self._repeated(10, _deltas(map(self._stored_lon, way.locations)))

    def ways(self, ways):
        self._groups.append(b"".join(bytes_field(3, self._way(way)) for way in ways))
        return self

    def way(self, way_id, node_ids, tags):
        return self.ways([Way(way_id, node_ids, tags)])

    def _relation(self, relation):
        members = relation.members
        message = self._identity(relation)
        message += self._repeated(8, [self._string_index(role) for _, _, role in members])
        message += self._repeated(9, _deltas(member_id for _, member_id, _ in members))
        return message + self._repeated(10, [MEMBER_TYPES.index(kind) for kind, _, _ in members])

    def relations(self, relations):
        self._groups.append(b"".join(bytes_field(4, self._relation(each)) for each in relations))
        return self

    def encode(self, codec="zlib"):
        message = bytes_field(1, b"".join(bytes_field(1, s) for s in (b"", *self._strings)))
        message += b"".join(bytes_field(2, group) for group in self._groups)
        if (self._granularity, self._lat_offset, self._lon_offset) != (100, 0, 0):
            message += number_field(17, self._granularity)
            message += number_field(19, self._lat_offset) + number_field(20, self._lon_offset)
        return compressed("OSMData", message, codec)


def extract(
    objects, *, dense=True, codec="zlib", per_block=NODES_PER_BLOCK, features=(), **block_options
):
    """A whole file with these nodes, ways and relations, in this order."""
    adders = {
        Node: Block.dense if dense else Block.plain,
        Way: Block.ways,
        Relation: Block.relations,
    }
    blobs = [header(optional=features, codec=codec)]
    for kind, neighbours in groupby(objects, type):
        run = list(neighbours)
        for start in range(0, len(run), per_block):
            block = adders[kind](Block(**block_options), run[start : start + per_block])
            blobs.append(block.encode(codec))
    return b"".join(blobs)
