// name: Frost
// icon: snowflake
// A bolt that freezes a monster.
fn cast(wizard) {
    game.spawn("Bolt", #{ color: "lightblue", damage: 2, chill: 2 });
}
