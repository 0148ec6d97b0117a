"""What a lawyer skims for in a sentence, and a frozen general encoder blurs: quotation, stock phrases, entities."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor

from gnnrr.law.links.sides import LINK_TYPES, SPEAKS
from gnnrr.law.mentions import CITATION, VERSUS, Mention, first_words
from gnnrr.network.ragged import owners_of, starts_of
from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, NormalText, Span
from gnnrr.text.quotations import Quotations

_COUNSEL = r"(?:counsel|advocate|appearing|behalf)\b[^.;]{0,30}\b"
_LOWER_COURT = (
    r"(?:(?:trial|sessions?|lower|appellate|high) (?:court|judge)|courts? below|tribunal|magistrate|commissioner)"
)
# These are `rules_version` 1. A checkpoint has a weight for each, by its place, so none may change.
# Each starts a word of the sentence in lower case.
_PHRASES = [
    re.compile(rf"\b(?:{phrase})")
    for phrase in (
        rf"{_COUNSEL}(?:appellant|petitioner|applicant|revisionist)",
        rf"{_COUNSEL}(?:respondent|opposite part)|per contra|on the other hand|oppos(?:ed|es|ing) the",
        rf"{_COUNSEL}(?:accused|assessee)",
        rf"{_COUNSEL}(?:state|revenue|department)|prosecutor"
        r"|government (?:pleader|advocate)|(?:solicitor|attorney).general",
        r"submit(?:s|ted)\b|contend|argue[sd]\b|urge[sd]\b|submission|contention",
        rf"{_LOWER_COURT}\b[^.;]{{0,60}}\b(?:held|found|convict|acquit|dismiss|allow|reject|confirm|uph[eo]ld|observ)",
        r"aggrieved|preferred|special leave|directed against|arises? (?:out of|from)",
        r"(?:question|issue|point)s?\b[^.;]{0,80}\b(?:whether|consideration|determination)",
        r"(?:appeal|petition|application|revision)s?\b[^.;]{0,40}\b(?:is|are|stands?|be)\b[^.;]{0,30}"
        r"\b(?:allowed|dismissed|disposed|rejected)|as to costs|with(?:out)? costs|hereby|(?:is|are) set aside",
        r"(?:our|my) (?:considered )?(?:opinion|view|judgment)"
        r"|(?:we are|i am) (?:\w+,? ){0,2}(?:of the|satisfied|unable)",
        r"(?:we|i),? (?:\w+,? ){0,2}(?:hold|find|conclude|answer|see no)\b",
        r"(?:foregoing|aforesaid|above|these) (?:reasons|discussion)|reasons (?:stated|given)|in the result|upshot",
        r"therefore|accordingly|hence\b|thus\b|consequently",
        r"distinguish|no application|(?:not|in) ?applicable|(?:no|any) (?:help|assistance|avail)"
        r"|(?:not|cannot) (?:help|assist)",
        r"(?:court|bench|lordships?|it was|it has been) (?:\w+ ){0,2}(?:held|observed|laid down)|supra\b|that case",
        r"reads? (?:as|thus)|as (?:follows|under)|provides that|provided (?:further )?that|notwithstanding|sub-section",
        r"[pd]\.? ?w\.? ?-? ?\d|deposed|cross-examin|testimony|ex\. ?p",
        r"case of the prosecution|prosecution case|(?:brief|relevant|material) facts"
        r"|facts (?:of the case|giving|leading)",
        r"heard\b|perused",
    )
]
_ARGUMENTS = "ARG_PETITIONER", "ARG_RESPONDENT"
_SPEAKER_MARGIN, _SPEAKER_LEAN, _SPEAKER_REACH = 2.0, 0.5, 40  # of `rules_version` 2; the reach is in sentences
CUE_SIZE = len(_PHRASES) + 4
ENTITY_TYPES = (
    "CASE_NUMBER COURT DATE GPE JUDGE LAWYER ORG OTHER_PERSON PETITIONER PRECEDENT PROVISION RESPONDENT STATUTE WITNESS"
).split()


def sentence_cues(normal: NormalText, spans: Sequence[Span], sentences: Sequence[str]) -> Tensor:
    """(sentences, CUE_SIZE) of 0 and 1. `spans` are offsets in `normal`, so the style of quotes changes nothing."""
    quoted = Quotations(normal.text.replace(BLANK_LINE, LINE_BREAK), spans, sentences, ()).flags()
    rows = []
    for sentence, inside in zip(sentences, quoted, strict=True):
        lower = sentence.lower()
        found = [CITATION.search(sentence), VERSUS.search(sentence), *(phrase.search(lower) for phrase in _PHRASES)]
        rows.append([inside, "?" in sentence[-2:], *map(bool, found)])
    return torch.tensor(rows, dtype=torch.float32)


def cued_types(rules_version: int) -> list[str]:
    return ENTITY_TYPES + LINK_TYPES if rules_version >= 2 else ENTITY_TYPES


def favour_speakers(logits: Tensor, cued: Tensor, lengths: Tensor, roles: Sequence[str]) -> Tensor:
    """An argument is that of the side which the links last showed speaking. The network alone loses track of it.

    The sentence that names just one side gives it the greater of the two scores, and those after it lean that way.
    `cued` is (sentences, len(LINK_TYPES)), and `lengths` (documents,).
    """
    if not set(_ARGUMENTS) <= set(roles):
        return logits
    columns, speaks = [roles.index(role) for role in _ARGUMENTS], cued[:, [LINK_TYPES.index(kind) for kind in SPEAKS]]
    scores, side = logits[:, columns], speaks - speaks.flip(1)  # 1 for a side that speaks alone, and -1 for the other
    places = torch.arange(len(logits), device=logits.device)
    last = torch.where(speaks.any(1), places, -1).cummax(0).values
    goes_on = (last >= starts_of(lengths)[owners_of(lengths)]) & (places - last <= _SPEAKER_REACH)
    leaning = scores + _SPEAKER_LEAN * side[last] * goes_on[:, None]
    named = torch.where(side > 0, scores.amax(1, keepdim=True), scores.amin(1, keepdim=True) - _SPEAKER_MARGIN)
    return logits.index_copy(1, torch.tensor(columns, device=logits.device), torch.where(side != 0, named, leaning))


def entity_cues(
    mentions: Sequence[Mention], word_spans: Tensor, words_per_sentence: Tensor, types: Sequence[str] = ENTITY_TYPES
) -> Tensor:
    """(sentences, types) for one document: 1 where a mention of that type starts. Other types are passed over."""
    cues, sentences = torch.zeros(len(words_per_sentence), len(types)), owners_of(words_per_sentence).tolist()
    marks = cues.numpy()
    for mention, word in first_words(mentions, word_spans.cpu().numpy()):
        if mention.type in types:
            marks[sentences[word], types.index(mention.type)] = 1
    return cues
