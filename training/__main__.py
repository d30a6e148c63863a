"""Prepare the data, train the reader, export it and score it: `python -m training DATA`."""

import logging
import random
import shutil
from pathlib import Path

import click
import torch
from huggingface_hub import hf_hub_download

from graphmem.extraction.pieces import Vocabulary, words
from training import passes
from training.export import export
from training.fit import fit
from training.network import BASE, Network
from training.score import report

_OUTPUTS = ("tags", "goes_on", "anchors", "any", "kinds", "states")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default="build/reader", show_default=True)
@click.option("--length", default=1.0, show_default=True, help="Scales the number of passes over the data.")
@click.option("--resume", type=click.Path(exists=True), help="Go on from the network.pt of an earlier run.")
@click.option("--rate", default=1.0, show_default=True, help="Scales the learning rates.")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, out: Path, length: float, resume: str | None, rate: float, seed: int) -> None:
    """Train on our examples and the public sets in DATA, and write the model to OUT."""
    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    torch.manual_seed(seed)
    chance = random.Random(seed)
    out.mkdir(parents=True, exist_ok=True)
    vocabulary = Vocabulary(Path(shutil.copyfile(hf_hub_download(BASE, "tokenizer.json"), out / "tokenizer.json")))
    network = Network()
    if resume:
        network.load_state_dict(torch.load(resume))
    fit(network, passes.everything(data, length, chance), vocabulary, chance, rate, out / "network.pt")
    sample = "Ana works at Globex."
    inputs = {name: torch.tensor(each) for name, each in vocabulary.pieces(sample, words(sample))._asdict().items()}
    export(network, inputs, _OUTPUTS, out / "reader.onnx")
    for line in report(out, data, "test"):
        click.echo(line)


main()
