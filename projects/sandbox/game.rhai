// Sandbox: two scenes with nothing to win. Each experiment's `before` builds one.

import "kinds" as kinds;

// The middles of the roads, which cross at (CROSSING, 0).
const CROSSING = 1.0;
const LANE = 0.38;

fn setup(game) {
    game.palette(#{
        background: "#8fc7ec", text: "#17324a", ink: "#22303c",
        red: "#e8504f", orange: "#f5963c", yellow: "#f7d648", green: "#4fb35f", blue: "#3f74e6", purple: "#9758d1",
    });
    kinds::declare(game);
    game.on_contact("Ball", ["Ground", "Table", "Block"], "bounce");
    game.on_leave(["Cloud", "Sun", "Bird", "Car", "Bus", "Walker"], "wrap");
    game.on_spawn(["Block", "Ball", "Apple", "Cloud", "Bird"], "in_the_sky");
    game.on_spawn(["Car", "Bus"], "on_the_road");
    game.on_spawn("Walker", "on_the_pavement");
    game.bounces = 0;
    game.trips = 0;
    game.every(0.05, "pulse");
}

fn pulse(game) { game.hook("always"); }

fn bounce(game, ball, other) {
    game.bounces += 1;
    game.hook("ball_bounced", [ball]);
}

// What leaves one side comes back on the other.
fn wrap(game, thing) {
    if abs(thing.x) > 8 { thing.x = -8 * sign(thing.x); } else { thing.y = -4.5 * sign(thing.y); }
    if thing.kind == "Car" || thing.kind == "Bus" { game.trips += 1; }
}

fn size(game, thing) { max(thing.width, thing.height) }

// What stands on the ground or the table grows from its feet.
fn resize(game, thing, size) {
    let foot = thing.y - thing.height / 2;
    thing.radius = size / 2;
    if game.count("Ground") > 0 && foot < -2 { thing.y = foot + thing.height / 2; }
}

// The blocks scene, seen from the side.

fn blocks(game) {
    game.gravity = vec(0, -12);
    game.spawn("Ground", 0, -4);
    game.spawn("Sun", 6.2, 3.1);
    game.spawn("Cloud", -1.5, 3.2);
    game.spawn("Bird", -5, 2.2);
    game.spawn("House", -5, -1.9);
    game.spawn("Table", -5.5, -3.05);
    game.spawn("Apple", -5.5, -2.37);
    game.spawn("Tree", 5.8, -2);
    game.spawn("Block", #{ position: vec(-1, -3.04), color: "red" });
    game.spawn("Block", #{ position: vec(0.3, -3.04), color: "green" });
    game.spawn("Block", #{ position: vec(1.6, -3.04), color: "blue" });
    game.spawn("Ball", 3.4, 0.5);
}

fn in_the_sky(game, thing) {
    if thing.position == vec(0, 0) { thing.position = vec(game.random(-6, 6), game.random(1, 4)); }
}

// The traffic scene, seen from above.

fn traffic(game) {
    game.spawn("Park", 0, 0);
    game.spawn("Road", 0, 0);
    game.spawn("Road", #{ position: vec(CROSSING, 0), angle: 90 });
    for at in [vec(-6, 2.8), vec(-2.6, 2.8), vec(4.2, 2.8), vec(-6, -2.8), vec(6.4, -2.8)] { game.spawn("Building", at); }
    for at in [vec(-3.2, -2.6), vec(-1.8, -3.2), vec(6.8, 2.8)] { game.spawn("Tree", #{ position: at, radius: 0.8 }); }
    game.spawn("Fountain", 3.6, -2.8);
    game.spawn("Post", CROSSING - 1.3, 1.5);
    game.after(4, "change_lights", game.spawn("Light", CROSSING - 1.3, 1.5));
    let colors = ["red", "blue", "white", "green", "orange", "purple"];
    let lanes = [
        [-6.5, -LANE, 1, 0], [-2.5, -LANE, 1, 0], [6.5, LANE, -1, 0], [-3, LANE, -1, 0],
        [CROSSING + LANE, -3, 0, 1], [CROSSING - LANE, 3.5, 0, -1],
    ];
    for (lane, at) in lanes {
        game.spawn("Car", #{ position: vec(lane[0], lane[1]), color: colors[at], way: vec(lane[2], lane[3]) });
    }
    game.spawn("Bus", 4.5, -LANE);
    for x in [-7, -3, 4] { game.spawn("Walker", x, -1.1); }
    game.every(0.1, "drive");
}

fn on_the_road(game, vehicle) {
    if vehicle.position == vec(0, 0) { vehicle.position = vec(game.random(-8, 8), -LANE); }
}

fn on_the_pavement(game, walker) {
    if walker.position == vec(0, 0) { walker.position = vec(game.random(-8, 8), 1.1); }
}

fn change_lights(game, light) {
    light.is_green = !light.is_green;
    game.hook("lights_changed", [light]);
    game.after(light.period, "change_lights", light);
}

// The light is for the main road. The side road goes while it is red.
fn drive(game) {
    let light = game.nearest("Light", vec(0, 0));
    if light != () && light.shows_green != light.is_green {
        light.shows_green = light.is_green;
        light.color = if light.is_green { "green" } else { "red" };
    }
    for vehicle in game.all(["Car", "Bus"]) {
        let nose = vehicle.position + vehicle.way * (vehicle.width / 2 + 0.5);
        let to_line = (CROSSING - nose.x) * vehicle.way.x - nose.y * vehicle.way.y;
        let waits = light != () && light.is_green != (vehicle.way.y == 0) && to_line > 0 && to_line < 0.6;
        for other in game.near(["Car", "Bus"], nose, 1) {
            waits = waits || other != vehicle && other.way == vehicle.way && distance(other, nose) < other.width / 2;
        }
        // A creeping vehicle still faces its way.
        vehicle.velocity = vehicle.way * if waits { 0.001 } else { vehicle.move_speed };
    }
    for walker in game.all("Walker") { walker.velocity = vec(walker.move_speed, 0); }
}
