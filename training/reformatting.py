"""A labelled judgment as it would come out of a court's PDF, which looks unlike the web text of a corpus."""

import random
import re
from dataclasses import replace
from itertools import groupby

from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.evaluation.gold import covering_roles

_OLD_NUMBER = re.compile(r"\A\d{1,3}[.)\]](?:\s+|\Z)|(?<=[.:?\"])\s+\d{1,3}\.\Z")
_NEW_PARAGRAPH = 0.2  # the chance of one at a sentence that keeps the role


def reformatted(document: LabelledDocument, chance: random.Random) -> LabelledDocument:
    """The opening block stays as it is. The rest is unwrapped into paragraphs, numbered anew, and split by us."""
    text, placed, number = "", [], 0
    for block, (role, sentences) in enumerate(groupby(document.sentences, key=lambda sentence: sentence.role)):
        opens = True
        for sentence in sentences:
            words = document.text[sentence.start : sentence.end].strip()
            if block and not (words := " ".join(_OLD_NUMBER.sub("", words).split())):
                continue
            if not block:
                text += "\n"
            elif opens or (chance.random() < _NEW_PARAGRAPH and words[0].isupper()):
                text += "\n\n"
                if not words.isupper() and len(words.split()) > 3:  # headings and signatures have no number
                    words = f"{(number := number + 1)}. {words}"
            else:
                text += " "
            placed.append(Sentence(len(text), len(text) + len(words), role=role))
            text, opens = text + words, False
    if not (split := [Sentence(*span) for span in split_sentences(text)]):
        return document
    roles = covering_roles(split, placed)
    return replace(document, text=text, sentences=[replace(s, role=r) for s, r in zip(split, roles, strict=True)])
