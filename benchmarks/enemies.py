#!/usr/bin/env python3
"""Prints the paper's five measures for every way of shaping enemies, and the time and memory of the checks."""
from __future__ import annotations

import argparse
from statistics import mean

from common import ROOT, Timed, build, table, tinker

PROJECT = ROOT / "projects" / "platformer"
ABILITIES = ["double-jump", "speed", "teleport-up", "teleport-across"]
METHODS = ["reach", "learned", "neural", "genetic", "genetic-gap"]
MEASURES = ["win_rate_with", "win_rate_without", "diversity", "touchable_diversity", "change"]
HEADER = ["Beaten in the audit", "Wins with", "Wins without", "Diversity", "Of touchable cells", "Change", "Checked", "Audited", "Different gates", "Memory"]


def runs(method: str, ability: str, seeds: int) -> list[Timed]:
    words = ["run", PROJECT, f"gate-{ability}", "--method", method, "--no-store"]
    return [tinker(*words, "--seed", seed) for seed in range(1, seeds + 1)]


def format_measure(measure: str, done: list[Timed]) -> str:
    # `reach` keeps only gates, so this one measures nothing there.
    if measure == "win_rate_without" and done[0].result["method"] == "reach":
        return "–"
    return f"{mean(run.result['measures'][measure] for run in done):.2f}"


def row(name: str, done: list[Timed]) -> list[str]:
    beaten, checked = (sum(run.result["measures"]["audit"][key] for run in done) for key in ("beaten", "checked"))
    return [
        f"`{name}`",
        f"{beaten} of {checked}",
        *(format_measure(measure, done) for measure in MEASURES),
        f"{mean(run.result['measures']['seconds'] for run in done):.2f} s",
        f"{mean(run.wall_secs for run in done):.1f} s",
        f"{mean(sum(enemy['is_gate'] for enemy in run.result['candidates']) for run in done):.1f}",
        f"{max(run.peak_mb for run in done):.0f} MB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = parser.parse_args().seeds
    build()
    done = {method: {ability: runs(method, ability, seeds) for ability in ABILITIES} for method in METHODS}
    table(["Method", *HEADER], (row(method, sum(done[method].values(), [])) for method in METHODS))
    table(["`reach`, by ability", *HEADER], (row(ability, done["reach"][ability]) for ability in ABILITIES))


if __name__ == "__main__":
    main()
