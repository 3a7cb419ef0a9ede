// Six cells the way that the player is running, through anything.
fn special_pressed(player) {
    player.x += 6 * sign(player.velocity.x);
}
