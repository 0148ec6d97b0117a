"""Read what a judgment says around each mention of each case that it cites."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.layers import BiLSTM
from gnnrr.network.ragged import maxima, owners_of

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

_MENTIONS = 8  # of a case: its first, and its last ones
_BEFORE, _REACH = 1, 6  # the sentences that may show a treatment: so many before a mention's, and so many in all
_WORDS_BEFORE, _WORDS_AFTER = 30, 70
_PLAIN, _OTHER_CASE, _THIS_CASE = range(3)
# What is read is normalised. Left to grow, words would drown the marks, and a sentence what is said of one case in it.
_MARK_GAIN, _SENTENCE_GAIN = 4.0, 0.5


def _mentions(document: DocumentFeatures) -> Tensor:
    """Return (cases, mentions): where each mention starts, with -1 for padding."""
    starts = torch.full((len(document.cases or ()), _MENTIONS), -1)
    for index, case in enumerate(document.cases or ()):
        places = [case.places[0], *case.places[1:][1 - _MENTIONS :]]
        starts[index, : len(places)] = torch.tensor([start for start, _ in places])
    return starts


def _index_at(offsets: Tensor, starts: Tensor) -> Tensor:
    """Return the index of the last of `starts` that is not after each offset."""
    return (torch.searchsorted(starts.cummax(0).values, offsets.contiguous(), right=True) - 1).clamp(min=0)


def candidates(document: DocumentFeatures) -> Tensor:
    """Return (cases, mentions * reach): the sentences that may show each case's treatment, with -1 for padding."""
    starts = _mentions(document)
    own = _index_at(starts, torch.tensor([start for start, _ in document.spans]))
    sentences = own[..., None] + torch.arange(_REACH) - _BEFORE
    is_padding = (starts[..., None] < 0) | (sentences < 0) | (sentences >= len(document.spans))
    return sentences.masked_fill(is_padding, -1).flatten(1)


def _with_names_closed_up(document: DocumentFeatures) -> tuple[Tensor, Tensor]:
    """Return the words to read, in which a mention is only its first, and the case of each, or -1."""
    case_of_word = torch.full((len(document.word_spans),), -1)
    is_kept = torch.ones(len(document.word_spans), dtype=torch.bool)
    for index, case in enumerate(document.cases or ()):
        for first, last in _index_at(torch.tensor(case.places) - torch.tensor([0, 1]), document.word_spans[:, 0]):
            case_of_word[first] = index
            is_kept[first + 1 : last + 1] = False
    kept = (is_kept | (case_of_word >= 0)).nonzero()[:, 0]
    return kept, case_of_word[kept]


def _normalised(states: Tensor) -> Tensor:
    return nn.functional.layer_norm(states, states.shape[-1:])


class CaseReader(nn.Module):
    """A BiLSTM over the words near a mention, in which every case's name is only "this case" or "another case".

    It so tells A from B in "A was overruled in B", and cannot learn by heart what became of a famous case.
    """

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__()
        size = config.passage_size
        self.word = nn.Linear(config.token_size + config.wording_size, size)
        self.marks = nn.Linear(3, size, bias=False)
        self.lstm = BiLSTM(size, size // 2)
        self.dropout = nn.Dropout(config.dropout)
        self.mention = nn.Linear(2 * size, size)
        self.passage = nn.Linear(size, size, bias=False)
        self.sentence = nn.Linear(config.joined_size + config.wording_size, size, bias=False)
        self.distance = nn.Linear(_REACH, size, bias=False)

    def forward(self, reading: Reading, word_wording: Tensor) -> Tensor:
        """Return (cases, candidates, passage size). `word_wording` is (words, wording size)."""
        document = reading.document
        device = reading.joined.device
        words = torch.cat([reading.words, word_wording], dim=1)
        sentences = candidates(document)
        whole_sentences = self.dropout(torch.cat([reading.joined, reading.wording], dim=1))
        by_sentence = _SENTENCE_GAIN * _normalised(self.sentence(whole_sentences))[sentences.to(device)]
        if not (len(words) and len(sentences)):
            return by_sentence

        starts = _mentions(document)
        slots = (starts.flatten() >= 0).nonzero()[:, 0]  # of the real mentions
        kept, case_of_word = _with_names_closed_up(document)
        centres = _index_at(starts.flatten()[slots], document.word_spans[kept, 0])
        window = centres[:, None] + torch.arange(-_WORDS_BEFORE, _WORDS_AFTER)
        is_inside = (window >= 0) & (window < len(kept))
        places, lengths = window[is_inside], is_inside.sum(1)
        mention_of = owners_of(lengths)
        is_centre = places == centres[mention_of]
        is_this_case = is_centre | (case_of_word[places] == slots[mention_of] // _MENTIONS)
        marks = torch.where(is_this_case, _THIS_CASE, torch.where(case_of_word[places] >= 0, _OTHER_CASE, _PLAIN))

        marks = marks.to(device)
        plain = (
            _normalised(self.word(self.dropout(words.index_select(0, kept[places].to(device)))))
            * (marks == _PLAIN)[:, None]
        )
        states = self.dropout(self.lstm(plain + _MARK_GAIN * self.marks.weight.T[marks], lengths.to(device)))

        whole = torch.cat([states[is_centre.to(device)], maxima(states, mention_of.to(device), len(slots))], dim=1)
        by_mention = states.new_zeros(starts.numel(), states.shape[1]).index_add(
            0, slots.to(device), self.mention(whole)
        )

        own_sentence = sentences.view(-1, _REACH)[slots[mention_of], _BEFORE]
        steps = owners_of(document.words_per_sentence)[kept[places]] - own_sentence + _BEFORE
        is_near = (steps >= 0) & (steps < _REACH)
        candidate_of = (slots[mention_of] * _REACH + steps)[is_near].to(device)
        by_passage = self.passage(maxima(states[is_near.to(device)], candidate_of, sentences.numel()))

        hidden = by_passage.view(starts.numel(), _REACH, -1) + by_mention[:, None] + self.distance.weight.T
        return nn.functional.gelu(by_sentence + hidden.view(by_sentence.shape))
