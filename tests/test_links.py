"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""

import re
from pathlib import Path
from urllib.parse import unquote

from tests.harness import ROOT

PAGES = [*ROOT.glob("*.md"), *(page for top in ("docs", "pkg", "playbooks") for page in (ROOT / top).rglob("*.md"))]
CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)\)")


def prose(page: Path) -> str:
    return CODE_BLOCK.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """Returns the anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in RELATIVE_LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


def test_no_page_has_a_broken_link():
    assert ROOT / "docs/groups.md" in PAGES
    assert [f"{page.relative_to(ROOT)}: {link}" for page in PAGES for link in broken_links(page)] == []


def test_missing_files_and_headings_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text('# What "serves" means\n[a](#what-serves-means) [`b`](page.md#gone) [c](gone.md) [d](https://x)\n')
    assert broken_links(page) == ["page.md#gone", "gone.md"]
