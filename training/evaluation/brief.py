"""Score the outcome, the holding, the precedents and the case. Each figure is a count of right ones, out of a total."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gnnrr.network.scoring import Scores
from gnnrr.results.types import Result
from gnnrr.training.corpora.brief import BriefLabels
from gnnrr.training.evaluation.alignment import Alignment
from gnnrr.training.evaluation.matching import CASE_MATCHES, same_case

MEASURES = {
    "outcome": "outcome right",
    "outcome_unsure": "outcome not given",
    "outcome_swapped": "allowed and dismissed swapped",
    "holding": "first holding sentence among ours",
    "precedents": "precedents listed",
    "followed": "followed called followed",
    "set_aside": "distinguished or disapproved called either",
    "set_aside_called_followed": "those called followed",
    "called_set_aside": "called either, and labelled either",
    "title": "title right",
    "court": "court right",
    "date": "date right",
}
_AGAINST = ("distinguished", "disapproved")

Tally = Iterator[tuple[str, bool]]


def _counted(tally: Iterable[tuple[str, bool]]) -> Scores:
    counts = defaultdict(list)
    for name, right in tally:
        counts[name].append(right)
    return {
        name: {"count": sum(own), "of": len(own), "share": sum(own) / len(own)}
        for name in MEASURES
        if (own := counts[name])
    }


def _treatment(found: str | None, labelled: str) -> Tally:
    if labelled == "followed":
        yield "followed", found == "followed"
    if labelled in _AGAINST:
        yield "set_aside", found in _AGAINST
        yield "set_aside_called_followed", found == "followed"
    if found in _AGAINST:
        yield "called_set_aside", labelled in _AGAINST


def _tally(labels: BriefLabels, result: Result, alignment: Alignment) -> Tally:
    if labels.outcome:
        found = outcome["label"] if (outcome := result.get("outcome")) else None
        yield "outcome", found == labels.outcome
        yield "outcome_unsure", found is None
        yield "outcome_swapped", {found, labels.outcome} == {"allowed", "dismissed"}
    if labels.holding:
        start, end = alignment(*labels.holding[0]) or (0, 0)
        covered = sum(max(0, min(end, held["end"]) - max(start, held["start"])) for held in result.get("holding", ()))
        yield "holding", 2 * covered > end - start
    for precedent in labels.precedents:
        start, _ = alignment(*precedent.sentence) or (0, 0)
        matches = [listed for listed in result.get("precedents", ()) if same_case(listed["name"], precedent.name)]
        nearest = min(matches, key=lambda listed: abs(listed["start"] - start), default=None)
        yield "precedents", nearest is not None
        yield from _treatment(nearest["treatment"] if nearest else None, precedent.treatment)
    case = dict(result.get("case", {}))
    for name, matching in CASE_MATCHES.items():
        if labelled := labels.case.get(name):
            yield name, bool(case.get(name)) and matching(str(case[name]), labelled)


def score_briefs(scored: Sequence[tuple[BriefLabels, Result, Alignment]]) -> Scores:
    """A null, and a precedent that is not listed, count as wrong."""
    return _counted(item for one in scored for item in _tally(*one))
