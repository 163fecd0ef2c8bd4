"""The pages of the manual, and the examples in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]

_CODE = re.compile(
    r"^(?P<margin> *)```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^ *```"
    r"|(?<=\n\n)(?P<indented>(?: {4}.*\n)+)"
    r"|`(?P<inline>[^`\n]+)`",
    re.M,
)
_WHOLE_COMMAND = re.compile(
    r"(\w+=\S+ )*((scripts/dev|python|pytest|pip) [^A-Z]|\.ci/run|tirbridge \w+ \S+\.(py|mlir)\b)"
)


@dataclass(frozen=True)
class Example:
    language: str
    """That of its fence, with "sh" for each command, or "indented"."""
    text: str
    output: str | None = None
    """What a command prints, if the page shows that."""


def _commands(script):
    lines = re.sub(r"\\\n\s*|(?<=\|)\n", " ", script).splitlines()
    return [command for line in lines if (command := re.sub(r"(^|\s)#.*", "", line).strip())]


def examples_in(page):
    for code in _CODE.finditer(page.read_text("utf-8")):
        if code["inline"]:
            if _WHOLE_COMMAND.match(code["inline"]):
                yield Example("sh", code["inline"])
        elif code["indented"]:
            yield Example("indented", code["indented"])
        elif code["language"] == "sh":
            yield from (Example("sh", command) for command in _commands(code["fenced"]))
        elif code["language"] == "console":
            for step in re.split(r"^\$ ", code["fenced"], flags=re.M)[1:]:
                script, output = re.split(r"(?<![\\|])\n", step, maxsplit=1)
                yield Example("sh", *_commands(script), output)
        else:
            yield Example(code["language"], re.sub(f"(?m)^{code['margin']}", "", code["fenced"]))


def inline_code_in(page):
    return [code["inline"] for code in _CODE.finditer(page.read_text("utf-8")) if code["inline"]]


def prose_of(page):
    """The page without its blocks of code, and with only the words of its inline code."""
    return _CODE.sub(
        lambda code: re.sub(r"[][]", "", code["inline"] or ""), page.read_text("utf-8")
    )
