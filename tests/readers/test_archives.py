import gzip
import io
import shutil
import tarfile
import zipfile

import pytest

from gnnrr.readers import archives
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.streams import Origin, read_stream
from support import JUDGMENT
from support.files import judgment_pdf, word_file

MEMBERS = {
    "2024/a.pdf": judgment_pdf(),
    "../../b.txt": JUDGMENT.encode(),
    "c.docx": word_file(lambda document: document.add_paragraph("Heard.")),
    "torn.pdf": b"%PDF-1.4",
}


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members, compression=""):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def codes(results):
    return [result.get("error", {}).get("code") for result in results]


@pytest.mark.parametrize("suffix", ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"])
def test_each_member_gets_what_its_own_file_would_and_nothing_is_unpacked(label, tmp_path, suffix):
    (folder := tmp_path / "x" / "y").mkdir(parents=True)
    members = MEMBERS | {"__MACOSX/._a.pdf": b"junk"}
    data = zipped(members) if suffix == "zip" else tarred(members, suffix[4:])
    (path := folder / f"all.{suffix}").write_bytes(data)
    results = list(label(path))
    assert [result["id"] for result in results] == [f"all.{suffix}/{name}" for name in MEMBERS]
    assert codes(results) == [None, None, None, "cut_off"]
    for result, from_bytes, content in zip(results, label(data), MEMBERS.values(), strict=True):
        assert result.get("sentences") == from_bytes.get("sentences") == label(content).get("sentences")
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_a_link_is_not_followed(label, tmp_path):
    (tmp_path / "secret.txt").write_text("Secret.")
    assert codes(label(tarred({"a.txt": str(tmp_path / "secret.txt"), "b.txt": b"Heard."}))) == ["unsupported", None]


@pytest.mark.parametrize("compression", ["", "gz"])
def test_a_cut_archive_keeps_what_came_before_and_says_so(label, compression):
    data = tarred({f"{number}.txt": f"{number} {JUDGMENT}".encode() for number in range(3)} | MEMBERS, compression)
    found = codes(label([data[: len(data) // 2]]))
    assert (found[:3], found[-1]) == ([None] * 3, "cut_off")


@pytest.mark.parametrize("damage", [b"?" * 512, bytes(512), None], ids=["scrambled", "zeroed", "cut"])
def test_a_damaged_header_is_an_error_for_the_rest_of_a_tar(damage):
    data = tarred({f"{number}.txt": b"Heard." for number in range(3)})
    header = data.index(b"1.txt")
    data = data[:header] + (damage + data[header + 512 :] if damage else b"")
    members = archives.tar_members(io.BytesIO(data), archives.Budget())
    assert next(members).open().read() == b"Heard."
    with pytest.raises(ValueError, match="cut off or damaged"):
        next(members)


def test_nesting_and_unpacked_size_have_limits(label, monkeypatch):
    data = zipped({"a.txt": b"Heard."})
    for expected in (None, None, "too_deep"):
        assert codes(label(data := zipped({"inner.zip": data}))) == [expected]
    monkeypatch.setattr(archives, "FREE_BYTES", 10**6)
    for bomb in (gzip.compress(b" " * 10**7), zipped({f"{number}.txt": b" " * 10**7 for number in range(5)})):
        assert codes(label([bomb])) == ["too_large"]


def test_a_stream_is_read_no_further_than_its_results_are_asked_for():
    stream = io.BytesIO(tarred({f"{number}.txt": JUDGMENT.encode() for number in range(1000)}))
    documents = read_stream(stream, Origin("a.tar", "a.tar", ".tar"), InputOptions())
    assert next(documents).id == "a.tar/0.txt"
    assert stream.tell() < len(stream.getvalue()) / 10


def test_an_archive_resumes_to_the_same_bytes(label_cli, tmp_path):
    (tmp_path / "a.tgz").write_bytes(tarred(MEMBERS, "gz"))
    label_cli(tmp_path / "a.tgz", "-o", whole := tmp_path / "whole.jsonl")
    with shutil.copy(whole, cut := tmp_path / "cut.jsonl").open("r+b") as stream:
        stream.truncate(whole.stat().st_size // 2)
    label_cli(tmp_path / "a.tgz", "-o", cut, "--resume")
    assert cut.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize(
    ("name", "written_in", "named"),
    [
        ("निर्णय.txt", "utf-8", None),
        ("निर्णय.txt", "utf-8", "cp1252"),
        ("Ordóñez.txt", "cp1252", "cp1252"),
        ("é.txt", "cp437", None),
    ],
)
def test_a_members_name_without_the_utf8_flag(label, name, written_in, named):
    raw = name.encode(written_in)
    data = zipped({"X" * len(raw): "Heard."}).replace(b"X" * len(raw), raw)
    assert [result["id"].rpartition("/")[2] for result in label(data, encoding=named)] == [name]
