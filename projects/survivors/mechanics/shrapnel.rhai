// Half of all hits throw off a weaker shot.
fn shot_hit(shot, enemy) {
    if chance(0.5) {
        game.spawn("Shot", #{ position: shot.position, damage: 3.0 });
    }
}
