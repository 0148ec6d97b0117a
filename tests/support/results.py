"""Results with chosen roles, for testing the writers without a model."""

import re

from gnnrr.law.roles import ROLES
from gnnrr.migrations.results import upgraded
from gnnrr.results.labelling import segments_of

HOSTILE = (
    "=cmd(1) <script>document.title='run'</script><img src=x onerror=\"document.title='run'\"> "
    "[click](https://example.com) \x1b[31m \x9b2J \u202e"
)


def made_result(*sentences, **fields):
    """Each sentence is its text, its role, and perhaps other fields."""
    text, rows = "", []
    for words, role, *others in sentences:
        row = {"start": len(text), "end": len(text + words), "text": words, "role": role, "confidence": 0.9}
        row |= {"page": None, "paragraph": None, "quoted": False, "scores": dict.fromkeys(ROLES, 0.0) | {role: 0.9}}
        rows.append(row | dict(*others))
        text += words + "\n"
    result = {
        "format_version": 1,
        "id": "a.txt",
        "source": "a.txt",
        "sha256": "",
        "model": "m",
        "meta": {},
        "text": text,
    }
    return (
        result
        | {
            "sentences": rows,
            "segments": segments_of(rows),
            "case": {},
            "entities": [],
            "footnotes": [],
            "warnings": [],
        }
        | fields
    )


def answered_result(filler=0, **fields):
    """A fictional appeal with every field of the brief. Its holding runs from page 2 to page 3."""

    def at(paragraph, page, **others):
        return {"paragraph": str(paragraph), "page": page, **others}

    result = made_result(
        *[(f"Fact {number} is told at some length, to fill the page.", "FAC", at(1, 1)) for number in range(filler)],
        ("She was dismissed under Section 25F of the Industrial Disputes Act.", "FAC", at(1, 1)),
        ("The Labour Court upheld the dismissal.", "RLC", at(2, 1)),
        ("Her counsel says that she had no notice.", "ARG_PETITIONER", at(3, 1)),
        ("The State relies on Kavya Rao v. Union of India.", "ARG_RESPONDENT", at(4, 1)),
        ("The question is whether notice was due.", "ISSUE", at(5, 2)),
        ("In Velu Pillai v. State this Court held:", "PRE_RELIED", at(6, 2)),
        ("The suit is dismissed for want of notice.", "RATIO", at(6, 2, quoted=True)),
        ("Kavya Rao does not apply, since Section 25F was not in issue.", "PRE_NOT_RELIED", at(7, 2)),
        ("We hold that the dismissal is void, as she was given no notice.", "RATIO", at(8, 2)),
        ("The appeal is allowed.", "RPC", at(9, 3)),
    )
    text, rows = result["text"], result["sentences"][filler:]
    spans = [{"start": row["start"], "end": row["end"], "confidence": 0.9} for row in rows]
    kavya, velu = "Kavya Rao v. Union of India", "Velu Pillai v. State"
    named = [
        ("Section 25F", "PROVISION", "Section 25F, Industrial Disputes Act"),
        ("Kavya Rao(?: v. Union of India)?", "PRECEDENT", kavya),
        (velu, "PRECEDENT", velu),
    ]
    entities = [
        {"start": match.start(), "end": match.end(), "text": match[0], "type": kind, "keys": [key]}
        for words, kind, key in named
        for match in re.finditer(words, text)
    ]
    case = {"title": "Meera Nair v. State of Uttara", "court": "High Court of Uttara", "date": "2024-03-12"}
    answers = {
        "case": case | {"citation": None, "number": "W.A. No. 8 of 2023", "judges": ["K. S. Rawal"]},
        "outcome": {"label": "allowed", **spans[9]},
        "holding": [spans[8]],
        "brief": [spans[place] for place in (0, 1, 4, 2, 3)],
        "opinions": [],
        "overruled": [],
        "precedents": [
            {"name": kavya, "citations": ["(2020) 7 SCC 903"], "key": kavya, "treatment": "distinguished", **spans[7]},
            {"name": velu, "citations": ["AIR 1971 SC 40"], "key": velu, "treatment": "followed", **spans[5]},
        ],
        "entities": sorted(entities, key=lambda entity: entity["start"]),
        "page_starts": [0, rows[4]["start"], text.index("as she was")],
    }
    return result | answers | {"order": [{name: spans[9][name] for name in ("start", "end")}]} | fields


def shown_result(*sentences, **fields):
    """As a writer gets a result of the first release."""
    return upgraded(made_result(*sentences, **fields))
