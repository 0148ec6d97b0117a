"""Stored results: reading them, and turning them into other outputs."""

import gzip
import json
import sqlite3
import subprocess
import sys

import datasets
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnnrr
from gnnrr.writers.formats import WRITERS
from support import EXAMPLE, FAULTS, read_jsonl
from support.files import judgment_pdf
from support.results import HOSTILE, answered_result, made_result

STORED = ["a.jsonl", "a.parquet", "a.db"]


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "in.pdf").write_bytes(judgment_pdf())
    rows = [{"id": 7, "text": HOSTILE + " \ud800", "more": [1, None]}, {"sentences": [{"id": 1, "text": "Heard."}]}, {}]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return [tmp_path / "in.pdf", tmp_path / "in.jsonl", FAULTS / "law" / "17_footnotes.docx"]


@pytest.mark.parametrize("stored", STORED)
@pytest.mark.parametrize("options", [[], ["--scores"]])
def test_render_gives_the_bytes_that_label_gives(cli, label_cli, inputs, tmp_path, stored, options):
    assert label_cli(*inputs, "-o", tmp_path / stored, *options).status == 1
    for name in set(WRITERS) - {"sqlite"}:
        for roles in [[], ["--roles", "fac,RPC,STA"]][: 1 + (name != "label-studio")]:
            label_cli(*inputs, "-o", tmp_path / "labelled", "--format", name, *options, *roles)
            assert cli("render", tmp_path / stored, "-o", tmp_path / "rendered", "--format", name, *roles).status == 1
            assert (tmp_path / "rendered").read_bytes() == (tmp_path / "labelled").read_bytes(), name


def test_so_it_does_for_one_judgment_for_a_folder_and_from_standard_input(cli, label_cli, tmp_path):
    line = label_cli(EXAMPLE, "--format", "jsonl").out.encode()
    assert (
        cli("render", "-", "--format", "html", stdin=gzip.compress(line)).out == label_cli(EXAMPLE, "--format=html").out
    )
    cli("render", "-", "-o", f"{tmp_path}/a/", "--format", "docx", stdin=line)
    label_cli(EXAMPLE, "-o", f"{tmp_path}/b/", "--format", "docx")
    for name in ("index.csv", "judgment.txt.docx"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_neither_render_nor_search_imports_torch(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps(answered_result()))
    start = "import sys; sys.modules['torch'] = None; from gnnrr.cli.main import main; sys.exit(main())"
    for arguments in ("render a.jsonl -o a.db", "render a.db --format html", "search a.db notice"):
        subprocess.run([sys.executable, "-c", start, *arguments.split()], cwd=tmp_path, check=True, capture_output=True)


def test_a_bad_line_costs_only_itself_and_is_named(cli, tmp_path):
    good = answered_result()
    lines = [good, {"text": "Heard."}, good | {"format_version": 2}, good | {"sentences": [{}]}, good]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"torn')
    outcome = cli("render", tmp_path / "a.jsonl", "--format", "jsonl")
    assert (outcome.status, len(read_jsonl(outcome.out)), outcome.err.count("\n")) == (1, 2, 4)
    assert "line 3: it was written by a newer gnnrr" in outcome.err
    with pytest.raises(ValueError, match="line 2: it is not a result"):
        list(gnnrr.read_results(tmp_path / "a.jsonl"))
    assert "label it first" in cli("render", EXAMPLE).refusal()


def test_labels_of_the_users_own(cli, tmp_path):
    results = [made_result(("Heard.", "Mine")), made_result(("Gone.", "Yours"), id="b")]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))
    assert all(
        "Yours" in cli("render", tmp_path / "a.jsonl", "--format", name).out for name in ("html", "brief", "csv")
    )


def test_parquet_has_one_schema_that_other_programs_open(label_cli, inputs, tmp_path):
    label_cli(*inputs, "-o", tmp_path / "a.parquet")
    label_cli(tmp_path / "missing", "-o", tmp_path / "b.parquet")
    assert pyarrow.parquet.read_schema(tmp_path / "a.parquet") == pyarrow.parquet.read_schema(tmp_path / "b.parquet")
    rows = datasets.Dataset.from_parquet(str(tmp_path / "a.parquet"), cache_dir=str(tmp_path))
    assert rows.to_pandas()["id"].tolist()[:2] == ["in.pdf", "7"]
    assert rows[0]["sentences"][0]["page"] == 1


def test_a_store_replaces_a_judgment_and_its_words(cli, tmp_path):
    def add(*results):
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, results)))
        assert cli("render", tmp_path / "a.jsonl", "-o", tmp_path / "a.db").status == 0

    add(answered_result(), made_result(("Heard.", "NONE"), id="b", sha256="b"))
    add(made_result(("Withdrawn.", "RPC"), sha256="new"))
    assert [result["text"] for result in gnnrr.read_results(tmp_path / "a.db")] == ["Withdrawn.\n", "Heard.\n"]
    assert [bool(cli("search", tmp_path / "a.db", word).out) for word in ("notice", "withdrawn")] == [False, True]
    store = sqlite3.connect(tmp_path / "a.db")
    counts = [store.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("sentences", "citations")]
    assert counts == [2, 0]


def test_a_database_that_is_not_ours_is_left_alone(cli, label_cli, tmp_path):
    sqlite3.connect(tmp_path / "a.db").executescript("CREATE TABLE mine (x)")
    before = (tmp_path / "a.db").read_bytes()
    assert "gnnrr did not write" in label_cli(EXAMPLE, "-o", tmp_path / "a.db").refusal()
    assert "gnnrr did not write" in cli("search", tmp_path / "a.db", "x").refusal()
    assert (tmp_path / "a.db").read_bytes() == before


SENTENCE = st.tuples(st.integers(1, 12).map(lambda size: "word " * size + "."), st.sampled_from(["FAC", "RPC"]))


@given(st.lists(SENTENCE, min_size=1, max_size=12), st.integers(1, 20))
def test_chunks_cover_the_text_in_whole_sentences_of_one_role(sentences, most):
    result = made_result(*sentences)
    chunks, end = gnnrr.chunks(result, most), 0
    for chunk in chunks:
        assert end <= chunk["start"] and not result["text"][end : chunk["start"]].strip()
        assert chunk["text"] == result["text"][chunk["start"] : (end := chunk["end"])]
        assert len(chunk["text"].split()) <= most
    assert not result["text"][end:].strip()
    for row in result["sentences"]:
        holding = [chunk for chunk in chunks if chunk["start"] < row["end"] and row["start"] < chunk["end"]]
        assert {chunk["role"] for chunk in holding} == {row["role"]}
        assert len(holding) == 1 or len(row["text"].split()) > most
