"""Export the published cross-encoder as a folder that `rerank=` accepts.

python -m training.reranker FOLDER
"""

import shutil
import sys
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from torch.nn import functional

from training.encoder import published
from training.export import export

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"


class CrossEncoder(nn.Module):
    """Scores a query and a text that are joined as two segments, with no padding."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.head = published(MODEL)

    def forward(self, input_ids: Tensor, token_type_ids: Tensor) -> Tensor:
        first = self.encoder(input_ids, self.encoder.segments(token_type_ids))[:, 0]
        pooled = functional.linear(first, self.head["pooler.dense.weight"], self.head["pooler.dense.bias"]).tanh()
        return functional.linear(pooled, self.head["classifier.weight"], self.head["classifier.bias"])


def main(folder: Path) -> None:
    ids = torch.ones((1, 8), dtype=torch.int64)
    inputs = {"input_ids": ids, "token_type_ids": torch.zeros_like(ids)}
    export(CrossEncoder(), inputs, ["logits"], folder / "onnx" / "model_quantized.onnx")
    shutil.copy(hf_hub_download(MODEL, "tokenizer.json"), folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
