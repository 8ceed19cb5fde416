"""Arithmetic on named columns: 100 * minutes / sum(minutes)."""

import ast
from collections.abc import Callable, Collection
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import UsageError, suggestion

LONGEST_FORMULA = 300


def _divided(above: Any, below: Any) -> Any:
    """A share of nothing is left empty."""
    below = pc.cast(below, pa.float64())
    return pc.divide(above, pc.if_else(pc.equal(below, 0), None, below))


_OPERATIONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: pc.add_checked,
    ast.Sub: pc.subtract_checked,
    ast.Mult: pc.multiply_checked,
    ast.Div: _divided,
}


def evaluate(
    formula: str, names: Collection[str], column: Callable[[str], pa.Array], rows: int
) -> pa.Array:
    """A formula's value in each row. `column` gives the values for one of the `names`.

    >>> evaluate("100 * n / sum(n)", ["n"], lambda name: pa.array([1, 3]), 2).to_pylist()
    [25.0, 75.0]
    """
    wrong = UsageError(f'"{formula}" is no formula; use names, numbers, + - * / ( ) and sum()')

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return pa.repeat(number, rows)
            case ast.Name(id=name) if name in names:
                return column(name)
            case ast.Name(id=name):
                raise UsageError(f'unknown name "{name}" in "{formula}". {suggestion(name, names)}')
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATIONS:
                return _OPERATIONS[type(operation)](value(left), value(right))
            case ast.Call(ast.Name(id="sum"), [argument], []):
                return pa.repeat(pc.sum(value(argument), min_count=0), rows)
        raise wrong

    # A column may have a name that is none in a formula: Morphems-gram.
    if formula in names:
        return column(formula)
    if len(formula) > LONGEST_FORMULA:
        raise UsageError(f"a formula may have {LONGEST_FORMULA} characters at most")
    try:
        return value(ast.parse(formula.strip(), mode="eval").body)
    except (SyntaxError, OverflowError, pa.ArrowException):
        raise wrong from None
