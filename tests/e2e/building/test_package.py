"""The man page, the shells' completion and the Debian package."""

import re
import shutil

import pytest
from harness import CHECKOUT, PREFIX

SHARE = PREFIX / "share"
MAN_PAGE = SHARE / "man" / "man1" / "arcprof.1"
BASH_COMPLETION = SHARE / "bash-completion" / "completions" / "arcprof"


@pytest.fixture(scope="module")
def commands(module_work):
    """Each command's options, as its --help lists them."""
    listing = module_work.tool("--help").stdout.partition("Subcommands:")[2]
    found = {}
    for name in re.findall(r"^  ([a-z][a-z-]*)", listing, re.M):
        lines = re.findall(r"^  (-\S+)", module_work.tool(name, "--help").stdout, re.M)
        found[name] = {option for line in lines for option in line.split(",")} - {"-h"}
    assert "--search-path" in found["report"]
    return found


def test_the_man_page_covers_every_command_option_and_variable(work, commands):
    shown = work.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", MAN_PAGE)
    assert shown.stderr == ""
    sections = dict(re.findall(r"^   arcprof (\S+)(.*\n(?:    .*\n|\n)*)", shown.stdout, re.M))
    assert sections.keys() == commands.keys()
    for name, options in commands.items():
        assert options - {"--help"} <= set(re.findall(r"-[\w-]+", sections[name])), name
    for variable in (
        "DIR",
        "MODE",
        "START",
        "TIMELINE",
        "SAMPLE_HZ",
        "MAX_MEMORY",
        "RUNTIME",
        "CC",
        "CXX",
    ):
        assert re.search(rf"^ +ARCPROF_{variable}\b", shown.stdout, re.M), variable

    refusal = work.run(PREFIX / "bin" / "arcprof-cc", "--arcprof-x=y", status=1).stderr
    for name in refusal.partition("There are: ")[2].strip().split(", "):
        assert f"--arcprof-{name}{'' if name in ('light', 'work') else '='}" in shown.stdout
    assert (MAN_PAGE.parent / "arcprof-c++.1").resolve() == MAN_PAGE


def offered_by_bash(work, line):
    script = """
        source "$0"
        COMP_WORDS=(arcprof "$@") COMP_CWORD=$#
        function=$(complete -p arcprof | sed 's/.*-F //; s/ .*//')
        $function arcprof "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    """
    result = work.run("bash", "-uc", script, BASH_COMPLETION, *line.split(" "))
    assert result.stderr == ""
    return set(result.stdout.split())


def test_bash_completes_commands_options_and_choices(work, commands):
    assert offered_by_bash(work, "") == commands.keys()
    for name, options in commands.items():
        assert offered_by_bash(work, f"{name} -") == options
    assert offered_by_bash(work, "export call") == {"callgrind"}
    assert offered_by_bash(work, "export -o out --full-names js") == {"json"}
    assert offered_by_bash(work, "record -- clang-1") >= {"clang-14", "clang-19"}
    # An empty answer leaves it to bash, which offers files.
    assert offered_by_bash(work, "export json js") == set()
    assert offered_by_bash(work, "export -o js") == set()


@pytest.mark.full
def test_zsh_completes_at_its_prompt(work):
    script = """
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell "fpath=(${(q)0} \\$fpath); autoload compinit; compinit -uD"
        zpty -w shell 'arcprof() { echo "$*" >> lines }'
        for line; do zpty -w shell "arcprof $line"; done
        zpty -w shell exit
        zpty -r shell
    """
    work.write("only-profile", "")
    typed = ("expo\tcallg\t--full-\t", "report only-p\t", "record -- readel\t")
    work.run("zsh", "-fc", script, SHARE / "zsh" / "vendor-completions", *typed)
    assert (work.folder / "lines").read_text().splitlines() == [
        "export callgrind --full-names",
        "report only-profile",
        "record -- readelf",
    ]


@pytest.mark.full
def test_the_debian_package_gives_the_first_minute(work):
    configurations = [folder / "CPackConfig.cmake" for folder in (PREFIX, *PREFIX.parents[:2])]
    configuration = next((path for path in configurations if path.exists()), None)
    if configuration is None:
        pytest.skip("the install under test is not in its build folder")
    work.run("cpack", "--config", configuration, "-B", "packed", timeout=900)
    (package,) = (work.folder / "packed").glob("arcprof_*.deb")
    work.run("dpkg-deb", "--extract", package, "root")
    usr = work.folder / "root" / "usr"

    depends = work.run("dpkg-deb", "--field", package, "Depends").stdout
    names = set(re.findall(r"(?:^|[,|] )([^ ,\n]+)", depends))
    assert {"libc6", "libstdc++6", "libdw1", "clang-19"} <= names
    assert not any(name.endswith("-dev") for name in names)
    for line in work.run("dpkg-deb", "--contents", package).stdout.splitlines():
        assert " root/root " in line and line[7] == "r", line
    assert "COMPILER WRAPPERS" in work.run("man", "-M", usr / "share/man", "arcprof-cc").stdout
    assert (usr / BASH_COMPLETION.relative_to(PREFIX)).exists()
    for path in (usr / "lib").rglob("*"):
        if path.suffix in (".cmake", ".pc", ".sh"):
            assert str(CHECKOUT) not in path.read_text(), path

    for source in (CHECKOUT / "examples").glob("*.[ch]"):
        shutil.copy(source, work.folder)
    script = """
        export PATH=$0/bin:$PATH
        clang-19 -O2 -g $(arcprof flags) -fPIC -shared words.c -o libwords.so
        clang-19 -O2 -g $(arcprof flags) anagrams.c ./libwords.so -o app
        ./app
        arcprof report
        arcprof export callgrind -o callgrind.out
    """
    assert "sort_letters" in work.run("sh", "-ec", script, usr, timeout=300).stdout
    assert work.profile().arc_calls("main", "sort_letters@libwords.so") == 2_000_000
    assert str(usr).encode() in (work.folder / "app").read_bytes()
