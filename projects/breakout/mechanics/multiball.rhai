// Every third return splits off another ball.
fn ball_hit_paddle(ball, paddle) {
    if every(3.0) {
        game.spawn("Ball", #{ position: ball.position });
    }
}
