// Arkanoid: a rigid-body ball, a tile map of bricks, drops to catch, and three lives.

const LEVELS = 3;
const PAD_WIDTH = 5;

fn setup(game) {
    game.physics("rigid");
    game.tick_rate(50);
    game.view(37, 21.6);
    game.palette(#{
        background: "#0b1030", grid: "#4a6cff14", steel: "#8d99b8", silver: "#cfd6e6",
        wide: "#4aa3ff", laser: "#ff4d5e", multiball: "#5ef2c0",
    });
    game.grid(2);
    game.hud("Score {score}");
    game.hud("Level {level}", "centre");
    game.hud("Lives {lives}", "right");

    game.kind("Wall", #{ shape: rect(0.8, 21.6), solid: true, color: "#39436b" });
    // The map is one collider: a ball that is already touching it hits no further brick.
    game.kind("Brick", #{
        shape: rect(3, 1), solid: true, merged: true, hits: 1, burst: true,
        parts: [
            #{ shape: rect(3, 0.16), at: [0, 0.42], color: "#ffffff55" },
            #{ shape: rect(3, 0.14), at: [0, -0.43], color: "#00000088" },
            #{ shape: rect(0.12, 1), at: [1.44, 0], color: "#00000088" },
        ],
    });
    game.kind("Pad", #{
        shape: polygon([[-2.5, -0.5], [2.5, -0.5], [1.75, 0.5], [-1.75, 0.5]]), solid: true, color: "steel",
        steer: #{ axis: "x", speed: 30 }, limit: [-15.2, -7.5, 15.2, -7.5], shots: 0, wide_until: 0,
        parts: [#{ shape: rect(2.8, 0.3), color: "laser", rounding: 1 }],
    });
    game.kind("Ball", #{ shape: circle(0.35), bounce: true, fixed_speed: 15, color: "white", glow: true, trail: 0.08 });
    game.kind("Drop", #{
        shape: rect(1.6, 0.7), rounding: 1, glow: true, velocity: vec(0, -6), power: "",
        parts: [#{ shape: circle(0.18), color: "white" }],
    });
    game.kind("Beam", #{ shape: rect(0.15, 0.9), velocity: vec(0, 20), lifetime: 0.9, color: "laser", glow: true });
    game.on_contact("Ball", "Brick", "hit_brick");
    game.on_contact("Ball", "Wall", "hit_wall");
    game.on_contact("Ball", "Pad", "hit_pad");
    game.on_contact("Beam", "Brick", "shoot_brick");
    game.on_contact("Drop", "Pad", "collect");
    game.on_spawn("Ball", "launch");
    game.on_leave("Ball", "lose_ball");
    game.on_leave("Drop", "miss_drop");

    game.spawn("Wall", -18.1, 0);
    game.spawn("Wall", 18.1, 0);
    game.spawn("Wall", #{ y: 10.4, width: 37, height: 0.8 });
    game.pad = game.spawn("Pad", 0, -7.5);
    game.score = 0;
    game.lives = 3;
    game.level = 1;
    build(game);
}

fn build(game) {
    let legend = #{ S: #{ kind: "Brick", color: "silver", hits: 2 } };
    let colors = #{ R: "#ff4d5e", O: "#ff9c3d", Y: "#ffe14d", G: "#59d96b", B: "#4aa3ff", P: "#c76bff" };
    for letter in colors.keys() {
        legend[letter] = #{ kind: "Brick", color: colors[letter] };
    }
    game.tiles(game.read(`levels/${game.level.to_int()}.txt`), legend, #{ cell: [3, 1], at: [0, 4] });
    game.after(1, "serve");
}

fn serve(game) {
    game.spawn("Ball", game.pad.x, -6.4);
}

fn launch(game, ball) {
    ball.velocity = rotate(vec(0, 15), game.random(-45, 45));
}

fn hit_brick(game, ball, brick) {
    game.hook("ball_hit_brick", [ball, brick]);
    damage(game, brick);
}

fn hit_wall(game, ball, wall) {
    // A ball that flies almost level could bounce from side to side for ever.
    if abs(ball.velocity.y) < ball.speed * 0.1 {
        ball.velocity.y = ball.speed * if ball.velocity.y > 0 { 0.25 } else { -0.25 };
    }
    game.hook("ball_hit_wall", [ball]);
}

fn hit_pad(game, ball, pad) {
    ball.velocity.x += (ball.x - pad.x) * 2;
    game.hook("ball_hit_pad", [ball, pad]);
}

fn shoot_brick(game, beam, brick) {
    beam.destroy();
    damage(game, brick);
}

fn damage(game, brick) {
    brick.hits -= 1;
    brick.opacity = 0.6;
    if brick.hits > 0 { return; }
    brick.destroy();
    game.score += 1;
    if game.chance(0.08) {
        let power = game.pick(["wide", "laser", "multiball"]);
        game.spawn("Drop", #{ position: brick.position, power: power, color: power });
    }
    if game.count("Brick") == 0 { next_level(game); }
}

fn next_level(game) {
    if game.level == LEVELS { return game.win(); }
    for thing in game.all(["Ball", "Drop", "Beam"]) {
        thing.destroy();
    }
    game.level += 1;
    build(game);
}

fn collect(game, drop, pad) {
    drop.destroy();
    switch drop.power {
        "wide" => {
            pad.width = 7;
            pad.wide_until = game.time + 5;
            game.after(5, "narrow", pad);
        }
        "laser" => {
            pad.shots = 8;
            fire(game, pad);
        }
        "multiball" => for extra in 0..2 { serve(game); },
    }
}

fn narrow(game, pad) {
    if game.time >= pad.wide_until - game.dt { pad.width = PAD_WIDTH; }
}

fn fire(game, pad) {
    if pad.shots == 0 { return; }
    pad.shots -= 1;
    game.spawn("Beam", pad.x - 1.5, -6.5);
    game.spawn("Beam", pad.x + 1.5, -6.5);
    game.after(0.4, "fire", pad);
}

fn miss_drop(game, drop) {
    drop.destroy();
}

fn lose_ball(game, ball) {
    ball.destroy();
    if game.count("Ball") > 0 { return; }
    game.lives -= 1;
    if game.lives == 0 { game.lose(); } else { game.after(1, "serve"); }
}
