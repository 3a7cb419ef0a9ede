// Each return makes the ball a little faster and the pad a little narrower.
fn ball_hit_pad(ball, pad) {
    ball.fixed_speed += 1.0;
    pad.width *= 0.95;
}
