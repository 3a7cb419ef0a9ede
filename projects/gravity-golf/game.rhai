// Gravity Golf: the only stroke is to flip gravity. Slopes turn the fall into a roll.

const HOLES = 3;

fn setup(game) {
    game.physics("rigid");
    game.tick_rate(50);
    game.view(28, 16);
    game.palette(#{ background: "#12242c", turf: "#2f8f5b", flag: "#ff5d5d", grid: "#ffffff08" });
    game.grid(1);
    game.hud("Hole {hole}");
    game.hud("Strokes {strokes}", "right");

    let turf = #{ solid: true, color: "turf" };
    game.kind("Block", turf + #{ shape: rect(1, 1) });
    game.kind("Slope", turf + #{ shape: polygon([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5]]) });
    game.kind("Spike", #{ shape: polygon([[-0.4, -0.5], [0.4, -0.5], [0, 0.2]]), color: "#ffb23f" });
    game.kind("Cup", #{
        shape: rect(0.5, 0.5), color: "background",
        parts: [
            #{ shape: rect(0.9, 0.3), at: [0, -0.6], color: "#0a161b", rounding: 1 },
            #{ shape: rect(0.08, 2), at: [0, 0.45], color: "white" },
            #{ shape: polygon([[0, 0.35], [0, -0.35], [0.9, 0]]), at: [0.04, 1.1], color: "flag" },
        ],
    });
    game.kind("Ball", #{
        shape: circle(0.43), bounce: true, bounciness: 0.3, friction: 0.1, max_speed: 40,
        color: "white", glow: true, trail: 0.06,
        parts: [[0.2, 0.1], [-0.05, 0.24], [0.02, -0.02]].map(|at| #{ shape: circle(0.05), at: at, color: "#b9c4cc" }),
    });
    game.on_contact("Ball", "Cup", "sink");
    game.on_contact("Ball", "Spike", "burst");
    game.on_leave("Ball", "tee_up");

    game.button("flip", "Space");
    game.button("second", "X");
    game.on_press("flip", "flip");
    game.on_press("second", "second_button");

    game.hole = 1;
    game.last_hole = HOLES;
    game.strokes = 0;
    build(game);
}

fn build(game) {
    for tile in game.all(["Block", "Slope", "Spike", "Cup", "Ball"]) {
        tile.destroy();
    }
    game.tiles(game.read(`levels/${game.hole.to_int()}.txt`), #{
        "#": "Block", "o": "Ball", "F": "Cup",
        "^": "Spike", "v": #{ kind: "Spike", angle: 180 },
        // Floor slopes are drawn with slashes, and ceiling slopes with their look-alikes.
        "/": "Slope", "\\": #{ kind: "Slope", angle: 270 },
        "7": #{ kind: "Slope", angle: 90 }, "r": #{ kind: "Slope", angle: 180 },
    }, #{});
    game.ball = game.all("Ball")[0];
    game.cup = game.all("Cup")[0];
    game.tee = game.ball.position;
    game.gravity = vec(0, -29.43);
}

fn flip(game) {
    game.gravity.y *= -1;
    game.strokes += 1;
}

// In the plain game this button does nothing.
fn second_button(game) {
    game.hook("second_button_pressed", [game.ball]);
}

fn tee_up(game, ball) {
    ball.position = game.tee;
    ball.velocity = vec(0, 0);
    ball.spin = 0;
    game.gravity = vec(0, -29.43);
}

fn burst(game, ball, spike) {
    tee_up(game, ball);
}

fn sink(game, ball, cup) {
    if game.hole == game.last_hole {
        ball.position = cup.position;
        game.win();
    } else {
        game.hole += 1;
        build(game);
    }
}

// The experiment calls these two before and after each playout.

fn one_hole(game) {
    game.last_hole = 1;
}

fn measure(game) {
    game.record("to_hole", distance(game.ball, game.cup));
}
