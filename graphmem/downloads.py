"""Fetching models' files from huggingface.co into the cache."""

import hashlib
import os
import tempfile
from pathlib import Path

from graphmem import progress, settings
from graphmem.errors import UnavailableError


class NoSuchFileError(UnavailableError):
    """The hub answered, and the model has no such file."""


def folder(model: str) -> Path:
    """Where a model's files are kept."""
    return settings.cache() / "models" / model.replace("/", "--")


def model_file(model: str, name: str, revision: str | None = None, sha256: str | None = None) -> Path:
    """The path of one of a model's files, which is downloaded and checked unless it is in the cache."""
    path = folder(model) / name
    if path.is_file():
        return path
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import errors, hf_hub_download

    progress.say(f"Downloading {name} of the model {model}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as staging:
            fetched = Path(hf_hub_download(model, name, revision=revision, local_dir=staging))
            with fetched.open("rb") as file:
                if sha256 not in (None, hashlib.file_digest(file, "sha256").hexdigest()):
                    raise ValueError("it does not match its checksum")
            return fetched.replace(path)
    except Exception as error:  # The hub's errors share no base class across its versions.
        absent = isinstance(error, errors.EntryNotFoundError) and not isinstance(error, errors.LocalEntryNotFoundError)
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise (NoSuchFileError if absent else UnavailableError)(
            f"cannot download {name} of {model} from huggingface.co ({cause}); "
            "check the model's name, or run `graphmem fetch` while online"
        ) from error
