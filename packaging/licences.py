#!/usr/bin/env python3
"""Prints the licence of every crate that goes into the program, with the texts that the crates carry."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], check=True, capture_output=True, text=True).stdout


def main(target: str) -> None:
    tree = cargo("tree", "--package", "tinker", "--edges", "normal", "--prefix", "none", "--format", "{p}")
    used = {tuple(row.split()[:2]) for row in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]
    holders: dict[str, list[str]] = defaultdict(list)
    for package in packages:
        if package["source"] and (package["name"], f"v{package['version']}") in used:
            print(f"{package['name']} {package['version']}: {package['license']}")
            folder = Path(package["manifest_path"]).parent
            for path in sorted([*folder.glob("*"), *folder.glob("fonts/*")]):
                named = path.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))
                if path.is_file() and (named or path.parent.name == "fonts" and path.suffix == ".txt"):
                    holders[path.read_text(errors="replace").strip()].append(package["name"])
    for text, names in holders.items():
        print(f"\n{'=' * 79}\n{', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main(subprocess.run(["rustc", "--print", "host-tuple"], check=True, capture_output=True, text=True).stdout.strip())
