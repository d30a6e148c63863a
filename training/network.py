"""The reader: an encoder, with heads for each word and for each pair of an anchor and a word.

An anchor is the speaker, or the first word of a subject or of a date.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphmem.extraction.pieces import KINDS, SHAPES, STATES, TAGS
from training import encoder

BASE = "sentence-transformers/all-MiniLM-L6-v2"
ANCHOR, GOES_ON = TAGS, TAGS + 1
"""A word's scores are those of its tags, then of being an anchor, then of continuing a subject, object or date."""
ANY, KIND, STATE = 0, slice(1, 1 + len(KINDS)), slice(1 + len(KINDS), None)
"""A pair's scores are those of being any fact, then of each kind and each state if it is one."""
LEAST_ANCHOR = -3.0

_PAIR_WIDTH = 192
_REACH = 40


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder, _ = encoder.published(BASE)
        self.encoder.pieces.weight.requires_grad = False
        width = self.encoder.width
        self.shapes = nn.Embedding(SHAPES, width, _weight=torch.zeros(SHAPES, width))
        self.word = nn.Sequential(nn.Linear(width, 256), nn.GELU(), nn.Linear(256, TAGS + 2))
        self.left, self.right = nn.Linear(width, 2 * _PAIR_WIDTH), nn.Linear(width, 2 * _PAIR_WIDTH)
        self.distance = nn.Embedding(2 * _REACH + 2, _PAIR_WIDTH, _weight=torch.zeros(2 * _REACH + 2, _PAIR_WIDTH))
        self.pair = nn.Linear(_PAIR_WIDTH, 1 + len(KINDS) + len(STATES))
        self.pair.bias.data[: STATE.start] = -4.0

    def encode(self, ids: Tensor, shapes: Tensor, present: Tensor | None = None) -> Tensor:
        return self.encoder(ids, self.shapes(shapes) + self.encoder.segments.weight[0], present)

    def pairs(self, anchors: Tensor, at: Tensor, words: Tensor) -> Tensor:
        """Scores [anchor, word] from the anchors' vectors and places, and `right` of their texts' words."""
        left = self.left(anchors)[:, None]
        offsets = (torch.arange(words.shape[1]) - at[:, None]).clamp(-_REACH, _REACH) + _REACH
        apart = self.distance(torch.where(at[:, None] == 0, 2 * _REACH + 1, offsets))
        half = _PAIR_WIDTH
        return self.pair(
            functional.gelu(left[..., :half] + words[..., :half] + left[..., half:] * words[..., half:] + apart)
        )

    def forward(self, ids: Tensor, shapes: Tensor, firsts: Tensor) -> tuple[Tensor, ...]:
        """For one text, as it is exported: every score as a probability."""
        vectors = self.encode(ids[None], shapes[None])[0][firsts]
        word = self.word(vectors)
        at = torch.nonzero((word[:, ANCHOR] > LEAST_ANCHOR) | (firsts == 0))[:, 0]
        pair = self.pairs(vectors[at], at, self.right(vectors)[None])
        of_words = word[:, :TAGS].softmax(-1), word[:, GOES_ON].sigmoid()
        return *of_words, at, pair[..., ANY].sigmoid(), pair[..., KIND].sigmoid(), pair[..., STATE].softmax(-1)
