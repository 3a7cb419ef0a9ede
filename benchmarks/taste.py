#!/usr/bin/env python3
"""Has simulated raters accept or reject a run's first ten ideas, and counts what they like in the next run's first ten."""
from __future__ import annotations

import argparse
import re
import shutil
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from common import ROOT, build, table, tinker

# What each rater likes, as a pattern in an idea's name or code.
TASTES = {
    "Streaks": r"state\.streak",
    "Pickups": r"fn pickup_caught",
    "Extra balls": r'spawn\("Ball"',
    "Changes of size": r"^(Lucky )?(big|tiny|wide|narrow)",
    "Ideas with a cost": r"^[^\n]*, ",
}


def is_liked(idea: dict[str, Any], pattern: str) -> bool:
    return re.search(pattern, f"{idea['name']}\n{idea['code']}", re.IGNORECASE) is not None


def count_liked(pattern: str, seed: int) -> tuple[int, int]:
    """In the first ten, before and after they are rated."""
    with tempfile.TemporaryDirectory() as directory:
        project = shutil.copytree(ROOT / "projects" / "breakout", Path(directory) / "breakout")
        before = tinker("run", project, "more-score", "--seed", seed).result["candidates"][:10]
        for idea in before:
            tinker("rate", project, idea["id"], "--accept" if is_liked(idea, pattern) else "--reject")
        after = tinker("run", project, "more-score", "--seed", seed + 1000).result["candidates"][:10]
    return sum(is_liked(idea, pattern) for idea in before), sum(is_liked(idea, pattern) for idea in after)


def measure_taste(name: str, seed_count: int) -> list[str]:
    before, after = map(mean, zip(*(count_liked(TASTES[name], seed) for seed in range(1, seed_count + 1))))
    return [name, f"{before:.1f}", f"{after:.1f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    build()
    table(["The rater likes", "Liked before", "Liked after"], (measure_taste(name, arguments.seeds) for name in TASTES))
