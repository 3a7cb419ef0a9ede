// A drone that comes when the generator permits, and burns the bridges ahead of the runner.

fn declare(game) {
    game.kind("Boss", #{
        shape: rect(2.6, 1.3), color: "#b23ad6", rounding: 1, glow: true, layer: 3,
        parts: [#{ shape: circle(0.42), color: "white" }, #{ shape: circle(0.2), at: [-0.12, -0.08], color: "#2a0a33" }],
        state: "arriving", lead: 10, last_x: 0,
    });
    game.kind("Beam", #{ shape: rect(0.5, 6), color: "#ff4fd8b0", lifetime: 0.2, layer: 2 });
    game.boss = ();
}

fn begin(game, sprint) {
    if game.boss != () {
        game.boss.destroy();
        game.boss = ();
    }
    if sprint.boss {
        let above = game.nearest("Marker", vec(game.runner.x, game.chaser.y)).y + 12;
        game.boss = game.spawn("Boss", #{ position: vec(game.runner.x + sprint.boss_lead, above), lead: sprint.boss_lead, last_x: sprint.right });
        think(game);
    }
}

fn think(game) {
    let boss = game.boss;
    if boss == () {
        return;
    }
    let height = game.nearest("Marker", boss).y + 5.5;
    boss.state = if boss.x > boss.last_x { "leaving" } else if boss.y > height + 3 { "arriving" } else { "attacking" };
    let drift = if boss.state == "leaving" { vec(3, 9) } else { vec(game.runner.x + boss.lead - boss.x, 3 * (height - boss.y)) };
    boss.velocity = vec(game.runner.move_speed, 0) + drift;
    for bridge in game.all("Bridge") {
        if bridge.x < min(boss.x + 2, boss.last_x) {
            game.spawn("Beam", bridge.x, bridge.y + 3);
            bridge.destroy();
        }
    }
}
