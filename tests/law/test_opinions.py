"""Separate opinions and courts' names, without a model."""

import pytest

from gnnrr.law.heading.forum import forum_of
from gnnrr.results.opinions import find_bench

ALLOWS, DISMISSES = "I hold that it was in time. It is allowed.", "I hold that it was too late. It is dismissed."


def kinds(size, *opinions):
    text = "\n\n".join(f"{line}\n\n{words}" for line, words in opinions)

    def outcome_in(span):
        words = text[span[0] : span[1]]
        return next((outcome for outcome in ("allowed", "dismissed") if outcome in words), "no_decision")

    return [opinion["kind"] for opinion in find_bench(text, (0, len(text)), size, lambda _: True, outcome_in).opinions]


@pytest.mark.parametrize(
    ("size", "opinions", "expected"),
    [
        (2, [("A. SEN, J.", ALLOWS)], []),
        (2, [("A. SEN, J.", ALLOWS), ("B. RAO, J.", "I agree.")], []),
        (2, [("A. SEN, J.", ALLOWS), ("B. RAO, J.", ALLOWS)], ["majority", "concurrence"]),
        (2, [("A. SEN, J.", ALLOWS), ("B. RAO, J.", DISMISSES)], [None, None]),
        (2, [("A. SEN, J.", ALLOWS), ("B. RAO, J. (dissenting)", DISMISSES)], [None, "dissent"]),
        (3, [("A. SEN, J. (dissenting)", ALLOWS), ("B. RAO, J.", DISMISSES)], ["dissent", "majority"]),
        (
            3,
            [("A. SEN, J.", ALLOWS), ("B. RAO, J.", DISMISSES), ("C. DAS, J.", DISMISSES)],
            ["dissent", "majority", "concurrence"],
        ),
    ],
)
def test_the_votes_are_counted(size, opinions, expected):
    assert kinds(size, *opinions) == expected


@pytest.mark.parametrize(
    ("court", "citation", "forum"),
    [
        ("IN THE HIGH COURT OF JUDICATURE AT MADRAS", None, "Madras High Court"),
        ("BEFORE THE MADURAI BENCH OF MADRAS HIGH COURT", None, "Madras High Court"),
        ("HIGH COURT OF BOMBAY AT GOA", None, "Bombay High Court"),
        (None, "2024:DHC:1", "Delhi High Court"),
        ("INCOME TAX APPELLATE TRIBUNAL, PUNE BENCH", None, "Income Tax Appellate Tribunal"),
        ("COURT OF THE DISTRICT JUDGE, NILGAON", None, None),
    ],
)
def test_a_court_has_one_name(court, citation, forum):
    assert forum_of(court, citation) == forum
