"""The holding: the sentences that the network ranks first, with a second opinion from their wording alone."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from gnnrr.migrations.checkpoints.reading import HOLDING_RANK, BriefReading, softmax
from gnnrr.results.types import Held

HOLDING_SIZE = 5
_LEAST_HELD = 0.005  # a sentence's share of the holding
_CANDIDATES = 30
# A short order may hold nothing, and the best of its sentences is then a heading or counsel's argument.
_REASONING, _LEAST_REASONING = ("ANALYSIS", "RATIO", "RPC", "PRE_RELIED", "PRE_NOT_RELIED"), 0.25
_WORDING_SHARE = 0.75

# Each is sought in a sentence in lower case. A checkpoint has a weight for each, by its place, so none may change.
_PHRASES = [
    re.compile(phrase)
    for phrase in (
        # It concludes.
        r"^\W*(?:\d+\W+)?(?:thus|therefore|hence|accordingly|consequently|in (?:view|the light|light) of|as such"
        r"|for (?:these|the|all)|so\b)",
        r"\b(?:therefore|thus|hence)\b",
        r"\b(?:we|i|this court)\b[^.]{0,30}\b(?:hold|conclude|opinion|view|find|satisfied)\b"
        r"|\b(?:our|my) (?:\w+ )?(?:opinion|view)|\bis held\b",
        # It judges, names the law, or gives a reason.
        r"\b(?:cannot|could not|ought|must|not entitled|is entitled|not (?:be )?(?:justified|sustain\w+|maintainable"
        r"|applicable)|erred|error|illegal|unsustainable|rightly|failed to)\b",
        r"\b(?:section|article|rule|clause|act)\b",
        r"\b(?:since|because|once|when|where|as the|in the absence|merely)\b",
        # It reports, gives particulars, leads in, opens a paragraph, orders, or cites.
        r"\b(?:counsel|submit|contend|argu)",
        r"\d{2}[./]\d{2}[./]\d|rs\.",
        r"[:?]\W{0,5}$",
        r"^\W*\d+\.",
        r"\b(?:dismissed|allowed|disposed|costs)\b",
        r"\b(?:v\.|vs|versus|supra)\b",
    )
]
_WORD, _NUMBERED = re.compile("[a-z]{4,}"), re.compile(r"\W*\d+\.")


def holding_features(reading: BriefReading, chosen: Sequence[int]) -> np.ndarray:
    """(chosen, features): its length, how its words recur in the judgment and in the questions, and its phrases."""
    texts = [" ".join(row["text"][:3000].lower().split()) for row in reading.sentences]
    words = [sorted(set(_WORD.findall(text))) for text in texts]
    spread, count = Counter(word for own in words for word in own), len(texts)
    asked = {word for own in words if "whether" in own for word in own}
    rows = []
    for index in chosen:
        length, counts = math.log(texts[index].count(" ") + 2) - 3.4, [spread[word] for word in words[index]]
        shares = [
            counts.count(1),
            3 * sum(map(math.log, counts)) / math.log(count + 1),
            sum(3 <= own < count / 6 for own in counts),
            len(asked.intersection(words[index])),
        ]
        closes = index + 1 < count and bool(_NUMBERED.match(texts[index + 1]))
        phrases = (bool(phrase.search(texts[index])) for phrase in _PHRASES)
        rows.append([length, length**2, *(share / (len(counts) + 3) for share in shares), closes, *phrases])
    return np.array(rows, dtype=float)


def find_holding(reading: BriefReading, head: Callable[[np.ndarray], np.ndarray]) -> list[Held]:
    rows, scores = reading.sentences, reading.brief_logits[:, HOLDING_RANK]
    fitting = reading.own & (reading.chance(*_REASONING) >= _LEAST_REASONING)
    ranked = (index for index in np.argsort(-scores, kind="stable").tolist() if fitting[index])
    if not (best := [index for index in ranked if len(rows[index]["text"].split(None, 4)) >= 4][:_CANDIDATES]):
        return []
    shares = softmax(scores[best] + _WORDING_SHARE * head(holding_features(reading, best))[:, 0])
    return [
        {"start": rows[best[i]]["start"], "end": rows[best[i]]["end"], "confidence": round(float(shares[i]), 5)}
        for i in np.argsort(-shares, kind="stable")[:HOLDING_SIZE]
        if shares[i] >= _LEAST_HELD
    ]
