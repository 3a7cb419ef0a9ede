// Twice as fast, for a second.
fn special_pressed(player) {
    for_seconds(1) {
        player.move_speed *= 2;
    }
}
