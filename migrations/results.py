"""Give a stored result today's fields, as far as that can be done without the model."""

from gnnrr.law.heading.forum import forum_of
from gnnrr.migrations.checkpoints.operative import disposing
from gnnrr.results.by_roles import brief_by_roles, holding_by_roles
from gnnrr.results.filtering import kept_roles
from gnnrr.results.order import find_order
from gnnrr.results.types import Result


def _with_authorities(result: Result) -> Result:
    """The first release listed no precedents, and had no outcome or holding. Only its results need the rules."""
    from gnnrr.law.authorities.linking import listed, resolve_authorities
    from gnnrr.law.heading.case import heading_end
    from gnnrr.law.mentions import Mention, as_entities

    text, rows = result["text"], result["sentences"]
    added: Result = {"outcome": None, "holding": [], "precedents": [], "page_starts": None}
    if rows:
        mentions = [
            Mention(item["start"], item["end"], item["type"], tuple(item["keys"])) for item in result["entities"]
        ]
        spans = [(row["start"], row["end"]) for row in rows]
        end = heading_end(text, spans, [row["role"] for row in rows])
        quoted = [(row["start"], row["quoted"]) for row in rows]
        title = result["case"].get("title")
        entities, cases = resolve_authorities(text, mentions, quoted, result["footnotes"], title, end)
        added |= {"entities": as_entities(entities, text), "precedents": listed(cases, spans)}
    return result | added


def upgraded(result: Result) -> Result:
    if "brief" in result or "error" in result:
        return result
    result = result if "precedents" in result else _with_authorities(result)
    case, rows = result["case"], result["sentences"]
    added: Result = {"opinions": [], "brief": brief_by_roles(rows), "overruled": []}
    added["case"] = case | {"forum": forum_of(case.get("court"), case.get("citation"))}
    if "order" not in result:
        added["order"] = find_order(result["text"], rows, disposing(rows, result.get("outcome")))
    if not (result.get("holding") or result.get("outcome") or kept_roles(result)):  # its model had learnt neither
        added["holding"] = holding_by_roles(rows)
    return result | added
