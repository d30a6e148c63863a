"""Finding Neo4j Browser, and styling it."""

from urllib.parse import urlencode, urlsplit

from graphmem.errors import InvalidInputError
from graphmem.local_neo4j import Address, style
from graphmem.models import BrowserLogin
from graphmem.repository import Target

_AURA, _HOSTED = ".databases.neo4j.io", "https://browser.neo4j.io/"


def local(address: Address) -> BrowserLogin:
    url = f"{address.browser_url}?{urlencode({'dbms': address.uri})}"
    return BrowserLogin(url=url, username=address.username, password=address.password)


def remote(target: Target) -> BrowserLogin:
    """Bolt does not tell where a server's pages are, so they are taken to be on the usual port."""
    if target.uri is None:
        raise InvalidInputError("a driver does not say where Neo4j Browser is: give the database's URI instead")
    parts = urlsplit(target.uri)
    name = parts.hostname or ""
    host = f"[{name}]" if ":" in name else name
    page = f"https://{host}:7473/browser/" if "+s" in parts.scheme else f"http://{host}:7474/browser/"
    chosen = {"dbms": target.uri} | ({"db": target.database} if target.database else {})
    url = f"{_HOSTED if name.endswith(_AURA) else page}?{urlencode(chosen)}"
    return BrowserLogin(url=url, username=target.auth[0] if target.auth else "neo4j", password=None)


def style_command() -> str:
    """What to type into Browser for the style that the local server applies by itself."""
    return ":" + style.browser_settings()["browser.post_connect_cmd"]
