#!/usr/bin/env python3
"""Makes 10,000 sprints at each pace, checks each against the manifest, and prints how hard and how quick they are."""
from __future__ import annotations

import argparse
import shutil
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path
from statistics import correlation, mean
from typing import Any

from common import ROOT, build, table, tinker

PROJECT = ROOT / "projects" / "runner"
SPRINTS_A_LEVEL = 16


def ranks(values: Sequence[float]) -> list[float]:
    places: dict[float, list[int]] = {}
    for place, value in enumerate(sorted(values)):
        places.setdefault(value, []).append(place)
    middles = {value: mean(found) for value, found in places.items()}
    return [middles[value] for value in values]


def breaks_a_rule(sprint: dict[str, Any], course: dict[str, Any], costs: dict[str, int]) -> bool:
    mood, pace, actions = course["moods"][sprint["mood"]], course["paces"][sprint["pace"]], sprint["actions"]
    geometry, step = course["geometry"][sprint["geometry"]], sprint["number"] - 1
    budgets = [min(ramp["start"] + ramp["growth"] * step, ramp["most"]) for ramp in (pace["actions"], pace["chunks"])]
    least, most = geometry.get("costs", [0, 1000])
    return (
        sum(mood["costs"][action] for action in actions) > budgets[0]
        or sum(costs[chunk] for chunk in sprint["chunks"]) > budgets[1] * geometry.get("budget", 1)
        or any(not least <= costs[chunk] <= most for chunk in sprint["chunks"])
        or any(f"{second} after {first}" in mood["never"] for first, second in zip(actions, actions[1:]))
        or any(step < pace.get("locked", {}).get(action, 0) for action in actions)
        or [Path(chunk).parent.name for chunk in sprint["chunks"]] != actions
    )


def row(folder: Path, pace: str, course: dict[str, Any]) -> list[str]:
    files = (file for file in folder.glob("chunks/*/*.txt") if file.parent.name != "rest")
    costs = {file.relative_to(folder).as_posix(): int(file.read_text().split()[2]) for file in files}
    report = tinker("run", folder, f"many-{pace}", "--no-store").result
    sprints = [sprint for level in report["candidates"] for sprint in level["sprints"]]
    budgets, deaths = [sprint["budget"] + sprint["geometry_budget"] for sprint in sprints], [sprint["deaths"] for sprint in sprints]
    steps = sorted(set(budgets))
    means = [mean(died for budget, died in zip(budgets, deaths) if budget == step) for step in steps]
    generating, proving = report["sprint_seconds"]
    return [
        f"`{pace}`",
        f"{len(sprints):,}",
        str(sum(breaks_a_rule(sprint, course, costs) for sprint in sprints)),
        str(sum(not level["completable"] for level in report["candidates"])),
        f"{mean(deaths):.2f}",
        f"{correlation(ranks(budgets), ranks(deaths)):.2f}",
        f"{correlation(ranks(steps), ranks(means)):.2f}",
        f"{generating * 1e3:.3f} ms",
        f"{proving * 1e3:.1f} ms",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sprints", type=int, default=10_000)
    count = parser.parse_args().sprints // SPRINTS_A_LEVEL
    build()
    course = tomllib.loads((PROJECT / "tinker.toml").read_text())["course"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(PROJECT, Path(scratch) / "runner", ignore=shutil.ignore_patterns(".*")))
        with (folder / "tinker.toml").open("a") as manifest:
            for pace in course["paces"]:
                manifest.write(f'[experiments.many-{pace}]\npace = "{pace}"\nsprints = {SPRINTS_A_LEVEL}\ncount = {count}\nmaximise = "variety"\n')
        header = ["Pace", "Sprints", "Break a rule", "Levels not completed", "Bot deaths", "ρ, by sprint", "ρ, by budget", "Generating", "Proving"]
        table(header, (row(folder, pace, course) for pace in course["paces"]))


if __name__ == "__main__":
    main()
