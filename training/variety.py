"""Vary a training document anew at each step, so that a model cannot learn it by heart."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.cues import IS_INDENTED, STARTS_LINE
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import HEAD_CLASSES
from gnnrr.network.heads.outcome import OTHER
from gnnrr.training.recipe import VarietySettings
from gnnrr.training.splicing import excerpt, join

_SHORTEST_EXTRACT = 5
# A spliced judgment cannot teach a holding or a treatment, so one that has such labels is spliced less often.
_SWAPPING_STEPS = 0.9
_SWAPPING_STEPS_WITH_ANSWERS = 0.4
# A row of so few sentences, with an outcome and no roles, is the end of a judgment. It is mostly given a beginning.
_LONGEST_ENDING = 8
_ENDINGS_WITH_BEGINNING = 0.8
_LONGEST_HEADING, _LONGEST_BODY = 6, 10
# How often the PDF reader finds a passage indented, by a count in 37 courts' files.
_QUOTATIONS_INDENTED = (0.3, 1.0)  # the range over documents
_HEADINGS_INDENTED = 0.5
_OTHERS_INDENTED = 0.07


def _blocks(document: DocumentFeatures) -> Iterator[tuple[int, int, int]]:
    """Yield the role, start and stop of each run of sentences with one role."""
    roles, sizes = document.targets["role"].unique_consecutive(return_counts=True)
    return zip(roles.tolist(), (sizes.cumsum(0) - sizes).tolist(), sizes.cumsum(0).tolist(), strict=True)


def _opening(document: DocumentFeatures) -> int:
    """Return where its first block stops, which is mostly the preamble."""
    return next(_blocks(document))[2]


def _closing(document: DocumentFeatures) -> int:
    """Return where the run of conclusions and directions starts that first states its outcome, or 0 if none does."""
    marks = document.targets["outcome"].tolist() if "outcome" in document.targets else []
    start = next((index for index, mark in enumerate(marks) if mark >= 0), 0)
    while start and marks[start - 1] != OTHER:
        start -= 1
    return start


def _indented(document: DocumentFeatures, generator: random.Random) -> DocumentFeatures:
    """Indent whole passages as a PDF would. A corpus keeps only the text, so it has no indents to learn from."""
    placement = document.placement.clone()
    quoted = document.targets["quoted"].tolist()
    of_quotations = generator.uniform(*_QUOTATIONS_INDENTED)
    opening = _opening(document)
    is_indented = False
    for index, starts_line in enumerate(placement[:, STARTS_LINE].tolist()):
        if starts_line or not index:
            chance = of_quotations if quoted[index] else _HEADINGS_INDENTED if index < opening else _OTHERS_INDENTED
            is_indented = generator.random() < chance
        placement[index, IS_INDENTED] = is_indented
    return replace(document, placement=placement)


class Varier:
    """`encoded` gives a document its cached states."""

    def __init__(
        self,
        documents: Sequence[DocumentFeatures],
        settings: VarietySettings,
        encoded: Callable[[DocumentFeatures], DocumentFeatures],
    ) -> None:
        self.settings = settings
        self.encoded = encoded
        with_roles = [document for document in documents if "role" in document.targets]
        self.decided = [one for one in with_roles if one.convention == DEFAULT_CONVENTION and _closing(one)]
        self.blocks: dict[tuple, list[tuple[DocumentFeatures, int, int]]] = defaultdict(list)
        for document in with_roles:
            for role, start, stop in _blocks(document):
                self.blocks[self._kind(document, role)].append((document, start, stop))

    def _kind(self, document: DocumentFeatures, role: int) -> tuple:
        """Blocks of one kind teach the same heads, so that a swap loses no label."""
        return document.convention, role, *sorted(name for name in document.targets if HEAD_CLASSES[name].is_local)

    def _swapped(self, document: DocumentFeatures, generator: random.Random) -> DocumentFeatures:
        parts = []
        for role, start, stop in _blocks(document):
            source = document
            if generator.random() < self.settings.swapped:
                source, start, stop = generator.choice(self.blocks[self._kind(document, role)])
            parts.append(excerpt(self.encoded(source), start, stop))
        return join(parts)

    def _with_beginning(self, ending: DocumentFeatures, generator: random.Random) -> DocumentFeatures:
        """Put another judgment's first sentences, and a stretch from before its conclusions, in front."""
        other = self.encoded(generator.choice(self.decided))
        closing = _closing(other)
        heading = min(_opening(other), _LONGEST_HEADING, closing)
        stop = generator.randint(heading, closing)
        start = max(heading, stop - generator.randint(1, _LONGEST_BODY))
        body = [excerpt(other, start, stop)] if start < stop else []
        return join([excerpt(other, 0, heading), *body, excerpt(ending, 0, len(ending.spans))])

    def _shortened(self, document: DocumentFeatures, generator: random.Random) -> DocumentFeatures:
        count = len(document.spans)
        opening = _opening(document)
        if generator.random() < self.settings.extract and count > _SHORTEST_EXTRACT:
            size = generator.randint(_SHORTEST_EXTRACT, count)
            start = generator.randint(0, count - size)
            return excerpt(document, start, start + size)
        if generator.random() < self.settings.unfinished and opening < _closing(document):
            return excerpt(document, 0, generator.randint(opening + 1, _closing(document)))
        if generator.random() < self.settings.cut and opening < count:
            return excerpt(document, opening, count)
        return document

    def __call__(self, document: DocumentFeatures, generator: random.Random) -> DocumentFeatures:
        document = self.encoded(document)
        if "role" not in document.targets:
            is_ending = "outcome" in document.targets and len(document.spans) <= _LONGEST_ENDING
            if is_ending and self.decided and generator.random() < _ENDINGS_WITH_BEGINNING:
                return self._with_beginning(document, generator)
            return document
        has_answers = not all(HEAD_CLASSES[name].is_local for name in document.targets)
        swapping = _SWAPPING_STEPS_WITH_ANSWERS if has_answers else _SWAPPING_STEPS
        if self.settings.swapped and generator.random() < swapping:
            document = self._swapped(document, generator)
        document = self._shortened(document, generator)
        if "quoted" in document.targets and generator.random() < self.settings.indented:
            return _indented(document, generator)
        return document
