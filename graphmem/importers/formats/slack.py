"""Slack's export: a folder for each channel, a file for each day, and the people in users.json."""

import html
import re
from collections.abc import Iterator
from typing import Any

from graphmem.domain.messages import ATTACHMENT, TOOL, USER, Turn
from graphmem.importers import objects
from graphmem.importers.file import File, above
from graphmem.importers.protocol import Conversation, HeldBack, Item, LeftOut, Options, moment

_MARKUP = re.compile(r"<((?:[@#!]|\w+:)[^<>|]+)(?:\|([^<>]*))?>")
_SPOKEN = (None, "bot_message", "me_message", "file_share", "file_comment", "thread_broadcast", "reply_broadcast")


def _name(user: dict[str, Any]) -> str | None:
    return user.get("real_name") or (user.get("profile") or {}).get("real_name") or user.get("name")


def _directory(file: File, options: Options) -> tuple[dict[str, Any], set[str]]:
    """The export's people and channels by id, and the names of the folders that hold private talk."""
    top = above(above(file.located))

    def listed(*names: str) -> list[dict[str, Any]]:
        files = (File(path, str(path), "json") for name in names if (path := top / f"{name}.json").is_file())
        return [one for found in files for _, one in objects.records(found)]

    if (key := ("slack", str(top))) not in options.shared:
        known = {one["id"]: one for one in listed("users", "org_users", "channels", "groups")}
        options.shared[key] = known, {one.get("name") or one["id"] for one in listed("groups", "mpims", "dms")}
    found: tuple[dict[str, Any], set[str]] = options.shared[key]
    return found


def _convert(message: dict[str, Any], place: str, file: File, options: Options) -> Iterator[Item]:
    if message.get("subtype") not in _SPOKEN:
        yield Item(place, LeftOut("notices"))
        return
    channel = "slack" if file.spooled else above(file.located).name
    known, private = _directory(file, options)
    if channel in private and not options.has_scope:
        yield Item(channel, HeldBack(f"{channel} is private in Slack; import its folder with --write-scope"))
        return

    def resolved(markup: re.Match[str]) -> str:
        target, label = markup.groups()
        if target[0] in "@#":
            return ("#" if target[0] == "#" else "") + (_name(known.get(target[1:], {})) or label or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and label not in target else label or target

    def shown(cards: list[dict[str, Any]]) -> str:
        marked = "\n".join(card.get("text") or card.get("fallback") or "" for card in cards)
        return html.unescape(_MARKUP.sub(resolved, marked)).strip()

    cards = message.get("attachments") or []
    text = shown([message] if message.get("text") else cards)
    if not text:
        yield Item(place, LeftOut("media"))
        return
    if message.get("user_profile"):
        known.setdefault(message["user"], message["user_profile"])
    user = known.get(message.get("user", ""), {})
    is_bot = user.get("is_bot") or message.get("subtype") == "bot_message" or message.get("user") == "USLACKBOT"
    speaker = _name(user) or message.get("username") or message.get("user")
    role = TOOL if is_bot or message.get("bot_profile") or not message.get("text") else USER
    # The id leaves out the channel, which can be renamed between exports.
    id = f"slack-{message['ts']}-{message.get('user') or message.get('bot_id')}"
    turn = Turn(role, text, speaker, id, moment(message["ts"]), metadata={"channel": channel})
    # Beside someone's words, a card is the preview of a link unless it is a message that they pass on.
    shared = shown([card for card in cards if card.get("is_share") and message.get("text")])
    turns = [turn, turn._replace(role=ATTACHMENT, text=shared, speaker=None, id=f"{id}-shared")] if shared else [turn]
    yield Item(place, Conversation("/".join(filter(None, ["slack", channel, message.get("thread_ts")])), turns))


def _fits(record: dict[str, Any]) -> bool:
    return "type" in record and isinstance(ts := record.get("ts"), str) and bool(re.fullmatch(r"\d{10}\.\d{6}", ts))


FORMAT = objects.format_of("slack", ("type", "ts", "user"), _fits, _convert)
