"""The generated pages are current, and what the pages point to is there."""

import re
import runpy

import pytest

import tirbridge
from tirbridge import embedding

from .manual import DOCS, PAGES, ROOT, inline_code_in, prose_of

GENERATED = runpy.run_path(str(ROOT / "scripts/generate_docs.py"))["PAGES"]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_page_is_current(name):
    advice = f"docs/{name} is out of date; run: scripts/dev python scripts/generate_docs.py"
    assert (DOCS / name).read_text("utf-8") == GENERATED[name](), advice


def links_in(page):
    found = re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    assert [
        (path, anchor)
        for path, anchor in links_in(page)
        if not path.exists() or (anchor and anchor not in anchors_in(path))
    ] == []


@each_page
def test_named_files_exist(page):
    folders = "bridge|cmake|dialect_defs|docs|passes|scripts|tests"
    paths = [code for code in inline_code_in(page) if re.fullmatch(rf"({folders})/\S*", code)]
    placeholder = re.compile(r"/[A-Z]+\b(?!\.h)")
    assert [it for it in paths if not placeholder.search(it) and not (ROOT / it).exists()] == []


def test_readme_lists_every_page():
    readme, *others = PAGES
    assert set(others) <= {path for path, _ in links_in(readme)}


def test_api_page_names_all_that_is_public():
    named = set(re.findall(r"\w+", " ".join(inline_code_in(DOCS / "api.md"))))
    assert {*tirbridge.__all__, *embedding.__all__} <= named
