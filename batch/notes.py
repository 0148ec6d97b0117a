"""Write what was found in a store: a note in Word or Markdown, or the results themselves."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gnnrr.batch.destination import Destination
from gnnrr.batch.outputs.collection import WAY_OUT, bytes_digest, file_digest
from gnnrr.batch.render import render
from gnnrr.readers.errors import UserError
from gnnrr.store.cited import Citator
from gnnrr.store.research import flagged_results, standing_of
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import encoded
from gnnrr.writers.brief.markdown import as_markdown
from gnnrr.writers.brief.outline import Outline
from gnnrr.writers.brief.word import as_word


def is_note(destination: Destination) -> bool:
    return destination.path is not None and not destination.is_folder and destination.format in ("brief", "docx")


def write_note(note: Outline, destination: Destination, store: Path) -> None:
    """Replace only a note that we wrote and nobody has changed. Its digest lies beside it."""
    assert destination.path
    data = as_word(note) if destination.format == "docx" else encoded(as_markdown(note))
    destination.check([store])
    if destination.is_stream:
        destination.path.write_bytes(data)
        return
    path, record = destination.path.resolve(), destination.hidden("note")
    with destination.locked():
        ours = record.read_text(errors="replace").split() if record.exists() else []
        if destination.holds_something() and not destination.force and file_digest(path) not in ours:
            raise UserError(f"{destination.path}: it is not a note as gnnrr wrote it; {WAY_OUT}")
        with atomic_file(record) as temporary:  # both digests, so that a kill between the two writes does no harm
            temporary.write_text(f"{file_digest(path)} {bytes_digest(data)}\n")
        with atomic_file(path) as temporary:
            temporary.write_bytes(data)
        record.write_text(f"{bytes_digest(data)}\n")


def write_results(citator: Citator, keys: Sequence[int], destination: Destination) -> None:
    chosen = partial(flagged_results, citator, keys)
    render([citator.store.path], destination, None, chosen, partial(standing_of, citator))
