// Runner: jump, and do not stop. Tinker lays the track, from [course] in tinker.toml and the files in chunks/.

import "scenery" as scenery;
import "chaser" as chaser;
import "boss" as boss;

fn setup(game) {
    game.view(26, 14.6);
    game.endless();
    game.palette(#{ background: "#141833" });
    game.hud("{metres} m");
    game.hud("{sector}", "right");
    game.button("jump", "Space");
    game.button("special", "X");
    game.on_press("special", "special");

    game.kind("Ground", #{ shape: rect(1, 1), solid: true, tiled: true, color: "#46528c" });
    game.kind("Bridge", #{ shape: rect(1, 1), solid: true, tiled: true, color: "#c98f55", burst: true, parts: [
        #{ shape: rect(0.8, 0.14), at: [0, 0.18], color: "#8a5a2e" },
        #{ shape: rect(0.8, 0.14), at: [0, -0.18], color: "#8a5a2e" },
    ] });
    game.kind("Lava", #{ shape: rect(1, 1), tiled: true, color: "#e0395e" });
    game.kind("Spike", #{ shape: polygon([[-0.4, -0.5], [0.4, -0.5], [0, 0.3]]), color: "#ff5277" });
    game.kind("Spring", #{ shape: rect(1, 1), color: "#5fd39a", rounding: 0.3, parts: [
        #{ shape: polygon([[-0.3, -0.2], [0.3, -0.2], [0, 0.3]]), color: "#12402c" },
    ] });
    game.kind("Crate", #{ shape: rect(0.9, 1), color: "#8b7355", rounding: 0.15, burst: true, armed: false, parts: [
        #{ shape: rect(0.55, 0.6), color: "#00000040", rounding: 0.2 },
    ] });
    game.kind("Runner", #{
        shape: rect(0.8, 0.9), color: "#ffe08a", rounding: 0.45, trail: 0.09, layer: 1,
        platformer: #{ speed: 8, jump_speed: 15.8, button: "jump", runs: true },
        parts: [0.02, 0.25].map(|x| #{ shape: rect(0.11, 0.24), at: [x, 0.12], color: "#141833", rounding: 1 }),
    });
    game.levels(#{ "#": "Ground", "=": "Bridge", "~": "Lava", "^": "Spike", "S": "Spring", "C": "Crate" });
    game.track("sprint_began", "piece_laid");
    scenery::declare(game);
    chaser::declare(game);
    boss::declare(game);

    game.on_spawn("Ground", "paint");
    game.on_contact("Runner", ["Lava", "Spike", "Chaser"], "die");
    game.on_contact("Runner", "Spring", "bounce");
    game.on_contact("Runner", "Crate", "arm");
    game.on_contact("Chaser", "Crate", "trip");
    game.runner = ();
    game.metres = 0;
    game.sector = "";
    game.tempo = 1;
}

fn start(game) {
    game.runner = game.spawn("Runner", 7, 0.45);
    game.every(0.25, "beat");
}

// A faster pace makes the same jumps in less time, so every chunk keeps its shape and needs sharper timing.
fn sprint_began(game, sprint) {
    let runner = game.runner;
    game.tempo = sprint.speed / 8;
    game.gravity = vec(0, -40 * game.tempo ** 2);
    runner.move_speed = sprint.speed;
    runner.jump_speed = 15.8 * game.tempo;
    game.sector = if sprint.tunnel { "Tunnel" } else { sprint.title };
    game.follow(runner, vec(sprint.get("lead") ?? 6, 1.1), sprint.get("zoom") ?? 1);
    chaser::begin(game, sprint);
    boss::begin(game, sprint);
}

fn piece_laid(game, piece, sprint) {
    scenery::dress(game, piece, sprint);
}

fn beat(game) {
    game.metres = game.runner.x.floor();
    chaser::think(game);
    boss::think(game);
}

fn paint(game, ground) {
    ground.color = game.stone;
}

fn bounce(game, runner, spring) {
    runner.velocity.y = 22.5 * game.tempo;
}

fn arm(game, runner, crate) {
    crate.armed = true;
    crate.color = "#5fb8ff";
}

fn trip(game, wall, crate) {
    chaser::trip(game, crate);
}

fn die(game, runner, danger) {
    runner.color = "#ff5277";
    game.lose();
}

// Once for each time in the air. It does nothing until a mechanic is switched on.
fn special(game) {
    let runner = game.runner;
    if runner.air_moves < 1 {
        runner.air_moves += 1;
        game.hook("special_pressed", [runner]);
    }
}
