"""The style that Neo4j Browser takes from the local server when it connects."""

import json
import re
from importlib import resources

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_RULE = re.compile(r"([^{}]+)\{((?:'[^']*'|\"[^\"]*\"|[^{}'\"])*)\}")
_DECLARATION = re.compile(r"([\w-]+)\s*:([^;]+)")


def browser_settings() -> dict[str, str]:
    grass = (resources.files("graphmem.cypher") / "browser.grass").read_text("utf-8")
    # Browser cuts this setting into commands at each semicolon, so the style goes in its JSON form.
    return {"browser.post_connect_cmd": f"style {json.dumps(rules(grass))}"}


def rules(grass: str) -> dict[str, dict[str, str]]:
    """The declarations of each selector in a GraSS style sheet."""
    return {
        selector.strip(): {key: value.strip().strip("'\"") for key, value in _DECLARATION.findall(body)}
        for selector, body in _RULE.findall(_COMMENT.sub("", grass))
    }
