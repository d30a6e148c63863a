"""The training loop. A source may leave things unlabelled, so each loss asks only for what is known."""

import logging
import random
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from graphmem.extraction.pieces import KINDS, NAME_TYPES, STATES, TAGS, Pieces, Span, Vocabulary, words
from training.examples import Example
from training.network import ANCHOR, ANY, GOES_ON, KIND, LEAST_ANCHOR, STATE, Network

_BATCH_PIECES = 700
_LONGEST_WORDS = 110
_ENCODER_RATE, _HEAD_RATE = 2.2e-4, 1.5e-3
_WARM_UP = 0.05
_HIDDEN_SHARE = 0.02
"""Of the pieces, which are masked so that no one word is leaned on."""
_MASK = 103


class _Target(NamedTuple):
    """An example by the places of its words, where 0 is the speaker."""

    pieces: Pieces
    tags: NDArray[np.bool_]
    goes_on: NDArray[np.float32]
    """1 or 0, or -1 where it does not matter."""
    facts: list[tuple[int, int, tuple[str, ...], tuple[str, ...]]]
    checked: frozenset[str]


def _tags(types: Sequence[str | None], *places: int) -> list[int]:
    return [1 + 2 * NAME_TYPES.index(type) + place if type else 0 for type in types for place in places]


def _target(example: Example, vocabulary: Vocabulary) -> _Target:
    spans = words(example.text)[:_LONGEST_WORDS]
    ends = [span.end for span in spans]

    def covered(span: Span) -> range:
        return range(bisect_right(ends, span.start) + 1, min(bisect_right(ends, span.end - 1) + 1, len(spans)) + 1)

    tags = np.zeros((len(spans) + 1, TAGS), bool)
    tags[:, _tags(example.unnamed, 0, 1)] = True
    tags[: bisect_right(ends, example.own_from) + 1] = True
    for span, types in example.names:
        for number, place in enumerate(covered(span)):
            tags[place] = False
            tags[place, _tags(types, min(number, 1))] = True
    goes_on = np.full(len(spans) + 2, -1, np.float32)
    facts = []
    for fact in example.facts:
        subject, object = covered(fact.subject) if fact.subject else range(1), covered(fact.object)
        if subject and object:
            facts.append((subject[0], object[0], fact.kinds, fact.states))
            for each in (subject, object) if fact.subject else (object,):
                goes_on[each.start + 1 : each.stop] = 1
                goes_on[each.stop] = max(goes_on[each.stop], 0)
    pieces = vocabulary.pieces(example.text, spans, example.own_from)
    return _Target(pieces, tags, goes_on[:-1], facts, example.checked)


def _batches(targets: list[_Target], chance: random.Random) -> Iterator[list[_Target]]:
    """Texts of about one length go together, which saves padding."""
    for start in range(0, len(targets), 1500):
        batches: list[list[_Target]] = [[]]
        for target in sorted(targets[start : start + 1500], key=lambda each: len(each.pieces.ids)):
            if (len(batches[-1]) + 1) * len(target.pieces.ids) > _BATCH_PIECES:
                batches.append([])
            batches[-1].append(target)
        chance.shuffle(batches)
        yield from filter(None, batches)


def _padded(rows: Sequence[object], padding: float = 0) -> Tensor:
    return pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True, padding_value=padding)


def _loss(network: Network, batch: list[_Target]) -> Tensor:
    ids, shapes, firsts = (_padded([target.pieces[part] for target in batch]) for part in range(3))
    ids = ids.masked_fill((torch.rand(ids.shape) < _HIDDEN_SHARE) & (ids > _MASK), _MASK)
    vectors = network.encode(ids, shapes, ids > 0)[torch.arange(len(batch))[:, None], firsts]
    word = network.word(vectors).float()
    allowed, goes_on = _padded([t.tags for t in batch], 1), _padded([t.goes_on for t in batch], -1)
    names = -word[..., :TAGS].log_softmax(-1).masked_fill(~allowed, -1e4).logsumexp(-1).sum()
    spans = _binary(word[..., GOES_ON], goes_on)[goes_on >= 0].sum()

    anchored = torch.zeros(firsts.shape, dtype=torch.bool)
    for number, target in enumerate(batch):
        anchored[number, [fact[0] for fact in target.facts]] = True
    checked = torch.tensor([[kind in target.checked for kind in KINDS] for target in batch])
    whole = checked.float().mean(1) > 0.7
    anchors = _binary(word[..., ANCHOR], anchored.float()) * (firsts > 0) * (anchored * 4 + whole[:, None] * 0.3)
    # Pairs are scored from the true anchors, the speaker, and the words most likely to be mistaken for anchors.
    likely = word[..., ANCHOR].detach().masked_fill(firsts == 0, -99)
    cut = likely.topk(min(5, likely.shape[1])).values[:, -1:].clamp(min=LEAST_ANCHOR - 1)
    chosen = anchored | (likely >= cut)
    chosen[:, 0] = True
    texts, at = torch.nonzero(chosen & (checked.any(1, keepdim=True) | anchored), as_tuple=True)
    pair = network.pairs(vectors[texts, at], at, network.right(vectors)[texts]).float()
    rows = {key: row for row, key in enumerate(zip(texts.tolist(), at.tolist(), strict=True))}
    facts = [(rows[n, subject], *rest) for n, target in enumerate(batch) for subject, *rest in target.facts]
    return names + spans + anchors.sum() + 2 * _pair_loss(pair, facts, firsts[texts] > 0, checked[texts], whole[texts])


def _pair_loss(pair: Tensor, facts: list[tuple], empty: Tensor, checked: Tensor, whole: Tensor) -> Tensor:  # type: ignore[type-arg]
    """`empty` marks the real words; `checked` and `whole` say how fully each row's text was labelled."""
    loss = pair.sum() * 0
    if facts:
        rows, columns = torch.tensor([fact[:2] for fact in facts]).T
        kinds = torch.tensor([[kind in fact[2] for kind in KINDS] for fact in facts])
        states = torch.tensor([[state in fact[3] for state in STATES] for fact in facts])
        same = ((rows[:, None] == rows) & (columns[:, None] == columns)).float()
        true = pair[rows, columns]
        empty[rows, columns] = False
        others = (same @ kinds.float() == 0) * torch.where(checked[rows], 1.0, 0.1)
        loss = loss + functional.softplus(-true[:, ANY]).sum()
        loss = loss + functional.softplus(-true[:, KIND].masked_fill(~kinds, -1e4).logsumexp(-1)).sum()
        loss = loss + (functional.softplus(true[:, KIND]) * others).sum() / 2
        loss = loss - true[:, STATE].log_softmax(-1).masked_fill(~states, -1e4).logsumexp(-1).sum()
    # Where only some kinds were labelled, any other pair may still be a fact, but not of those kinds.
    share = torch.where(whole[:, None], 1.0, (pair[..., KIND].sigmoid() * checked[:, None]).amax(-1))
    partly = -torch.log1p(-0.9999 * pair[..., ANY].sigmoid() * share)
    return loss + torch.where(whole[:, None], functional.softplus(pair[..., ANY]), partly)[empty].sum()


def _binary(scores: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(scores, truth.clamp(min=0), reduction="none")


def fit(
    network: Network, examples: list[Example], vocabulary: Vocabulary, chance: random.Random, rate: float, file: Path
) -> None:
    """Train on each example once, at that share of the full learning rates, saving the network as it goes."""
    batches = list(_batches([_target(example, vocabulary) for example in examples], chance))
    learned = [(name.startswith("encoder"), each) for name, each in network.named_parameters() if each.requires_grad]
    groups = [
        {"params": [each for inner, each in learned if inner == wanted], "lr": full * rate}
        for wanted, full in ((True, _ENCODER_RATE), (False, _HEAD_RATE))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / steps / _WARM_UP, 1 - n / steps))
    # Half precision is twice as fast on processors that have it, and far slower on the others.
    halved = torch.ops.mkldnn._is_mkldnn_bf16_supported() and torch.cpu._is_avx512_bf16_supported()
    network.train()
    began, total = time.monotonic(), 0.0
    for step, batch in enumerate(batches, 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            loss = _loss(network, batch) / 30
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_([each for _, each in learned], 5.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        total += loss.item()
        if step % 100 == 0:
            logging.getLogger(__name__).info(
                "step %d of %d, loss %.3f, %.0f s", step, steps, total / 100, time.monotonic() - began
            )
            total = 0.0
        if step % 200 == 0 or step == steps:
            torch.save(network.state_dict(), file)
    network.eval()
