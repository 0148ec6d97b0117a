"""Fictional headings, each of a kind that was once misread."""

import pytest

from gnnrr.law.heading.date import find_date
from gnnrr.law.heading.title import find_title


@pytest.mark.parametrize(
    "head",
    [
        "Mira Orlo\nv.\nTarn Venn\n(Civil Appeal No(s). 117-119 of 2025) 12 September 2025",
        "Bail No. 7/2026 | URN: CRLMB / 188U / 2026 Mira Orlo, Aged 38\n\n--Petitioner\nVersus\n\nTarn Venn\n",
    ],
)
def test_a_number_beside_a_party_is_no_part_of_the_title(head):
    assert find_title(head, [None, None]) == "Mira Orlo v. Tarn Venn"


@pytest.mark.parametrize(
    ("tail", "date"),
    [
        ("The other appeal was dismissed by this Court on\n\n25.03.2025. It is over.", "2025-09-09"),
        ("Order pronounced in the open court on\n10.09.2025.", "2025-09-10"),
    ],
)
def test_a_date_that_a_broken_sentence_leads_to_is_not_by_the_signatures(tail, date):
    assert find_date("(Civil Appeal No. 42 of 2025)\n\n09 September 2025\n", tail) == date
