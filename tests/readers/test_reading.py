"""Text, web pages, Word files and corpora, as people save them."""

import codecs
import csv
import datetime
import io
import json

import pyarrow
import pyarrow.parquet
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from gnnrr.readers import tables
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.inputs import read_path
from support import JUDGMENT, read_jsonl
from support.files import judgment_pdf, rezip, word_file

TEXTS = ["The “appellant’s” plea – a naïve one; it fails.\nCosts, £5.", 'He said, "no".']
ENCODINGS = {
    "utf-8": lambda text: text.encode(),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


@pytest.fixture
def read(tmp_path):
    def documents(name, content, **columns):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_path(tmp_path / name, InputOptions(**columns)))

    return documents


def sheet(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


ROWS = [["id", "text", "court"], ["a", TEXTS[0], "SC"], ["b", TEXTS[1], "HC"]]
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
LINES = [json.dumps(row, ensure_ascii=False) for row in OBJECTS]
CORPORA = {
    "clean.csv": sheet(ROWS),
    "semicolons.csv": sheet(ROWS, delimiter=";"),
    "tabs.tsv": sheet(ROWS, delimiter="\t"),
    "old mac.csv": sheet(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "header case.CSV": sheet([[" ID", "Text ", "court"], *ROWS[1:]]),
    "title and empty rows.csv": sheet([["Judgments, 2024", "", ""], [], ROWS[0], ["", "", ""], *ROWS[1:], [], [""]]),
    "separator line.csv": "sep=;\r\n" + sheet(ROWS, delimiter=";"),
    "spare columns.csv": sheet([[*row, "", ""] for row in ROWS]),
    "header again.csv": sheet([*ROWS[:2], ROWS[0], ROWS[2]]),
    "clean.jsonl": "\n".join(LINES),
    "blank lines.jsonl": "\r\n" + "\r\n\r\n".join(LINES) + "\r\n",
    "array.json": json.dumps(OBJECTS, indent=2, ensure_ascii=False),
    "lines.json": "\n".join(LINES),
    "array.jsonl": json.dumps(OBJECTS, indent=2, ensure_ascii=False),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_text_in_any_usual_encoding(read, encoding):
    assert read("a.txt", ENCODINGS[encoding](TEXTS[0]))[0].read().text == TEXTS[0]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", CORPORA)
def test_a_corpus_however_it_was_saved(read, name, encoding):
    documents = read(name, ENCODINGS[encoding](CORPORA[name]))
    assert [(d.id, d.read().text, d.meta) for d in documents] == [(i, t, {"court": c}) for i, t, c in ROWS[1:]]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_corpus_longer_than_the_sample_of_its_encoding(read, encoding, monkeypatch):
    for size in range(200, 212):
        monkeypatch.setattr(tables, "_SAMPLE", size)
        documents = read("a.csv", ENCODINGS[encoding](sheet([ROWS[0], *ROWS[1:] * 10])))
        assert [document.read().text for document in documents] == TEXTS * 10


def test_parquet_with_named_columns(read):
    buffer, day = io.BytesIO(), datetime.date(2024, 1, 2)
    table = pyarrow.table({"No": [7, 8], "Body": TEXTS, "day": [day, None], "fee": [float("nan"), 1.5]})
    pyarrow.parquet.write_table(table, buffer)
    documents = read("a.parquet", buffer.getvalue(), text="body", id="no")
    assert [(d.id, d.read().text) for d in documents] == [(7, TEXTS[0]), (8, TEXTS[1])]
    assert [d.meta for d in documents] == [{"day": "2024-01-02", "fee": None}, {"day": None, "fee": 1.5}]


def test_a_bad_row_costs_only_itself(label_cli, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"text": "Heard."}\n{"text": \n{"body": "x"}\n{"text": 3}\n{"text": null}\n{"text": "Done."}'
    )
    (tmp_path / "b.csv").write_text('id,text\n1,one, two\n2,"a"b\n3,\n4,Heard.\n')
    outcome = label_cli(tmp_path, "--format", "jsonl")
    codes = [result.get("error", {}).get("code") for result in read_jsonl(outcome.out)]
    assert codes == [None, "bad_json", "no_text", "no_text", "empty", None, "bad_csv", "bad_csv", "empty", None]
    assert outcome.status == 1
    assert "a.jsonl, line 2: broken JSON" in outcome.err
    assert "b.csv, row 2: it has 3 cells" in outcome.err


def test_label_studio_sentences_are_those_of_the_first_live_annotation(read):
    def annotation(*spans, **fields):
        return {
            "result": [{"id": f"r{a}", "value": {"start": a, "end": b, "labels": ["FAC"]}} for a, b in spans],
            **fields,
        }

    annotations = [annotation((0, 2), was_cancelled=True), annotation((4, 9.0), (0, 4)), annotation((0, 9))]
    tasks = [
        {"id": 5, "data": {"text": "One. Two."}, "meta": {"group": "Tax"}, "annotations": given}
        for given in (annotations, [annotation()], [])
    ]
    first, *others = read("tasks.json", json.dumps(tasks))
    assert [(s.id, s.start, s.end) for s in first.read().sentences] == [("r0", 0, 4), ("r4", 4, 9)]
    assert (first.id, first.meta) == (5, {"group": "Tax"})
    assert [document.read().sentences for document in others] == [None, None]
    assert first.sha256 != others[0].sha256


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16"])
def test_a_web_page(read, encoding):
    page = f"""<!DOCTYPE html><html><head><meta charset="{encoding}"><title>Site</title>
      <style>p {{}}</style></head><body>
      <header>Login</header><nav>Search</nav><script>track()</script><div style="display: none">Advert</div>
      <h1>Ram v. State</h1><ol start="4"><li><p>The <b>app</b>ellant’s
      plea &amp; <!-- note -->reply.</p></li><li>It reads:<blockquote>No suit<br>shall lie.</blockquote></li></ol>
      <table><tr><td>Fine</td><td>Rs. 5</td></tr></table><pre>A  B\nC</pre><footer>Copyright</footer></body></html>"""
    content = read("a.html", page.encode(encoding))[0].read()
    assert content.text == (
        "Ram v. State\n\n4. The appellant’s plea & reply.\n\n5. It reads:\n\n"
        "No suit\nshall lie.\n\nFine Rs. 5\n\nA  B\nC"
    )
    assert [content.text[a:b].strip() for a, b in content.block_quotes] == ["No suit\nshall lie."]


def test_a_web_page_with_hundreds_of_unclosed_tags_loses_nothing(read):
    assert read("a.htm", "<font><div>Heard. " * 400)[0].read().text.count("Heard.") == 400


def test_a_word_file_with_automatic_numbers_changes_a_table_and_a_footnote(read):
    w = nsdecls("w")

    def build(document):
        document.sections[0].header.paragraphs[0].text = "Running header"
        document.add_paragraph("Leave granted.", "List Number")
        second = document.add_paragraph("The Act", "List Number")._p
        second.append(parse_xml(f'<w:r {w}><w:footnoteReference w:id="2"/></w:r>'))
        second.append(parse_xml(f"<w:del {w}><w:r><w:delText> does not</w:delText></w:r></w:del>"))
        second.append(parse_xml(f'<w:ins {w}><w:r><w:t xml:space="preserve"> applies.</w:t></w:r></w:ins>'))
        document.add_table(1, 1).cell(0, 0).text = "In a table."
        document.add_paragraph("No suit shall lie.", "Quote")
        document.add_paragraph("Dismissed.", "List Number")

    link = '<Relationship Id="n" Target="footnotes.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"/>'
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Act 5 of 1908</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {w}>{note}</w:footnotes>"
    changes = {
        "word/footnotes.xml": lambda _: notes,
        "word/_rels/document.xml.rels": lambda old: old.replace(b"</Rel", link.encode() + b"</Rel"),
    }
    content = read("a.docx", rezip(word_file(build), changes))[0].read()
    assert (
        content.text == "1. Leave granted.\n\n2. The Act applies.\n\nIn a table.\n\nNo suit shall lie.\n\n3. Dismissed."
    )
    assert content.footnotes == [{"marker": "1", "text": "Act 5 of 1908", "page": None, "anchor": 29}]
    assert [content.text[a:b].strip() for a, b in content.block_quotes] == ["No suit shall lie."]


@pytest.mark.parametrize(
    ("content", "options", "count"),
    [
        (JUDGMENT.encode(), [], 1),
        (judgment_pdf(), [], 1),
        (word_file(lambda document: document.add_paragraph("The appellant was heard.")), [], 1),
        (b"<html><p>The appellant was heard.", [], 1),
        (CORPORA["clean.jsonl"].encode("utf-16"), [], 2),
        (CORPORA["array.json"].encode(), [], 2),
        (CORPORA["clean.csv"].encode(), ["--text-column", "text"], 2),
    ],
    ids=["text", "pdf", "docx", "html", "jsonl", "json", "csv"],
)
def test_standard_input_is_known_by_its_content(label_cli, content, options, count):
    results = read_jsonl(label_cli("-", "--format", "jsonl", *options, stdin=content).out)
    assert len(results) == count
    assert "appellant" in results[0]["text"]
    assert not set("{<") & set(results[0]["text"])
