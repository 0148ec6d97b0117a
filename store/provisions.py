"""The judgments of a store that cite a provision, or its counterpart in the other criminal code."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from gnnrr.law.authorities.acts import KNOWN, name_words, plain_title, signature, year_of
from gnnrr.law.authorities.codes import counterparts, overlap
from gnnrr.law.authorities.provisions import PROVISION, provision_names
from gnnrr.law.heading.forum import OTHERS
from gnnrr.store.citing import Citing, Found
from gnnrr.store.database import Database
from gnnrr.text.normalising import normalise

_BARE_NUMBER = re.compile(r"(?<![\w(])(?!(?:18|19|20)\d\d\b)\d")
_ORDER_ALONE = re.compile(r"(?i)order \w+(?:-? ?A)?")
_FILLER = re.compile(r"\bu/|\b(?:read with|r/w|under|respectively)\b", re.IGNORECASE)
_TELLING_ENDING = 5  # words. A judgment may give no more than these of a long title.
_FORUM_OF_ACT = {signature("Income-tax Act"): OTHERS["ITAT"]}  # there it is only ever "the Act"


def statute_keys(statute: str) -> tuple[str, str, str | None]:
    """Return its name's key, without the year; that of its initials, as in "DRC Act"; and its year, if it has one."""
    title = KNOWN.get(signature(statute), plain_title(statute))
    words = name_words(title)
    return signature(title), "".join(word[0] for word in words[:-1]) + "".join(words[-1:]), year_of(statute) or None


def _names(text: str) -> list[str]:
    return [name for match in PROVISION.finditer(text) for name in provision_names(match)]


def _parse(text: str) -> tuple[list[str], str]:
    """Return the provisions, and what is left to name their statute. "302 IPC" means a section."""
    text = " ".join(normalise(text).flat.split())
    if _ORDER_ALONE.fullmatch(text):
        text += " CPC"
    if not PROVISION.search(text):
        unit = "Article" if "constitution" in text.lower() else "Section"
        text = _BARE_NUMBER.sub(lambda match: f"{unit} {match[0]}", text, count=1)
    text = re.sub(r"(?<=\d)-?[a-z]{1,2}\b", lambda match: match[0].upper(), text)
    return _names(text), _FILLER.sub(" ", PROVISION.sub(" ", text)).strip(" ,.")


def _citing(store: Database, name: str, statute: str, about: dict[str, object]) -> Iterator[tuple[int, Citing]]:
    """Either of `name` and `statute` may be empty."""
    key, initials, year = statute_keys(statute) if statute else ("", "", None)
    words = name_words(KNOWN.get(signature(statute), plain_title(statute)))
    endings = ["".join(words[start:]) for start in range(1, len(words) - _TELLING_ENDING + 1)]
    conditions = ["(:year IS NULL OR year IS NULL OR year = :year)"]
    if key:
        named = "statute_key IN (SELECT value FROM json_each(:keys)) OR initials = :key"
        in_its_forum = " OR (statute IS NULL AND (SELECT forum FROM judgments WHERE key = judgment) = :forum)"
        conditions.append(f"({named}{in_its_forum if name and key in _FORUM_OF_ACT else ''})")
    if name:  # definitions are stored clause by clause, and an Order rule by rule
        conditions.append("provision >= :name AND provision < :name || ')'")
    query = f"SELECT judgment, provision, statute, sentences, roles FROM provisions WHERE {' AND '.join(conditions)}"
    values = {"name": name, "key": key, "year": year, "forum": _FORUM_OF_ACT.get(key)}
    values["keys"] = json.dumps([key, initials, *endings])
    for judgment, *parts, sentences, roles in store.run(query, values) if name or key else ():
        yield judgment, Citing(", ".join(filter(None, parts)), json.loads(sentences), json.loads(roles), about)


def _as_written(number: str, text: str) -> list[str]:
    """Return each mention of a section's number in `text`, with its sub-sections: "318(4)"."""
    mentions = re.findall(rf"\b{re.escape(number)}\b(?: ?\( ?[0-9a-z]+ ?\))*", text)
    return [mention.replace(" ", "") for mention in mentions]


def _may_cite(store: Database, judgment: int, citing: Citing, number: str) -> bool:
    """The store knows sections. Only its sentences tell whether a judgment cites nothing but other sub-sections."""
    section, _, clauses = number.partition("(")
    if not clauses:
        return True
    query = "SELECT text FROM sentences WHERE judgment = ? AND number IN (SELECT value FROM json_each(?))"
    rows = store.run(query, (judgment, json.dumps(citing.sentences)))
    written = [mention for (text,) in rows for mention in _as_written(section, text)]
    return not written or any(overlap(mention, number) for mention in written)


def _citing_counterparts(store: Database, name: str, statute: str, typed: str) -> Iterator[tuple[int, Citing]]:
    """A sub-section is not part of `name`, so it is taken from what was `typed`."""
    unit, _, number = name.partition(" ")
    title = KNOWN.get(signature(statute), "")
    number = next(iter(_as_written(number, typed)), number)
    for code, other in counterparts(title, number) if unit == "Section" else ():
        for own in _names(f"Section {other}"):
            rows = _citing(store, own, code, {"counterpart_of": f"{name}, {title}"})
            yield from (row for row in rows if _may_cite(store, *row, other))


def citing_provision(store: Database, text: str) -> Found:
    """Return those that cite every provision named, or any provision of a statute that is named alone."""
    names, statute = _parse(text)
    each: list[Found] = []
    for name in names or [""]:
        each.append(defaultdict(list))
        for judgment, citing in chain(
            _citing(store, name, statute, {}), _citing_counterparts(store, name, statute, text)
        ):
            if citing not in each[-1][judgment]:
                each[-1][judgment].append(citing)
    common = set(each[0]).intersection(*each[1:])
    return {judgment: [citing for found in each for citing in found[judgment]] for judgment in common}
