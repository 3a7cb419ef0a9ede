// name: Stone
// icon: mountains
// A slow, heavy rock.
fn cast(wizard) {
    game.spawn("Bolt", #{ color: "gray", damage: 7, radius: 0.3, speed: 4 });
}
