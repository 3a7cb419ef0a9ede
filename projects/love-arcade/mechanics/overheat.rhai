// Firing drains the engines for a moment.
fn shot_fired(shot) {
    for_seconds(0.3) {
        game.ship.speed *= 0.4;
    }
}
