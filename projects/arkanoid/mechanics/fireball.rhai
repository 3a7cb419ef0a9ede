// Off the pad, the ball is twice the size for two seconds.
fn ball_hit_pad(ball, pad) {
    for_seconds(2.0) {
        ball.radius *= 2.0;
    }
}
