#!/usr/bin/env python3
"""Attaches to copies of LÖVE and Godot games with no flags and no edits, runs each first experiment, and prints a table.

Usage: benchmarks/attach.py [--tinker PROGRAM] [--keep DIRECTORY] GAME_DIRECTORY...
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
REQUIRED_IDEA_COUNT = 3
HEADER = ["Game", "Goal", "Player", "Idle", "Random", "Attach, s", "First idea, s", "Ideas", "Passes"]


@dataclass
class CommandResult:
    result: dict[str, Any]
    messages: str
    duration_secs: float


def run_tinker(program: str, arguments: list[str], output_path: Path) -> CommandResult:
    start_time = time.monotonic()
    finished = subprocess.run([program, *arguments, "--trust", "--json"], capture_output=True, text=True, check=False)
    output_path.write_text(finished.stdout)
    return CommandResult(json.loads(finished.stdout), finished.stderr, time.monotonic() - start_time)


def measure_game(program: str, source: Path, output_directory: Path) -> list[str]:
    game = Path(shutil.copytree(source, output_directory / source.name))
    attached = run_tinker(program, ["attach", str(game)], output_directory / f"{game.name}.attach.json")
    if "error" in attached.result:
        return [game.name, f"error: {attached.result['error']}"]
    player = attached.result["found"]["player"]
    scores = player["scores"]
    row = [
        game.name,
        " ".join(next(iter(player["goal"].items()))),
        *(f"{scores[name]:g}" for name in ("player", "idle", "random")),
        f"{attached.duration_secs:.0f}",
    ]
    if not scores["beats_baselines"]:
        return [*row, "", "", "no"]
    experiment = attached.result["experiments"][0]
    searched = run_tinker(program, ["run", str(game), experiment], output_directory / f"{game.name}.run.json")
    idea_count = sum(idea["confirmed"] and not idea["flags"] for idea in searched.result.get("candidates", []))
    first_idea = re.search(r"confirmed after ([\d.]+) s", searched.messages)
    return [
        *row,
        f"{attached.duration_secs + float(first_idea[1]):.0f}" if first_idea else "",
        searched.result.get("error", str(idea_count)),
        # Whether the goal is sensible is for a reader to judge.
        "yes" if idea_count >= REQUIRED_IDEA_COUNT else "no",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tinker", default=str(ROOT / "target" / "release" / "tinker"))
    parser.add_argument("--keep", type=Path, help="where to keep the attached copies and each command's JSON")
    parser.add_argument("games", type=Path, nargs="+")
    options = parser.parse_args()
    print("| " + " | ".join(HEADER) + " |\n" + "|---" * len(HEADER) + "|")
    with tempfile.TemporaryDirectory() as scratch_directory:
        for source in options.games:
            row = measure_game(options.tinker, source.resolve(), options.keep or Path(scratch_directory))
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
