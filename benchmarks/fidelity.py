#!/usr/bin/env python3
"""Plays attached LÖVE games alone and under Tinker with the same input, and compares checksums of their state.

Usage: benchmarks/fidelity.py [--tinker PROGRAM] ATTACHED_GAME_DIRECTORY...
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TICK_RATE = 60
TICK_COUNT = 600
PLAY_KEYS = ["right", "space", "up", "left", "d", "space", "down", "a", "w", "right"]


@dataclass
class Press:
    key: str
    first_tick: int
    end_tick: int
    point: list[float] | None = None


def list_presses(menu: list[dict[str, Any]]) -> list[Press]:
    presses, tick = [], 6
    for step in menu:
        if "wait" in step:
            tick += round(step["wait"] * TICK_RATE)
        else:
            presses.append(Press(step.get("key", "mouse1"), tick, tick + 6, step.get("click")))
            tick += 24
    return presses + [Press(key, tick + 30 * index, tick + 30 * index + 18) for index, key in enumerate(PLAY_KEYS)]


def copy_with_probe(source: Path, copy: Path, preamble: str) -> None:
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns(".tinker", "tinker.toml", "*.auto.toml"))
    for name in ["state_probe.lua", "scheduled_input.lua"]:
        shutil.copy(ROOT / "benchmarks" / "alone" / name, copy)
    (copy / "main.lua").rename(copy / "game_main.lua")
    (copy / "main.lua").write_text(f'{preamble}\nlocal attach = require("state_probe")\nrequire("game_main")\nattach()\n')


def play_alone(source: Path, copy: Path, presses: list[Press]) -> list[float]:
    def format_press(press: Press) -> str:
        point = f"x = {press.point[0]}, y = {press.point[1]}" if press.point else ""
        return f"{{ key = {json.dumps(press.key)}, first_tick = {press.first_tick}, end_tick = {press.end_tick}, {point} }}"

    copy_with_probe(source, copy, f'require("scheduled_input")({{ {", ".join(map(format_press, presses))} }}, {TICK_COUNT})')
    variables = {"SDL_VIDEODRIVER": "offscreen", "ALSOFT_DRIVERS": "null", "XDG_DATA_HOME": str(copy.parent / "saves")}
    finished = subprocess.run(["love", copy], env=os.environ | variables, capture_output=True, check=True, timeout=120)
    result = json.loads(finished.stdout.splitlines()[-1])
    return [result["checksum"], result["number_count"]]


def play_under_tinker(program: str, source: Path, copy: Path, presses: list[Press]) -> list[float]:
    def format_press(index: int, press: Press) -> str:
        pointer = f", pointer = {press.point}" if press.point else ""
        hold_secs = (press.end_tick - press.first_tick) / TICK_RATE
        return f'{{ at = {press.first_tick / TICK_RATE}, press = "key{index}", hold = {hold_secs}{pointer} }}'

    copy_with_probe(source, copy, "")
    keys = ", ".join(f"key{index} = {json.dumps(press.key)}" for index, press in enumerate(presses))
    inputs = ", ".join(format_press(index, press) for index, press in enumerate(presses))
    (copy / "tinker.toml").write_text(f"""
[sim]
engine = "love"
keys = {{ {keys} }}
fields = {{ checksum = "state_probe.checksum", number_count = "state_probe.number_count" }}
[scope.game]
checksum = {{}}
[hooks.time_passes]
every = 5
[players.fixed]
inputs = [{inputs}]
[experiments.compare]
players = ["fixed"]
seconds = {TICK_COUNT / TICK_RATE}
maximise = "checksum"
""")
    command = [program, "play", str(copy), "compare", "--seeds", "0..1", "--trust", "--json"]
    metrics = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["metrics"]["fixed"]
    return [metrics["checksum"], metrics["number_count"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tinker", default=str(ROOT / "target" / "release" / "tinker"))
    parser.add_argument("games", type=Path, nargs="+")
    options = parser.parse_args()
    print("| Game | Numbers summed | Equal |\n|---|---|---|")
    for source in options.games:
        presses = list_presses(tomllib.loads((source / "tinker.toml").read_text())["sim"].get("menu", []))
        with tempfile.TemporaryDirectory() as scratch_directory:
            alone = play_alone(source, Path(scratch_directory) / "alone", presses)
            attached = play_under_tinker(options.tinker, source, Path(scratch_directory) / "attached", presses)
        verdict = "yes" if alone == attached else f"no: {alone} alone, {attached} under Tinker"
        print(f"| {source.name} | {alone[1]} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
