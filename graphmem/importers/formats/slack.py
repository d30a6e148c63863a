"""Slack's export: a folder for each channel, a file for each day, and the people in users.json."""

import html
import re
from collections.abc import Iterator
from typing import Any

from graphmem.domain.messages import TOOL, USER, Turn
from graphmem.importers import objects
from graphmem.importers.file import File, above
from graphmem.importers.protocol import Conversation, Item, LeftOut, Options, moment

_MARKUP = re.compile(r"<((?:[@#!]|\w+:)[^<>|]+)(?:\|([^<>]*))?>")
_SPOKEN = (None, "bot_message", "me_message", "file_share", "file_comment", "thread_broadcast", "reply_broadcast")


def _name(user: dict[str, Any]) -> str | None:
    return user.get("real_name") or (user.get("profile") or {}).get("real_name") or user.get("name")


def _directory(file: File, options: Options) -> tuple[str, dict[str, Any]]:
    """The channel's name, and the export's people and channels by id."""
    folder = above(file.located)
    if (key := ("slack", str(above(folder)))) not in options.shared:
        lists = (above(folder) / name for name in ("users.json", "org_users.json", "channels.json", "groups.json"))
        files = (File(path, str(path), "json") for path in lists if path.is_file())
        options.shared[key] = {one["id"]: one for found in files for _, one in objects.records(found)}
    return "slack" if file.spooled else folder.name, options.shared[key]


def _convert(message: dict[str, Any], place: str, file: File, options: Options) -> Iterator[Item]:
    if message.get("subtype") not in _SPOKEN:
        yield Item(place, LeftOut("notices"))
        return
    channel, known = _directory(file, options)

    def resolved(markup: re.Match[str]) -> str:
        target, label = markup.groups()
        if target[0] in "@#":
            return ("#" if target[0] == "#" else "") + (_name(known.get(target[1:], {})) or label or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and label not in target else label or target

    cards = (card.get("text") or card.get("fallback") or "" for card in message.get("attachments") or ())
    text = html.unescape(_MARKUP.sub(resolved, message.get("text") or "\n".join(cards))).strip()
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
    yield Item(place, Conversation("/".join(filter(None, ["slack", channel, message.get("thread_ts")])), [turn]))


def _fits(record: dict[str, Any]) -> bool:
    return "type" in record and isinstance(ts := record.get("ts"), str) and bool(re.fullmatch(r"\d{10}\.\d{6}", ts))


FORMAT = objects.format_of("slack", ("type", "ts", "user"), _fits, _convert)
