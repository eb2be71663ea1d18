"""A profile's page in a browser. Where a test needs exact widths, it takes them from the calls."""

import re
import shutil

import pytest
from browser import Chromium
from harness import CHECKOUT, PROGRAMS, Workspace
from page_figures import about, nanoseconds
from report_programs import ODD_NAMES, SOURCES, line_of, record_mixed, record_single
from selenium.webdriver import Keys

MARKUP = "</script><img src=x onerror=alert(1)>"


def export(work, *options):
    work.tool("export", "html", work.profiles, *options, "-o", "profile.html")
    return work.folder / "profile.html"


@pytest.fixture(scope="module")
def mixed(module_work):
    return export(record_mixed(module_work))


@pytest.fixture(scope="module")
def markup(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("markup"))
    source = shutil.copy(PROGRAMS / "html" / "markup.c", work.folder / "<u>&amp;.c")
    work.run(work.compile(source, output="<u>app"), "<img src=y>")
    return export(work)


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("templates"))
    work.run(work.compile("html/templates.cpp"))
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
        assert nanoseconds(row["Waiting"].split(" ")[-1]) == about(function["wait_ns"])
        assert ("~" in row["Self"]) == function["self_estimated"]
        assert ("~" in row["Total"]) == function["estimated"]


def test_waiting_is_kept_apart_from_running(page):
    assert nanoseconds(page.by_name("functions")["nap"]["Total"]) < 0.1e9
    assert any(row["Waiting"].startswith("sleep ") for row in page.rows("functions"))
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
    assert page.frame_at(0.91, 2, clicks=1) == "visit"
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


def test_address_keeps_the_view_and_back_undoes_a_step(page, mixed):
    def view():
        inverted = page.run("return document.querySelector('[value=up]').checked")
        return inverted, page.text("#found"), page.frame_at(0.99, 2), page.text("#selected")

    page.press("w")
    views = [view()]
    for keys in ([Keys.DOWN * 2, Keys.ENTER], ["/", *"churn"], [Keys.ENTER, "i"]):
        for key in keys:
            page.press(key)
        page.settle()
        views.append(view())
    assert len(set(views)) == 4
    address = page.run("return location.hash")
    page.driver.refresh()
    assert view() == views[-1]
    page.back()
    assert view()[:2] == views[2][:2]
    page.back()  # Enter has zoomed out to show the match.
    page.back()
    assert view()[:3] == views[1][:3]
    page.open(mixed, address=address)
    assert view() == views[-1]


@pytest.mark.full
def test_address_that_means_nothing_is_ignored(browser, mixed):
    nonsense = "metric threads stacks width colour inlined tabs enlarged zoom library sort function"
    browser.open(mixed)
    usual = browser.rows("functions")
    for value in ("<u>", "-7", "99999"):
        browser.open(mixed, address="#" + "&".join(f"{key}={value}" for key in nonsense.split()))
        assert browser.rows("functions") == usual


def test_search_says_why_a_row_matches_and_never_freezes(browser, templates):
    def search(text):
        browser.press("/")
        browser.press(text)
        return browser.texts("#functions td:first-child")

    browser.open(templates, width=1280)
    box = browser.run("return document.getElementById('search').offsetLeft")
    assert search("vector") == ["fill_vector"]
    assert browser.run("return document.getElementById('search').offsetLeft") == box
    browser.click("#toolbar .toggle")
    assert len(browser.rows("functions")) == 4
    assert browser.texts("#functions mark") == ["vector"] * 4
    assert search(".*std.*vector.*like.*int.*insert.*") == []
    browser.press(Keys.ENTER)
    assert browser.text("#found") == "No function matches"


@pytest.mark.full
def test_patterns_agree_with_the_browser(page):
    patterns = r"""a.*c ^a|c$ \bb (ab|c)+$ a{2,3}b [^a-c]\d a*?b ^(a|)+$ (?<x>b)c ^(?!a) a(?=b+c)
        (?<!a)b (?<=^a+)b ^(?!.*(?<=a)c).+ \(A\) ^.{2}$""".split()
    texts = ["", "a", "abc", "aab", "ac", "B", "cb", "x1 b", "(a)", "abbc ab"]
    # Firefox's driver does not see the page's classes.
    page.run(
        "const script = document.createElement('script');"
        "script.text = 'window.Pattern = Pattern'; document.body.append(script);"
    )
    script = "return arguments[0].map(p => arguments[1].map(text => Boolean(%s)))"
    own = page.run(script % "new window.Pattern(p).find(text)", patterns, texts)
    assert own == page.run(script % "new RegExp(p, 'i').test(text)", patterns, texts)


def test_namesakes_can_be_told_apart_and_copied(browser, templates):
    browser.open(templates, width=1280)
    names = [name for name in browser.texts("#functions .name") if "handle_value" in name]
    assert len(set(names)) == 3
    assert browser.cut("#functions .name > span") == []
    browser.click("#functions td", "bool")
    assert "bool" in browser.text("#full-name-gist mark")
    browser.click("#copy")
    browser.click("#search")
    browser.press(Keys.CONTROL, "v")
    copied = browser.run("return document.getElementById('search').value")
    assert "company::project::DocumentBuilder<" in copied and copied.endswith("<bool>(bool)")
    assert copied.count("int") == 3**5


def test_libraries_lead_to_the_programs_functions(browser, templates):
    browser.open(templates)
    browser.press("2")
    browser.click("#objects td", "libc.so")
    assert browser.rows("causes")[0]["Function"] == "fill_vector"
    assert browser.by_name("functions")["operator new(unsigned long)"]["Calls"] == "*5,000,000"
    browser.click("#crossing-arcs td:first-child", "operator")
    assert browser.text("#selected").startswith("operator")
    assert list(browser.by_name("causes")) == ["fill_vector"]
    browser.click("#causes td", "fill_vector")
    assert browser.text("#selected") == "fill_vector"


def test_sleeping_line_does_not_run_and_a_window_is_stated(browser, work):
    work.run(work.compile("html/sites.c", flags=[f"-I{CHECKOUT}/include"]))
    browser.open(export(work))
    assert "only part of the run" in browser.text("#warnings .remark")
    browser.click("#functions td", "driver")
    browser.press("5")
    sleeps, computes = [each.split(", ")[1] for each in browser.texts("#source .call")]
    assert sleeps[0] == computes[0] == "~"
    assert nanoseconds(sleeps) < nanoseconds(computes)


@pytest.mark.full
def test_run_that_was_paused_throughout(browser, work):
    work.run(work.compile("html/changes.c"), env={"ARCPROF_START": "paused"})
    browser.open(export(work))
    assert "No function was recorded." in browser.texts("#warnings .remark")
    browser.press(*"23456timlwcn")


@pytest.mark.full
def test_source_of_a_work_build_has_counts(browser, work):
    work.run(work.compile("work/ledger.c", flags=["-fplugin-arg-arcprof-work"]), "200")
    browser.open(export(work, "--metric", "work"))

    def runs_of(function, marker):
        browser.click("#functions td", function)
        browser.press("5")
        lines = zip(browser.texts("#source .count"), browser.texts("#source .code"))
        return [runs for runs, text in lines if marker in text]

    assert runs_of("post", "every entry") == ["200"]
    assert runs_of("post", "every tenth") == ["20"]
    assert runs_of("checksum", "mix 20,000 calls, inlined") == [""]


def test_latency_agrees_with_json(page, module_work):
    profile = module_work.profile()
    latency = profile.function("nap")["latency"]
    page.click("#functions td", "nap")
    page.press("6")
    (call,) = page.rows("slow-calls")
    assert nanoseconds(call["Slowest calls"]) == about(latency["max_ns"])
    assert nanoseconds(call["Blocked"]) == about(latency["slowest"][0]["blocked_ns"])
    assert call["Most of it in"] == "nap" and "blocked in a sleep" in page.text("#verdict")
    assert page.rows("call-parts")[0]["Inside the chosen call"] == call["Most of it in"]
    page.click("#functions td", "crunch")
    assert "instrumented" in page.text("#coverage") and page.texts("#slow-calls") == []


@pytest.mark.full
def test_histogram_holds_every_call(browser, work):
    work.run(work.compile("html/changes.c"), env={"ARCPROF_TIME": "same"})
    latency = work.profile().function("same")["latency"]
    browser.open(export(work))
    browser.click("#functions td", "same")
    browser.press("6")
    figures = dict(each.split() for each in browser.texts("#percentiles > span"))
    assert list(figures) == ["p50", "p90", "p99", "p99.9", "max"]
    for name, text in figures.items():
        assert nanoseconds(text) == about(latency[name.replace(".", "") + "_ns"])
    titles = browser.run("return [...document.querySelectorAll('[role=img]')].map(e => e.title)")
    assert sum(int(re.search(r": (\d+),", title)[1]) for title in titles) == 200
    assert browser.texts("#histogram .percentile") == list(figures)[:-1]


def test_inlined_frames_are_an_option(page):
    page.press("/")
    page.press("mix")
    assert page.text("#found") == "1 inlined function, not in this graph"
    page.click("#flame-controls .toggle")
    page.press("n")
    assert re.match(r"mix .* inlined", page.text("#status"))
    assert page.text("#selected") == "churn"
    page.press(Keys.ENTER, "l")
    assert page.text("#status b") == "churn"


@pytest.mark.full
def test_inlined_option_gives_them_rows_too(browser, module_work, mixed):
    module_work.tool("export", "html", module_work.profiles, "--inlined", "-o", "inlined.html")
    browser.open(module_work.folder / "inlined.html")
    assert browser.by_name("functions")["mix (inlined)"]["Calls"] == "?"
    assert browser.texts("#flame-controls .toggle") == []


@pytest.mark.full
def test_small_things_stay_as_they_were(page):
    page.press("w")
    assert page.frame_at(0.91, 2, clicks=2) == page.text("#selected") == "visit"
    assert page.texts("#tip") == []
    page.press("i", "i")
    assert page.frame_at(0.1, 2) == "visit"

    page.press("3", "m")
    assert page.texts(".enlarge") == ["Restore"]
    page.press(Keys.ESCAPE)
    assert page.texts(".enlarge") == ["Enlarge"] * 3

    scrolled = "return document.getElementById('functions').scrollTop"
    page.run("document.getElementById('functions').style.maxHeight = '100px'")
    page.press(Keys.END)
    before = page.run(scrolled)
    page.press("d")
    assert page.run(scrolled) == before > 0


@pytest.mark.full
def test_every_view_has_every_metric(browser, work):
    work.tool("record", "--heap", "--", work.compile("html/templates.cpp"))
    browser.open(export(work))
    metrics = [each.split(":")[0] for each in browser.texts("#metric option")]
    assert set(metrics) >= {"elapsed", *(each["name"] for each in work.profile().data["metrics"])}
    browser.click("#metric option", "allocated-bytes")
    browser.click("#functions td", "fill_vector")
    assert "40.0MB" in browser.by_name("functions")["fill_vector"]["Total"]
    assert "40.0MB" in browser.by_name("callers")["main"]["Total"]
    assert "MB allocated-bytes" in browser.texts("#threads option")[-1]
    assert browser.frame_at(0.5, 2) == "fill_vector"
    browser.press("5", "2")
    assert any("40.0MB" in row for row in browser.texts("#source tr") if "new long" in row)
    assert "40.0MB" in browser.by_name("objects")["app"]["Self"]
    for _ in metrics:
        browser.press("t")
        assert not re.search("NaN|undefined|Infinity", browser.text("main"))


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

    page.press("c", "d")
    in_dark = colours()
    assert all(sum(dark) < sum(bright) for dark, bright in zip(in_dark, by_object))
    if isinstance(page, Chromium):  # Firefox cannot be told the system's setting while it runs.
        page.prefer("dark")
        page.open(mixed)
        page.press("w")
        assert colours() == in_dark
        page.press("d")
        assert colours() == by_object
        page.prefer("light")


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


def test_thread_list_shows_who_waits(browser, markup):
    browser.open(markup)
    browser.click("#metric option", "idle")
    # Only the main thread waits for another.
    first, *others = browser.texts("#threads [label=Threads] option")
    assert first.startswith("<u>app") and nanoseconds(first.split(": ")[-1]) > 0
    assert len(others) == 3 and all(each.endswith(": 0 idle") for each in others)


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
    assert browser.frame_at(0.5, 2, clicks=1) == MARKUP
    assert browser.text("#selected") == browser.text("#status b") == MARKUP
    browser.press("5")
    assert browser.text("#source h3") == "<u>&amp;.c"
    assert '// <!-- <script> </script><u>in a comment</u> "\\"' in browser.text("#source")
    browser.press("2")
    assert "<u>app" in browser.by_name("objects")
    assert browser.run("return document.querySelector('u, img')") is None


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
    work.run(
        work.compile(CHECKOUT / "bench" / "programs" / "contexts.c"),
        "5",
        env={"ARCPROF_MODE": "exact"},
    )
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
    browser.press("1")
    browser.press("w", Keys.DOWN * 9, Keys.ENTER)
    assert [browser.frame_at(0.5, depth) for depth in (1, 2)] == ["f0007", "f0008"]
    browser.press("/")
    browser.press("f2999", Keys.ENTER)
    assert browser.text("#status b") == "f2999"
    browser.press("/")
    browser.press(Keys.ESCAPE)
    browser.press(Keys.UP)
    assert browser.text("#functions [aria-selected=true] td:first-child") == "f2998"
