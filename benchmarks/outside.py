#!/usr/bin/env python3
"""Times the bundled LÖVE and Godot games under Tinker, beside the same games headless on their own."""
from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, Timed, best, build, table, timed, tinker

SECONDS = 20
ALONE = ROOT / "benchmarks" / "alone"
SCRIPTS = {"love-arcade": "main.lua", "godot-arcade": "Main.gd"}
EXPERIMENTS = """
[players.fixed]
{inputs}
[experiments.fixed]
players = ["fixed"]
seconds = {seconds}
maximise = "score"
[experiments.steered]
players = ["{bot}"]
seconds = {seconds}
maximise = "score"
[players.trained]
auto = true
[experiments.trained]
players = ["trained"]
seconds = {seconds}
maximise = "score"
"""


def rate(run: Timed) -> float:
    return float(run.result["ticks"]) / run.wall_secs


def measure(name: str, playouts: int, bot: str, inputs: str) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        attached, alone = (Path(shutil.copytree(ROOT / "projects" / name, Path(scratch) / copy)) for copy in "ab")
        manifest = attached / "tinker.toml"
        # A game that has been lost does less on each tick, so both copies are kept in play.
        for script in (copy / SCRIPTS[name] for copy in (attached, alone)):
            script.write_text(re.sub(r"\b(lives|shields) = 3\b", r"\1 = 1000000", script.read_text()))
        manifest.write_text(manifest.read_text() + EXPERIMENTS.format(inputs=inputs, seconds=SECONDS, bot=bot))
        if name == "love-arcade":
            (alone / "main.lua").write_text((alone / "main.lua").read_text() + (ALONE / "love.lua").read_text())
            command = ["love", "."]
        else:
            command = ["godot3-server", "--path", ".", "--fixed-fps", "60", "-s", str(ALONE / "godot.gd")]
        variables = {"PLAYOUTS": str(playouts), "TICKS": str(SECONDS * 60), "SDL_VIDEODRIVER": "offscreen", "ALSOFT_DRIVERS": "null"}

        def play(experiment: str, threads: int) -> Timed:
            return tinker("play", attached, experiment, "--trust", "--seeds", f"0..{playouts * threads}", "--threads", threads)

        runs = best(
            lambda: timed(command, cwd=alone, env=variables),
            lambda: play("fixed", 1),
            lambda: play("steered", 1),
            lambda: play("trained", 1),
            lambda: play("fixed", 2),
        )
        own, fixed, steered, trained, both = map(rate, runs)
        yield [f"`{name}`", f"{own:,.0f}", *(f"{found:,.0f} ({found / own:.0%})" for found in (fixed, steered, trained)), f"{both / fixed:.2f}x"]


if __name__ == "__main__":
    build()
    love = measure("love-arcade", 250, "pilot", f'inputs = [{{ at = 0, press = "fire", hold = {SECONDS} }}]')
    godot = measure("godot-arcade", 200, "gatherer", "inputs = []")
    table(["Ticks a second", "On its own", "Under Tinker, fixed input", "With the steering player", "With the automatic player", "Two cores"], [*love, *godot])
