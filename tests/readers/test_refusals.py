"""Each refusal is one line with the file, the cause and what to do."""

import json

import pytest

from gnnrr.readers.errors import MAX_BYTES
from support import read_jsonl
from support.files import Pdf, judgment_pdf, rezip, word_file

OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def word():
    return word_file(lambda document: document.add_paragraph("Heard."))


def many_pages():
    pdf = Pdf()
    for _ in range(2001):
        pdf.turn()
    return pdf.bytes()


def stamped_scan():
    pdf = Pdf()
    for page in range(1, 4):
        pdf.scan().put(
            f"This is a digitally signed order of the High Court, from its own server. Page {page} of 3", y=20
        ).turn()
    return pdf.bytes()


def nested_word():
    return rezip(
        word(),
        {"word/document.xml": lambda old: old.replace(b"<w:p>", b"<w:sdt>" * 5000 + b"</w:sdt>" * 5000 + b"<w:p>")},
    )


# name: content, code, advice
REFUSALS = {
    "missing.txt": (None, "not_found", "check the path"),
    "empty.txt": (b"", "empty", "empty"),
    "blank.txt": (b"\xef\xbb\xbf \r\n", "empty", "empty"),
    "empty.pdf": (b"", "empty", "empty"),
    "empty.csv": (b"id,text\n", "empty", "no rows"),
    "empty.json": (b"[]", "empty", "no rows"),
    "empty.html": (b"<html><script>x()</script></html>", "empty", "no text"),
    "empty.docx": (lambda: word_file(lambda _: None), "empty", "no text"),
    "blank.pdf": (lambda: Pdf().turn().bytes(), "empty", "no text"),
    "scanned.pdf": (lambda: Pdf().scan().bytes(), "scanned", "ocrmypdf"),
    "stamped scan.pdf": (stamped_scan, "scanned", "ocrmypdf"),
    "locked.pdf": (lambda: judgment_pdf(encrypt="secret"), "password", "save a copy without"),
    "locked.docx": (OFFICE + "EncryptedPackage".encode("utf-16-le"), "password", "save a copy without"),
    "cut.pdf": (lambda: judgment_pdf()[:-900], "cut_off", "download or copy it again"),
    "cut.docx": (lambda: word()[:-900], "cut_off", "download or copy it again"),
    "cut.parquet": (b"PAR1....", "damaged", "copy it again"),
    "login.pdf": (b"\n<!DOCTYPE html><html>Please log in</html>", "web_page", "download the PDF again"),
    "old.doc": (OFFICE, "old_doc", "save it as .docx"),
    "old.docx": (OFFICE, "old_doc", "save it as .docx"),
    "binary.txt": (bytes(range(256)) + bytes(100), "not_text", "save it as UTF-8"),
    "no mark.txt": ("The appeal is allowed.".encode("utf-16-le"), "not_text", "byte-order mark"),
    "broken.json": (b'[{"data":\n {"text": ', "bad_json", "line 2"),
    "columns.csv": (b"id,body\n1,Heard.\n", "no_text", "--text-column"),
    "twice.csv": (b"text,text\nHeard.,Heard.\n", "bad_csv", "rename one"),
    "spans.json": (
        json.dumps({"data": {"text": "A."}, "annotations": [{"result": [{"value": {"start": 0, "end": 9}}]}]}).encode(),
        "bad_annotation",
        "0 to 9",
    ),
    "pages.pdf": (many_pages, "too_large", "2,000"),
    "characters.txt": (lambda: b"a" * 5_000_001, "too_large", "5,000,000"),
    "characters.html": (lambda: b"<p>" + b"a" * 5_000_001, "too_large", "5,000,000"),
    "bytes.txt": (lambda: b"a" * (MAX_BYTES + 1), "too_large", "100 MB"),
    "bomb.docx": (
        lambda: rezip(word(), {"word/document.xml": lambda old: old + b" " * MAX_BYTES}),
        "too_large",
        "unpacks",
    ),
    "deep.docx": (nested_word, "damaged", "nests too deeply"),
    "deep.json": (b"[" * 100_000, "too_deep", "flatten"),
    "deep.jsonl": (b'{"text": "A.", "x": ' + b"[" * 200 + b"]" * 200 + b"}", "too_deep", "flatten"),
    "deep.html": (b"<div>" * 5000 + b"Heard.", "too_deep", "save the judgment as text"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal(cli, tmp_path, name):
    content, code, advice = REFUSALS[name]
    if content is not None:
        (tmp_path / name).write_bytes(content() if callable(content) else content)
    outcome = cli("label", tmp_path / name, "--format", "jsonl", "--model", "never-loaded")
    (result,) = read_jsonl(outcome.out)
    assert set(result) == {"format_version", "id", "source", "error"}
    assert result["error"]["code"] == code
    assert name in outcome.refusal()
    assert advice in outcome.refusal().partition(name)[2]
