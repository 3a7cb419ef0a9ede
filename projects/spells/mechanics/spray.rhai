// name: Spray
// icon: drop
// Three weak drops in a fan.
fn cast(wizard) {
    for i in 0..3 {
        game.spawn("Bolt", #{ color: "blue", damage: 2, spread: i * 15 - 15 });
    }
}
