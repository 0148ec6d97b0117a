"""Word files and web pages are read as they are shown, and bytes in the encoding that is declared or named."""

import json

import pytest

from gnnrr.readers.errors import InputError
from gnnrr.readers.formats import read_content
from support import read_jsonl, write_corpus
from support.files import rezip, word_file

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
BLANK = word_file(lambda document: None)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(body, levels=""):
    numbering = f'<w:abstractNum w:abstractNumId="1">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    parts = {
        "word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>",
        "word/numbering.xml": f"<w:numbering {W}>{numbering}</w:numbering>",
    }
    return rezip(BLANK, {name: lambda _, xml=xml: xml for name, xml in parts.items()})


RAISED = '<w:vertAlign w:val="superscript"/>'
CHOICE = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="allowed"/><w:listEntry w:val="dismissed"/></w:ddList>'


@pytest.mark.parametrize(
    ("runs", "markup", "text"),
    [
        (run("is ") + run("upheld ", "<w:strike/>") + run("quashed"), "is <s>upheld</s> quashed", "is quashed"),
        (run("is ") + run("x ", "<w:dstrike/>") + run("so"), 'is <b class="c1">x</b> so', "is so"),
        (run("is so", '<w:strike w:val="0"/><w:u w:val="single"/>'), "<u>is</u> <mark>so</mark>", "is so"),
        (
            run("Section 30") + run("1", RAISED) + run("2", RAISED) + run(" IPC"),
            "Section 30<sup>[12]</sup> IPC",
            "Section 30 IPC",
        ),
        (run("Section 30² IPC"), 'Section 30<span class="c2">2</span> IPC', "Section 30 IPC"),
        (run("the 1") + run("st", RAISED) + run(" day"), "the 1<sup>st</sup> day", "the 1st day"),
        (run("40 m") + run("2", RAISED), "40 m<sup>2</sup>", "40 m²"),
        (run("2", RAISED) + run("2001 SCC"), "<sup>2</sup>2001 SCC", "2 2001 SCC"),
        (
            run("the appeal is ") + f"<w:r><w:fldChar><w:ffData>{CHOICE}</w:ffData></w:fldChar></w:r>",
            "the appeal is <select><option>allowed<option selected>dismissed</select>",
            "the appeal is dismissed",
        ),
        (
            run("saw ") + run("Orvila", '<w:highlight w:val="black"/>') + run(" go"),
            'saw <span style="background:black">Orvila</span> go',
            "saw go",
        ),
    ],
)
def test_word_and_html_show_the_same(runs, markup, text):
    sheet = "<style>.c1{text-decoration:line-through} p, .c2 {vertical-align: super}</style>"
    for data, suffix in ((word(f"<w:p>{runs}</w:p>"), ".docx"), (f"{sheet}<p>{markup}</p>".encode(), ".html")):
        content = read_content(data, suffix)
        assert (content.text, bool(content.warnings)) == (text, "Orvila" in markup)


def level(depth, start=1, style="decimal", more=""):
    text = ".".join(f"%{own + 1}" for own in range(depth + 1))
    settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/>{more}'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


@pytest.mark.parametrize(
    ("levels", "depths", "numbers"),
    [
        (level(0, 7) + level(1), (1, 1, 0, 1), "7.1 7.2 8 8.1"),
        (level(0) + level(1, more='<w:lvlRestart w:val="0"/>'), (0, 1, 0, 1), "1 1.1 2 2.2"),
        (level(0) + level(1) + level(2, more='<w:lvlRestart w:val="1"/>'), (2, 1, 2, 0, 2), "1.1.1 1.2 1.2.2 2 2.1.1"),
        (level(0, 4, "upperRoman") + level(1, more="<w:isLgl/>"), (0, 1), "IV 4.1"),
    ],
)
def test_words_numbers(levels, depths, numbers):
    properties = '<w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    body = "".join(f"<w:p>{properties.format(depth)}{run('x')}</w:p>" for depth in depths)
    assert read_content(word(body, levels), ".docx").text.split()[::2] == numbers.split()


@pytest.mark.parametrize(
    "indent", ['w:left="720" w:right="720"', 'w:start="720" w:end="720"', 'w:start="36pt" w:end="1cm"']
)
def test_strict_and_macro_enabled_files_and_their_indents(indent):
    plain = word(f"<w:p>{run('It was held:')}</w:p><w:p><w:pPr><w:ind {indent}/></w:pPr>{run('No.')}</w:p>")
    usual, strict = (
        b"schemas.openxmlformats.org/wordprocessingml/2006/main",
        b"purl.oclc.org/ooxml/wordprocessingml/main",
    )
    changed = {
        "word/document.xml": lambda xml: xml.replace(usual, strict),
        "[Content_Types].xml": lambda xml: xml.replace(b"document.main", b"macroEnabled.main"),
    }
    content = read_content(rezip(plain, changed), ".docm")
    assert (content.text, content.block_quotes) == ("It was held:\n\nNo.", [(12, 17)])


SAID = "The court said “no” to the café."


@pytest.mark.parametrize(
    ("declared", "encoding"), [("macintosh", "mac-roman"), ("iso-8859-1", "cp1252"), ("iso-8859-1", "utf-16")]
)
def test_a_mark_or_a_declaration_is_honoured(declared, encoding):
    assert read_content(f'<meta charset="{declared}"><p>{SAID}'.encode(encoding), ".html").text == SAID


def test_other_text_is_refused_at_its_first_bad_byte():
    with pytest.raises(InputError, match=r"byte 0x93 at line 2, column 16 .* --encoding"):
        read_content(f"Heard.\r\n{SAID}".encode("cp1252"), ".txt")


@pytest.mark.parametrize(
    ("name", "rows"),
    [("a.jsonl", '{"text": "One."}\n{"text": "%s"}\n{"text": "Two."}'), ("a.csv", "text\nOne.\n%s\nTwo.")],
)
def test_a_bad_byte_costs_only_its_row_and_encoding_reads_it(label_cli, tmp_path, name, rows):
    (tmp_path / name).write_bytes((rows % SAID).encode("cp1252"))
    results = read_jsonl(label_cli(tmp_path / name, "--format", "jsonl").out)
    assert [result.get("text") or result["error"]["code"] for result in results] == ["One.", "bad_encoding", "Two."]
    assert read_jsonl(label_cli(tmp_path / name, "--format", "jsonl", "--encoding", "cp1252").out)[1]["text"] == SAID
    assert label_cli(tmp_path / name, "--encoding", "rot13").status == 2


def test_resume_reads_again_only_what_the_encoding_bears_on(label_cli, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.txt").write_bytes(SAID.encode())
    (folder / "b.txt").write_bytes(SAID.encode("mac-roman"))
    for options in ([], ["--encoding", "cp1252"], ["--encoding", "mac-roman"]):
        label_cli(folder, "-o", tmp_path / "out.jsonl", "--resume", *options)
    assert [result["text"] for result in read_jsonl((tmp_path / "out.jsonl").read_text())] == [SAID, SAID]


def test_labelled_files_take_the_encoding_too(cli, tmp_path):
    gold = write_corpus(tmp_path / "gold.jsonl")
    gold.write_bytes(gold.read_text().replace("appeal", "café").encode("cp1252"))
    for command in (
        ["evaluate", gold, "--predictions", gold],
        ["export", "dataset", tmp_path / "set", "--train-file", gold],
    ):
        assert "--encoding" in cli(*command).refusal()
        assert cli(*command, "--encoding", "cp1252").status == 0


KANOON = {
    "tid": 7,
    "title": "<b>Orvale</b> Mills vs Tessik Traders on 9 May, 2023",
    "docsource": "Uttara High Court",
    "publishdate": "2023-05-09",
    "doc": '<div><p>1. We have heard <a href="/doc/1/">counsel</a> &amp; read the record.</p></div>',
}


@pytest.mark.parametrize(("name", "indent"), [("a.json", 2), ("a.jsonl", None)])
def test_indian_kanoons_files_need_no_options(label, tmp_path, name, indent):
    (tmp_path / name).write_text(json.dumps(KANOON, indent=indent))
    (result,) = label(tmp_path / name)
    assert (result["id"], result["text"]) == (7, "1. We have heard counsel & read the record.")
    assert (result["case"]["title"], result["case"]["date"]) == ("Orvale Mills v. Tessik Traders", "2023-05-09")
    assert result["meta"]["docsource"] == "Uttara High Court"


def test_html_in_a_column_is_html_but_a_quoted_tag_is_text(label):
    assert label({"text": "<p>Heard.</p><p>Dismissed.</p>"})["text"] == "Heard.\n\nDismissed."
    assert label({"text": "The page had <b>x</b> & y < z."})["text"] == "The page had <b>x</b> & y < z."
