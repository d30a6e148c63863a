"""Fetching, loading and running the spaCy pipeline. Only plain values leave this module."""

import asyncio
import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from graphmem import settings
from graphmem.errors import ModelError, UnavailableError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_NAME = "en_core_web_md"
_VERSION = "3.8.0"
_CHANNEL = "conda-forge"
_PACKAGE = f"noarch/spacy-model-{_NAME}-{_VERSION}-pyhd8ed1ab_0.conda"
_SHA256 = "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"
_TIMEOUT_SECONDS = 600

_BATCH = 32
# spaCy remembers every word that it meets, so past this many it is made to forget new ones.
_MOST_WORDS = 200_000

# spaCy's tokenizer and vocabulary are not safe to share between threads.
_lock = threading.RLock()
_pipeline: "Language | None" = None


class Token(Protocol):
    text: str
    space: bool
    norm: str
    """The tokenizer's standard form of the word, such as "not" for "n't", if it has one."""


def fetch() -> Path:
    """Download the language model unless it is already in the cache, and return its folder."""
    folder = settings.cache() / "spacy" / f"{_NAME}-{_VERSION}"
    if folder.is_dir():
        return folder
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "fetch.lock"):
            if not folder.is_dir():
                _install(folder)
    except OSError as error:
        raise UnavailableError(
            f"cannot write the language model to {folder.parent}: {error}; "
            "set GRAPHMEM_CACHE to a folder that can be written"
        ) from error
    return folder


def _install(folder: Path) -> None:
    print(f"graphmem: fetching the language model {_NAME} (30 MB) into {folder.parent}", file=sys.stderr)
    partial = folder.with_name("partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        # A thread of its own, because the caller's may already be running an event loop.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: asyncio.run(_download(partial))).result()
        (partial / "site-packages" / _NAME / folder.name).rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


async def _download(folder: Path) -> None:
    from rattler import Channel, Client, exceptions, package_streaming

    url = f"{Channel(_CHANNEL).base_url.rstrip('/')}/{_PACKAGE}"
    expected = bytes.fromhex(_SHA256)
    try:
        found, _ = await package_streaming.download_and_extract(Client(timeout=_TIMEOUT_SECONDS), url, folder, expected)
    except (exceptions.ExtractError, exceptions.IoError, OSError, RuntimeError) as error:
        raise UnavailableError(
            f"cannot fetch the language model {_NAME} from {_CHANNEL}: {error}; "
            "run `graphmem fetch` when online, or pass extractor=None"
        ) from error
    if found != expected:
        raise ModelError(f"the download of {_NAME} does not match its checksum; run `graphmem fetch` again")


def pipeline() -> "Language":
    """The process's one copy of the pipeline, fetched and loaded on first use."""
    global _pipeline
    with _lock:
        if _pipeline is None:
            _pipeline = _load(fetch())
        return _pipeline


def _load(folder: Path) -> "Language":
    import spacy

    try:
        # The 700,000 strings are the spellings of the word vectors, which are found by hash without them.
        nlp = spacy.load(folder, exclude=["senter", "attribute_ruler", "strings"])
    except (OSError, ValueError) as error:
        raise ModelError(
            f"cannot load the language model in {folder}: {error}; delete that folder to fetch it again"
        ) from error
    for labels in (*nlp.pipe_labels.values(), nlp.vocab.lookups.get_table("lexeme_norm").values()):
        for label in labels:
            nlp.vocab.strings.add(label)
    return nlp


@contextmanager
def _borrowed() -> Iterator["Language"]:
    with _lock:
        nlp = pipeline()
        with nlp.memory_zone() if len(nlp.vocab) > _MOST_WORDS else nullcontext():
            yield nlp


def tokenise(text: str) -> list[tuple[int, int, str]]:
    """The start, end and norm of each token but white space."""
    with _borrowed() as nlp:
        rows = nlp.make_doc(text).to_array(["IDX", "LENGTH", "NORM", "LOWER", "IS_SPACE"]).tolist()
        return [
            (at, at + size, "" if norm == lower else nlp.vocab.strings[norm])
            for at, size, norm, lower, blank in rows
            if not blank
        ]


def tag(texts: Sequence[Sequence[Token]]) -> list[list[str]]:
    """Each token's part of speech, as a Penn Treebank tag."""
    with _borrowed() as nlp:
        return [[token.tag_ for token in doc] for doc in _run(nlp, texts, "tok2vec", "tagger")]


def recognise(texts: Sequence[Sequence[Token]]) -> list[list[tuple[int, int, str]]]:
    """The first token, end and label of each named entity."""
    with _borrowed() as nlp:
        return [[(span.start, span.end, span.label_) for span in doc.ents] for doc in _run(nlp, texts, "ner")]


def parse(sentences: Sequence[Sequence[Token]]) -> list[list[tuple[str, str, int]]]:
    """Each token's tag, its dependency, and the position of its head."""
    with _borrowed() as nlp:
        docs = _run(nlp, sentences, "tok2vec", "tagger", "parser")
        return [[(token.tag_, token.dep_, token.head.i) for token in doc] for doc in docs]


def _run(nlp: "Language", texts: Sequence[Sequence[Token]], *parts: str) -> list["Doc"]:
    from spacy.tokens import Doc

    docs = []
    for tokens in texts:
        doc = Doc(nlp.vocab, [token.text for token in tokens], [token.space for token in tokens])
        for i, token in enumerate(tokens):
            if token.norm:
                doc[i].norm_ = token.norm
        docs.append(doc)
    if filled := [doc for doc in docs if len(doc)]:
        for part in parts:
            filled = list(cast(Any, nlp.get_pipe(part)).pipe(filled, batch_size=_BATCH))
    return docs
