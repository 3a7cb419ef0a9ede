#!/usr/bin/env python3
"""Compares the search methods on every bundled experiment, on the same budget and with the same finishing.

The results depend on the seeds alone, so they are the same on any machine.
"""
from __future__ import annotations

import argparse
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

from common import EXPERIMENTS, build, table, tinker

Candidate = dict[str, Any]
Experiment = tuple[str, str]
# Enough for `exhaustive` to try every one-statement mechanic, and to finish all that it finds.
UNLIMITED = 10_000_000
# How many times as many ideas as `pixie` and as `random` are wanted.
TARGETS = (3, 2)
kept_reports: Path | None = None


def has(pattern: str) -> Callable[[Candidate], bool]:
    return lambda candidate: re.search(pattern, candidate["code"]) is not None


def says(pattern: str) -> Callable[[Candidate], bool]:
    return lambda candidate: re.search(pattern, candidate["summary"]) is not None


def slow_tennis_ball(candidate: Candidate) -> bool:
    pace = re.search(r'spawn\("TennisBall".*pace: ([\d.]+)', candidate["code"])
    return pace is not None and float(pace[1]) <= 2


# The mechanics that Pixie's paper reports, and how to recognise each.
DISCOVERIES: list[tuple[str, Experiment, Callable[[Candidate], bool]]] = [
    ("Growing ball", ("breakout", "more-score"), says(r"grows|radius (rises|becomes)")),
    ("Pass-through", ("breakout", "more-score"), has(r"fn ball_hit_brick[^}]*velocity(\.y)? \*= -")),
    ("Shrinking ball", ("breakout", "less-score"), has(r"radius (\*= 0\.|-= \d|= 0\.0)")),
    ("Spawning dodgeballs", ("dodgeball", "widen-skill-gap"), has(r"spawn\(|throw_ball")),
    ("Growing dodgeballs", ("dodgeball", "widen-skill-gap"), says(r"grows|radius (rises|becomes)")),
    ("Slow tennis balls", ("dodgeball", "keep-moving"), slow_tennis_ball),
    ("Growth on wall hits", ("arkanoid", "more-score"), has(r"fn ball_hit_wall[^}]*radius")),
    ("A button that sinks the ball", ("gravity-golf", "second-button"), lambda candidate: candidate["score"] < 1),
    ("Knockback or recoil", ("survivors", "new-weapon"), has(r"knockback|recoil")),
]


@cache
def run(experiment: Experiment, method: str, seed: int) -> dict[str, Any]:
    file = kept_reports and kept_reports / "{}-{}-{}-{}.json".format(*experiment, method, seed)
    if file and file.exists():
        return dict(json.loads(file.read_text()))
    flags = ["--method", method, "--seed", seed, "--no-store", "--strength", "unlimited"]
    if method != "archive":
        flags += ["--budget", UNLIMITED if method == "exhaustive" else run(experiment, "archive", seed)["budget"]]
    report = tinker("run", *experiment, *flags).result
    if file:
        file.write_text(json.dumps(report))
    return report


def ideas(report: dict[str, Any]) -> set[frozenset[str]]:
    """The distinct `touches` of confirmed candidates with at most two statements, less any that contains another."""
    found = {frozenset(c["touches"]) for c in report["candidates"] if c["confirmed"] and c["statements"] <= 2}
    return {idea for idea in found if not any(other < idea for other in found)}


def best_gain(report: dict[str, Any]) -> float:
    return max((float(c["gain"]) for c in report["candidates"] if c["confirmed"]), default=0.0)


def share_of_exhaustive(experiment: Experiment, reports: list[dict[str, Any]]) -> str:
    singles = ideas(run(experiment, "exhaustive", 0))
    share = median(len(ideas(report) & singles) / max(len(singles), 1) for report in reports)
    return f"{share:.0%} of {len(singles)}"


def methods(experiments: list[Experiment], seeds: range) -> Iterator[list[str]]:
    for experiment in experiments:
        runs = [[run(experiment, method, seed) for seed in seeds] for method in ("archive", "pixie", "random")]
        counts = [median(len(ideas(report)) for report in reports) for reports in runs]
        on_target = all(counts[0] >= times * count for times, count in zip(TARGETS, counts[1:]))
        yield [
            "`{} {}`".format(*experiment),
            " / ".join(f"{count:g}" for count in counts),
            " / ".join(f"{counts[0] / count:.1f}x" if count else "–" for count in counts[1:]),
            "" if on_target else share_of_exhaustive(experiment, runs[0]),
            " / ".join(f"{median(map(best_gain, reports)):.3g}" for reports in runs),
            f"{median(c['statements'] for report in runs[0] for c in report['candidates'][:10]):g}",
        ]


def discoveries(experiments: list[Experiment], seeds: range) -> Iterator[list[str]]:
    for name, experiment, test in DISCOVERIES:
        if experiment in experiments:
            results = [run(experiment, "archive", seed)["candidates"] for seed in seeds]
            rates = [sum(any(c["confirmed"] and test(c) for c in found[:top]) for found in results) for top in (10, None)]
            yield [name, "`{} {}`".format(*experiment), *(f"{rate / len(seeds):.0%}" for rate in rates)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="projects or experiments [default: all]")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save each run's report here, and reuse those there")
    options = parser.parse_args()
    if kept_reports := options.keep:
        kept_reports.mkdir(parents=True, exist_ok=True)
    chosen = [experiment for experiment in EXPERIMENTS if not options.names or set(experiment) & set(options.names)]
    seeds = range(1, options.seeds + 1)
    build()
    table(["Discovery", "Experiment", "In the first ten", "Confirmed at any rank"], discoveries(chosen, seeds))
    header = ["Ideas: archive / pixie / random", "Ratios", "Of exhaustive's ideas", "Best gain", "Statements"]
    table(["Experiment", *header], methods(chosen, seeds))
