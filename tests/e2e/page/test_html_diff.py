"""The page of `arcprof diff` in a browser."""

import re

import pytest
from page_figures import about, nanoseconds
from selenium.webdriver import Keys


def test_differential_flame_graph(browser, work):
    for side, flags in (("<u>old", []), ("new", ["-DAFTER"])):
        work.run(work.compile("html/changes.c", flags=flags), env={"ARCPROF_DIR": side})
    work.tool("diff", "<u>old", "new", "--format", "html", "-o", "diff.html")
    browser.open(work.folder / "diff.html")
    fresh = "</script><u>fresh"
    changes = {name: row["Calls change"] for name, row in browser.by_name("functions").items()}
    expected = {"same": "0", "grows": "+100 +100.0%", "shrinks": "−100 −66.7%"}
    expected |= {"stale gone": "−38 gone", f"{fresh} new": "+60 new"}
    assert changes.items() >= expected.items()

    def tendency(share):
        red, _, blue, _ = browser.colour_at(share, 2)
        return (red > blue) - (red < blue)

    browser.press("c")
    assert list(browser.by_name("functions"))[2:4] == [f"{fresh} new", "stale gone"]
    shares = (0.2, 0.55, 0.8, 0.93, 0.98)  # of 1000 calls in both runs
    names = [browser.frame_at(share, 2) for share in shares]
    assert names == ["same", "grows", "shrinks", fresh, "stale"]
    assert [tendency(share) for share in shares] == [0, 1, -1, 1, -1]
    browser.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert "calls 100 → 200 (+100.0%)" in browser.text("#status")
    browser.press("w", "w")
    assert [browser.frame_at(share, 2) for share in (0.85, 0.98)] == [fresh, "shrinks"]
    assert browser.run("return document.querySelector('u')") is None


@pytest.mark.full
def test_diff_says_what_grew_and_why(browser, work):
    for side, flags in (("old", []), ("new", ["-DAFTER"])):
        work.run(work.compile("html/regression.c", flags=flags), env={"ARCPROF_DIR": side})
    work.tool("diff", "old", "new", "--format", "html", "-o", "diff.html")
    browser.open(work.folder / "diff.html")
    rows = browser.by_name("functions")
    assert (rows["oftener"]["Cause"], rows["dearer"]["Cause"]) == ("more calls", "dearer calls")
    assert list(rows)[:2] == ["spin", "added new"]
    added = work.profile("new").function("added")["metrics"]["running"]["total"]
    assert nanoseconds(rows["added new"]["Total change"].lstrip("~ +")) == about(added)
    assert not any("spread" in banner for banner in browser.texts("#warnings li"))

    gates = ["--fail-calls", "5", "--fail-time", "5", "--fail", "running=5"]
    work.tool("diff", "old", "new", *gates, "-o", "diff.html", status=1)
    browser.open(work.folder / "diff.html", width=800)
    assert re.match(r"--fail-calls 5: FAILED\n.* tiny ", browser.texts("#warnings li")[0], re.S)
    assert browser.text("#warnings").count("old has one run of app,") == 1
    assert browser.by_name("functions")["tiny"]["Calls change"].startswith("+520,000 ")
    assert browser.cut("#functions, #functions td") == []
