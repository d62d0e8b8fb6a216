"""Writes OSM PBF files, including odd and broken ones that no ordinary tool would."""

import struct
import zlib
from dataclasses import dataclass, field
from itertools import pairwise

import pyarrow

SORTED = "Sort.Type_then_ID"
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


class Block:
    """A PrimitiveBlock. Each call of dense, plain or way adds one group. Offsets are in 1e-9°."""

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

    def way(self, way_id, node_ids, tags):
        message = number_field(1, way_id) + self._keys_and_values(tags)
        self._groups.append(bytes_field(3, message + self._repeated(8, _deltas(node_ids))))
        return self

    def encode(self, codec="zlib"):
        message = bytes_field(1, b"".join(bytes_field(1, s) for s in (b"", *self._strings)))
        message += b"".join(bytes_field(2, group) for group in self._groups)
        if (self._granularity, self._lat_offset, self._lon_offset) != (100, 0, 0):
            message += number_field(17, self._granularity)
            message += number_field(19, self._lat_offset) + number_field(20, self._lon_offset)
        return compressed("OSMData", message, codec)


def extract(nodes, *, dense=True, codec="zlib", per_block=NODES_PER_BLOCK, **block_options):
    """A whole file with these nodes, in this order."""
    blobs = [header(codec=codec)]
    for start in range(0, len(nodes), per_block):
        block = Block(**block_options)
        add_group = block.dense if dense else block.plain
        blobs.append(add_group(nodes[start : start + per_block]).encode(codec))
    return b"".join(blobs)
