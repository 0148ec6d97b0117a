import math

import pytest
import torch

from gnnrr.law.mentions import Mention
from gnnrr.law.sides import LINK_TYPES
from gnnrr.migrations.checkpoints.network import favour_speakers
from gnnrr.network.context_cues import context_cues, traces
from gnnrr.network.cues import CUE_SIZE, ENTITY_TYPES, entity_cues
from support.tiny import tiny_model

# A checkpoint has a weight for each cue by its place, so this order must hold.
EXAMPLES = [
    "“No.”",
    "Why?",
    "See AIR 1962 SC 605.",
    "See Ram v. Shyam.",
    "Counsel for the petitioner spoke.",
    "Per contra, it is so.",
    "The advocate for the assessee spoke.",
    "The Public Prosecutor spoke.",
    "It is contended that he left.",
    "The Sessions Judge acquitted him.",
    "Aggrieved, he came here.",
    "The question is whether he left.",
    "The appeal is dismissed.",
    "In our opinion he left.",
    "We hold that he left.",
    "For the foregoing reasons he must go.",
    "Hence he left.",
    "That is distinguishable.",
    "This Court has observed so.",
    "The Act provides that he must go.",
    "PW-3 saw him.",
    "The brief facts are these.",
    "Heard.",
]


@pytest.fixture(scope="module")
def processor():
    return tiny_model()[1]


def test_each_cue_answers_to_its_own_phrase_alone(processor):
    assert torch.equal(processor.encode(sentences=EXAMPLES).cues, torch.eye(CUE_SIZE))


def test_the_style_of_quotes_spaces_and_line_ends_changes_no_cue(processor):
    text = 'It reads thus:\n\n"Whoever steals is a thief. He shall be punished."\n\nWe hold that he stole.'
    other = text.replace('"W', "“W").replace('."', ".”").replace(" ", "  ").replace("\n", "\r\n")
    assert processor.encode(text).cues[:, 0].tolist() == [0, 1, 1, 0]
    assert torch.equal(processor.encode(other).cues, processor.encode(text).cues)


def test_an_entitys_type_goes_to_the_sentence_that_mentions_it(processor):
    document = processor.encode(sentences=["Ram left.", "\u200b", "He went to Agra."])
    mentions = [Mention(0, 3, "WITNESS"), Mention(4, 8, "MY_OWN"), Mention(23, 27, "GPE")]
    marked = entity_cues(mentions, document.word_spans, document.words_per_sentence).nonzero().tolist()
    assert [(sentence, ENTITY_TYPES[kind]) for sentence, kind in marked] == [(0, "WITNESS"), (2, "GPE")]


@pytest.mark.parametrize("seed", range(3))
def test_a_trace_fades_from_the_last_sentence_that_had_the_flag(seed):
    flags = (torch.rand(40, 3, generator=torch.Generator().manual_seed(seed)) < 0.1).float()

    def trace(sentence, flag, span):
        return max((math.exp((at - sentence) / span) for at in range(sentence + 1) if flags[at, flag]), default=0)

    expected = [[trace(sentence, flag, span) for span in (8, 60) for flag in range(3)] for sentence in range(40)]
    torch.testing.assert_close(traces(flags), torch.tensor(expected))


@pytest.mark.parametrize(
    ("appellant", "speaker"), [("workman", "RESPONDENT_SPEAKS"), ("management", "PETITIONER_SPEAKS")]
)
def test_counsel_speaks_for_the_side_that_the_judgment_gives_the_party(processor, appellant, speaker):
    sentences = [f"The appellant-{appellant} lost below.", "Counsel for the management submits that he left."]
    document = processor.encode(sentences=sentences)
    sides = context_cues(document, torch.zeros(2, len(ENTITY_TYPES)))[1, : len(LINK_TYPES)]
    assert [kind for kind, is_set in zip(LINK_TYPES, sides, strict=True) if is_set] == [speaker]


def test_a_released_checkpoint_gives_an_argument_to_the_side_that_last_spoke():
    roles, logits = ["FAC", "ARG_PETITIONER", "ARG_RESPONDENT"], torch.tensor([[9.0, 5.0, 1.0]] * 6)
    speaks = torch.zeros(6, 2)
    speaks[[1, 2], 0] = speaks[[2, 4], 1] = 1
    expected = [[5, 1], [5, -1], [5, 1], [5, 1], [-1, 5], [4.5, 1.5]]
    assert favour_speakers(logits, speaks, roles).tolist() == [[9, *row] for row in expected]
    assert favour_speakers(logits, speaks, ["A", "B", "C"]) is logits
