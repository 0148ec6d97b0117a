"""No command loses, overwrites or exposes a user's work."""

import json
import os
import re
import shutil
import sqlite3
import stat
import threading
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import gnnrr
from gnnrr.runtime.labeller import Labeller
from support import read_jsonl
from support.results import answered_result

FILES = ["a.jsonl", "a.csv", "a.html", "a.md", "a.json", "a.txt", "a.docx", "a.parquet"]
COLLECTIONS = ["a.jsonl", "a.csv", "a.db", "a/"]


@pytest.fixture(autouse=True)
def cases(tmp_path, monkeypatch):
    """Two judgments with one name, each with a word of its own."""
    monkeypatch.chdir(tmp_path)
    for year, word in (("2023", "zorvale"), ("2024", "quillon")):
        Path(year).mkdir()
        Path(year, "1.txt").write_text(f"The {word} mill was shut. We have heard them. The appeal is dismissed.")


def every_byte(path):
    """Of an output and of all that is hidden beside it, unpacked."""
    path = Path(path)
    files = list(path.iterdir()) if path.is_dir() else [path, *path.parent.glob(f".{path.name}*")]
    data = b"".join(file.read_bytes() for file in files)
    for file in files:
        if file.suffix in (".db", ".parquet"):
            data += json.dumps(list(gnnrr.read_results(file))).encode()
        if file.suffix == ".docx":
            data += zipfile.ZipFile(file).read("word/document.xml")
    return data.lower()


def store_results(cli, output, *results, options=()):
    Path("in.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))
    return cli("render", "in.jsonl", "-o", output, *options)


def sql(statement, store="a.db"):
    with closing(sqlite3.connect(store)) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def no_work(monkeypatch):
    return lambda: monkeypatch.setattr(Labeller, "label", lambda *_: pytest.fail("work started"))


@pytest.mark.parametrize("output", FILES)
@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_a_changed_file_is_refused_before_work_starts(label_cli, monkeypatch, output, resume):
    label_cli("2023", "2024", "-o", output)
    Path(output).write_bytes(changed := Path(output).read_bytes() + b"my note\n")
    Path(output).chmod(0o640)
    with monkeypatch.context() as patch:
        patch.setattr(Labeller, "label", lambda *_: pytest.fail("work started"))
        assert "--force" in label_cli("2023", "2024", "-o", output, *resume).refusal()
    assert Path(output).read_bytes() == changed
    assert label_cli("2023", "2024", "-o", output, "--force", *resume).status == 0
    assert (b"my note" in Path(output).read_bytes(), stat.S_IMODE(Path(output).stat().st_mode)) == (False, 0o640)


def test_a_corrected_line_of_jsonl_survives_every_resume(label_cli):
    label_cli("2023", "2024", "-o", "a.jsonl")
    Path("a.jsonl").write_text(
        edited := re.sub(r'"role": "\w+"', '"role": "MINE"', Path("a.jsonl").read_text(), count=1)
    )
    for _ in range(2):
        assert label_cli("2023", "2024", "-o", "a.jsonl", "--resume").status == 0
        assert "--force" in label_cli("2023", "2024", "-o", "a.jsonl").refusal()
    Path("2023/1.txt").write_text("Another text.")
    assert "--force" in label_cli("2023", "2024", "-o", "a.jsonl", "--resume").refusal()
    assert Path("a.jsonl").read_text() == edited


@pytest.mark.parametrize("name", ["1.txt.md", "index.md"])
def test_a_changed_file_in_a_folder_stays(label_cli, name):
    command = ["2023", "-o", "a/", "--format", "brief"]
    label_cli(*command)
    Path("a", name).write_text("Mine.")
    assert label_cli(*command, "--resume").status == (name == "index.md")
    assert "--force" in label_cli(*command).refusal()
    assert label_cli("2024", *command[1:]).status == (name == "index.md")
    assert Path("a", name).read_text() == "Mine."
    assert [label_cli(*command, *force).status for force in (["--force"], [])] == [0, 0]


def test_a_correction_by_sql_stays(label_cli):
    label_cli("2023", "-o", "a.db")
    sql("UPDATE sentences SET role = 'MINE' WHERE number = 1")
    assert label_cli("2023", "2024", "-o", "a.db", "--resume").status == 0
    assert "--force" in label_cli("2023", "-o", "a.db").refusal()
    assert sql("SELECT count(*) FROM sentences WHERE role = 'MINE'") == [(1,)]
    assert label_cli("2023", "-o", "a.db", "--force").status == 0
    assert sql("SELECT count(*) FROM sentences WHERE role = 'MINE'") == [(0,)]


@pytest.mark.parametrize("output", [*FILES, "a.db"])
def test_a_file_of_the_users_own_is_refused(label_cli, output):
    Path(output).write_text("My own notes on the case, which are long enough not to pass for an empty database.\n" * 9)
    Path(output).chmod(0o400)
    assert "--force" in label_cli("2023/1.txt", "-o", output).refusal()
    assert Path(output).read_text().startswith("My own")
    Path(output).chmod(0o600)
    assert label_cli("2023/1.txt", "-o", output, "--force").status == 0
    assert stat.S_IMODE(Path(output).stat().st_mode) == 0o600


def test_a_store_is_not_turned_into_another_format(label_cli):
    label_cli("2023", "-o", "a.db")
    for resume in ([], ["--resume"]):
        assert "--force" in label_cli("2024", "-o", "a.db", "--format", "jsonl", *resume).refusal()
    assert b"zorvale" in every_byte("a.db")


@pytest.mark.parametrize("output", COLLECTIONS)
def test_two_files_with_one_name_both_stay_and_stay_apart_when_rendered(cli, label_cli, monkeypatch, tmp_path, output):
    for year in ("2023", "2024", "2023"):
        monkeypatch.chdir(tmp_path / year)
        assert label_cli(".", "-o", f"../{output}", "--resume").status == 0
    monkeypatch.chdir(tmp_path)
    assert all(word in every_byte(output) for word in (b"zorvale", b"quillon"))
    if output in ("a.jsonl", "a.db"):
        assert [cli("render", output, "-o", "b.db").status for _ in range(2)] == [0, 0]
        assert len(list(gnnrr.read_results("b.db"))) == 2


@pytest.mark.parametrize("output", COLLECTIONS)
def test_one_file_under_two_paths_is_one_judgment_and_its_old_text_goes(cli, label_cli, tmp_path, output):
    for source in ("2023", tmp_path / "2023" / "1.txt"):
        assert label_cli(source, "-o", output, "--resume").status == 0
        if output in ("a.jsonl", "a.db"):
            assert cli("render", output, "-o", "site/", "--format", "html").status == 0
        Path("2023/1.txt").write_text("The [name] mill was shut.")
    assert b"zorvale" not in every_byte(output)
    assert not Path("site").exists() or b"zorvale" not in every_byte("site")


def test_rows_without_ids_and_piped_texts_never_replace_others(label_cli):
    for word in ("zorvale", "quillon"):
        Path("batch.jsonl").write_text(json.dumps({"text": f"The {word} mill."}))
        label_cli("batch.jsonl", "-o", "a.db")
        outcome = label_cli("-", "-o", "a.db", stdin=f"A {word} shop.".encode())
    assert len(list(gnnrr.read_results("a.db"))) == 4
    assert "may be other judgments" in outcome.err


@pytest.mark.parametrize("output", [*FILES, "a.db", "a/"])
def test_resume_adds_and_gives_what_one_run_would(label_cli, output):
    Path("2025").mkdir()
    Path("2025/2.txt").write_text("A third. It is allowed.")
    label_cli("2023", "2024", "2025", "-o", f"whole/{output}")
    for year in ("2023", "2024", "2025"):
        assert label_cli(year, "-o", output, "--resume").status == 0
    if output == "a.db":
        assert list(gnnrr.read_results(output)) == list(gnnrr.read_results(f"whole/{output}"))
    else:
        name = "a/index.csv" if output == "a/" else output
        assert Path(name).read_bytes() == Path("whole", name).read_bytes()


@pytest.mark.parametrize("output", ["a.csv", "a.html", "a.docx"])
def test_a_carried_judgment_is_numbered_for_its_new_place(label_cli, output):
    label_cli("2023", "2024", "-o", output)
    Path("0.txt").write_text("The first of all.")
    label_cli("0.txt", "2023", "-o", output, "--resume")
    label_cli("0.txt", "2023", "2024", "-o", f"whole/{output}")
    assert Path(output).read_bytes() == Path("whole", output).read_bytes()


@pytest.mark.parametrize("output", COLLECTIONS)
def test_a_missing_or_emptied_source_keeps_its_result(label_cli, output):
    label_cli("2023", "2024", "-o", output)
    Path("2023").rename("away")
    assert label_cli("2023", "2024", "-o", output, "--resume").status == 1
    Path("away").rename("2023")
    Path("2023/1.txt").write_text("")
    assert label_cli("2023", "2024", "-o", output, "--resume").status == 1
    assert b"zorvale" in every_byte(output)
    assert b"no such file" not in every_byte(output)


def test_a_run_that_would_drop_judgments_needs_force(cli, label_cli, no_work):
    label_cli("2023", "2024", "-o", "a.jsonl")
    label_cli("2023", "-o", "one.jsonl")
    assert label_cli("2024", "-o", "one.jsonl").status == 0
    assert "would drop 2" in label_cli("-", "-o", "a.jsonl", stdin=b"Piped in.").refusal()
    assert "would drop 1" in cli("render", "one.jsonl", "-o", "a.jsonl").refusal()
    no_work()
    assert "would drop 1" in label_cli("2023", "-o", "a.jsonl").refusal()
    Path("2024/1.txt").write_text("")
    assert "would drop 1" in label_cli("2023", "2024", "-o", "a.jsonl").refusal()
    assert len(list(gnnrr.read_results("a.jsonl"))) == 2


@pytest.mark.parametrize("output", FILES)
def test_an_earlier_file_stays_through_ctrl_c_and_the_journal_is_private(label_cli, monkeypatch, output):
    label_cli("2023", "2024", "-o", output)
    before, original = Path(output).read_bytes(), Labeller.label

    def stop_at_second(self, document, scores=False):
        if "2024" in document.source:
            raise KeyboardInterrupt
        return original(self, document, scores)

    with monkeypatch.context() as patch:
        patch.setattr(Labeller, "label", stop_at_second)
        assert label_cli("2023", "2024", "-o", output).status == 130
    assert Path(output).read_bytes() == before
    assert stat.S_IMODE(Path(f".{output}.journal").stat().st_mode) == 0o600
    assert label_cli("2023", "2024", "-o", output, "--resume").status == 0
    assert [file.name for file in Path().glob(".*")] == [f".{output}.record"]
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize("output", ["a.db", "a/"])
def test_a_part_does_not_replace_a_whole_result(cli, output):
    store_results(cli, output, answered_result())
    assert "--force" in store_results(cli, output, answered_result(), options=["--roles", "RPC"]).refusal()
    assert b"labour court" in every_byte(output)
    for force in (["--force"], []):
        assert store_results(cli, output, answered_result(), options=["--roles", "RPC", *force]).status == 0
    assert b"labour" not in every_byte(output)


@pytest.mark.parametrize("output", ["a.jsonl", "a.csv", "a.html", "a.md", "a.txt", "a.docx", "a.parquet", "a.db", "a/"])
def test_what_was_filtered_out_is_nowhere(cli, tmp_path, output):
    whole = answered_result(source=str(tmp_path / "clients" / "a.txt"))
    whole["footnotes"] = [
        {"marker": "1", "text": "Informant Zorvale.", "page": 1, "anchor": whole["sentences"][0]["end"]}
    ]
    store_results(cli, output, whole, options=["--roles", "RPC,ISSUE", *(["--format", "html"] * (output == "a/"))])
    data = re.sub(rb"[0-9a-f]{16,}", b"", every_byte(output))  # a digest can spell "25f" by chance
    assert b"the appeal is allowed" in data
    assert [word for word in (b"labour", b"is void", b"kavya", b"25f", b"zorvale") if word in data] == []
    hidden = b"".join(file.read_bytes() for file in [*Path().glob(".a.*"), *Path().glob("a/.*")])
    assert b"clients" not in hidden


def test_a_filtered_result_keeps_its_offsets_and_says_so_wherever_it_is_used(cli, label_cli):
    whole = answered_result()
    store_results(cli, "a.db", whole, options=["--roles", "RPC"])
    (part,) = gnnrr.read_results("a.db")
    (row,) = part["sentences"]
    assert part["text"] == " " * row["start"] + row["text"] + "\n"
    for name in ("text", "csv", "html", "brief"):
        assert "1 of 10 sentences" in cli("render", "a.db", "--format", name).out
    assert "9 are left out" in cli("render", "a.db", "--format", "brief").out
    assert "only RPC" in cli("search", "a.db", "appeal").out
    assert gnnrr.chunks(part)[0]["only_roles"] == ["RPC"]
    cli("render", "a.db", "-o", "a.jsonl")
    assert "written with --roles" in label_cli("a.jsonl").err


def test_a_run_waits_for_a_paused_reader(label_cli):
    label_cli("2023", "-o", "a.db")
    reader = sqlite3.connect("a.db", check_same_thread=False)
    cursor = reader.execute("SELECT * FROM sentences")
    cursor.fetchone()
    threading.Thread(target=lambda: (time.sleep(1.5), cursor.close())).start()
    assert label_cli("2024", "-o", "a.db").status == 0
    assert len(gnnrr.Store("a.db").search("mill")) == 2


def test_our_own_readers_hold_no_lock_while_they_wait(label_cli):
    label_cli("2023", "2024", "-o", "a.db")
    results = gnnrr.read_results("a.db")
    next(results)
    with closing(sqlite3.connect("a.db", timeout=0)) as writer:
        writer.execute("BEGIN EXCLUSIVE")


@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_a_damaged_row_costs_only_itself_and_labelling_mends_it(cli, label_cli, resume):
    label_cli("2023", "2024", "-o", "a.db")
    sql("UPDATE results SET json = substr(json, 1, 50) WHERE key = 1")
    outcome = cli("render", "a.db")
    assert (outcome.status, outcome.out.count("== "), "result 1: it is damaged" in outcome.err) == (1, 1, True)
    assert len(gnnrr.Store("a.db").search("mill")) == 1
    Path("2023/1.txt").write_text("The new mill.")
    assert label_cli("2023", "2024", "-o", "a.db", *resume).status == 0
    assert len(gnnrr.Store("a.db").search("mill")) == 2
    assert b"zorval" not in every_byte("a.db")


@pytest.mark.parametrize(
    "damage",
    [{"outcome": "allowed"}, {"case": {"judges": "A"}}, {"holding": [{"start": 0, "end": 10**12, "confidence": 1}]}],
)
@pytest.mark.parametrize("output", ["a.html", "a.parquet", "a.db"])
def test_a_bad_field_costs_only_its_line(cli, damage, output):
    outcome = store_results(cli, output, answered_result() | damage, answered_result(id="b"))
    assert "line 1: it is not a whole result" in outcome.refusal()
    assert b"appeal is allowed" in every_byte(output)


@pytest.mark.parametrize("output", ["a.db", "a/"])
def test_remove_leaves_no_word(cli, label_cli, output):
    label_cli("2023", "2024", "-o", output)
    assert "no judgment with the id" in cli("remove", output, "1.txt@00000000", "other").refusal()
    first = re.search(r"1\.txt@\w+", cli("remove", output, "1.txt").refusal())[0]
    assert cli("remove", output, first).status == 0
    assert (b"zorval" in every_byte(output), b"quillon" in every_byte(output)) == (False, True)
    assert cli("remove", output, "1.txt").status == 0
    assert b"quillon" not in every_byte(output)


def test_remove_in_python_forgets_the_names_of_cited_cases(cli):
    store_results(cli, "a.db", answered_result())
    assert gnnrr.Store("a.db").remove("a.txt") == 1
    assert [word for word in (b"kavya", b"pillai", b"meera", b"labour") if word in every_byte("a.db")] == []


@pytest.mark.parametrize("table", ["results", "judgments"])
def test_a_judgment_deleted_by_sql_is_never_shown_under_another(cli, label_cli, table):
    label_cli("2023", "-o", "a.db")
    sql(f"DELETE FROM {table}")
    assert cli("search", "a.db", "zorvale").out == ""
    label_cli("2024", "-o", "a.db")
    assert [len(gnnrr.Store("a.db").search(word)) for word in ("zorvale", "quillon")] == [0, 1]
    assert b"zorval" not in every_byte("a.db")


def test_a_moved_project_resumes_without_doubles(label_cli, tmp_path, monkeypatch):
    label_cli("2023", "2024", "-o", "a.jsonl")
    monkeypatch.chdir(shutil.copytree(tmp_path, f"{tmp_path}-moved"))
    assert label_cli("2023", "2024", "-o", "a.jsonl", "--resume").status == 0
    Path("2023/1.txt").write_text("Redacted.")
    label_cli("2023", "2024", "-o", "a.jsonl", "--resume")
    assert [result["text"][:9] for result in read_jsonl(Path("a.jsonl").read_text())] == ["Redacted.", "The quill"]


def test_a_record_cannot_lead_out_of_its_folder(cli, label_cli):
    label_cli("2023", "-o", "a/")
    record = Path("a/.gnnrr-index.jsonl")
    record.write_text(record.read_text().replace('"file": "1.txt.txt"', '"file": "../2024/1.txt"'))
    cli("remove", "a", "1.txt", "--force")
    assert os.listdir("2024") == ["1.txt"]  # noqa: PTH208


def test_a_piped_result_is_known_by_the_file_that_it_was_made_from(cli, label_cli):
    for _ in range(2):
        cli("render", "-", "-o", "a/", stdin=label_cli("2023", "--format", "jsonl").out.encode())
        Path("2023/1.txt").write_text("The [name] mill was shut.")
    assert b"zorvale" not in every_byte("a")
