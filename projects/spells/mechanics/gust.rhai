// name: Gust
// icon: wind
// A wind that pushes monsters away.
fn cast(wizard) {
    for enemy in game.near("Enemy", wizard, 3) {
        enemy.shove(9);
    }
}
