"""Which side a word such as "the management" or "Mr. Rao" stands for, and which side first cited a case.

These are only inputs, whose weights a network learns. Stored checkpoints depend on them, so they may not change.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gnnrr.law.mentions import Mention
from gnnrr.text.normalising import NormalText

# A checkpoint has a weight for each, by its place.
LINK_TYPES = (
    "FOR_PETITIONER FOR_RESPONDENT PETITIONER_SPEAKS RESPONDENT_SPEAKS CITED_AGAIN PETITIONER_CITED RESPONDENT_CITED"
).split()
_FOR, SPEAKS, _CITED = LINK_TYPES[:2], LINK_TYPES[2:4], LINK_TYPES[5:]
_KEYS = ("side:petitioner", "side:respondent")

# Above zero is the side that moved this court. What a judgment says of a word is added to its usual sense.
_USUAL = {"appellant": 100.0, "respondent": -100.0, "petitioner": 1.5, "revisionist": 1.5, "applicant": 0.5}
_USUAL |= {"opposite party": -0.5, "opponent": -0.5, "state": -0.5, "plaintiff": 0.25, "defendant": -0.25}
_OPPOSITES = [
    pair.split("/")
    for pair in (
        "plaintiff/defendant assessee/revenue workman/management employee/employer landlord/tenant husband/wife "
        "accused/state accused/complainant claimant/insurer"
    ).split()
] + [["complainant", "opposite party"]]
_SAME = {
    "workmen": "workman",
    "opposite parties": "opposite party",
    "prosecution": "state",
    "government": "state",
    "union of india": "state",
    "department": "revenue",
    "income tax": "revenue",
    "insurance": "insurer",
    "assurance": "insurer",
    "landlady": "landlord",
    "non-applicant": "respondent",
}
_BODIES = "bank corporation company university board authority society trust railway informant purchaser owner".split()
_WORDS = {*_USUAL, *_SAME, *_BODIES, *(word for pair in _OPPOSITES for word in pair)}
_PARTY = re.compile(rf"\b({'|'.join(sorted(_WORDS, reverse=True))})s?\b")
_APPOSITION = re.compile(r"(?:\(s\))?(?: nos?\.? ?\d{1,2})?(?: herein)?(?: ?[-/(] ?(?:the |original |orig\. )?| )")
_APPEALS = re.compile(r"(?: herein)? (?:is|are|has come|have come)(?: up)? (?:in appeal|before (?:us|this court))")
_APPEALED_BY = re.compile(r"\b(?:this|present|instant) (?:\w+ ){0,2}(?:appeal|petition|revision)\b[^.]{0,40} by the $")
_COMPLAINED_OF = re.compile(r"\b(?:petitioner|appellant)s?\b[^.]{0,30}\b(?:challeng|assail|impugn)[^.]{0,40} by the $")

_COUNSEL_FOR = re.compile(
    r"\b(?:(?:counsel|advocate|appear\w{0,3})\b[^.;]{0,25}\b(?:for|of)|behalf of|representing|according to"
    r"|(?:submission|argument|contention|case|stand|plea)s? (?:of|by)|(?:submitted|argued|contended|urged) by)"
    r" (?:the )?(?:\w+ )?$"
)
_ARGUES = re.compile(
    r"(?:'s?)?[^.;]{0,30}?\b(?:submit|contend|contention|argu(?:e|ing)|urge|rel(?:y|ies|ied) |place[sd]? reliance"
    r"|plead|counsel\b)"
)
_STATES_OFFICER = re.compile(
    r"\b(?:prosecutor|a\.?p\.?p|a\.?g\.?[ap]|hcgp|asg|government (?:pleader|advocate)|panel lawyer"
    r"|(?:solicitor|attorney|advocate).general)\b"
)
_LAWYER = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Sh?ri|Sh|Smt)\b\.? ?(?:[A-Z][a-z]{0,15}(?:\. ?| )){0,4}([A-Z][a-z]{2,20})\b")
_OF_COUNSEL = re.compile("counsel|advocate|learned")
_CITES = re.compile(r"\b(?:reli(?:ed|es|ance)|rely|cit(?:ed|es|ing)|referred|support|submit|contend|argu|urge)")
_CITING_REACH = 1500  # characters, from the words that name the side to the case that it cites


def _word(match: re.Match[str]) -> str:
    return _SAME.get(match[1], match[1])


def _votes(lower: str, words: Sequence[re.Match[str]], parties: Sequence[Mention]) -> dict[str, float]:
    votes = defaultdict[str, float](float)
    for kind, sign in (("PETITIONER", 1), ("RESPONDENT", -1)):
        if first := next((party for party in parties if party.type == kind), None):
            for word in _PARTY.finditer(lower, first.start, first.end):
                votes[_word(word)] += 2 * sign
    # In an appeal, "the petitioner" may be whoever began the case below.
    moving = max(("appellant", "petitioner", "applicant"), key=[_word(word) for word in words].count)
    signs = {moving: 1, "appellant": 1, "respondent": -1}
    for word, following in zip(words, [*words[1:], None], strict=False):
        if following and _APPOSITION.fullmatch(lower, word.end(), following.start()):
            for one, other in ((word, following), (following, word)):
                votes[_word(other)] += signs.get(_word(one), 0)
        lead = lower[max(0, word.start() - 90) : word.start()]
        if _APPEALS.match(lower, word.end()) or (lead.endswith(" by the ") and _APPEALED_BY.search(lead)):
            votes[_word(word)] += 2
        elif lead.endswith(" by the ") and _COMPLAINED_OF.search(lead):
            votes[_word(word)] -= 1
    votes[moving] += 100
    return votes


def _sides(votes: dict[str, float]) -> dict[str, int]:
    """0 for the side that moved this court, and 1 for the other."""
    scores = {word: votes.get(word, 0) + _USUAL.get(word, 0) for word in {*votes, *_USUAL}}
    for pair in _OPPOSITES:
        for word, opposite in (pair, pair[::-1]):
            if not votes.get(word) and votes.get(opposite):
                scores[word] = -scores[opposite]
    return {word: int(score < 0) for word, score in scores.items() if score}


def _side_mentions(flat: str, lower: str, mentions: Sequence[Mention]) -> list[tuple[int, int, int, bool]]:
    """Each one's start, end and side, and whether that side is speaking."""
    words = list(_PARTY.finditer(lower))
    parties = [mention for mention in mentions if mention.type in ("PETITIONER", "RESPONDENT")]
    sides = _sides(_votes(lower, words, parties))
    named = {party.keys[0]: int(party.type == "RESPONDENT") for party in reversed(parties)}
    cases = [mention for mention in mentions if mention.type == "PRECEDENT"]
    case_starts = [case.start for case in cases]
    spans = [(*word.span(), sides[_word(word)]) for word in words if _word(word) in sides]
    spans += [(m.start, m.end, named[m.keys[0]]) for m in mentions if m.keys[0] in named]
    found = []
    for start, end, side in spans:
        if not ((case := bisect_left(case_starts, start + 1)) and start < cases[case - 1].end):
            speaks = _ARGUES.match(lower, end) or _COUNSEL_FOR.search(lower[max(0, start - 60) : start])
            found.append((start, end, side, bool(speaks)))
    if "state" in sides:
        found += [(*officer.span(), sides["state"], True) for officer in _STATES_OFFICER.finditer(lower)]
    found.sort()

    speakers, lawyers, names = [item for item in found if item[3]], dict[str, int](), list(_LAWYER.finditer(flat))
    for name in names:  # "Mr. Rao, learned counsel for the respondent", and later only "Mr. Rao"
        following = bisect_left(speakers, (name.end(),))
        for start, _, side, _ in speakers[following : following + 1]:
            if start - name.end() <= 80 and _OF_COUNSEL.search(lower, name.end(), start):
                lawyers.setdefault(name[1], side)
    return sorted(found + [(*name.span(1), lawyers[name[1]], True) for name in names if name[1] in lawyers])


def _later_citations(lower: str, mentions: Sequence[Mention], speakers: Sequence[tuple[int, int]]) -> Iterator[Mention]:
    """Each later mention of a case, marked with the side that first cited it, if one did."""
    first: dict[str, tuple[int, str]] = {}
    for case in (mention for mention in mentions if mention.type == "PRECEDENT"):
        if (key := case.keys[0]) not in first:
            before = bisect_left(speakers, (case.start,))
            start, side = speakers[before - 1] if before else (-_CITING_REACH, 0)
            argued = case.start - start < _CITING_REACH and _CITES.search(lower, start, case.end + 100)
            first[key] = case.end, _CITED[side] if argued else "CITED_AGAIN"
        elif case.start > first[key][0] + 100:  # not its own citation
            yield Mention(case.start, case.end, first[key][1], case.keys)


def find_links(normal: NormalText, mentions: Sequence[Mention]) -> list[Mention]:
    """Mentions of the `LINK_TYPES`, which may overlap the entities'. All offsets are those of `normal`."""
    flat = normal.flat
    lower = flat.encode("ascii", "replace").decode().lower()  # no letter changes its length
    sides = _side_mentions(flat, lower, mentions)
    links = [
        Mention(start, end, (SPEAKS if speaks else _FOR)[side], (_KEYS[side],)) for start, end, side, speaks in sides
    ]
    speakers = [(start, side) for start, _, side, speaks in sides if speaks]
    return [*links, *_later_citations(lower, mentions, speakers)]
