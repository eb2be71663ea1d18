"""The manual says what the product does."""

import os
import re
import shutil

import pytest
from harness import CHECKOUT, PREFIX

DOCS = CHECKOUT / "docs"
PAGES = [CHECKOUT / "README.md", CHECKOUT / "bench" / "README.md", *sorted(DOCS.glob("*.md"))]


def test_the_tutorial_prints_the_counts_that_it_shows(work):
    text = (DOCS / "tutorial.md").read_text()
    shutil.copytree(CHECKOUT / "examples" / "tutorial", work.folder, dirs_exist_ok=True)
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    path = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"}
    output = work.run("bash", "-ec", script, env=path, timeout=300).stdout
    counts = set(re.findall(r"\b\d{6,}\b", text))
    assert len(counts) > 2 and counts <= set(re.findall(r"\d+", output))


def test_the_reference_is_the_help(work):
    printed = work.run(CHECKOUT / "scripts" / "print-reference", PREFIX).stdout
    assert "## report" in printed
    assert (DOCS / "commands.md").read_text() == printed, "run scripts/print-reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)\)", (CHECKOUT / "README.md").read_text()))
    assert linked == {page.name for page in DOCS.glob("*.md")}
