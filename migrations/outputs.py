"""Outputs of the first two releases, which kept a journal of whole results, and no digests.

Such an output is shown to be unchanged only if its journal, written again, gives the same bytes.
"""

import glob
import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gnnrr.batch.identity import Identity, digest, real_path
from gnnrr.batch.outputs.collection import bytes_digest, file_digest
from gnnrr.batch.record import Entry, Line, entry_of, line
from gnnrr.law.heading.forum import forum_of
from gnnrr.law.roles import ROLES
from gnnrr.migrations.results import upgraded
from gnnrr.readers.errors import InputError
from gnnrr.readers.names import CORPUS_SUFFIXES, suffix_of
from gnnrr.readers.result_checks import checked_result
from gnnrr.results.types import Result
from gnnrr.writers.base import NOT_CERTAIN, OUTCOME_TITLES, View, Writer, encoded, has_scores, name_of, title_of
from gnnrr.writers.formats import WRITERS
from gnnrr.writers.index import Row, index_for, row_of

_LISTING = ".gnnrr-index.jsonl"
_FOLDER_JOURNAL = ".gnnrr-journal.jsonl"
# A format that has this index, and what every release's has near its start.
_INDEX_MARKS = {
    "csv": ("\ufeffid,source,file,title,court,date,citation,sentences,decision,note",),
    "html": ("content=\"default-src 'none'; style-src 'unsafe-inline'", "<title>Judgments</title>\n<style>"),
    "brief": ("# Judgments\n\n| Judgment | Case | ",),
}
_FILE_STARTS = (b'{"format_version"', "\ufeffid,sentence,role,".encode())


def released_identity(name: str, source: str | None, sha256: str | None) -> Identity:
    """Only an absolute source tells where a judgment came from."""
    if not (source and Path(source).is_absolute()):
        return Identity(name, sha256)
    is_row = suffix_of(source) in CORPUS_SUFFIXES
    return Identity(name, sha256, digest(real_path(source), name) if is_row else digest(real_path(source)))


def released_entry(result: Result, format: str) -> Entry:
    return entry_of(result, released_identity(name_of(result), result["source"], result.get("sha256")), format)


def _values(path: Path) -> Iterator[dict]:
    with suppress(FileNotFoundError), path.open("rb") as stream:
        for text in stream:
            with suppress(ValueError):  # a kill tore it
                yield json.loads(text)


def _results(path: Path) -> Iterator[Result]:
    for value in _values(path):
        with suppress(InputError):
            yield checked_result(value)


def _journal(path: Path) -> Path:
    return path.with_name(f".{path.name}.journal.jsonl")


def _set_aside(journal: Path) -> list[Path]:
    """Return the files in which a stopped run, or several processes, kept results beside a journal."""
    return [journal.with_name(f".{journal.name}.spare"), *journal.parent.glob(f".{glob.escape(journal.name)}.part*")]


def _writer(format: str, journal: Path) -> Writer:
    first: Result = next((result for result in _results(journal) if "error" not in result), Result())
    return WRITERS[format](View(first.get("role_set", ROLES), has_scores(first)))


def _file_results(path: Path, format: str) -> Iterator[Result]:
    if format == "parquet":
        with suppress(ValueError, KeyError):
            yield from (checked_result(json.loads(part)) for part in WRITERS[format](View()).unpack(path))  # type: ignore[attr-defined]
    else:
        yield from _results(_journal(path))


def _parts(results: Iterator[Result], writer: Writer, format: str) -> Iterator[tuple[Entry, str]]:
    for number, result in enumerate(results, 1):
        part = writer.document(result if writer.is_verbatim else upgraded(result), number)
        yield replace(released_entry(result, format), layout=writer.layout, digests=[bytes_digest(encoded(part))]), part


def file_parts(path: Path, format: str) -> Iterator[tuple[Entry, str]]:
    return _parts(_file_results(path, format), _writer(format, _journal(path)), format)


def set_aside_parts(path: Path, format: str) -> Iterator[tuple[Entry, str]]:
    """A released JSONL file was its own journal, so a stopped run may have left some of its results only there."""
    if format == "jsonl":
        yield from _parts(_results(_set_aside(path)[0]), WRITERS[format](View()), format)


def is_file_unchanged(path: Path, format: str) -> bool:
    if format == "parquet" or not _journal(path).exists():
        return False
    writer = _writer(format, _journal(path))
    titles = [title_of(result) for result in _results(_journal(path))]
    again = io.BytesIO()
    writer.write(again, (part for _, part in file_parts(path, format)), titles[0] if len(titles) == 1 else None)
    unfinished = again.getvalue().removesuffix(encoded(writer.closing()))
    return file_digest(path) in (bytes_digest(again.getvalue()), bytes_digest(unfinished))


def may_have_written(path: Path) -> bool:
    with path.open("rb") as stream:
        return _journal(path).exists() or stream.read(64).startswith(_FILE_STARTS)


def delete_journals(path: Path) -> None:
    for file in (_journal(path), *_set_aside(_journal(path)), *_set_aside(path)):
        file.unlink(missing_ok=True)


def delete_folder_journals(folder: Path) -> None:
    for file in (folder / _FOLDER_JOURNAL, *_set_aside(folder / _FOLDER_JOURNAL)):
        file.unlink(missing_ok=True)


def _upgraded_row(row: dict) -> dict:
    case = row["case"] | {"forum": forum_of(row["case"]["court"], row["case"]["citation"]), "number": None}
    return row | {"case": case, "verdict": OUTCOME_TITLES.get(row["outcome"], NOT_CERTAIN if row["file"] else "")}


def _listed(folder: Path) -> dict[int, tuple[str, dict]]:
    """Return the second release's list of a folder: each judgment's format and row."""
    return {value["key"]: (value["format"], _upgraded_row(value["entry"])) for value in _values(folder / _LISTING)}


def _listed_from_journal(folder: Path) -> dict[int, tuple[str, dict]]:
    """The first release kept no list, and named its files after their ids."""
    from gnnrr.batch.outputs.folder import file_name

    listed: dict[int, tuple[str, dict]] = {}
    taken = set()
    for result in _results(folder / _FOLDER_JOURNAL):
        for format in ("text", "jsonl", "csv", "html", "brief", "label-studio") if "error" not in result else ():
            copy = 1
            while (name := file_name(result, WRITERS[format].extension, copy)).casefold() in taken:
                copy += 1
            if (folder / name).exists():
                taken.add(name.casefold())
                row = {**row_of(upgraded(result), name), "source": result["source"], "sha256": result["sha256"]}
                listed[len(listed) + 1] = format, row
    return listed


def _index_lines(folder: Path, listed: dict[int, tuple[str, dict]]) -> Iterator[Line]:
    for format, marks in _INDEX_MARKS.items():
        index = index_for(format)
        rows = [row for other, row in listed.values() if index_for(other).name == index.name]
        for path in (folder / index.name, *sorted(folder.glob(f"gnnrr-index*{Path(index.name).suffix}"))):
            with suppress(OSError), path.open("rb") as stream:
                start = stream.read(1024)
                if all(mark.encode() in start for mark in marks):
                    again = bytes_digest(b"".join(map(encoded, index.write(rows.__iter__))))  # type: ignore[arg-type]
                    yield line(file=path.name, digests=[again] if again == file_digest(path) else [])
                    break


def folder_lines(folder: Path) -> Iterator[Line]:
    """Yield today's record of a released folder."""
    listed = _listed(folder) or _listed_from_journal(folder)
    yield from _index_lines(folder, listed)
    keys_by_content: dict[str | None, list[int]] = {}
    for key, (_, old) in listed.items():
        keys_by_content.setdefault(old["sha256"] if old["file"] else None, []).append(key)
    writers = {format: _writer(format, folder / _FOLDER_JOURNAL) for format in {one for one, _ in listed.values()}}
    unchanged = {}
    for result in _results(folder / _FOLDER_JOURNAL):
        for key in keys_by_content.get(result.get("sha256", ""), ()):
            format, old = listed[key]
            shown = result if writers[format].is_verbatim else upgraded(result)
            if (again := bytes_digest(writers[format].file(shown))) == file_digest(folder / old["file"]):
                unchanged[key] = [again]
    for key, (format, old) in listed.items():
        identity = released_identity(old["id"], old["source"], old["sha256"] if old["file"] else None)
        row: Row = {name: value for name, value in old.items() if name != "sha256"}  # type: ignore[assignment]
        if old["source"] and os.path.isabs(old["source"]):  # noqa: PTH117
            row["source"] = Path(old["source"]).name
            row["note"] = row["note"].replace(old["source"], Path(old["source"]).name)
        entry = Entry(identity, key, row["problem"], format=format, file=row["file"], row=row)
        yield line(entry=replace(entry, digests=unchanged.get(key, [])))


def shard_lines(folder: Path) -> Iterator[Line]:
    """Yield a record of the Parquet results in a folder that the cluster job wrote."""
    for path in sorted(folder.glob("*.parquet")):
        if entries := [released_entry(result, "parquet") for result in _file_results(path, "parquet")]:
            yield line(file=path.name, digests=[file_digest(path)], size=len(entries))
            yield from (line(entry=replace(entry, file=path.name, start=row)) for row, entry in enumerate(entries))
