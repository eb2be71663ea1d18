"""The HTML pages in Chromium. Where a test needs exact widths, it takes them from the calls."""

import re
import shutil

import pytest
from browser import chromium
from harness import CHECKOUT, PROGRAMS, Workspace
from report_programs import ODD_NAMES, SOURCES, line_of, record_mixed, record_single
from selenium.webdriver import Keys

UNITS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
MARKUP = "</script><img src=x onerror=alert(1)>"


def nanoseconds(cell):
    found = re.match(r"[!~]*([\d.]+)(ns|us|ms|s)", cell)
    return float(found[1]) * UNITS[found[2]] if found else 0


def about(ns):
    """The page shows three digits."""
    return pytest.approx(ns, rel=0.006, abs=5)


def export(work, *options):
    work.tool("export", "html", work.profiles, *options, "-o", "profile.html")
    return work.folder / "profile.html"


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    """Fails the test if a script failed, or if anything but a page itself was asked for."""
    yield shared_browser
    requests, complaints = shared_browser.requests(), shared_browser.complaints()
    assert complaints == []
    assert requests and all(re.fullmatch(r"file://.*\.html", url) for url in requests), requests


@pytest.fixture(scope="module")
def mixed(module_work):
    return export(record_mixed(module_work))


@pytest.fixture(scope="module")
def markup(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("markup"))
    source = shutil.copy(PROGRAMS / "html" / "markup.c", work.folder / "<u>&amp;.c")
    work.run(work.compile(source, output="<u>app"), "<img src=y>")
    return export(work)


@pytest.fixture
def page(browser, mixed):
    browser.open(mixed)
    return browser


def test_table_agrees_with_json(page, module_work):
    functions = module_work.profile().functions
    page.press("t", "t", "3", "m")  # elapsed time, and room for every column
    rows = page.rows("functions")
    assert len(rows) == len(functions)
    for name in ("main", "churn", "even", "nap", "crunch"):
        (function,) = [each for each in functions if each["name"] == name]
        (row,) = [each for each in rows if each["Function"] == name]
        assert row["Calls"] == str(function["calls"] or "?")
        assert function["object"].endswith("/" + row["Object"])
        for title in ("Self", "Total", "Slowest"):
            assert nanoseconds(row[title]) == about(function[f"{title.lower()}_ns"] or 0)
        assert nanoseconds(row["Waiting"]) == about(function["wait_ns"])
        assert ("~" in row["Self"]) == function["self_estimated"]
        assert ("~" in row["Total"]) == function["estimated"]


def test_waiting_is_kept_apart_from_running(page):
    assert nanoseconds(page.by_name("functions")["nap"]["Total"]) < 0.1e9
    page.press("t")
    assert nanoseconds(page.by_name("functions")["nap"]["Total"]) > 0.45e9


def test_table_sorts_by_mouse_and_keys(page):
    page.click("#functions th button", "Calls")
    assert list(page.by_name("functions"))[:2] == ["churn", "on_item"]
    page.click("#functions th button", "Calls")
    assert page.rows("functions")[0]["Calls"] == "?"
    page.press("3", Keys.LEFT * 3)
    names = page.texts("#functions td:first-child")
    assert names == sorted(names, key=str.lower)
    page.press(Keys.END)
    assert page.text("#selected") == names[-1]


def test_callers_and_callees_lead_on(page, module_work):
    page.click("#functions td", "churn")
    callers = page.by_name("callers")
    assert [(name, row["Calls"]) for name, row in callers.items()] == [
        ("heavy", "1"),
        ("light", "99"),
    ]
    page.press("t", "t")
    arc = module_work.profile().arc("heavy", "churn")
    assert nanoseconds(page.by_name("callers")["heavy"]["Time"]) == about(arc["total_ns"])
    page.press("4", Keys.DOWN, Keys.ENTER, Keys.DOWN, Keys.ENTER)
    assert page.text("#selected") == "main"
    assert list(page.by_name("callers")) == ["[start of a thread]"]
    assert page.by_name("callees")["crunch"]["Calls"] == "?"


@pytest.mark.full
def test_flame_graph_by_mouse(page):
    page.press("w")
    assert [page.frame_at(0.5, depth) for depth in range(5)] == [
        *("all", "main", "light", "churn"),
        None,
    ]
    assert page.frame_at(0.91, 2, click=True) == "visit"
    assert page.text("#selected") == "visit"
    assert (page.frame_at(0.1, 3), page.frame_at(0.82, 3)) == ("on_item", "helper")
    page.click("#unzoom")
    assert page.frame_at(0.1, 3) == "churn"


def test_flame_graph_by_keys_and_inverted(page):
    page.press(Keys.DOWN, "w", Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.ENTER, Keys.DOWN)
    assert re.match(r"on_item .* 7 calls", page.text("#status"))
    assert page.frame_at(0.1, 2) == "visit"
    page.press(Keys.BACKSPACE)
    assert page.frame_at(0.1, 2) == "light"

    page.press("i", Keys.DOWN)
    assert re.match(r"churn .* 100 calls", page.text("#status"))
    page.press(Keys.DOWN, Keys.RIGHT)
    assert re.match(r"heavy .* 1 call of churn", page.text("#status"))
    assert [page.frame_at(0.5, depth) for depth in (1, 2, 3)] == ["churn", "light", "main"]


def test_search_lights_frames_and_narrows_the_table(page):
    page.press("w", "/")
    page.press("^(light|on_)")
    assert set(page.by_name("functions")) == {"light", "on_item"}
    assert page.text("#found") == f"2 functions, {100 * 107 / 126:.1f}% of the graph"
    assert page.colour_at(0.5, 1)[3] < page.colour_at(0.5, 2)[3] == 255
    page.press(Keys.ENTER)
    page.press("n")
    assert page.text("#status b") == "on_item"
    page.press("/")
    page.press("(")
    assert page.text("#found").startswith("0 functions")
    page.press(Keys.ESCAPE)
    assert "main" in page.by_name("functions")


def test_colourings_and_themes(page, mixed):
    def colours():
        return [page.colour_at(0.5, depth) for depth in (1, 2, 3)]  # main, light, churn

    def warmth(colour):
        return colour[0] - colour[2]

    page.press("w")
    assert {"app", "libfoo.so", "libvendor.so"} <= set(page.texts("#legend > span"))
    by_object = colours()
    page.press("c")
    main, light, churn = colours()
    assert warmth(churn) > warmth(light)
    page.press("c")
    main, light, churn = colours()
    assert main == light != churn  # 1, 1 and 99 calls

    page.open(mixed, scheme="dark")
    page.press("w")
    assert all(sum(dark) < sum(bright) for dark, bright in zip(colours(), by_object))
    page.press("d")
    assert colours() == by_object


def test_source_has_time_and_calls_on_their_lines(page):
    page.click("#functions td", "heavy")
    page.press("5")
    rows = page.texts("#source tr")
    (call,) = [index for index, row in enumerate(rows) if "the call of churn" in row]
    assert str(line_of("main.c", "the call of churn")) in rows[call]
    assert "churn 1×" in rows[call + 1]

    page.click("#source button", "churn")
    assert any(re.match(r"Inlined mix, .* from mix\.h", each) for each in page.texts("#source h3"))
    (hot,) = [row for row in page.texts("#source tr") if "the line that calls mix" in row]
    assert nanoseconds(hot) > 0


def test_crossings_between_libraries(page, module_work):
    profile = module_work.profile()
    page.press("t", "t", "2")
    crossings = {(row["From"], row["Into"]): row for row in page.rows("crossings")}
    into_foo = crossings["app", "libfoo.so"]
    assert into_foo["Calls"] == "102"
    callees = ("churn", "even", "visit")
    assert nanoseconds(into_foo["Time"]) == about(
        sum(profile.function(name)["total_ns"] for name in callees)
    )
    assert crossings["libfoo.so", "app"]["Calls"] == "7"
    assert crossings["app", "libvendor.so"]["Calls"] == "?"
    assert page.by_name("objects")["libvendor.so"]["Calls"] == "?"
    page.press(Keys.DOWN * list(crossings).index(("libfoo.so", "app")), Keys.ENTER)
    assert [(row["Caller"], row["Callee"]) for row in page.rows("crossing-arcs")] == [
        ("visit", "on_item")
    ]


@pytest.mark.full
def test_regions_and_callbacks_cross_once(browser, work):
    library = work.compile(SOURCES / "library.c", output="libfoo.so")
    flags = [f"-I{CHECKOUT}/include"]
    work.run(work.compile("html/callbacks.c", libraries=[library], flags=flags))
    browser.open(export(work))
    browser.press("t", "t", "2")
    assert browser.by_name("functions")["<u>phase region"]["Calls"] == "1"
    (row,) = [row for row in browser.rows("crossings") if row["Into"] == "libfoo.so"]
    assert (row["From"], row["Calls"]) == ("app", "4")
    assert nanoseconds(row["Time"]) == about(work.profile().function("visit")["total_ns"])


@pytest.mark.full
def test_filters_apply_and_are_stated(browser, module_work, mixed):
    module_work.tool("export", "html", "--focus", "light", "--hide", "light", "-o", "part.html")
    browser.open(module_work.folder / "part.html")
    functions = browser.by_name("functions")
    assert functions["churn"]["Calls"] == "99"
    assert "light" not in functions and "heavy" not in functions
    assert "light" in " ".join(browser.texts("#warnings .remark"))


def test_differential_flame_graph(browser, work):
    for side, flags in (("<u>old", []), ("new", ["-DAFTER"])):
        work.run(work.compile("html/changes.c", flags=flags), env={"ARCPROF_DIR": side})
    work.tool("diff", "<u>old", "new", "--format", "html", "-o", "diff.html")
    browser.open(work.folder / "diff.html")
    fresh = "</script><u>fresh"
    changes = {name: row["Calls change"] for name, row in browser.by_name("functions").items()}
    expected = {"same": "0", "grows": "+100", "shrinks": "−100", "stale gone": "−38"}
    assert changes.items() >= (expected | {f"{fresh} new": "+60"}).items()

    def tendency(share):
        red, _, blue, _ = browser.colour_at(share, 2)
        return (red > blue) - (red < blue)

    browser.press("c")
    shares = (0.2, 0.55, 0.8, 0.93, 0.98)  # of 1000 calls in both runs
    names = [browser.frame_at(share, 2) for share in shares]
    assert names == ["same", "grows", "shrinks", fresh, "stale"]
    assert [tendency(share) for share in shares] == [0, 1, -1, 1, -1]
    browser.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert "calls 100 → 200 (+100.0%)" in browser.text("#status")
    browser.press("w", "w")
    assert [browser.frame_at(share, 2) for share in (0.85, 0.98)] == [fresh, "shrinks"]
    assert browser.driver.execute_script("return document.querySelector('u')") is None


def test_thread_filter(browser, markup):
    def calls():
        return browser.by_name("functions")[MARKUP]["Calls"]

    browser.open(markup)
    assert calls() == "301"
    browser.click("#threads option", "<u>pool</u>, 2 threads")
    assert calls() == "200"
    assert "main" not in browser.by_name("functions")
    browser.click("#threads option", '<!--&amp;"\\xff, tid')
    assert calls() == "100"


@pytest.mark.full
def test_merged_threads_can_be_chosen(browser, markup):
    work = Workspace(markup.parent)
    work.tool("merge", work.profiles, "-o", "merged.arcprof")
    work.tool("export", "html", "merged.arcprof", "-o", "merged.html")
    browser.open(work.folder / "merged.html")
    browser.click("#threads option", "<u>pool</u>, 2 threads")
    assert browser.by_name("functions")[MARKUP]["Calls"] == "200"


def test_markup_stays_text(browser, markup):
    browser.open(markup)
    assert browser.text("h1") == "<u>app <img src=y>"
    browser.press("w")
    assert browser.frame_at(0.5, 2, click=True) == MARKUP
    assert browser.text("#selected") == browser.text("#status b") == MARKUP
    browser.press("5")
    assert browser.text("#source h3") == "<u>&amp;.c"
    assert '// <!-- <script> </script><u>in a comment</u> "\\"' in browser.text("#source")
    browser.press("2")
    assert "<u>app" in browser.by_name("objects")
    assert browser.driver.execute_script("return document.querySelector('u, img')") is None


def test_odd_bytes_and_warnings_read_as_in_the_report(browser, work):
    record_single(work, "odd_names.c")
    source = shutil.copy(SOURCES / "main.c", work.folder / "killed.c")
    stubs = work.write("stubs.c", "void churn(){} void crunch(){} void even(){} void visit(){}")
    work.run(work.compile(source, stubs, output="killed"), "now", status=-9)
    (work.folder / "killed.c").unlink()
    result = work.tool("export", "html", work.profiles, "-o", "profile.html")
    assert "cannot read the source file" in result.stderr

    browser.open(work.folder / "profile.html")
    assert set(ODD_NAMES) <= set(browser.by_name("functions"))
    assert browser.texts("#warnings li") == work.profile().warnings != []
    browser.click("#functions td", "helper")
    browser.press("5")
    assert "--search-path" in browser.text("#source .note")


@pytest.mark.full
def test_a_hundred_thousand_contexts(browser, work):
    work.run(work.compile(CHECKOUT / "bench" / "programs" / "contexts.c"), "5")
    browser.open(export(work))
    assert browser.by_name("functions")["leaf"]["Calls"] == "100,000"
    browser.press("w", Keys.DOWN * 8)
    assert re.match(r"leaf .* 1 call", browser.text("#status"))
    browser.press("i", Keys.DOWN, Keys.DOWN)
    assert "10,000 calls of leaf" in browser.text("#status")


@pytest.mark.full
def test_long_table_and_deep_stack(browser, work):
    count = 3000
    chain = [
        f"__attribute__((noinline)) void f{i:04}(void) {{ f{i + 1:04}(); sink++; }}"
        for i in reversed(range(count))
    ]
    lines = [f"volatile int sink;\n#define f{count}() sink++", *chain, "int main() { f0000(); }"]
    work.run(work.compile(work.write("chain.c", "\n".join(lines))))
    browser.open(export(work))
    browser.click("#functions th button", "Function")
    browser.press("w", "/")
    browser.press("f2999", Keys.ENTER)
    assert browser.text("#status b") == "f2999"
    browser.press("/")
    browser.press(Keys.ESCAPE)
    browser.press(Keys.UP)
    assert browser.text("#functions [aria-selected=true] td:first-child") == "f2998"
