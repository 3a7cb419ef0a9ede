// Each spark makes the bats that are out turn more sharply.
fn spark_gathered() {
    for bat in game.all("Bat") {
        bat.turning += 0.5;
    }
}
