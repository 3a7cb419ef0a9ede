// name: Leech
// icon: heart
// A bolt that heals you when it hits.
fn cast(wizard) {
    game.spawn("Bolt", #{ color: "crimson", damage: 2 });
}

fn hit(bolt, enemy) {
    game.wizard.heal(2);
}
