"""Fetches Debian's source packages, from wherever the machine gets its binary ones."""

import shutil
from pathlib import Path

from .process import BenchmarkError, Command, output_of, progress, run

PACKAGES = ("dpkg-dev",)


def fetch(package: str, folder: Path) -> Path:
    """The unpacked source, which stays in `folder` for later runs."""
    source = folder / package
    if source.exists():
        return source
    progress(f"fetching the source of {package}")
    download = folder / "download"
    shutil.rmtree(download, ignore_errors=True)
    download.mkdir(parents=True)
    run(Command([*_apt_with_sources(folder / "apt"), "source", package]), download)
    (unpacked,) = [path for path in download.iterdir() if path.is_dir()]
    unpacked.rename(source)
    shutil.rmtree(download)
    return source


def _apt_with_sources(state: Path) -> list[str]:
    """apt-get with lists of its own, so that the machine's stay as they are."""
    line = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = output_of(
        "apt-get", "indextargets", "--format", line, "Origin: Debian", "Created-By: Packages"
    )
    if not targets:
        raise BenchmarkError("apt has no list of Debian's packages; run `apt-get update` first")
    (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text("\n".join(sorted(set(targets.splitlines()))) + "\n")
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    output_of(*apt, "update")
    return apt
