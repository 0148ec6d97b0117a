"""Score what a brief says: the outcome, the holding, the precedents, the case and the note."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from gnnrr.law.outcomes import ADVERSE
from gnnrr.law.roles import OTHERS_WORDS
from gnnrr.network.scoring import Scores
from gnnrr.results.types import Held, Result, ResultSentence
from gnnrr.text.normalising import Span
from gnnrr.text.spans import Sentence
from gnnrr.training.corpora.brief import BriefLabels
from gnnrr.training.evaluation.alignment import Alignment
from gnnrr.training.evaluation.matching import CASE_MATCHES, same_case
from gnnrr.writers.authorities import sentence_at
from gnnrr.writers.base import View, numbered, outcome_of
from gnnrr.writers.brief.outline import outline, sentence_sections

# Each is a count out of a total. An answer is wrong only if it is given.
MEASURES = {
    "outcome": "outcome right",
    "outcome_wrong": "outcome wrong",
    "outcome_unsure": "outcome not given",
    "outcome_swapped": "allowed and dismissed swapped",
    "no_decision": "no decision, and warned so",
    "holding": "first holding sentence among ours",
    "holding_others": "holding has a quotation, fact, argument or the court below",
    "holding_paragraph": "our first holding in a paragraph that the editors cite",
    "precedents": "precedents listed",
    "followed": "followed called followed",
    "followed_called_set_aside": "followed called distinguished or disapproved",
    "set_aside": "distinguished or disapproved called either",
    "set_aside_called_followed": "those called followed",
    "called_set_aside": "called either, and labelled either",
    "overruled": "overruled cases found",
    "called_overruled": "called overruled, and labelled so or disapproved",
    **{f"{part}{end}": f"{part} {word}" for part in CASE_MATCHES for end, word in (("", "right"), ("_wrong", "wrong"))},
    "note": "labelled brief sentences in the note",
}

Tally = Iterator[tuple[str, bool]]


@dataclass(frozen=True)
class Briefed:
    """A judgment's labels and labelled sentences, and its result."""

    labels: BriefLabels
    sentences: Sequence[Sentence]
    result: Result
    alignment: Alignment

    def is_among(self, labelled: Span, ours: Iterable[Held | ResultSentence]) -> bool:
        """Whether these cover most of a labelled sentence."""
        start, end = self.alignment(*labelled) or (0, 0)
        return 2 * sum(max(0, min(end, one["end"]) - max(start, one["start"])) for one in ours) > end - start


def _outcome(one: Briefed) -> Tally:
    labelled = one.labels.outcome
    found = outcome_of(one.result)
    if labelled or one.labels.is_undecided:
        yield "outcome", found == labelled
        yield "outcome_wrong", found not in (None, labelled)
        yield "outcome_unsure", found is None and labelled is not None
        yield "outcome_swapped", {found, labelled} == {"allowed", "dismissed"}
    if one.labels.is_undecided:
        yield "no_decision", any(warning["code"] == "no_decision" for warning in one.result["warnings"])


def _holding(one: Briefed) -> Tally:
    ours = one.result["holding"]
    if one.labels.holding:
        others = [(s.start, s.end) for s in one.sentences if s.role in ("FAC", *OTHERS_WORDS)]
        yield "holding", one.is_among(one.labels.holding[0], ours)
        yield "holding_others", any(one.is_among(span, ours) for span in [*others, *(one.labels.quoted or ())])
    if one.labels.held_paragraphs:
        first = sentence_at(one.result, ours[0]["start"]) if ours else None
        paragraph = (first[1]["paragraph"] or "") if first else ""
        yield "holding_paragraph", paragraph.partition(".")[0] in one.labels.held_paragraphs


def _precedents(one: Briefed) -> Tally:
    for precedent in one.labels.precedents:
        start, _ = (precedent.sentence and one.alignment(*precedent.sentence)) or (0, 0)
        matches = [listed for listed in one.result["precedents"] if same_case(listed["name"], precedent.name)]
        nearest = min(matches, key=lambda listed: abs(listed["start"] - start), default=None)
        found = nearest["treatment"] if nearest else None
        yield "precedents", nearest is not None
        if precedent.treatment == "followed":
            yield "followed", found == "followed"
            yield "followed_called_set_aside", found in ADVERSE
        if precedent.treatment in ADVERSE:
            yield "set_aside", found in ADVERSE
            yield "set_aside_called_followed", found == "followed"
        if found in ADVERSE and precedent.treatment:
            yield "called_set_aside", precedent.treatment in ADVERSE


def _overruled(one: Briefed) -> Tally:
    if (labelled := one.labels.overruled) is None:
        return
    flagged = [case["name"] for case in one.result["overruled"]]
    disapproved = [case.name for case in one.labels.precedents if case.treatment == "disapproved"]
    for name in labelled:
        yield "overruled", any(same_case(ours, name) for ours in flagged)
    for ours in flagged:
        yield "called_overruled", any(same_case(ours, name) for name in [*labelled, *disapproved])


def _case(one: Briefed) -> Tally:
    for name, matches in CASE_MATCHES.items():
        if labelled := one.labels.case.get(name):
            found = one.result["case"].get(name)
            is_right = bool(found) and matches(str(found), labelled)
            yield name, is_right
            yield f"{name}_wrong", bool(found) and not is_right


def _note(one: Briefed) -> Tally:
    shown = {line.number for section in sentence_sections(one.result, View()) for line in section.lines}
    rows = [row for number, row in numbered(one.result) if number in shown]
    for span in one.labels.brief:
        yield "note", one.is_among(span, rows)


def note_words(result: Result) -> int:
    """Count all that is printed before the authorities, with its headings and places."""
    brief = outline(result, View())
    parts = [brief.title, *(part for pair in [*brief.facts, *brief.problems] for part in pair)]
    for section in sentence_sections(result, View()):
        parts += [section.heading, section.verdict, section.remark]
        parts += [f"{line.text} {line.note}" for line in section.lines]
    return len(" ".join(parts).split())


def _quoted_f1(briefed: Sequence[Briefed]) -> float | None:
    counts: Counter[tuple[bool, bool]] = Counter()
    for one in (one for one in briefed if one.labels.quoted is not None):
        ours = [row for row in one.result["sentences"] if row["quoted"]]
        labelled = set(one.labels.quoted or ())
        spans = ((sentence.start, sentence.end) for sentence in one.sentences)
        counts.update((span in labelled, one.is_among(span, ours)) for span in spans)
    total = 2 * counts[True, True] + counts[True, False] + counts[False, True]
    return 2 * counts[True, True] / total if total else None


def score_briefs(briefed: Sequence[Briefed]) -> Scores:
    """Return `brief`, which has the `MEASURES` that there are labels for, and the two figures that are no counts."""
    counts = defaultdict(list)
    for one in briefed:
        for tally in (_outcome, _holding, _precedents, _overruled, _case, _note):
            for name, is_counted in tally(one):
                counts[name].append(is_counted)
    shares = {
        name: {"count": sum(own), "of": len(own), "share": sum(own) / len(own)}
        for name in MEASURES
        if (own := counts[name])
    }
    lengths = [note_words(one.result) for one in briefed if one.labels.brief]
    scores = {"brief": shares, "quoted_f1": _quoted_f1(briefed), "note_words": median(lengths) if lengths else None}
    return {name: value for name, value in scores.items() if value not in (None, {})}
