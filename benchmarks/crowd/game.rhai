// A crowd at a fixed density: pillars, balls that bounce off them, and motes that the balls pass through.

const ENTITIES = 100;

fn setup(game) {
    let side = sqrt(ENTITIES) * 2;
    game.view(side, side);
    game.kind("Pillar", #{ shape: rect(0.5, 0.5), solid: true });
    game.kind("Ball", #{ shape: circle(0.15), bounce: true });
    game.kind("Mote", #{ shape: circle(0.1) });
    game.on_contact("Ball", "Mote", "meet");
    game.on_leave(["Ball", "Mote"], "turn_back");
    game.meetings = 0;
}

fn start(game) {
    let half = sqrt(ENTITIES);
    for number in 0..ENTITIES {
        let kind = ["Pillar", "Ball", "Mote", "Ball", "Mote"][number % 5];
        let entity = game.spawn(kind, game.random(-half, half), game.random(-half, half));
        if kind != "Pillar" { entity.velocity = game.random_direction() * 2; }
    }
}

fn meet(game, ball, mote) {
    game.meetings += 1;
}

fn turn_back(game, entity) {
    entity.velocity = -entity.velocity;
}
