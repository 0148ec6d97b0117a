"""Check that a stored value is a whole result, by the types that define one."""

from typing import Any

import msgspec

from gnnrr.readers.errors import MAX_PAGES, InputError
from gnnrr.results.types import FAILURE_FIELDS, RESULT_VERSION, Result

NEWER = "it was written by a newer gnnrr; upgrade gnnrr to read it"
# What every release has written of a judgment. A later field may be missing.
_REQUIRED = set("id source sha256 model meta case text sentences segments entities footnotes warnings".split())
_SPANS = ("sentences", "segments", "entities", "holding", "order", "opinions", "brief", "precedents", "overruled")


def _not_whole(cause: object) -> InputError:
    return InputError("bad_row", f"it is not a whole result ({cause}); label its file again")


def _check_offsets(result: Any) -> None:
    size = len(result["text"])
    spans = [span for name in _SPANS for span in result.get(name, ())]
    if result.get("outcome"):
        spans.append(result["outcome"])
    if not all(0 <= span["start"] <= span["end"] <= size for span in spans):
        raise _not_whole("a span lies outside its text")
    pages = [item["page"] or 0 for item in (*result["sentences"], *result["footnotes"])]
    offsets = [*(result.get("page_starts") or ()), *(note["anchor"] or 0 for note in result["footnotes"])]
    if not all(0 <= page <= MAX_PAGES for page in pages) or not all(0 <= offset <= size for offset in offsets):
        raise _not_whole("a page or a footnote lies outside its text")
    if "kept" in result and len(result["kept"]["numbers"]) != len(result["sentences"]):
        raise _not_whole("`kept` does not count its sentences")


def checked_result(value: object) -> Result:
    """Return `value` unchanged, or raise an `InputError` that names the field at fault."""
    if not (isinstance(value, dict) and isinstance(value.get("format_version"), int) and "source" in value):
        raise InputError("bad_row", "it is not a result of gnnrr; give what `gnnrr label` wrote, or label it first")
    if value["format_version"] > RESULT_VERSION:
        raise InputError("bad_row", NEWER)
    if missing := (set(FAILURE_FIELDS) if "error" in value else _REQUIRED) - value.keys():
        raise _not_whole(f"it lacks `{min(missing)}`")
    try:
        msgspec.convert(value, Result)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise _not_whole(error) from None
    if "error" not in value:
        _check_offsets(value)
    return value  # type: ignore[return-value]
