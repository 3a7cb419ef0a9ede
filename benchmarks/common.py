"""What the benchmarks share: building Tinker, timing a command and printing a table."""
from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# The variable names a program to time in place of a release build.
TINKER = Path(os.environ.get("TINKER_PROGRAM", ROOT / "target" / "release" / "tinker"))
ROUNDS = 7

# The experiments of the script games.
EXPERIMENTS = [
    ("breakout", "more-score"),
    ("breakout", "less-score"),
    ("dodgeball", "widen-skill-gap"),
    ("dodgeball", "narrow-skill-gap"),
    ("dodgeball", "keep-moving"),
    ("gravity-golf", "second-button"),
    ("arkanoid", "more-score"),
    ("survivors", "new-weapon"),
]


@dataclass
class Timed:
    """One finished command."""

    result: dict[str, Any]
    errors: str
    wall_secs: float
    cpu_secs: float
    peak_mb: float


def build() -> None:
    if "TINKER_PROGRAM" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--quiet", "--workspace", "--bins"], cwd=ROOT, check=True)


def timed(command: Sequence[object], cwd: Path = ROOT, env: Mapping[str, str] | None = None) -> Timed:
    """Runs a command that prints a JSON object, in an empty home folder."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        variables = {**os.environ, "HOME": home, "XDG_DATA_HOME": home, "XDG_RUNTIME_DIR": home, **(env or {})}
        began = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], cwd=cwd, env=variables, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        wall_secs = time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        line, errors = next((line for line in out if line.startswith("{")), None), err.read()
    if status != 0 or line is None:
        raise SystemExit(f"{command} failed:\n{errors}")
    return Timed(json.loads(line), errors, wall_secs, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best(*rivals: Callable[[], Timed]) -> list[Timed]:
    """The rivals take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[rival() for rival in rivals] for _ in range(ROUNDS)]
    return [min(runs, key=lambda run: run.wall_secs) for runs in zip(*rounds)]


def tinker(*words: object) -> Timed:
    return timed([TINKER, *words, "--json"])


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, row by row as the rows are measured."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
