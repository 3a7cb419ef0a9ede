#!/usr/bin/env python3
"""Times Tinker beside LÖVE and Godot, in one run. Needs `love` and `godot3-server` on PATH."""
from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import EXPERIMENTS, ROOT, Timed, best, build, table, timed, tinker

HERE = ROOT / "benchmarks"


def rate(run: Timed) -> float:
    return float(run.result["ticks"]) / run.cpu_secs


def peer(name: str, *command: str) -> Timed:
    with tempfile.TemporaryDirectory() as scratch:
        game = shutil.copytree(HERE / "peers" / name, Path(scratch) / name)
        return timed(command, cwd=game, env={"LANG": "en_US"})


def play(project: object, experiment: str, seeds: int, *more: object, threads: int = 1) -> Timed:
    return tinker("play", project, experiment, "--seeds", f"0..{seeds}", "--threads", threads, *more)


def beside_peers() -> Iterator[list[str]]:
    love, godot, scene, breakout, arkanoid = best(
        lambda: peer("love", "love", ".", "400"),
        lambda: peer("godot", "godot3-server", "--path", ".", "--fixed-fps", "60"),
        lambda: play(HERE / "scene", "hits", 4000, "--mechanic", "speed-up"),
        lambda: play("breakout", "more-score", 6000, "--mechanic", "pass-through"),
        lambda: play("arkanoid", "more-score", 1500, "--mechanic", "rally"),
    )

    def row(name: str, run: Timed, hits: float | None) -> list[str]:
        ratios = [f"{rate(run) / rate(other):.1f}x" for other in (love, godot)]
        return [name, f"{rate(run):,.0f}", *ratios, "" if hits is None else f"{hits:.0f}"]

    for name, run in (("LÖVE", love), ("Godot", godot)):
        yield row(f"Peer scene in {name}", run, run.result["hits"] / run.result["ticks"] * 3600)
    yield row("Peer scene in Tinker", scene, scene.result["score"])
    yield row("`breakout`, with `pass-through`", breakout, None)
    yield row("`arkanoid` (rigid), with `rally`", arkanoid, None)


def cores() -> Iterator[list[str]]:
    scene = (HERE / "scene", "hits", 4000, "--mechanic", "speed-up")
    one, two = best(lambda: play(*scene), lambda: play(*scene, threads=2))
    yield [f"{one.wall_secs:.2f} s", f"{two.wall_secs:.2f} s", f"{one.wall_secs / two.wall_secs:.2f}x"]


def crowds() -> Iterator[list[str]]:
    for entities in (100, 500, 1000, 5000):
        with tempfile.TemporaryDirectory() as scratch:
            script = shutil.copytree(HERE / "crowd", Path(scratch) / "crowd") / "game.rhai"
            script.write_text(script.read_text().replace("ENTITIES = 100", f"ENTITIES = {entities}"))
            [run] = best(lambda: play(script.parent, "meetings", 10_000 // entities))
        yield [f"{entities:,}", f"{1e6 / rate(run):.1f} µs", f"{1e9 / rate(run) / entities:.0f} ns"]


def runs() -> Iterator[list[str]]:
    for project, experiment in EXPERIMENTS:
        paper = tinker("run", project, experiment, "--method", "pixie")
        unlimited = tinker("run", project, experiment, "--strength", "unlimited")
        default = tinker("run", project, experiment)
        first = re.search(r"confirmed after ([\d.]+ s)", default.errors)
        yield [
            f"`{project} {experiment}`",
            f"{paper.wall_secs:.2f} s",
            f"{paper.peak_mb:.0f} MB",
            f"{default.result['playouts']:,}",
            first[1] if first else "none",
            f"{default.wall_secs:.1f} s",
            f"{default.peak_mb:.0f} MB",
            f"{unlimited.wall_secs:.1f} s",
        ]


if __name__ == "__main__":
    build()
    table(["One core", "Ticks a CPU second", "Against LÖVE", "Against Godot", "Brick hits a playout"], beside_peers())
    table(["One thread", "Two threads", "Speed-up"], cores())
    table(["Entities", "A tick", "An entity"], crowds())
    default_columns = ["Default run: playouts", "First idea", "Whole run", "Memory"]
    table(["Experiment", "Paper's run", "Memory", *default_columns, "Unlimited run"], runs())
