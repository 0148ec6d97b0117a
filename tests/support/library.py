"""A small store of fictional judgments that cite each other."""

import json

from gnnrr.batch.render import Destination, render
from support.results import HOSTILE, made_result

SUPREME, MADRAS = "Supreme Court of India", "Madras High Court"
SHORT_TITLE = "Land Acquisition, Rehabilitation and Resettlement Act"
TRIBUNAL = "Income Tax Appellate Tribunal"


def judgment(id, holding, *others, cites=(), provisions=(), outcome="allowed", **case):
    """Each of `cites` is a name, its citations, a treatment and perhaps who overruled it. It gets its own sentence."""
    citing = [(f"{name} is {'overruled' if by else treatment} here.", "ANALYSIS") for name, _, treatment, *by in cites]
    rows = [*others, *citing, *((f"We read {key}.", "STA") for key in provisions), (holding, "RATIO")]
    numbered = [(text, role, {"paragraph": str(number), "page": 1}) for number, (text, role) in enumerate(rows, 1)]
    result = made_result(*numbered, id=id, source=id, sha256=id)
    spans = [{"start": row["start"], "end": row["end"], "confidence": 0.9} for row in result["sentences"]]
    result |= {"precedents": [], "overruled": [], "holding": spans[-1:], "order": [], "opinions": [], "brief": []}
    for span, (name, citations, treatment, *by) in zip(spans[len(others) :], cites, strict=False):
        result["precedents"].append({"name": name, "citations": citations, "key": name, "treatment": treatment, **span})
        result["overruled"] += [{"name": name, "key": name, "by": by[0], **span}] if by else []
    for span, key in zip(spans[len(others) + len(cites) :], provisions, strict=False):
        place = {"start": span["start"] + len("We read "), "end": span["end"] - 1}
        result["entities"].append({**place, "text": key, "type": "PROVISION", "keys": [key]})
    facts = dict.fromkeys(["title", "forum", "date", "citation", "number"]) | {"judges": []} | case
    return result | {"case": facts | {"court": facts["forum"]}, "outcome": {"label": outcome, **spans[-1]}}


SEN = "Anil Sen v. Uttara Mills"
LIBRARY = [
    judgment(
        "sen",
        "A workman on probation may be discharged without any notice or enquiry.",
        title=SEN,
        forum=SUPREME,
        date="1998-04-02",
        judges=["A. Zorvan", "B. Quill"],
    ),
    judgment(
        "das",
        "Even a probationer must be heard before he is dismissed for misconduct.",
        cites=[(SEN, ["(1998) 4 SCC 11", "AIR 1998 SC 900"], "disapproved", "this court")],
        title="Mohan Das v. State of Dakshina",
        forum=SUPREME,
        date="2019-07-01",
        citation="2019 INSC 55",
        judges=["C. Orlo", "D. Venn", "E. Tarn"],
    ),
    judgment(
        "bail",
        "The gravity of the offence cannot alone be a ground to refuse bail to an undertrial.",
        ("He was charged under Section 120-B with others.", "FAC"),
        cites=[("Dharmbir Orlo v. State of Uttara", ["(2011) 2 SCC 40"], "followed")],
        provisions=["Section 439, Code of Criminal Procedure", "Section 304B, Indian Penal Code"],
        title="Ila Brandt v. State of Uttara",
        forum=MADRAS,
        date="2023-02-10",
        judges=["C. Orlo"],
    ),
    judgment(
        "argued",
        "The tenant must vacate the shop, since the landlord needs it for his son.",
        ("Counsel says that the gravity of the offence is no ground to refuse bail.", "ARG_PETITIONER"),
        cites=[
            ("Anil Sen v. Uttara Mills Ltd.", ["AIR 1998 SC 900"], "followed"),
            ("Dharambir Orlo v. State", [], "disapproved", "this court"),
            ("Ram Singh v. State of Punjab", ["(2001) 1 SCC 1"], "referred"),
        ],
        provisions=["Section 483, Bharatiya Nagarik Suraksha Sanhita", "Section 304, Indian Penal Code"],
        outcome="dismissed",
        title="Zorvale Limited v. Pia Marsh",
        forum=MADRAS,
        date="2025-01-15",
    ),
    judgment(
        "tax",
        "The reassessment is barred by limitation.",
        cites=[
            ("Union of India v. Quillon Andolan", ["(2003) 263 ITR 706"], "followed"),
            ("Ram Singh v. State of Punjab", ["AIR 2001 SC 77"], "distinguished"),
        ],
        provisions=["Order 13A Rule 3, Code of Civil Procedure", "Section 12AB", f"Section 24, {SHORT_TITLE}"],
        outcome=None,
        title="Orlo Trust v. Income Tax Officer",
        forum=TRIBUNAL,
    ),
    judgment(
        HOSTILE,
        f"Limited relief is given to the tenant. {HOSTILE}",
        cites=[("263 ITR 706", ["263 ITR 706"], "referred"), (f"Hostile {HOSTILE} v. Vexley", [], "followed")],
        title=HOSTILE,
    ),
]


def write_store(path, results=LIBRARY):
    lines = path.with_suffix(".jsonl")
    lines.write_text("".join(json.dumps(result) + "\n" for result in results))
    assert render([lines], Destination.parse(str(path), None), None) == 0
    return path
