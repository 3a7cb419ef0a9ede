// A spark makes the firefly a bigger target for a while, and draws a bat.
fn spark_gathered() {
    for_seconds(2) {
        game.firefly.radius *= 2;
    }
    game.spawn("Bat");
}
