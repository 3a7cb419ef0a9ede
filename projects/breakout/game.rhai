// Breakout: keep the ball in play and clear the wall.

fn setup(game) {
    game.view(17.8, 10.2);
    game.palette(#{ background: "#11131f", wall: "#2b3150", paddle: "#e9ecf8" });
    game.hud("Score {score}");
    game.hud("Lives {lives}", "right");

    game.kind("Wall", #{ shape: rect(0.5, 10.2), solid: true, color: "wall" });
    game.kind("Brick", #{ shape: rect(0.7, 0.3), solid: true, rounding: 0.4, burst: true });
    game.kind("Paddle", #{
        shape: rect(2, 0.5), solid: true, color: "paddle", rounding: 1,
        steer: #{ axis: "x", speed: 14 }, limit: [-7.4, -4, 7.4, -4],
    });
    game.kind("Ball", #{
        shape: circle(0.1), bounce: true, max_speed: 10, acceleration: 1.01,
        color: "white", glow: true, trail: 0.1,
    });
    // The plain game never drops one. It is here for mechanics to give a meaning to.
    game.kind("Pickup", #{ shape: rect(0.6, 0.28), rounding: 1, color: "#5ef2c0", glow: true, velocity: vec(0, -4) });
    game.on_contact("Ball", "Brick", "hit_brick");
    game.on_contact("Ball", "Wall", "hit_wall");
    game.on_contact("Ball", "Paddle", "hit_paddle");
    game.on_contact("Pickup", "Paddle", "catch_pickup");
    game.on_spawn("Ball", "launch");
    game.on_leave("Ball", "lose_ball");
    game.on_leave("Pickup", "miss_pickup");

    game.spawn("Wall", -8.64, 0);
    game.spawn("Wall", 8.64, 0);
    game.spawn("Wall", #{ y: 4.85, width: 17.8, height: 0.56 });
    game.paddle = game.spawn("Paddle", 0, -4);
    let rows = ["#5b8cff", "#3fb8f5", "#35d0ba", "#7ddf64", "#f4e04d", "#ffb23f", "#ff7a59", "#ff5277"];
    for (color, row) in rows {
        for x in -5..=5 {
            game.spawn("Brick", #{ x: x, y: row * 0.5 - 0.5, color: color });
        }
    }
    game.score = 0;
    game.lives = 3;
    game.after(1, "serve");
}

fn serve(game) {
    game.spawn("Ball", 0, -3);
}

fn launch(game, ball) {
    ball.velocity = rotate(vec(0, 5), game.pick([-1, 1]) * game.random(15, 40));
}

fn lose_ball(game, ball) {
    ball.destroy();
    if game.count("Ball") > 0 { return; }
    game.lives -= 1;
    if game.lives == 0 { game.lose(); } else { game.after(1, "serve"); }
}

fn hit_brick(game, ball, brick) {
    ball.speed *= ball.acceleration;
    game.hook("ball_hit_brick", [ball, brick]);
    shatter(game, brick);
}

fn shatter(game, brick) {
    if !brick.alive { return; }
    game.score += 3;
    brick.destroy();
    if game.count("Brick") == 0 { game.win(); }
}

fn hit_wall(game, ball, wall) {
    ball.speed *= ball.acceleration;
    game.hook("ball_hit_wall", [ball]);
}

fn hit_paddle(game, ball, paddle) {
    // The further from the middle it lands, the wider it leaves.
    ball.velocity = toward(paddle.position - vec(0, 0.5), ball) * ball.speed * ball.acceleration;
    game.hook("ball_hit_paddle", [ball, paddle]);
}

fn catch_pickup(game, pickup, paddle) {
    game.hook("pickup_caught", [pickup, paddle]);
    pickup.destroy();
}

fn miss_pickup(game, pickup) {
    pickup.destroy();
}
