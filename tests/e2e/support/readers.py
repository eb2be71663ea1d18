"""Runs the programs that users read arcprof's outputs with. A warning from one fails the test."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
from pathlib import Path
from xml.etree import ElementTree

from harness import require_program


def _quietly(work, program, *arguments):
    result = work.run(require_program(program), *arguments)
    assert result.stderr == ""
    return result.stdout


def gprof(work, folder, *options):
    return _quietly(work, "gprof", "-b", *options, f"{folder}/symbols.elf", f"{folder}/gmon.out")


def callgrind_annotate(work, path, *options):
    return _quietly(work, "callgrind_annotate", "--threshold=100", *options, path)


def gprof2dot(work, path, layout):
    """The graph's edges, as {(caller, callee): calls}."""
    dot = _quietly(work, "gprof2dot", "-f", layout, "-n0", "-e0", path)
    node = r'("[^"]*"|\S+)'
    names = {}
    for key, label in re.findall(rf'^\t{node} \[.*?label="(.*?)\\n[\d.]+%', dot, re.MULTILINE):
        names[key] = label.split("\\n")[-1]
    edges = re.findall(rf"^\t{node} -> {node} \[.*?(\d+)\u00d7", dot, re.MULTILINE)
    return {(names[caller], names[callee]): int(calls) for caller, callee, calls in edges}


def pprof(work, path, *options):
    result = work.run(require_program("go"), "tool", "pprof", *options, path)
    assert re.fullmatch(r"(tagfocus:Interpreted .* as range, not regexp\n)?", result.stderr)
    return result.stdout


def pprof_top(work, path, index, *options):
    """{function: (flat, cumulative)} for one sample type, in nanoseconds or calls."""
    unit = [] if index == "calls" else ["-unit=ns"]
    text = pprof(work, path, "-top", "-nodefraction=0", f"-sample_index={index}", *unit, *options)
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+%  (.*)$", text, re.MULTILINE)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def graphviz(work, path):
    """The lines of text that Graphviz draws: {name: lines} and {(caller, callee): lines}."""
    svg = "{http://www.w3.org/2000/svg}"
    drawn = {"graph": {}, "node": {}, "edge": {}}
    for group in ElementTree.fromstring(_quietly(work, "dot", "-Tsvg", path)).iter(svg + "g"):
        lines = [text.text for text in group.findall(svg + "text")]
        drawn[group.get("class")][group.find(svg + "title").text] = lines
    nodes = drawn["node"]
    edges = {
        tuple(nodes[end][0] for end in key.split("->")): lines
        for key, lines in drawn["edge"].items()
    }
    return {lines[0]: lines[1:] for lines in nodes.values()}, edges


def node_modules():
    """The folder that scripts/install-viewers filled."""
    return Path(require_program("speedscope")).parents[1]


def trace_engine(work, path):
    """Each thread, with its calls as DevTools has nested them."""
    script = Path(__file__).with_name("read_trace.mjs")
    return json.loads(_quietly(work, "node", script, node_modules(), path))


def kcachegrind(work, path):
    """The function that KCachegrind selects once it has loaded the file."""
    home = work.folder / "home"
    home.mkdir(mode=0o700, exist_ok=True)
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "XDG_RUNTIME_DIR": str(home),
        "QT_QPA_PLATFORM": "offscreen",
    }
    command = [require_program("dbus-run-session"), require_program("kcachegrind"), str(path)]
    log = ""
    with subprocess.Popen(
        command,
        cwd=work.folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as viewer:

        def stop():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(viewer.pid, signal.SIGKILL)

        # It never exits by itself.
        watchdog = threading.Timer(120, stop)
        watchdog.start()
        try:
            for line in viewer.stdout:
                log += line
                if "Selected" in line:
                    break
        finally:
            watchdog.cancel()
            stop()
    assert not re.search(r'Loading ".*" *:', log), log
    selected = re.search(r'Selected +"(.*)"', log)
    assert selected, log
    return selected[1]
