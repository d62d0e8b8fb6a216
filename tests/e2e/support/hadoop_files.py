"""Reads the files of a Hive table without Hive. Each reader gives the file's codec and its ids."""

import bz2
import gzip
import io
import struct
import zlib

import fastavro
import pyarrow
import pyarrow.orc
import pyarrow.parquet

ORC_CODECS = ["none", "deflate", "snappy", "lzo", "lz4", "zstd"]
SUFFIX_CODECS = {"": "none", "deflate": "deflate", "gz": "gzip", "bz2": "bzip2", "snappy": "snappy"}
CLASS_CODECS = {
    "DefaultCodec": "deflate",
    "DeflateCodec": "deflate",
    "GzipCodec": "gzip",
    "BZip2Codec": "bzip2",
    "SnappyCodec": "snappy",
}
SYNC_SIZE = 16


def _varint(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
    return value | byte << shift


def _int(stream):
    return struct.unpack(">i", stream.read(4))[0]


def _writable_int(stream):
    """Hadoop's own variable length, for a number that is not negative."""
    (first,) = struct.unpack("b", stream.read(1))
    return first if first >= 0 else int.from_bytes(stream.read(-112 - first))


def _sized(stream):
    return stream.read(_writable_int(stream))


def _unpack_snappy_blocks(content):
    """Hadoop's framing: a block's whole size, then its chunks, each with its packed size."""
    stream, plain = io.BytesIO(content), b""
    while stream.tell() < len(content):
        end = len(plain) + _int(stream)
        while len(plain) < end:
            chunk = stream.read(_int(stream))
            plain += pyarrow.decompress(chunk, _varint(io.BytesIO(chunk)), "snappy", asbytes=True)
    return plain


UNPACK = {
    "none": bytes,
    "deflate": zlib.decompress,
    "gzip": gzip.decompress,
    "bzip2": bz2.decompress,
    "snappy": _unpack_snappy_blocks,
}


def _ids(lines):
    return [int(line.split(b"\x01")[1]) for line in lines]


def _orc(_, content):
    # pyarrow reads LZO but has no name for it, so the codec comes from the postscript's field 2.
    postscript = io.BytesIO(content[-1 - content[-1] : -1])
    fields = {_varint(postscript) >> 3: _varint(postscript) for _ in range(2)}
    ids = pyarrow.orc.read_table(io.BytesIO(content))["id"].to_pylist()
    return ORC_CODECS[fields[2]], ids


def _parquet(_, content):
    file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
    group = file.metadata.row_group(0)
    (codec,) = {group.column(i).compression.lower() for i in range(group.num_columns)}
    return codec.replace("uncompressed", "none"), file.read()["id"].to_pylist()


def _avro(_, content):
    records = fastavro.reader(io.BytesIO(content))
    codec = {"null": "none", "zstandard": "zstd"}.get(records.codec, records.codec)
    return codec, [record["id"] for record in records]


def _sequencefile(_, content):
    stream = io.BytesIO(content)
    assert stream.read(4) == b"SEQ\x06"
    _sized(stream)
    assert _sized(stream) == b"org.apache.hadoop.io.Text"
    packed, in_blocks = stream.read(2)
    assert packed == in_blocks, "records packed one by one hardly shrink"
    codec = CLASS_CODECS[_sized(stream).decode().rpartition(".")[2]] if packed else "none"
    assert _int(stream) == 0
    sync, values = stream.read(SYNC_SIZE), b""

    while stream.tell() < len(content):
        if (size := _int(stream)) != -1:
            key_size = _int(stream)
            values += stream.read(size)[key_size:]
            continue
        assert stream.read(SYNC_SIZE) == sync
        if in_blocks:
            _writable_int(stream)
            # The keys' lengths, the keys, the values' lengths and the values.
            values += UNPACK[codec]([_sized(stream) for _ in range(4)][-1])

    texts, lines = io.BytesIO(values), []
    while texts.tell() < len(values):
        lines.append(_sized(texts))
    return codec, _ids(lines)


def _text(name, content):
    codec = SUFFIX_CODECS[name.partition(".")[2]]
    return codec, _ids(UNPACK[codec](content).splitlines())


READERS = {
    "orc": _orc,
    "parquet": _parquet,
    "avro": _avro,
    "sequencefile": _sequencefile,
    "text": _text,
}


def read(file_format, path, content):
    return READERS[file_format](path.rpartition("/")[2], content)
