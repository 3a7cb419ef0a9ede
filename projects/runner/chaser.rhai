// A wall of static that closes in, lurks, and is stunned by crates. It can catch only a runner who has been slowed down.

fn declare(game) {
    game.kind("Chaser", #{
        shape: rect(16, 160), color: "#3a0f3fe6", layer: 2,
        parts: [#{ shape: rect(0.3, 160), at: [7.85, 0], color: "#ff4fd8" }, #{ shape: rect(1.4, 160), at: [7, 0], color: "#ff4fd840" }],
        state: "off", haste: 1, lurk: 5, wakes_at: 0,
    });
    game.chaser = ();
}

// With each sprint it is faster, and lurks closer.
fn begin(game, sprint) {
    if game.chaser == () {
        game.chaser = game.spawn("Chaser", game.runner.x - 24, 0);
    }
    let wall = game.chaser;
    wall.state = if "chaser_speed" !in sprint { "off" } else if wall.state == "off" { "lurking" } else { wall.state };
    wall.haste = min((sprint.get("chaser_speed") ?? 0) + 0.02 * sprint.number, 1.6);
    wall.lurk = max((sprint.get("chaser_gap") ?? 0) - 0.2 * sprint.number, 2.5);
    wall.ghost = wall.state == "off";
    wall.opacity = if wall.ghost { 0 } else { 1 };
}

fn think(game) {
    let wall = game.chaser;
    let runner = game.runner;
    let gap = runner.x - wall.x - 8;
    if wall.state != "off" && game.time >= wall.wakes_at {
        wall.state = if gap > wall.lurk + 1.5 { "closing" } else { "lurking" };
    }
    let share = switch wall.state { "closing" => wall.haste, "stunned" => 0.3, _ => 1 };
    wall.velocity = vec(runner.move_speed * share, 0);
    wall.y = game.nearest("Marker", vec(runner.x, wall.y)).y;
}

fn trip(game, crate) {
    if crate.armed {
        game.chaser.state = "stunned";
        game.chaser.wakes_at = game.time + 0.6;
    }
    crate.destroy();
}
