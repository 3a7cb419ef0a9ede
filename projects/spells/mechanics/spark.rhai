// name: Spark
// icon: lightning
// A fast bolt that passes through monsters.
fn cast(wizard) {
    game.spawn("Bolt", #{ color: "yellow", speed: 16, pierce: 2 });
}
