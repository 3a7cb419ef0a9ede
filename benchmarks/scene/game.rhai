// The scene of the LÖVE and Godot peers, rule for rule, at 50 of their pixels to a unit.

fn setup(game) {
    game.view(16, 12);
    game.arena(17, 12.5);
    game.kind("Wall", #{ shape: rect(0.4, 12.8), solid: true });
    game.kind("Brick", #{ shape: rect(1.44, 0.44), solid: true });
    game.kind("Paddle", #{ shape: rect(2, 0.32), solid: true, steer: #{ axis: "x", speed: 12 } });
    game.kind("Ball", #{ shape: circle(0.16), bounce: true, fixed_speed: 8 });
    game.on_contact("Ball", "Brick", "hit_brick");
    game.on_contact("Ball", "Paddle", "hit_paddle");
    game.on_leave("Ball", "serve");
    game.spawn("Wall", -8.2, 0);
    game.spawn("Wall", 8.2, 0);
    game.spawn("Wall", #{ y: 6.2, width: 16.8, height: 0.4 });
    game.spawn("Paddle", 0, -5.4);
    game.ball = game.spawn("Ball");
    game.hits = 0;
    fill(game);
}

fn start(game) {
    serve(game, game.ball);
}

fn fill(game) {
    for row in 0..6 {
        for column in 0..10 {
            game.spawn("Brick", column * 1.52 - 6.84, 4.8 - row * 0.52);
        }
    }
}

fn serve(game, ball) {
    ball.position = vec(0, -2);
    ball.velocity = vec(game.random(-4, 4), 6);
}

fn keep_steep(ball) {
    if abs(ball.velocity.y) < 2.0 { ball.velocity.y = if ball.velocity.y > 0.0 { 2.0 } else { -2.0 }; }
}

fn hit_paddle(game, ball, paddle) {
    ball.velocity.x += game.random(-3, 3);
    keep_steep(ball);
}

fn hit_brick(game, ball, brick) {
    game.hook("ball_hit_brick", [ball, brick]);
    brick.destroy();
    game.hits += 1;
    keep_steep(ball);
    if game.count("Brick") == 0 {
        fill(game);
        serve(game, ball);
    }
}
