// A second jump, in the air.
fn special_pressed(player) {
    player.velocity.y = 15;
}
