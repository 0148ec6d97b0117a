"""Label what a visitor to the demo gives, within its limits, and say what went wrong in a visitor's words."""

import base64
import io
import re
from collections.abc import Mapping
from dataclasses import replace

from gnnrr.readers.corpora import InputOptions, row_document
from gnnrr.readers.document import Document, unreadable
from gnnrr.readers.errors import InputError
from gnnrr.readers.names import holds_many, suffix_of
from gnnrr.readers.streams import Origin, read_stream
from gnnrr.results.types import Problem, Result
from gnnrr.runtime.labeller import Labeller

MAX_UPLOAD_MB = 20
MAX_CHARACTERS = 400_000
MAX_SCANNED_PAGES = 50

_FOR_PROGRAMMERS = re.compile(r"`|--|JSONL|extension|check the path")
_NO_SCANS = "this demo cannot read scanned pages, so give a copy whose text can be selected"
_ADVICE = {
    "scanned": _NO_SCANS,
    "unreadable_pages": _NO_SCANS,
    "password": "save a copy without one, and give that",
    "too_large": "give a part of it",
}
_ONE_ONLY = InputError("unsupported", "it is a table or an archive, and the demo takes one judgment at a time")


def _reworded(problem: Problem) -> Problem:
    cause, _, advice = problem["message"].rpartition("; ")
    if not (cause and _FOR_PROGRAMMERS.search(advice)):
        return problem
    advice = _ADVICE.get(problem["code"], "try another copy of the judgment")
    return {"code": problem["code"], "message": f"{cause}; {advice}"}


def _refusal(code: str, message: str) -> Result:
    return {"error": {"code": code, "message": message}}


class Visitors:
    def __init__(self, labeller: Labeller) -> None:
        self.labeller = labeller

    def _label(self, document: Document) -> Result:
        try:
            content = document.read()
            if len(content.text) > MAX_CHARACTERS:
                limit = f"it is over this demo's limit of {MAX_CHARACTERS:,} characters; give a part of it"
                raise InputError("too_large", limit)
            result = self.labeller.label(replace(document, read=content.itself))
        except Exception as error:
            result = document.failure(error)
        if "error" in result:
            return result | {"error": _reworded(result["error"])}
        return result | {"warnings": list(map(_reworded, result["warnings"]))}

    def label_text(self, text: str | None) -> Result:
        if not text or text.isspace():
            return _refusal("nothing", "Drop a file, or paste a judgment first")
        return self._label(row_document(text, InputOptions(), default_id="judgment"))

    def label_upload(self, upload: Mapping) -> Result:
        """`upload` is what `assets/upload.js` sends."""
        name, content = str(upload["name"])[:255], upload["content"]
        if upload["count"] > 1:
            return _refusal("several", f"You gave {upload['count']} files. Give one judgment at a time")
        if max(upload["size"], len(content or "") * 3 // 4 - 2) > MAX_UPLOAD_MB * 2**20:
            return _refusal("too_large", f"{name}: it is over this demo's limit of {MAX_UPLOAD_MB} MB")
        if content is None:
            return _refusal("unreadable", f"{name}: your browser could not read it; is it a folder?")
        options = InputOptions(ocr=self.labeller.ocr, most_scanned=MAX_SCANNED_PAGES)
        stream = io.BytesIO(base64.b64decode(content) if upload["size"] else b"")
        document = None if holds_many(name) else next(read_stream(stream, Origin(name, name, suffix_of(name)), options))
        return self._label(document if document and not document.packed else unreadable(name, name, _ONE_ONLY))
