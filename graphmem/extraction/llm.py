"""An extractor that asks a large language model, through an OpenAI-compatible server or Anthropic's."""

import importlib
import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Literal

from graphmem.domain import limits, passages
from graphmem.errors import InvalidInputError, ModelError, needs_extra
from graphmem.extraction import llm_answer
from graphmem.extraction.combined import merged
from graphmem.extraction.protocol import Extraction, Passage, Turn
from graphmem.forks import PerProcess

Provider = Literal["openai", "anthropic"]

_LONGEST_ANSWER_TOKENS = 8192
_RETRIES = 4
# With the instructions and an answer, this much text, talk and facts fit the 4,096 tokens that Ollama gives a model.
_TEXT_BYTES, _TURN_BYTES, _FACT_BYTES = 3000, 300, 1000
_SHORTEST_PART = 300
_ADVICE = {401: "check its key", 403: "check its key", 429: "it is over its rate limit or quota: try again later"}


class LLMExtractor:
    """Sends each passage to a language model, and keeps what the text bears out of its answer.

    >>> LLMExtractor("llama3.1", base_url="http://localhost:11434/v1")  # doctest: +SKIP

    The model is also shown the thread's last turns and the facts that the text might change. With no `base_url`,
    `api_key` defaults to the provider's usual variable; that key is never sent to another server.
    """

    def __init__(
        self,
        model: str,
        *,
        provider: Provider = "openai",
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 120,
    ) -> None:
        if provider not in ("openai", "anthropic"):
            raise InvalidInputError(f"provider must be 'openai' or 'anthropic', not {provider!r}")
        self.model = limits.checked_text(model, "model", limits.NAME_CHARS)
        self.provider = provider
        # Local servers want no key, but the clients insist on one.
        key = api_key or ("none" if base_url else None)
        options = {"base_url": base_url, "api_key": key, "timeout": timeout, "max_retries": _RETRIES}
        client = "OpenAI" if provider == "openai" else "Anthropic"
        self._client = PerProcess(lambda: getattr(importlib.import_module(provider), client)(**options))
        self._format: dict[str, Any] = {"response_format": {"type": "json_object"}}

    def extract(self, passages: Sequence[Passage]) -> Iterator[Extraction]:
        """Yield what each passage names and asserts, or raise `ModelError`."""
        for passage in passages:
            earlier = [Turn(_ending(turn.text, _TURN_BYTES), turn.speaker) for turn in passage.earlier()]
            shown = {
                "date": passage.known_at.date().isoformat(),
                "title": passage.title,
                "speaker": passage.speaker,
                "earlier_turns": [vars(turn) for turn in earlier],
                "known_facts": next(_groups([fact[:_TURN_BYTES] for fact in passage.facts()], _FACT_BYTES), []),
            }
            system, found, before = llm_answer.instructions(passage.schema), [], ""
            for part in _parts(passage.text):
                for answer in self._answers(system, shown | {"text_before": _ending(before, _TURN_BYTES)}, part):
                    found.append(llm_answer.Reading(answer, passage, earlier).extraction())
                before = part
            yield found[0] if len(found) == 1 else merged(found)

    def _answers(self, system: str, shown: dict[str, Any], text: str) -> Iterator[dict[str, Any]]:
        """The answer for a text or, if that is cut off, those for its halves."""
        message = json.dumps({key: value for key, value in shown.items() if value} | {"text": text}, ensure_ascii=False)
        reply, stop = self._ask(system, message)
        if stop in ("refusal", "content_filter"):
            raise self._failure("refused to read the text")
        if stop in ("length", "max_tokens"):
            if len(text) < _SHORTEST_PART:
                raise self._failure("ran out of tokens before it finished its answer: give it a larger context")
            middle = max(text.rfind(". ", 0, len(text) // 2), text.rfind("\n", 0, len(text) // 2)) + 1
            middle = middle if middle > len(text) // 4 else len(text) // 2
            for half in (text[:middle], text[middle:]):
                yield from self._answers(system, shown, half)
        elif (answer := llm_answer.parsed(reply)) is None:
            raise self._failure("did not answer with the JSON object that it was asked for")
        else:
            yield answer

    def _ask(self, system: str, message: str) -> tuple[str, str | None]:
        """The model's reply, and why it stopped."""
        try:
            library = importlib.import_module(self.provider)
        except ImportError as error:
            raise ModelError(needs_extra("nothing was stored: an LLM extractor", "llm")) from error
        failure: type[Exception] = library.OpenAIError if self.provider == "openai" else library.AnthropicError
        try:
            if self.provider == "openai":
                return self._ask_openai(library, system, message)
            turns = [{"role": "user", "content": message}]
            reply = self._client().messages.create(
                model=self.model, max_tokens=_LONGEST_ANSWER_TOKENS, system=system, messages=turns
            )
            return "".join(block.text for block in reply.content if block.type == "text"), reply.stop_reason
        except failure as error:
            advice = _ADVICE.get(getattr(error, "status_code", 0), "check its name and address")
            raise self._failure(f"failed ({error}); {advice}") from error
        # The clients pass a malformed reply through unchecked, and report a missing key as a TypeError.
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self._failure(f"gave no usable reply ({error}); check its address and key") from error

    def _ask_openai(self, openai: Any, system: str, message: str) -> tuple[str, str | None]:
        turns = [{"role": "system", "content": system}, {"role": "user", "content": message}]
        ask = partial(self._client().chat.completions.create, model=self.model, messages=turns)
        try:
            choice = ask(**self._format).choices[0]
        except (openai.BadRequestError, openai.UnprocessableEntityError):
            # Some servers, such as LM Studio, have no JSON mode. The instructions ask for JSON anyway.
            choice = ask().choices[0]
            self._format = {}
        return str(choice.message.content or ""), "refusal" if choice.message.refusal else choice.finish_reason

    def _failure(self, cause: str) -> ModelError:
        return ModelError(f"nothing was stored: the extractor {self.provider}:{self.model} {cause}")


def _parts(text: str) -> list[str]:
    fits = len(text.encode()) <= _TEXT_BYTES
    return [text] if fits else ["\n".join(group) for group in _groups(passages.split(text), _TEXT_BYTES)]


def _groups(texts: Sequence[str], most: int) -> Iterator[list[str]]:
    """The texts in runs of up to `most` bytes, which say more about their tokens than characters do."""
    group: list[str] = []
    for text in texts:
        if group and len("".join([*group, text]).encode()) > most:
            yield group
            group = []
        group.append(text)
    yield group


def _ending(text: str, most: int) -> str:
    return text.encode()[-most:].decode(errors="ignore")
