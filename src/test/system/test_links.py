"""Links between the Markdown files, and the pages that other files name."""

import re

import pytest

from processes import ROOT

SOURCES = [
    path
    for pattern in ["*", "bench/*", "bin/*", "clients/*/*", "deploy/**/*", "docs/**/*", "seeds/**/*", "src/**/*"]
    for path in sorted(ROOT.glob(pattern))
    if path.is_file()
]
PAGES = [path for path in SOURCES if path.suffix == ".md"]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page.resolve(), anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    listed = {file for file, _ in links(ROOT / "docs/README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/*/*.md")} - listed == set()


def test_every_page_that_a_file_names_exists():
    named = {name for path in SOURCES for name in re.findall(rb"(?<![\w/])docs/[\w/-]+\.(?:md|png)", path.read_bytes())}
    assert named
    assert [name for name in named if not (ROOT / name.decode()).exists()] == []
