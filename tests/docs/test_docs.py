"""The manual is true of the code: its examples run, and its generated pages are current."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from harness.tools import run_tirbridge

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
GENERATED = runpy.run_path(str(ROOT / "scripts/generate_docs.py"))["PAGES"]


def name_of(path):
    return path.name


@pytest.mark.parametrize("example", sorted(DOCS.glob("examples/*.py")), ids=name_of)
def test_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(example)])
    runpy.run_path(str(example), run_name="__main__")


@pytest.mark.parametrize("name", GENERATED)
def test_generated_page_is_current(name):
    advice = f"docs/{name} is out of date; run: scripts/dev python scripts/generate_docs.py"
    assert (DOCS / name).read_text("utf-8") == GENERATED[name](), advice


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=name_of)
def test_links_lead_to_files(page):
    prose = re.sub(
        r"```.*?```|`[^`\n]*`|^ {4}[^\n]*", "", page.read_text("utf-8"), flags=re.M | re.S
    )
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def commands_in(*pages):
    text = "".join((DOCS / page).read_text("utf-8") for page in pages)
    return re.findall(r"^tirbridge (.*)", "".join(re.findall(r"```sh\n(.*?)```", text, re.S)), re.M)


def test_commands_in_the_manual_succeed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").symlink_to(DOCS)
    commands = commands_in("cli.md", "tour.md", "schedule.md")
    assert commands
    for command in commands:
        outcome = run_tirbridge(*shlex.split(command))
        assert outcome.status == 0, f"tirbridge {command}\n{outcome.stderr}"
