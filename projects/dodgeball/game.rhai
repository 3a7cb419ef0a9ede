// Dodgeball: balls keep coming, and one touch ends the game.

const BALLS = ["Ball", "Football", "TennisBall"];

fn setup(game) {
    game.view(16, 10.6);
    game.arena(10.2, 10.2);
    game.palette(#{ background: "#15121f", court: "#221d35", line: "#322a4d", wall: "#453a6b", ink: "#15121f" });
    game.hud("Time {time}");
    game.hud("Balls {thrown}", "right");

    game.kind("Court", #{
        shape: rect(9.6, 9.6), color: "court",
        parts: [
            #{ shape: circle(1.2), color: "line" }, #{ shape: circle(1.14), color: "court" },
            #{ shape: rect(9.6, 0.06), color: "line" },
        ],
    });
    game.kind("Wall", #{ shape: rect(0.3, 10.16), solid: true, color: "wall", rounding: 1 });
    game.kind("Player", #{
        shape: circle(0.14), steer: #{ speed: 4.5 }, limit: [-4.6, -4.6, 4.6, 4.6],
        color: "#5ef2c0", glow: true, trail: 0.08, layer: 1,
        parts: [
            #{ shape: circle(0.03), at: [-0.05, 0.03], color: "ink" },
            #{ shape: circle(0.03), at: [0.05, 0.03], color: "ink" },
        ],
    });
    // A ball waits harmlessly for `warm_up` seconds, and then sets off at its `pace`.
    let ball = #{ shape: circle(0.28), bounce: true, pace: 3.5, warm_up: 1.5, spin: 160, trail: 0.14, max_speed: 30 };
    game.kind("Ball", ball + #{
        color: "#ff5d73",
        parts: [#{ shape: rect(0.54, 0.05), color: "#b8324a" }, #{ shape: rect(0.05, 0.54), color: "#b8324a" }],
    });
    let patches = [#{ shape: circle(0.08), color: "ink" }];
    for corner in 0..5 {
        patches.push(#{ shape: circle(0.055), at: rotate(vec(0.2, 0), corner * 72), color: "ink" });
    }
    game.kind("Football", ball + #{ color: "#f4f4fa", parts: patches });
    game.kind("TennisBall", ball + #{
        shape: circle(0.18), color: "#d7f54a", parts: [#{ shape: rect(0.34, 0.04), color: "white" }],
    });
    game.kind("Saw", #{
        shape: circle(0.4), color: "#ffa13d", spin: 540,
        patrol: #{ points: [[-4.7, -4.7], [4.7, -4.7], [4.7, 4.7], [-4.7, 4.7]], speed: 8 },
        parts: [#{ shape: rect(0.66, 0.66) }, #{ shape: circle(0.12), color: "ink" }],
    });
    // Asked again every tenth of a second, in case a ball turns harmful while it is on the player.
    game.on_contact("Player", BALLS + ["Saw"], "hit_player", 0.1);
    game.on_contact("Football", "Wall", "football_bounced");
    game.on_spawn(BALLS, "roll_in");

    game.spawn("Court");
    for side in [-4.93, 4.93] {
        game.spawn("Wall", side, 0);
        game.spawn("Wall", #{ y: side, width: 10.16, height: 0.3 });
    }
    game.spawn("Saw", -4.7, 4.7);
    game.player = game.spawn("Player", 0, -2);
    game.thrown = 0;
    for ball in 0..4 {
        game.after(ball * 0.2, "throw_ball");
    }
    game.every(2, "throw_ball");
}

fn start(game) {
    game.hook("level_started");
}

fn throw_ball(game) {
    game.thrown += 1;
    game.spawn(if game.thrown % 4 == 0 { "Football" } else { "Ball" });
}

fn roll_in(game, ball) {
    ball.opacity = 0.4;
    ball.velocity = game.random_direction() * 0.1;
    // A mechanic that spawned this ball sets its fields after this function, so read `warm_up` on the next tick.
    game.after(0, "wait", ball);
}

fn wait(game, ball) {
    game.after(ball.warm_up, "set_off", ball);
}

fn set_off(game, ball) {
    ball.opacity = 1;
    ball.speed = ball.pace;
}

fn football_bounced(game, football, wall) {
    game.hook("football_hit_wall", [football]);
}

fn hit_player(game, player, ball) {
    if ball.opacity == 1 { game.lose(); }
}
