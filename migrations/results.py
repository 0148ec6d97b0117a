"""Bring a result of the first release up to today's fields, as far as the rules can without the model."""

from gnnrr.law.heading.case import heading_end
from gnnrr.law.mentions import Mention
from gnnrr.results.authorities import as_entities, listed, resolve_authorities
from gnnrr.results.types import Result
from gnnrr.text.normalising import normalise


def upgraded(result: Result) -> Result:
    """Its statutes are resolved anew and its precedents listed, with no treatment. It has no outcome or holding."""
    text, rows = result["text"], result["sentences"]
    added: Result = {"outcome": None, "holding": [], "precedents": [], "page_starts": None}
    if rows:
        mentions = [
            Mention(item["start"], item["end"], item["type"], tuple(item["keys"])) for item in result["entities"]
        ]
        title, end = result.get("case", {}).get("title"), heading_end(text, rows)
        entities, cases = resolve_authorities(normalise(text), mentions, rows, result.get("footnotes", ()), title, end)
        added |= {"entities": as_entities(entities, text), "precedents": listed(cases, rows)}
    return result | added
