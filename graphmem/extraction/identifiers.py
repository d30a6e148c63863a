"""Names with a fixed form, which patterns find better than a model does, and the secrets that are never names."""

import re
from collections.abc import Sequence

from graphmem.domain import limits
from graphmem.extraction.pieces import Span

_SECRET = re.compile(
    r"""
      -----BEGIN[ A-Z]{0,30}PRIVATE\ KEY-----[^-]*(?:-----END[ A-Z]{0,30}-----)?
    | (?<![\w-])(?:[spr]k[-_]|gh[opusr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|whsec_|AKIA|ASIA|AIza|eyJ)
      (?=[\w.-]{0,80}[A-Z\d])[\w.-]{11,}[\w=]
    | (?<=://)[^\s/@:]+:[^\s/@]+(?=@)
    | (?i:(?<![a-z])(?:pass(?:word|wd|phrase|code)|pwd|pin(?:\ code|\ number)?)
        (?:\ (?:for|to|on|at|of|in)(?:\ [\w.'’-]+){1,3}?)?(?:\ (?:is|was)(?:\ now)?:?\ |["']?\ ?[:=]\ ?)
      )(?P<password>"[^"\n]+"|\S*[^\s.,;])
    | (?i:(?<![a-z])(?:key|token|secret|bearer|pass(?:word|code)))["']?(?:\ is|\ to|\ ?[:=])?\ ?["']?
      (?P<key>(?=[\w+/=!@#$%*-]{0,80}\d)(?![A-Z]+-\d+\b)(?<![a-z])[\w+/=!@#$%*-]{8,})
    | (?<![\w+/-])(?=[\w+-]{0,80}\d[a-zA-Z]+\d)(?=[\w+-]{0,80}[a-z])(?=[\w+-]{0,80}[A-Z])[\w+-]{24,}=*
    """,
    re.VERBOSE,
)
_ADDRESS = re.compile(r"(?<![\w.+-])(?:[a-z]+://|www\.|[\w.+-]+@)\S+")
_EXTENSIONS = """py pyi ipynb js jsx ts tsx rs go java kt rb php cs cpp hpp swift scala sh sql css html vue json
    jsonl ya?ml toml ini cfg conf env lock xml md rst txt log csv tsv xlsx? docx? pptx? pdf png jpe?g svg zip tf"""
_NUMBERED = "order ticket invoice issue case booking reference ref tracking claim policy incident bug pr"
_CODE_ENDINGS = """Repo Repository Service Controller Handler Manager Factory Builder Provider Client Error Exception
    Config Model View Component Worker Adapter Parser Request Response Test Tests Impl Utils Context Middleware"""
# These have the form of a ticket, or of a file, and are neither.
_STANDARDS = "COVID SARS UTF ISO IEC IEEE SHA AES RSA GPT RTX GTX HTTP USB TLS MIG"
_LIBRARIES = "node next nuxt vue react express angular three d3 chart nest ember"


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_CAMEL = r"[A-Z]+[a-z\d]+(?:[A-Z]+[a-z\d]*+)++"
_IDENTIFIER = re.compile(
    rf"""
      `(?P<quoted>[A-Za-z_][\w./:-]*\w)(?:\(\))?`
    | (?<![\w./\\#@-])(?:
        (?i:{_any(_NUMBERED)}(?:\ (?:number|no\.?|id))?(?:\ is|:)?)\ (?P<number>(?:[A-Z]+-?)?\d{{5}}[A-Z\d-]*+)
      | (?:class|function|method|interface|struct|enum|module)\ (?P<declared>{_CAMEL})
      | (?:~|\.\.?)?(?:/[\w.-]*\w){{2,}}+ | (?:~|\.\.?)/[\w.-]*\w | [A-Z]:(?:\\[\w.-]*\w)++
      | (?!(?i:{_any(_LIBRARIES)})\.js)(?:[\w.-]++[/\\])*+[\w.-]*\w\.{_any(_EXTENSIONS)}
      | (?:src|lib|tests?|docs|pkg|cmd)(?:/[\w.-]*\w)++
      | (?!{_any(_STANDARDS)}-)(?:[A-Z][A-Z\d]{{2,9}}-\d+|[A-Z]{{2}}-\d{{3,}})(?:-\d+)*+
      | \#\d{{2,}}
      | (?:[A-Za-z_]\w++\.)*+(?:
            _*+[A-Za-z][A-Za-z\d]*+(?:_++[A-Za-z\d]++)++_*
          | [a-z]{{3,}}+(?:[A-Z][a-z\d]++)++
          | (?:[A-Z]+[a-z\d]+?){{1,6}}{_any(_CODE_ENDINGS)}
          | {_CAMEL}(?=\ (?:is\ )?(?:defined|declared|implemented)\ in
              |\ (?:class\ |interface\ )?(?:is|lives|moved)\ (?:in|to)\ `?[\w.-]+/[\w./-]+\.{_any(_EXTENSIONS)}\b)
          | [A-Za-z_]\w++(?=\(\))
        )
    )(?![\w@/-])
    """,
    re.VERBOSE,
)


def secrets(text: str) -> list[Span]:
    """Where the text has a key, a token or a password."""
    return [Span(*match.span(match.lastgroup or 0)) for match in _SECRET.finditer(text)]


def identifiers(text: str) -> list[Span]:
    """Where the text has a ticket or order number, a file path or a name from code, outside secrets and addresses."""
    masked = blanked(text, [*secrets(text), *(match.span() for match in _ADDRESS.finditer(text))])
    found = (match.span(match.lastgroup or 0) for match in _IDENTIFIER.finditer(masked))
    return [Span(start, end) for start, end in found if end - start <= limits.NAME_CHARS]


def blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """The text with spaces in place of those spans, so that every other word keeps its place."""
    letters = list(text) if spans else []
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return "".join(letters) or text
