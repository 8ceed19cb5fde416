"""The conversions through buffers give what pyarrow's own give."""

import numpy as np
import pyarrow as pa
import pytest

from ordcorpus.util.arrays import as_arrow, as_column, as_numpy, flat, from_rows, scalar, strings


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "int64", "float64", "U2"])
@pytest.mark.parametrize("rows", [slice(0), slice(None), slice(3, 14), slice(None, None, -2)])
def test_arrays_there_and_back(dtype, rows):
    random = np.random.default_rng(0)
    whole, mask = random.integers(3, size=21).astype(dtype), random.random(21) < 0.3
    assert as_arrow(whole[rows]).equals(pa.array(whole[rows]))
    assert as_arrow(whole[rows], mask[rows]).equals(pa.array(whole[rows], mask=mask[rows]))
    for column in (pa.array(whole)[rows], pa.array(whole, mask=mask)[rows]):
        expected = column.to_numpy(zero_copy_only=False)
        np.testing.assert_array_equal(as_numpy(column), expected, strict=True)
        assert as_numpy(column).flags.writeable == expected.flags.writeable


@pytest.mark.parametrize(
    "values", [[], [""], ["ёж", "", "𠮷\0"], ["a", None, ""], [None], ["a"] * 2000]
)
def test_text(values):
    assert strings(values).equals(pa.array(values, pa.string()))


@pytest.mark.parametrize("value", ["", "ёж", 0, False, -1, np.int32(-1)])
def test_scalars(value):
    assert scalar(value).equals(pa.scalar(value))


@pytest.mark.parametrize("kind", [pa.int64(), pa.float64(), pa.int8()])
@pytest.mark.parametrize("values", [[], [None], [0, None, -3], [np.int64(7)], [1, None] * 1000])
def test_python_numbers(kind, values):
    assert as_column(values, kind).equals(pa.array(values, kind))


@pytest.mark.parametrize("rows", [[], [("ёж", 2**62 + 1, 0.1), (None, None, None)]])
def test_rows(rows):
    schema = pa.schema({"word": pa.string(), "count": pa.int64(), "score": pa.float64()})
    named = [dict(zip(schema.names, row, strict=True)) for row in rows]
    assert from_rows(rows, schema).equals(pa.Table.from_pylist(named, schema))


def test_a_column_without_chunks():
    assert flat(pa.chunked_array([], pa.string())).equals(pa.array([], pa.string()))
    numbers = as_numpy(pa.chunked_array([], pa.int32()))
    np.testing.assert_array_equal(numbers, np.empty(0, np.int32), strict=True)
