#!/usr/bin/env python3
"""Writes THIRD-PARTY-NOTICES: the licence of each crate that the program or the Python module links.

With --check it writes nothing, and fails if the file is out of date.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTICES = ROOT / "THIRD-PARTY-NOTICES"
TARGETS = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
LICENCE_FILE = re.compile(r"(licen[sc]e|copying|copyright|notice)(?!.*\.(rs|py|toml|yml)$)", re.IGNORECASE)
OTHER_CHOICE = re.compile(r"apache|zlib|unlicense", re.IGNORECASE)


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--all-features"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_packages() -> list[dict[str, Any]]:
    targets = [f"--target={target}" for target in TARGETS]
    roots = ["--package=solve2048", "--package=solve2048-python"]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *roots, *targets)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    platforms = [f"--filter-platform={target}" for target in TARGETS]
    packages = json.loads(cargo("metadata", "--format-version=1", *platforms))["packages"]
    return [each for each in packages if each["source"] and (each["name"], f"v{each['version']}") in linked]


def texts(package: dict[str, Any]) -> list[str]:
    """Where a crate offers a choice of licences that includes MIT, that one is taken."""
    folder = Path(package["manifest_path"]).parent
    files = sorted(path for path in folder.rglob("*") if LICENCE_FILE.match(path.name) and path.is_file())
    if any("MIT" in path.name.upper() for path in files) and " AND " not in package["license"]:
        files = [path for path in files if not OTHER_CHOICE.search(path.name)]
    by_name_only = f"Licensed under {package['license']}. The text is at {package['repository']}"
    return [path.read_text(encoding="utf-8").strip() for path in files] or [by_name_only]


def notices() -> str:
    crates_by_text = defaultdict(set)
    for package in linked_packages():
        for text in texts(package):
            crates_by_text[text].add(package["name"])
    sections = sorted((", ".join(sorted(crates)), text) for text, crates in crates_by_text.items())
    opening = "solve2048 is built with the following crates, each under the licence that follows its name.\n"
    return opening + "".join(f"\n{'=' * 79}\n{crates}\n\n{text}\n" for crates, text in sections)


if sys.argv[1:] != ["--check"]:
    NOTICES.write_text(notices(), encoding="utf-8")
elif NOTICES.read_text(encoding="utf-8") != notices():
    sys.exit(f"{NOTICES.name} is out of date: run scripts/write-notices.py")
