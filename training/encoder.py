"""A BERT encoder with published weights. The transformers package cannot be installed beside tokenizers 1."""

import json
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

_PUBLISHED_NAMES = {
    "bert.": "",
    "embeddings.word_embeddings": "pieces",
    "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "segments",
    "embeddings.LayerNorm": "norm",
    "encoder.layer": "layers",
    "attention.self.": "",
    "attention.output.dense": "mix",
    "attention.output.LayerNorm": "mixed_norm",
    "intermediate.dense": "widen",
    "output.dense": "narrow",
    "output.LayerNorm": "norm",
}


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int) -> None:
        super().__init__()
        self.heads, self.width = heads, width
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(width, inner), nn.Linear(inner, width)
        self.mixed_norm, self.norm = nn.LayerNorm(width, 1e-12), nn.LayerNorm(width, 1e-12)
        self.drop = nn.Dropout(0.1)

    def forward(self, x: Tensor, present: Tensor | None) -> Tensor:
        parts = (part(x).reshape(x.shape[0], -1, self.heads, self.width // self.heads) for part in self._attending())
        query, key, value = (part.transpose(1, 2) for part in parts)
        scores = query @ key.transpose(2, 3) * (self.width // self.heads) ** -0.5
        if present is not None:
            scores = scores.masked_fill(~present[:, None, None], -1e4)
        attended = (scores.softmax(-1) @ value).transpose(1, 2).reshape(x.shape[0], -1, self.width)
        x = self.mixed_norm(x + self.drop(self.mix(attended)))
        return self.norm(x + self.drop(self.narrow(functional.gelu(self.widen(x)))))

    def _attending(self) -> tuple[nn.Module, ...]:
        return self.query, self.key, self.value


class Encoder(nn.Module):
    def __init__(self, config: dict[str, int]) -> None:
        super().__init__()
        self.width = width = config["hidden_size"]
        self.pieces = nn.Embedding(config["vocab_size"], width)
        self.positions = nn.Embedding(config["max_position_embeddings"], width)
        self.segments = nn.Embedding(config["type_vocab_size"], width)
        self.norm, self.drop = nn.LayerNorm(width, 1e-12), nn.Dropout(0.1)
        sizes = width, config["intermediate_size"], config["num_attention_heads"]
        self.layers = nn.ModuleList(Layer(*sizes) for _ in range(config["num_hidden_layers"]))

    def forward(self, ids: Tensor, added: Tensor, present: Tensor | None = None) -> Tensor:
        """A vector for each piece. `added` is what else is known of each, such as its segment's vector."""
        x = self.drop(self.norm(self.pieces(ids) + self.positions(torch.arange(ids.shape[1])) + added))
        for layer in self.layers:
            x = layer(x, present)
        return x


def published(model: str) -> tuple[Encoder, dict[str, Tensor]]:
    """That model's encoder from huggingface.co, and the weights that are not the encoder's."""
    encoder = Encoder(json.loads(Path(hf_hub_download(model, "config.json")).read_bytes()))
    weights = {}
    for name, tensor in load_file(hf_hub_download(model, "model.safetensors")).items():
        for theirs, ours in _PUBLISHED_NAMES.items():
            name = name.replace(theirs, ours)
        weights[name] = tensor
    encoder.load_state_dict({name: weights.pop(name) for name in encoder.state_dict()})
    return encoder, weights
