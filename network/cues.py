"""What a lawyer skims for in a sentence, and a frozen general encoder blurs: quotation, stock phrases, entities."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor

from gnnrr.law.authorities.case_names import VERSUS
from gnnrr.law.authorities.citations import CITATION
from gnnrr.law.mentions import Mention, first_words
from gnnrr.network.ragged import owners_of
from gnnrr.text.layout import Layout
from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, NormalText, Span
from gnnrr.text.paragraphs import find_paragraphs
from gnnrr.text.quotations import mostly_within, quotation_pairs

_COUNSEL = r"(?:counsel|advocate|appearing|behalf)\b[^.;]{0,30}\b"
_LOWER_COURT = (
    r"(?:(?:trial|sessions?|lower|appellate|high) (?:court|judge)|courts? below|tribunal|magistrate|commissioner)"
)
# A checkpoint has a weight for each, by its place, so none may change.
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
CUE_SIZE = len(_PHRASES) + 4
ENTITY_TYPES = (
    "CASE_NUMBER COURT DATE GPE JUDGE LAWYER ORG OTHER_PERSON PETITIONER PRECEDENT PROVISION RESPONDENT STATUTE WITNESS"
).split()
PLACEMENT_SIZE = 4
STARTS_LINE, FOLLOWS_COLON, OPENS_PARAGRAPH, IS_INDENTED = range(PLACEMENT_SIZE)


def sentence_cues(normal: NormalText, spans: Sequence[Span], sentences: Sequence[str], layout: Layout) -> Tensor:
    """Return (sentences, CUE_SIZE) of 0 and 1. The first column says whether marks or markup call it a quotation.

    `spans` are offsets in `normal`, so the style of the marks changes nothing.
    """
    passages = [*quotation_pairs(normal.flat), *normal.from_original(layout.quotations).tolist()]
    rows = []
    for sentence, is_marked in zip(sentences, mostly_within(spans, passages, len(normal.text)), strict=True):
        lower = sentence.lower()
        found = [CITATION.search(sentence), VERSUS.search(sentence), *(phrase.search(lower) for phrase in _PHRASES)]
        rows.append([is_marked, "?" in sentence[-2:], *map(bool, found)])
    return torch.tensor(rows, dtype=torch.float32)


def placement_cues(
    normal: NormalText, spans: Sequence[Span], sentences: Sequence[str], marked: Sequence[bool], layout: Layout
) -> Tensor:
    """Return whether each sentence starts a line, follows a colon, opens a paragraph of the court's, or is indented."""
    paragraphs = find_paragraphs(sentences, marked)
    indented = mostly_within(spans, normal.from_original(layout.block_quotes).tolist(), len(normal.text))
    rows = []
    for index, (start, _) in enumerate(spans):
        starts_line = normal.text[max(start - 1, 0) : start] in (LINE_BREAK, BLANK_LINE)
        follows_colon = index > 0 and sentences[index - 1].rstrip("- ").endswith(":")
        rows.append([starts_line, follows_colon, index in paragraphs, indented[index]])
    return torch.tensor(rows, dtype=torch.float32)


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
