"""What the court did with each case that it cites."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gnnrr.law.outcomes import TREATMENTS
from gnnrr.migrations.checkpoints.reading import BriefReading, softmax

# Each is sought in a sentence in lower case. A checkpoint has weights for each, by its place, so none may change.
_PHRASES = [
    re.compile(phrase)
    for phrase in (
        # It does not apply.
        r"distinguish|\b(?:no|any|little) (?:\w+ )?(?:application|help|assistance|avail|relevance|bearing)\b|misplaced"
        r"|(?:\bnot|cannot|n't|hardly) (?:\w+,? ){0,3}(?:appl(?:y|ied|icable)|help|assist|attracted|pressed into"
        r"|relevant"
        r"|come to the|(?:any )?support|advance the|enure|an authority)|inapplicable|different (?:footing|context"
        r"|facts)"
        r"|(?:peculiar|own|its) facts|facts\b[^.]{0,60}\b(?:different|distinct)|(?:is|was) not the (?:case"
        r"|position|situation)",
        # It is wrong.
        r"over-?rul|per incuriam|(?:not|longer) (?:\w+ ){0,3}(?:good|correct|right) (?:law|view|precedent)"
        r"|wrongly decided"
        r"|(?:unable to|do not|cannot) (?:agree|subscribe|approve)|disagree|dissent from|doubt(?:ed)? the correct",
        # It is contrasted with this case.
        r"\b(?:in that case|in the said (?:case|decision|judgment)|that was a case|was a case (?:where|of|in)"
        r"|therein)\b",
        r"\b(?:however|but|whereas|unlike)\b[^.]{0,60}\b(?:present|instant|this|at hand|here)\b|^\W*(?:however|here)\b",
        # It is followed.
        r"squarely|\b(?:covered|fortified|supported|bound) by|respectful(?:ly)? agree|\b(?:applying|following|in "
        r"(?:view"
        r"|the light|light|terms) of) the (?:\w+ ){0,2}(?:law|ratio|principles?|decisions?|judgments?|dictum)"
        r"|well.settled",
        r"\b(?:held|observed|laid down|reiterated|opined|summari[sz]ed|explained)\b|as (?:under|follows)",
        # A party relies on it.
        r"\b(?:reli(?:ed|es|ance)|relying|cited|pressed|attention)\b",
        r"\b(?:counsel|submit|contend|argu|urged)",
        r"\bsee\b|\brefer|\bvide\b|\bcf\b",
    )
]
_ADVERSE, _DISAPPROVING, _RELIES = 0, 1, 6
_AUTHORITIES = re.compile(
    r"\b(?:decisions?|judge?ments?|authorit(?:y|ies)|rulings?|citations?|case.?laws?|precedents?|cases)\b"
)
_GROUPS = [
    ("ARG_PETITIONER", "ARG_RESPONDENT"),
    ("RLC", "FAC"),
    ("PRE_RELIED",),
    ("PRE_NOT_RELIED",),
    ("ANALYSIS", "RATIO", "RPC"),
]
_DISCUSSION = 8  # the most of the court's own sentences, after a mention, that may still be about the case

_FOLLOWED = TREATMENTS.index("followed")
_AGAINST = [TREATMENTS.index("distinguished"), TREATMENTS.index("disapproved")]
# A lawyer is hurt more by "followed" for a case that was distinguished than by a doubt, so the bars are uneven.
_AGAINST_ENOUGH, _AGAINST_AT_MOST, _SURE = 0.3, 0.17, 0.45


@dataclass(frozen=True)
class Treated:
    features: np.ndarray
    for_it: int  # the sentence that best shows it relied on or cited
    against_it: int  # and the one that best shows it set aside


def treatment_features(reading: BriefReading, mentions: Sequence[Sequence[int]]) -> list[Treated]:
    """`mentions` are the numbers of each case's sentences, in order."""
    rows, own, named = reading.sentences, reading.own, Counter(index for places in mentions for index in set(places))
    groups = np.stack([reading.chance(*group) for group in _GROUPS], axis=1)
    first = min((places[0] for places in mentions), default=len(rows))
    lower = [
        " ".join(row["text"][:1500].lower().split()) if own[i] and i >= first else "" for i, row in enumerate(rows)
    ]
    phrases = np.array([[bool(text and phrase.search(text)) for phrase in _PHRASES] for text in lower], dtype=float)
    by_court = 1 - groups[:, :2].sum(1)
    said = phrases * by_court[:, None]
    adverse = np.maximum(said[:, [_ADVERSE, _DISAPPROVING]].max(1), groups[:, 3] * own)
    # "The decisions cited by counsel are distinguishable" names none of them.
    sweeping = np.array([bool(_AUTHORITIES.search(text)) and index not in named for index, text in enumerate(lower)])
    later = np.maximum.accumulate((np.stack([said[:, _ADVERSE], groups[:, 3] * own], 1) * sweeping[:, None])[::-1])[
        ::-1
    ]
    own_places = np.flatnonzero(own)

    treated = []
    for places in mentions:
        spoken = [index for index in places if own[index]] or list(places)
        near: list[int] = []
        for index in spoken[-20:]:
            for following in own_places[own_places.searchsorted(index, "right") :][:_DISCUSSION].tolist():
                if following in named:
                    break
                near.append(following)
        fading = np.array([0.85 ** min(abs(index - place) for place in spoken[-20:]) for index in near])[:, None]
        around = (np.concatenate([said, groups], axis=1)[near] * fading).max(0, initial=0)
        argued, discussed = groups[spoken, 0].max(), by_court[spoken].max()
        sweeps = later[spoken[-1]]
        after = spoken[-1] + 1
        features = [
            *groups[spoken].max(0),
            *groups[spoken[-1]],
            *said[spoken].max(0),
            *phrases[spoken, _RELIES:].max(0),
            *around,
            *sweeps,
            *(argued * sweeps),
            *((1 - discussed) * sweeps),
            argued * discussed,
            said[spoken, _RELIES].max() * phrases[spoken, _RELIES + 1].max(),
            not own[spoken].any(),
            after < len(rows) and rows[after]["quoted"],
            np.log(len(set(places))),
            np.log(min(named[index] for index in spoken)),
        ]
        candidates = [*spoken, *near]
        against = max(
            candidates, key=lambda index: adverse[index] + 0.5 * said[index, :2].max() + 0.3 * (index in spoken)
        )
        treated.append(
            Treated(np.array(features, dtype=float), max(spoken, key=lambda i: by_court[i] + groups[i, 2]), against)
        )
    return treated


def decide(scores: np.ndarray) -> tuple[str | None, float]:
    """A treatment, or None where the model is unsure, and its probability."""
    chances = softmax(scores)
    against, best = chances[_AGAINST].sum(), int(chances.argmax())
    if against >= _AGAINST_ENOUGH:
        best = max(_AGAINST, key=chances.__getitem__)
    elif chances[best] < _SURE or (best == _FOLLOWED and against > _AGAINST_AT_MOST):
        return None, float(chances[best])
    return TREATMENTS[best], float(chances[best])
