"""Results as rows of Parquet: the schema, which is derived from `Result`, and the way there and back."""

import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import inspect

from gnnrr.readers.tables import Row
from gnnrr.results.types import FAILURE_FIELDS, Result

if TYPE_CHECKING:
    import pyarrow

PARQUET_VERSION = 1
VERSION_KEY = b"gnnrr_parquet_version"
_SURROGATE = re.compile("[\ud800-\udfff]")


def _without_none(kind: inspect.Type) -> inspect.Type:
    """Return X for `X | None`, since any cell may be null."""
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind


def _is_json(kind: inspect.Type) -> bool:
    """What has no fixed type is stored as JSON in a string."""
    return isinstance(kind.value_type if isinstance(kind, inspect.DictType) else kind, inspect.AnyType)


def _column_type(kind: inspect.Type) -> "pyarrow.DataType":
    import pyarrow

    match kind := _without_none(kind):
        case inspect.TypedDictType():
            return pyarrow.struct({field.name: _column_type(field.type) for field in kind.fields})
        case inspect.ListType():
            return pyarrow.list_(_column_type(kind.item_type))
        case inspect.DictType() if not _is_json(kind):
            return pyarrow.list_(pyarrow.struct({"role": pyarrow.string(), "score": pyarrow.float64()}))
        case inspect.IntType():
            return pyarrow.int32()
        case inspect.FloatType():
            return pyarrow.float64()
        case inspect.BoolType():
            return pyarrow.bool_()
    return pyarrow.string()


def _to_cell(value: Any, kind: inspect.Type) -> object:
    if _is_json(kind):
        return json.dumps(value)
    match kind := _without_none(kind):
        case inspect.TypedDictType() if value is not None:
            return {field.name: _to_cell(value[field.name], field.type) for field in kind.fields if field.name in value}
        case inspect.ListType() if value is not None:
            return [_to_cell(item, kind.item_type) for item in value]
        case inspect.DictType():
            return [{"role": role, "score": score} for role, score in value.items()]
    return value


def _from_cell(cell: Any, kind: inspect.Type) -> Any:
    if cell is None:
        return None
    if _is_json(kind):
        return json.loads(cell)
    match kind := _without_none(kind):
        case inspect.TypedDictType():
            # A null stands for a missing field, unless the field may be None.
            present = (field for field in kind.fields if field.name in cell)
            given = (field for field in present if cell[field.name] is not None or _may_be_none(field.type))
            return {field.name: _from_cell(cell[field.name], field.type) for field in given}
        case inspect.ListType():
            return [_from_cell(item, kind.item_type) for item in cell]
        case inspect.DictType():
            return {item["role"]: item["score"] for item in cell}
    return cell


def _may_be_none(kind: inspect.Type) -> bool:
    return isinstance(kind, inspect.UnionType)


def _in_declared_order(kind: inspect.Type) -> inspect.Type:
    """Put each struct's fields, which msgspec sorts, back in the order of their definition."""
    inner = _without_none(kind)
    if isinstance(inner, inspect.ListType):
        _in_declared_order(inner.item_type)
    elif isinstance(inner, inspect.TypedDictType):
        fields = {field.name: field for field in inner.fields}
        inner.fields = tuple(fields[name] for name in inner.cls.__annotations__)
        for field in inner.fields:
            _in_declared_order(field.type)
    return kind


@cache
def _row_type() -> inspect.Type:
    """Return the type of `Result`, but with `id` as a plain string, which is how other programs want it."""
    kind = _in_declared_order(inspect.type_info(Result))
    assert isinstance(kind, inspect.TypedDictType)
    next(field for field in kind.fields if field.name == "id").type = inspect.type_info(str | None)
    return kind


@cache
def schema() -> "pyarrow.Schema":
    """Return a column for each field of a result, and `extra`."""
    import pyarrow

    columns = [*_column_type(_row_type()), pyarrow.field("extra", pyarrow.string())]
    return pyarrow.schema(columns, {VERSION_KEY: str(PARQUET_VERSION)})


def _from_columns(row: Row) -> Row:
    return _from_cell({name: row[name] for name in FAILURE_FIELDS} if row["error"] else row, _row_type())


def to_row(result: Result) -> Row:
    """`extra` keeps whatever the columns would change, such as an id that is a number, so that nothing is lost."""
    import pyarrow

    name = result["id"] if isinstance(result["id"], str | None) else json.dumps(result["id"])
    cells = json.dumps(_to_cell(result | {"id": name}, _row_type()), ensure_ascii=False)
    cells = _SURROGATE.sub("\ufffd", cells)  # Arrow holds only true UTF-8
    (row,) = pyarrow.Table.from_pylist([json.loads(cells)], schema()).to_pylist()
    back = _from_columns(row)
    changed = {
        name: value for name, value in result.items() if name not in back or json.dumps(back[name]) != json.dumps(value)
    }
    if changed or list(back) != list(result):
        row["extra"] = json.dumps({"fields": list(result), "values": changed})
    return row


def from_row(row: Row) -> Result:
    fields: Any = _from_columns(row)
    if row["extra"]:
        extra = json.loads(row["extra"])
        fields = {name: (extra["values"] if name in extra["values"] else fields)[name] for name in extra["fields"]}
    return fields


def is_result_row(row: Row) -> bool:
    """Told by its columns, since other programs drop a file's metadata when they copy it."""
    return {*FAILURE_FIELDS, "sentences", "extra"} <= row.keys()
