#!/usr/bin/env python3
"""Times the solver and the sweeps in CPU seconds, beside hog2.

usage: puzzles.py [--hog2 PROGRAM] [LEVEL...]

PROGRAM is your own build of hog2's Snakebird. `PROGRAM solve LEVEL` and `PROGRAM sweep LEVEL` must each print a JSON
object with `length`, in moves. Without it, hog2's times are those recorded in answers.tsv, from another machine.
More LEVELs, such as the paper's, are swept after the project's own.
"""
from __future__ import annotations

import argparse
import csv
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from common import ROOT, Timed, build, table, timed, tinker

FIXTURES = ROOT / "tests" / "fixtures" / "snakebird"
PROJECT = ROOT / "projects" / "snakebird"
ROUNDS = 3


def least(measure: Callable[[], Timed], rounds: int = ROUNDS) -> Timed:
    return min((measure() for _ in range(rounds)), key=lambda run: run.cpu_secs)


def reference(hog2: str | None, verb: str, level: Path, recorded: str, length: int | None) -> float:
    if hog2 is None:
        return float(recorded)
    run = least(lambda: timed([hog2, verb, level]), ROUNDS if float(recorded) < 10 else 1)
    assert length is None or run.result["length"] == length, (level, run.result)
    return run.cpu_secs


def solving(hog2: str | None, rows: list[dict[str, str]]) -> Iterator[list[str]]:
    ratios, idle = [], least(lambda: tinker("solve", PROJECT, "--level", "01-first-bite"))
    for row in rows:
        level = FIXTURES / "levels" / row["file"]
        ours = least(lambda: tinker("solve", PROJECT, "--level", level))
        theirs = reference(hog2, "solve", level, row["hog2_cpu_s"], ours.result["length"])
        states = ours.result["states"]
        ratios.append(theirs / ours.cpu_secs)
        sizes = [ours.result["bytes"] / states, (ours.peak_mb - idle.peak_mb) * 2**20 / states]
        yield [level.stem, f"{theirs:.2f}", f"{ours.cpu_secs:.3f}", f"{ratios[-1]:.1f}x", f"{states:,}", *(f"{size:.0f}" for size in sizes)]
    yield ["Median", "", "", f"{statistics.median(ratios):.1f}x", "", "", ""]


def sweeping(hog2: str | None, levels: list[tuple[Path, str]]) -> Iterator[list[str]]:
    ratios = []
    for level, recorded in levels:
        longer, whole = (least(lambda: tinker("run", PROJECT, "longer", "--level", level, "--no-store", *more)) for more in ([], ["--all"]))
        theirs = reference(hog2, "sweep", level, recorded, whole.result["candidates"][0]["length"])
        ratios.append((theirs / longer.cpu_secs, theirs / whole.cpu_secs))
        cells = (f"{run.cpu_secs:.3f} ({ratio:.0f}x)" for run, ratio in zip((longer, whole), ratios[-1]))
        yield [level.stem, f"{theirs:.2f}", *cells, f"{whole.wall_secs:.3f}"]
    yield ["Median", "", *(f"{statistics.median(column):.0f}x" for column in zip(*ratios)), ""]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--hog2")
    parser.add_argument("levels", nargs="*", type=Path)
    options = parser.parse_args()
    build()
    answers = list(csv.DictReader((FIXTURES / "answers.tsv").open(), delimiter="\t"))
    heavy = [row for row in answers if row["file"].startswith("heavy")]
    table(["Solving", "hog2", "Tinker", "Ratio", "States", "Bytes a state", "With the allocator's"], solving(options.hog2, heavy))
    slow = [(FIXTURES / "levels" / row["file"], row["sweep_cpu_s"]) for row in answers if row["edits"] != "NA" and float(row["sweep_cpu_s"]) >= 1]
    more = [(level.resolve(), "nan") for level in options.levels]
    table(["Sweeping", "hog2", "`longer`", "Heat map", "Heat map, by the clock"], sweeping(options.hog2, slow + more))
