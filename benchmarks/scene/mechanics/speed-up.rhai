// The snippet that both peers run on every brick.
fn ball_hit_brick(ball, brick) {
    ball.fixed_speed = min(ball.fixed_speed * 1.01, 12.0);
}
