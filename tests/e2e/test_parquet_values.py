"""The Parquet reader's values, beside pyarrow's."""

import datetime
import decimal
import json
import math
import uuid

import numpy
import pyarrow
import pyarrow.parquet
import pytest
from pyarrow import types

from support import lake_files
from support.paths import SANITIZED_BINARY, SHARED
from support.program import Program

PRINTER = Program(SANITIZED_BINARY.parent / "tests/unit/print_parquet")
TEST_FILES = sorted((SHARED / "data/parquet").glob("*.parquet"))


def as_text(content):
    """Bytes that are no clean text are written in hexadecimal."""
    try:
        return content.hex() if b"\0" in content else content.decode()
    except UnicodeDecodeError:
        return content.hex()


def assert_same_time(text, scalar):
    if types.is_timestamp(scalar.type):
        unit = scalar.type.unit
        assert numpy.datetime64(text.removesuffix("Z"), unit).astype("int64") == scalar.value
        assert text.endswith("Z") == bool(scalar.type.tz)
    else:
        kind = datetime.date if types.is_date(scalar.type) else datetime.time
        assert kind.fromisoformat(text) == scalar.as_py()


def assert_same_single(ours, scalar):
    kind, theirs = scalar.type, scalar.as_py() if not types.is_temporal(scalar.type) else None
    if types.is_temporal(kind):
        assert_same_time(ours, scalar)
    elif types.is_floating(kind):
        number = kind.to_pandas_dtype()(float(ours))
        assert number == theirs or (math.isnan(number) and math.isnan(theirs))
    elif types.is_boolean(kind):
        assert ours in (theirs, str(theirs).lower())
    elif isinstance(theirs, int | decimal.Decimal):
        assert decimal.Decimal(ours) == theirs
    elif isinstance(theirs, bytes):
        assert ours in (theirs.hex(), as_text(theirs))
    else:
        assert ours == (str(theirs) if isinstance(theirs, uuid.UUID) else theirs)


def assert_same(ours, scalar):
    """Numbers are in `ours` as their texts, and a struct there has no null members."""
    kind = scalar.type
    if not scalar.is_valid:
        assert ours is None
    elif types.is_map(kind):
        pairs = zip(ours.items(), scalar.values, strict=True)
        for (key, value), entry in pairs:
            assert_same(key, entry[0])
            assert_same(value, entry[1])
    elif types.is_list(kind) or types.is_large_list(kind):
        for item, theirs in zip(ours, scalar, strict=True):
            assert_same(item, theirs)
    elif types.is_struct(kind):
        assert set(ours) == {name for name, member in scalar.items() if member.is_valid}
        for name, member in scalar.items():
            assert_same(ours.get(name), member)
    else:
        assert_same_single(ours, scalar)


def assert_read_as_by_pyarrow(path):
    result = PRINTER.run(path)
    assert result.returncode == 0, result.stderr
    rows = [json.loads(line) for line in result.stdout.split("\n")[:-1]]
    # In nanoseconds, some of these times would overflow.
    table = pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit="us").read()
    assert len(rows) == table.num_rows
    if path.stem == "int96_from_spark":
        # pyarrow overflows on the last one even so. This is the time that Spark was given.
        assert rows.pop() == ["290000-12-30T23:00:00"]
        table = table.slice(0, len(rows))
    for number, column in enumerate(table.columns):
        for row, scalar in zip(rows, column, strict=True):
            ours = row[number]
            if ours and types.is_nested(column.type):
                ours = json.loads(ours, parse_float=str, parse_int=str)
            assert_same(ours, scalar)


@pytest.mark.parametrize("path", TEST_FILES, ids=lambda path: path.stem)
def test_each_of_the_formats_own_files_gives_pyarrows_values(path):
    assert_read_as_by_pyarrow(path)


def test_any_nesting_encoding_codec_and_page_version_gives_pyarrows_values(rng, write_file, sized):
    for _ in range(sized(plain=40, slow=150, exhaustive=3000)):
        assert_read_as_by_pyarrow(write_file(lake_files.random_file(rng), "random.parquet"))


def test_numbers_have_their_shortest_digits(rng, write_file):
    numbers = [round(rng.uniform(-1000, 1000), rng.randrange(1, 17)) for _ in range(5000)]
    numbers += [0.1, 0.3, 2.0**-10, 0.1 + 0.2, 123456789.125]
    result = PRINTER.run(write_file(lake_files.written({"x": numbers}), "numbers.parquet"))
    printed = [json.loads(line)[0] for line in result.stdout.splitlines()]
    assert printed == [repr(number).removesuffix(".0") for number in numbers]
