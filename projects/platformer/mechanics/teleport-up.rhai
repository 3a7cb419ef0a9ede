// Four cells up, through anything.
fn special_pressed(player) {
    player.y += 4;
}
