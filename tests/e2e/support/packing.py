"""The ways in which people pack a file."""

import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "gzip_in_two_members": lambda data: gzip.compress(data[:40]) + gzip.compress(data[40:]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda data: pyarrow.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pyarrow.compress(data, "lz4", asbytes=True),
    "zip": lambda data: zipped({"table.txt": data}),
    "zip_with_clutter": lambda data: zipped(
        {"readme.txt": "Shops.\n", "shops/table.csv": data, "__MACOSX/shops/._table.csv": b"\0\5"}
    ),
}
