// name: Fire
// icon: fire
// A bolt that sets a monster burning.
fn cast(wizard) {
    game.spawn("Bolt", #{ color: "orange", damage: 3, burn: 2 });
}
