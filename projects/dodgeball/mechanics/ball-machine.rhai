// Every second bounce, a football sheds a quick tennis ball.
fn football_hit_wall(football) {
    if every(2.0) {
        game.spawn("TennisBall", #{ position: football.position, pace: 5.0 });
    }
}
