"""Telling the words of a mail's writer from the mail that they quote or forward."""

import re

_REPLY = re.compile(r"(re|aw|sv|antw|res|odp|ynt)\s?:", re.IGNORECASE)
_FORWARDED = re.compile(r"^(?:-{2,} ?Forwarded message ?-{2,}|Begin forwarded message:)", re.MULTILINE | re.IGNORECASE)
_FROM = r"(?:From|Von|De|Van|Da|Fra|Från|Od|От|Lähettäjä|Kimden|差出人|发件人|보낸 사람) ?[:：]"
_SENT = r"(?:Sent|Date|Gesendet|Envoyé|Enviado|Enviada|Verzonden|Inviato|Sendt|Skickat)[ a-z]*:"
_HEADER = r"(?:[^\W\d][\w -]{0,20}[:：].*\n)"
_RULE = rf"(?:_{{10,}}\n+|--[^\n]{{0,60}}-\n+{_HEADER}{{0,3}})"
# An earlier message with no marks on its lines opens with its headers, in the writer's language, often under a rule.
_EARLIER = re.compile(
    rf"^(?:-{{2,}} ?Original Message ?-{{2,}}|{_RULE}?\**{_FROM}(?:.*\n+\**{_SENT}|(?=.*@).*\n{_HEADER}{{2}})"
    rf"|{_RULE}{_FROM}(?=.*@))",
    re.MULTILINE,
)
# A run of quoted lines, with the line or two before it that say who wrote them and when.
_QUOTED = re.compile(
    r"^(?:(?:(?:On|Am|Le|El|Op|Il|Em|Den) .{1,200}<\n.{0,200}|On .{1,200}\n.{0,200}wrote"
    r"|.{0,200}(?:\d|@|wrote).{0,200}) ?:\s*\n)?(?:>.*\n?)+",
    re.MULTILINE,
)
_SIGNATURE = re.compile(r"\n-- +\n|^(?:Sent from my i(?:Phone|Pad)|Get Outlook for .*)\s*\Z", re.MULTILINE)


def parts(subject: str, body: str) -> tuple[str, str]:
    """The writer's own words, under the subject if they chose it, and any message that they pass on."""
    cut = min(filter(None, (_FORWARDED.search(body), _EARLIER.search(body))), key=re.Match.start, default=None)
    own = _SIGNATURE.split(_QUOTED.sub("", body[: cut.start()] if cut else body))[0].strip()
    is_reply = _REPLY.match(subject)
    passed_on = body[cut.start() :].strip() if cut and (cut.re is _FORWARDED or not is_reply) else ""
    return own if is_reply else f"{subject}\n\n{own}".strip(), passed_on
