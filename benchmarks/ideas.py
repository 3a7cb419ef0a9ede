#!/usr/bin/env python3
"""Puts the first ten results of default runs through a screen that shares no code with Tinker's health checks.

The screen uses only `tinker play`, on seeds that no run uses. The results depend on the seeds alone.
"""
from __future__ import annotations

import argparse
import json
import re
import shutil
import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from common import EXPERIMENTS, ROOT, build, table, tinker

Json = dict[str, Any]
FIRST_SCREEN_SEED = 9_000_000_000
GAIN_RANGE = (0.08, 0.6)
ACTIVITY_RANGE = (0.4, 3.0)
MIN_LENGTH_SHARE = 0.5
MIN_KEPT_LEAD_SHARE = 0.35
ADDED_DELAY_SECS = 0.1
# A good run has these among its first ten, and none that is broken.
MIN_SHAPED_COUNT = 6
MIN_PASS_COUNT = 8
# A trigger, a duration or a cap. A cost always has a duration.
SHAPED_CODE = re.compile(r"\bif\b|for_seconds|min\(|max\(")


def format_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {format_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(format_toml, value)) + "]"
    return json.dumps(value)


def copy_project(source: Path, target: Path, change_player: Callable[[Json], Json]) -> Path:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".tinker", "tinker-feedback"))
    manifest = tomllib.loads((source / "tinker.toml").read_text())
    manifest["players"] = {name: change_player(player) for name, player in manifest["players"].items()}
    lines = [f"{json.dumps(key)} = {format_toml(value)}\n" for key, value in manifest.items()]
    (target / "tinker.toml").write_text("".join(lines))
    return target


@dataclass
class Played:
    """One mechanic under one kind of player."""

    score: float
    # Each metric's mean for the experiment's first player.
    metrics: dict[str, float]

    def compute_activity(self) -> float:
        """Contacts a second, or hook calls in a game that does not report contacts."""
        calls = sum(count for name, count in self.metrics.items() if name.startswith("fired_"))
        return self.metrics.get("contacts", calls) / self.metrics["seconds"]


class Screen:
    def __init__(self, project: Path, experiment: str, seed_count: int, directory: Path) -> None:
        manifest = tomllib.loads((project / "tinker.toml").read_text())
        settings = manifest["experiments"][experiment]
        self.is_scripted = any("inputs" in manifest["players"][name] for name in settings["players"])
        self.compares_players = len(settings["players"]) > 1
        self.experiment, self.seed_count, self.mechanic_file = experiment, seed_count, directory / "idea.rhai"
        changes: dict[str, Callable[[Json], Json]] = {"own": lambda player: player}
        if not self.is_scripted:
            changes["idle"] = lambda _: {}
            changes["slower"] = lambda player: {**player, "delay": player.get("delay", 0) + ADDED_DELAY_SECS}
        self.projects = {name: copy_project(project, directory / name, change) for name, change in changes.items()}
        self.baselines = {name: self.play_code(name, "") for name in changes}

    def play_code(self, variant: str, code: str) -> Played:
        self.mechanic_file.write_text(code)
        seeds = f"{FIRST_SCREEN_SEED}..{FIRST_SCREEN_SEED + self.seed_count}"
        flags = ["--mechanic", self.mechanic_file, "--seeds", seeds, "--trust"]
        result = tinker("play", self.projects[variant], self.experiment, *flags).result
        if result["fault"]:
            raise ValueError(result["fault"])
        return Played(result["score"], next(iter(result["metrics"].values())))

    def compute_lead(self, own: Played, idle: Played) -> float:
        """A gap between players is 0 for idle ones, so there the lead is in the first player's survival."""
        return own.metrics["survival"] - idle.metrics["survival"] if self.compares_players else own.score - idle.score

    def list_failures(self, code: str, sign: float) -> list[str]:
        """`sign` is 1 where a higher score is better, and -1 where a lower one is."""
        try:
            played = {variant: self.play_code(variant, code) for variant in self.projects}
        except ValueError:
            return ["fault"]
        own, plain = played["own"], self.baselines["own"]
        gain = sign * (own.score - plain.score) / abs(plain.score)
        if self.is_scripted:
            # Fixed input has a goal to reach, so no gain is too large, and no other player can be compared.
            return ["gain"] if gain < GAIN_RANGE[0] else []
        kept_lead = self.compute_lead(own, played["idle"]) / self.compute_lead(plain, self.baselines["idle"])
        checks = {
            "gain": GAIN_RANGE[0] <= gain <= GAIN_RANGE[1],
            "activity": ACTIVITY_RANGE[0] <= own.compute_activity() / plain.compute_activity() <= ACTIVITY_RANGE[1],
            "length": own.metrics["seconds"] >= MIN_LENGTH_SHARE * plain.metrics["seconds"],
            "lead": kept_lead >= MIN_KEPT_LEAD_SHARE,
            "slower": sign * (played["slower"].score - self.baselines["slower"].score) > 0,
        }
        return [name for name, has_passed in checks.items() if not has_passed]


def measure_experiment(project: Path, experiment: str, options: argparse.Namespace) -> list[str]:
    counts: list[list[int]] = []
    failures: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as directory:
        screen = Screen(project, experiment, options.screen_seeds, Path(directory))
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            flags = ["--seed", seed, "--no-store", "--trust"]
            report = tinker("run", screen.projects["own"], experiment, *flags).result
            ideas, sign = report["candidates"][:10], 1.0 if report["direction"] == "higher" else -1.0
            for idea in ideas:
                idea["failures"] = screen.list_failures(idea["code"], sign)
                failures.update(idea["failures"])
            if options.keep:
                (options.keep / f"{project.name}-{experiment}-{seed}.json").write_text(json.dumps(report))
            counts.append([
                len(ideas),
                sum(idea["confirmed"] and idea["group"] == "mechanic" for idea in ideas),
                sum(idea["group"] == "broken" for idea in ideas),
                sum(SHAPED_CODE.search(idea["code"]) is not None for idea in ideas),
                sum(not idea["failures"] for idea in ideas),
            ])
    causes = ", ".join(f"{name} {count}" for name, count in failures.most_common())
    means = [f"{mean(column):.1f}" for column in zip(*counts)]
    met_count = sum(
        not broken and shaped >= MIN_SHAPED_COUNT and passed >= MIN_PASS_COUNT for *_, broken, shaped, passed in counts
    )
    return [f"`{project.name} {experiment}`", *means, f"{met_count} of {len(counts)}", causes]


def list_experiments(names: list[str]) -> Iterator[tuple[Path, str]]:
    bundled = [*EXPERIMENTS, ("love-arcade", "harder"), ("godot-arcade", "harder")]
    for project, experiment in bundled:
        if not names or {project, experiment} & set(names):
            yield ROOT / "projects" / project, experiment
    for directory in map(Path, names):
        if (directory / "tinker.toml").exists():
            yield directory.resolve(), next(iter(tomllib.loads((directory / "tinker.toml").read_text())["experiments"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="bundled projects or experiments, or directories [default: bundled]")
    parser.add_argument("--seeds", type=int, default=10, help="how many runs to make of each experiment")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--screen-seeds", type=int, default=100)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save each run's report here")
    arguments = parser.parse_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    build()
    header = ["Experiment", "Listed", "Confirmed mechanics", "Broken", "Shaped", "Pass", "Good runs", "Failed checks"]
    table(header, (measure_experiment(*found, arguments) for found in list_experiments(arguments.names)))
