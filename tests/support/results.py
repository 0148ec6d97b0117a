"""Results with chosen roles, for testing the writers without a model."""

from gnnrr.law.roles import ROLES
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
