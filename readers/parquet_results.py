"""Results as rows of Parquet: the fixed schema, and the way there and back."""

import json
import re
from functools import cache
from typing import Any

from gnnrr.results.types import Result

PARQUET_VERSION = 1
VERSION_KEY = b"gnnrr_parquet_version"
_SURROGATE = re.compile("[\ud800-\udfff]")


@cache
def schema() -> Any:
    """Its columns stand in the order of a result's fields. What has no fixed type is JSON in a string."""
    import pyarrow as pa

    text, whole, number = pa.string(), pa.int32(), pa.float64()
    span = {"start": whole, "end": whole}
    problem = pa.struct({"code": text, "message": text})

    def rows(**fields: Any) -> Any:
        return pa.list_(pa.struct(fields))

    columns = {
        "format_version": whole,
        **dict.fromkeys(["id", "source", "sha256", "model", "software", "meta"], text),
        "case": pa.struct(
            dict.fromkeys(["title", "court", "date", "citation", "number"], text) | {"judges": pa.list_(text)}
        ),
        "outcome": pa.struct({"label": text, "confidence": number, **span}),
        "holding": rows(**span, confidence=number),
        "precedents": rows(name=text, citations=pa.list_(text), key=text, treatment=text, confidence=number, **span),
        "text": text,
        "sentences": rows(
            id=text,
            **span,
            text=text,
            role=text,
            confidence=number,
            page=whole,
            paragraph=text,
            quoted=pa.bool_(),
            scores=rows(role=text, score=number),
        ),
        "segments": rows(**span, role=text),
        "entities": rows(**span, text=text, type=text, keys=pa.list_(text)),
        "page_starts": pa.list_(whole),
        "footnotes": rows(marker=text, text=text, page=whole, anchor=whole),
        "warnings": pa.list_(problem),
        "error": problem,
        "extra": text,
    }
    return pa.schema(columns, {VERSION_KEY: str(PARQUET_VERSION)})


def _sentence_row(row: dict[str, Any]) -> dict[str, Any]:
    scores = [{"role": role, "score": score} for role, score in row["scores"].items()] if "scores" in row else None
    return row | {"id": json.dumps(row["id"]) if "id" in row else None, "scores": scores}


def _sentence(row: dict[str, Any]) -> dict[str, Any]:
    row = dict(row)
    name, scores = row.pop("id"), row.pop("scores")
    row = row if name is None else {"id": json.loads(name)} | row
    return row if scores is None else row | {"scores": {item["role"]: item["score"] for item in scores}}


def _from_columns(row: dict[str, Any]) -> dict[str, Any]:
    if row["error"]:
        return {name: row[name] for name in ("format_version", "id", "source", "error")}
    fields = {name: row[name] for name in schema().names if name not in ("error", "extra")}
    return fields | {"meta": json.loads(row["meta"]), "sentences": list(map(_sentence, row["sentences"]))}


def to_row(result: Result) -> dict[str, Any]:
    """`extra` keeps whatever the columns would change, such as an id that is a number, so that nothing is lost."""
    import pyarrow as pa

    given: dict[str, Any] = dict(result)
    row = json.loads(_SURROGATE.sub("\ufffd", json.dumps(given, ensure_ascii=False)))  # Arrow holds only true UTF-8
    if not isinstance(row["id"], str | None):
        row["id"] = json.dumps(row["id"])
    if "error" not in row:
        row |= {"meta": json.dumps(given["meta"]), "sentences": list(map(_sentence_row, row["sentences"]))}
    (row,) = pa.Table.from_pylist([row], schema()).to_pylist()
    back = _from_columns(row)
    changed = {
        name: value for name, value in given.items() if name not in back or json.dumps(back[name]) != json.dumps(value)
    }
    return row | {
        "extra": json.dumps({"fields": list(given), "values": changed})
        if changed or list(back) != list(given)
        else None
    }


def from_row(row: dict[str, Any]) -> Result:
    fields: Any = _from_columns(row)
    if row["extra"]:
        extra = json.loads(row["extra"])
        fields = {name: (extra["values"] if name in extra["values"] else fields)[name] for name in extra["fields"]}
    return fields


def is_result_row(row: dict[str, Any]) -> bool:
    """Told by its columns, since other programs drop a file's metadata when they copy it."""
    return "format_version" in row and set(schema().names) <= row.keys()
