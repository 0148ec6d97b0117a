"""The words of a text and of a question.

The index that ranks, `words`, has Porter's stems, which make "limitation" and "Limited" one. So whether a judgment has
a word is told by a second index, `forms`, in which only a word's inflections are one.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from gnnrr.store.database import storable

_MOST_TERMS, _MOST_PAIRS = 60, 10
_WORD = re.compile(r"[^\W_]+")
_SECTION_LETTERS = re.compile(r"(?<=\d)(?:-([A-Za-z]{1,2})\b| ?\(([A-H])\)|(?:- | )([B-H])\b(?!\.\w))")
_INFLECTION = re.compile(r"(?<=[a-z]{3})(?:ing|ed|e|(?<!s)s){1,4}$")
_TYPED = re.compile(r'["“”](?P<phrase>[^"“”]*)["“”]|(?P<word>[^\s"“”]+)')
_OPERATORS = ("AND", "OR", "NOT")
_STOP_WORDS = frozenset(
    "a about after all also am an and any are as at be because been before being between but by can could did do does "
    "even for from get had has have he her him his how i if in into is it its just may me merely must my no not of on "
    "once one only or our shall she should so still such than that the their them then there these they this those to "
    "under upon was we were what when where whether which while who whom whose why will with without would you".split()
)


@lru_cache(maxsize=100_000)
def _form(word: str) -> str:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
    stem = _INFLECTION.sub("", plain.replace("iz", "is"))
    return re.sub(r"([a-z])\1$", r"\1", stem).replace("y", "i")


def _with_letters_joined(text: str) -> str:
    return _SECTION_LETTERS.sub(lambda match: match[match.lastindex or 0], text)


def forms_of(text: str) -> list[str]:
    """Return each word without its inflection. "120-B" is "120B".

    The index forgets a judgment only when given the same forms again, so a change here needs a new store version.
    """
    return list(map(_form, _WORD.findall(_with_letters_joined(text).lower())))


@dataclass(frozen=True)
class Term:
    """A word or a phrase, as it was typed."""

    text: str

    @property
    def forms(self) -> list[str]:
        return forms_of(self.text)

    @property
    def match(self) -> str:
        """Return it as a query of the `words` index, in which nothing that was typed is syntax."""
        joined = _with_letters_joined(self.text)
        parted = re.sub(r"(?<=\d)(?=[A-Za-z]{1,2}\b)", " ", joined)
        return "(" + " OR ".join(f'"{spelling}"' for spelling in dict.fromkeys([joined, parted])) + ")"


@dataclass(frozen=True)
class Wanted:
    """Terms of which one is enough."""

    terms: tuple[Term, ...]
    is_required: bool = False

    @property
    def name(self) -> str:
        return " OR ".join(term.text for term in self.terms)


@dataclass(frozen=True)
class Question:
    wanted: list[Wanted]
    unwanted: list[Term]
    text: str  # without the operators and what is unwanted

    @cached_property
    def pairs(self) -> list[Term]:
        """Return the telling words that stand side by side in it."""
        words = _WORD.findall(self.text.lower())
        return [Term(" ".join(pair)) for pair in pairwise(words) if _STOP_WORDS.isdisjoint(pair)][:_MOST_PAIRS]


def parse(typed: str) -> Question:
    """Read quotation marks, `OR`, `AND` and `NOT`. The commonest words count only if there are no others."""
    wanted: list[Wanted] = []
    unwanted: list[Term] = []
    words: list[str] = []
    operator = None
    for token in _TYPED.finditer(storable(typed).replace("\0", " ")):
        if token["word"] in _OPERATORS:
            operator = token["word"]
            continue
        term, is_quoted = Term((token["phrase"] or token["word"] or "").strip("?!.,;: ")), token["word"] is None
        if not term.forms:
            continue
        if operator == "NOT" or (operator == "OR" and unwanted and not words[-1]):
            unwanted.append(term)
        elif operator == "OR" and wanted:
            wanted[-1] = Wanted((*wanted[-1].terms, term), wanted[-1].is_required or is_quoted)
        elif operator == "AND" and wanted:
            wanted[-1:] = [Wanted(wanted[-1].terms, True), Wanted((term,), True)]
        else:
            wanted.append(Wanted((term,), is_quoted))
        words.append("" if unwanted and unwanted[-1] is term else token[token.lastgroup or 0])
        operator = None
        if len(words) == _MOST_TERMS:
            break
    telling = [one for one in wanted if one.is_required or one.name.lower() not in _STOP_WORDS]
    return Question(list(dict.fromkeys(telling or wanted)), unwanted, " ".join(filter(None, words)))


def telling_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word.isalpha() and word[2:] and word not in _STOP_WORDS]
