"""Runs over many files: order, safety of inputs and outputs, and --resume."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from urllib.parse import unquote

import pytest

import gnnrr
from gnnrr.batch.destination import Destination
from gnnrr.runtime.labeller import Labeller
from gnnrr.writers import atomic
from support import EXAMPLE, FIXTURES, SENTENCES, read_jsonl


def write_cases(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"{number:03}.txt").write_text(f"Case {number}. " + " ".join(SENTENCES[number % 2] * 3))
    return folder


def tree(path):
    return {file.name: file.read_bytes() for file in path.iterdir()} if path.is_dir() else path.read_bytes()


@pytest.fixture
def cases(tmp_path):
    return write_cases(tmp_path / "cases", 5)


@pytest.fixture
def labelled(monkeypatch):
    """The ids that reach the model. Ctrl-C is pressed once their number is in `.stops`."""

    class Seen(list):
        stops = ()

    seen, original = Seen(), Labeller.label

    def spy(self, document, scores=False):
        if len(seen) in seen.stops:
            seen.stops = ()
            raise KeyboardInterrupt
        seen.append(document.id)
        return original(self, document, scores)

    monkeypatch.setattr(Labeller, "label", spy)
    return seen


@pytest.fixture
def command(model_dir):
    return [sys.executable, "-m", "gnnrr", "label", "--model", str(model_dir), "--precision", "fp32"]


def test_folders_are_sorted_and_clutter_is_skipped(label_cli, tmp_path):
    wanted = ["a b.txt", "a.TXT", "a/x.txt", "b/c/x.txt", "b/x.txt", "order 12.2024"]
    for name in [*wanted, ".hidden.txt", "~$a.docx", ".~lock.a.csv#", ".git/x.txt", "Thumbs.db", "photo.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("The same text.")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    for _ in range(2):  # the second run finds the first one's output among its inputs
        outcome = label_cli(tmp_path, "-o", tmp_path / "b" / "out.jsonl")
        assert [result["id"] for result in read_jsonl((tmp_path / "b" / "out.jsonl").read_text())] == wanted
        assert outcome.status == 0
        assert "photo.jpg: passed over" in outcome.err


@pytest.mark.parametrize(("name", "index"), [("html", "index.html"), ("brief", "index.md"), ("jsonl", "index.csv")])
def test_a_folder_gets_a_file_for_each_judgment_and_an_index(label_cli, tmp_path, name, index):
    ids = ["../../up", "same", "same", "SAME", "index", "x" * 400, "<script>[a](b)|=1"]
    (tmp_path / "a.csv").write_text(
        "id,text\n" + "".join(f"{id},Judgment {n} is heard today.\n" for n, id in enumerate(ids)) + "bad,\n"
    )
    assert label_cli(tmp_path / "a.csv", "-o", f"{tmp_path}/out/", "--format", name).status == 1
    files = {
        file.casefold(): text.decode() for file, text in tree(tmp_path / "out").items() if not file.startswith(".")
    }
    listing = files.pop(index)
    shown = sorted(n for text in files.values() for n in range(7) if f"Judgment {n} is" in text)
    assert len(files) >= 7 and len(set(shown)) == len(shown)
    assert name == "brief" or shown == list(range(7))  # a brief shows only some roles
    assert all(file in unquote(listing).casefold() for file in files)
    assert "its text is empty" in listing
    assert name == "jsonl" or "<script>[a]" not in listing


def test_an_input_is_never_overwritten(label_cli, cases, tmp_path):
    before, file = tree(cases), cases / "000.txt"
    (tmp_path / "link.txt").hardlink_to(file)
    for source, output in [
        (file, file),
        (file, tmp_path / "link.txt"),
        (cases, file),
        (cases, f"{cases}/"),
        (tmp_path, f"{cases}/"),
    ]:
        assert label_cli(source, "-o", output).status == 2
    assert tree(cases) == before
    shutil.copy(EXAMPLE, cases / "000.txt.txt")
    assert label_cli(file, cases / "000.txt.txt", "-o", f"{cases}/").status == 0
    assert tree(cases / "000.txt.txt") == tree(EXAMPLE)


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out/"])
@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_an_earlier_output_stays_until_there_is_a_result(label_cli, cases, tmp_path, output, resume):
    target = f"{tmp_path}/{output}"
    label_cli(cases, "-o", target)
    before = tree(tmp_path / output)
    assert label_cli(tmp_path / "mistyped", "-o", target, *resume).status == 1
    assert label_cli(cases, "-o", target, "--model", tmp_path / "no-model", *resume).status == 1
    assert label_cli(cases, "-o", target, "--roles", "VERDICT", *resume).status == 2
    assert tree(tmp_path / output) == before


@pytest.mark.parametrize(
    "output", ["a.jsonl", "a.csv", "a.html", "a.md", "a.json", "a.txt", "a.docx", "a.parquet", "a/"]
)
def test_every_format_resumes_to_the_same_bytes(label_cli, cases, tmp_path, labelled, output):
    (cases / "001.txt").write_text("")
    label_cli(cases, "-o", f"{tmp_path}/whole/{output}")
    labelled.clear()
    labelled.stops = [3]
    interrupted = label_cli(cases, "-o", f"{tmp_path}/parts/{output}")
    assert (interrupted.status, interrupted.err.count("\n")) == (130, 1)
    labelled.clear()
    assert label_cli(cases, "-o", f"{tmp_path}/parts/{output}", "--resume").status == 1
    assert labelled == ["001.txt", "003.txt", "004.txt"]
    assert tree(tmp_path / "parts" / output) == tree(tmp_path / "whole" / output)


def test_resume_goes_by_content_and_drops_a_torn_line(label_cli, cases, tmp_path, labelled):
    out, fresh = tmp_path / "out.jsonl", tmp_path / "fresh.jsonl"
    (cases / "001.txt").write_text("")
    label_cli(cases, "-o", out)
    out.write_bytes(out.read_bytes()[:-50])
    (cases / "000.txt").write_text("Changed.")
    (cases / "001.txt").write_text("Mended.")
    (cases / "002.txt").rename(cases / "renamed.txt")
    labelled.clear()
    labelled.stops = [1]  # even a resumed run that is killed loses nothing
    assert label_cli(cases, "-o", out, "--resume").status == 130
    assert label_cli(cases, "-o", out, "--resume").status == 0
    assert labelled == ["000.txt", "001.txt", "004.txt"]
    label_cli(cases, "-o", fresh)
    assert tree(out) == tree(fresh)
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["cases", "fresh.jsonl", "out.jsonl"]


@pytest.mark.parametrize("options", [["--scores"], ["--roles", "FAC"], ["--precision", "bf16"]])
def test_resume_goes_by_model_and_options(label_cli, cases, tmp_path, labelled, options):
    counts = []
    for extra in ([], options, options, []):
        labelled.clear()
        label_cli(cases, "-o", tmp_path / "out.jsonl", "--resume", "--force", *extra)
        counts.append(len(labelled))
    assert counts == [5, 5, 0, 5]


def test_200_files_killed_and_resumed_give_the_same_bytes(label_cli, command, tmp_path, labelled):
    cases, out = write_cases(tmp_path / "cases", 200), tmp_path / "out.jsonl"
    with subprocess.Popen([*command, cases, "-o", out]) as process:
        while process.poll() is None and not (out.exists() and out.read_bytes().count(b"\n") >= 60):
            time.sleep(0.005)
        process.kill()
    done = out.read_bytes().count(b"\n")
    assert 60 <= done < 200
    label_cli(cases, "-o", out, "--resume")
    assert len(labelled) == 200 - done
    label_cli(cases, "-o", tmp_path / "whole.jsonl")
    assert tree(out) == tree(tmp_path / "whole.jsonl")


def test_a_full_disk_is_one_line_and_the_run_resumes(label_cli, command, cases, tmp_path):
    resource, out = pytest.importorskip("resource"), tmp_path / "out.jsonl"
    label_cli(cases, "-o", tmp_path / "whole.jsonl")
    room = len(tree(tmp_path / "whole.jsonl")) // 2
    done = subprocess.run(
        [*command, cases, "-o", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "--resume" in done.stderr
    label_cli(cases, "-o", out, "--resume")
    assert tree(out) == tree(tmp_path / "whole.jsonl")


@pytest.mark.parametrize(
    ("stop", "status"), [(lambda p: p.stdout.close(), 141), (lambda p: p.send_signal(signal.SIGINT), 130)]
)
def test_head_and_ctrl_c_end_it_quietly(command, tmp_path, stop, status):
    with subprocess.Popen(
        [*command, write_cases(tmp_path, 200)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        stop(process)
        assert (process.communicate()[1], process.returncode) == (b"", status)


def test_help_does_not_import_torch():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gnnrr", "label", "--help"], capture_output=True, text=True
    )
    assert "--resume" in done.stdout
    assert not any(heavy in done.stderr for heavy in ("torch", "transformers", "numpy"))


@pytest.mark.parametrize("output", ["a.jsonl", "a.db", "a/"])
def test_a_second_run_on_one_output_is_refused(label_cli, cases, tmp_path, output):
    target = f"{tmp_path}/new/{output}"
    with Destination.parse(target, None).locked():
        assert "another run is writing it" in label_cli(cases, "-o", target).refusal()
    assert not (tmp_path / "new").exists()
    assert label_cli(cases, "-o", target).status == 0


def test_standard_output_may_not_be_an_input(command, cases, tmp_path):
    with (tmp_path / "own.jsonl").open("w") as own:
        done = subprocess.run(
            [*command, cases, own.name, "--format=jsonl"], stdout=own, stderr=subprocess.PIPE, timeout=60
        )
    assert (done.returncode, b"it is an input" in done.stderr) == (2, True)


def test_a_link_that_loops_costs_only_its_own_result(label_cli, cases, tmp_path):
    (cases / "loop.txt").symlink_to(cases / "loop.txt")
    assert label_cli(cases, cases / "loop.txt", "-o", f"{tmp_path}/out/").status == 1
    assert (tmp_path / "out" / "index.csv").read_text().count("it cannot be read") == 2
    assert len(list((tmp_path / "out").glob("*.txt"))) == 5


def test_a_folder_keeps_others_files_and_earlier_runs(label_cli, cases, tmp_path):
    (out := tmp_path / "out").mkdir()
    for name in ("index.html", "001.txt.html"):
        (out / name).write_text("mine")
    other = write_cases(tmp_path / "other", 1) / "000.txt"
    other.write_text("Another judgment with the same name.")
    for source in (cases, other, cases):
        assert "the index is gnnrr-index.html" in label_cli(source, "-o", f"{out}/", "--format", "html").err
    pages = {name for name in tree(out) if name[0].isdigit() and tree(out / name) != b"mine"}
    assert tree(out / "index.html") == tree(out / "001.txt.html") == b"mine"
    assert len(pages) == 6
    assert sorted(re.findall(r'href="(\d[^"]*)"', (out / "gnnrr-index.html").read_text())) == sorted(pages)


def test_a_folder_of_the_first_release_keeps_its_judgments(label_cli, cases, tmp_path):
    out = shutil.copytree(FIXTURES / "v1" / "folder", tmp_path / "out")
    command = [cases / "000.txt", "-o", f"{out}/", "--format", "brief"]
    assert "--force once" in label_cli(*command).refusal()
    label_cli(*command, "--force")
    listed = re.findall(r"\]\((.*?)\) \|", (out / "index.md").read_text())
    assert listed == [*(f"case-{number}.md" for number in range(2)), "000.txt.md"]


def test_what_a_killed_run_left_is_swept_up(label_cli, cases, tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        pass
    left = [
        tmp_path / f".gnnrr-{pid}{host}.tmp" for pid in (dead.pid, os.getppid()) for host in ("", f"-{atomic._HOST}")
    ]
    for file in left:
        file.touch()
    label_cli(cases, "-o", tmp_path / "a.jsonl")
    assert [file.exists() for file in left] == [False, False, True, True]


def test_a_store_that_is_killed_again_and_again_opens_and_resumes(cli, label_cli, command, tmp_path, labelled):
    cases, out = write_cases(tmp_path / "cases", 150), tmp_path / "a.db"
    for size in (0, 220_000):
        with subprocess.Popen([*command, cases, "-o", out, "--resume"]) as process:
            while process.poll() is None and not (out.exists() and out.stat().st_size >= size):
                time.sleep(0.001)
            process.kill()
        assert cli("search", out, "appeal").status == 0
    done = len(list(gnnrr.read_results(out)))
    assert 0 < done < 150
    label_cli(cases, "-o", out, "--resume")
    assert len(labelled) == 150 - done
    assert list(gnnrr.read_results(out)) == read_jsonl(label_cli(cases, "--format", "jsonl").out)
