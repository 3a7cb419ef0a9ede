// The ball ploughs on through bricks: this undoes the bounce that the game has just made.
fn ball_hit_brick(ball, brick) {
    ball.velocity.y *= -1.0;
}
