// Escape room: the key is behind the red book, and it opens the door. Nothing else is written down.

import "kinds" as kinds;

const PORTABLE = [
    "Torch", "Book", "Key", "Sword", "Hat", "Potion", "Crystal", "Frog", "Map", "Bucket", "Broom", "Mirror", "Candle",
];
const THINGS = PORTABLE + ["Bookshelf", "Door"];
const FLAMMABLE = ["Book", "Hat", "Map", "Broom", "Bookshelf", "Door"];
const REACH = 1.3;

fn setup(game) {
    game.palette(#{ background: "#3a2f36", grid: "#00000022", ink: "#1d171c", wood: "#8a5a36", steel: "#c9d2dc", gold: "#f4c445" });
    game.grid(1);
    kinds::declare(game);
    game.button("use", "E");
    game.button("drop", "Q");
    game.on_press("use", "use_it");
    game.on_press("drop", "drop_it");
    game.on_contact("Player", "Door", "leave", 0.2);

    game.spawn("Wall", 0, 3.75);
    game.spawn("Bookshelf", -4.5, 2.5);
    game.spawn("Book", -4.2, 2.05);
    game.spawn("Key", #{ position: vec(-4.9, 1.45), opacity: 0 });
    game.spawn("Door", 4.8, 2.9);
    game.spawn("Torch", -1, 2.2);
    game.spawn("Mirror", 1.6, 2.2);
    let on_the_floor = ["Sword", "Hat", "Potion", "Crystal", "Frog", "Map", "Bucket", "Broom", "Candle"];
    for (kind, at) in on_the_floor { game.spawn(kind, -6.4 + 1.6 * at, if at % 2 == 0 { -2.9 } else { -0.9 }); }
    game.spawn("Player", 0.2, 0.6);

    game.held = ();
    game.unlocked = false;
    game.key_shown = false;
    game.advice = "";
    game.hud("{advice}", "centre");
    game.every(0.1, "look_around");
}

fn is_holding(game) { game.held != () && game.held.alive }

fn update(game) {
    if is_holding(game) { game.held.position = game.player.position + vec(0.5, 0.1); }
}

// The nearest thing in reach that is in sight and not in hand.
fn target(game) {
    let best = ();
    for thing in game.all(THINGS) {
        let gap = distance(thing, game.player) - if thing.kind in PORTABLE { 0.0 } else { min(thing.radius, 0.8) };
        let counts = thing != game.held && thing.opacity > 0 && (is_holding(game) || thing.kind in PORTABLE);
        if counts && gap < REACH && (best == () || gap < best.gap) { best = #{ thing: thing, gap: gap }; }
    }
    best?.thing
}

fn look_around(game) {
    let shelf = game.bookshelf;
    let hidden = shelf.alive && shelf.width > 1.5 && distance(shelf, vec(-4.5, 2.5)) < 1
        && game.book.alive && distance(game.book, vec(-4.2, 2.05)) < 0.3;
    if !hidden && !game.key_shown {
        game.key_shown = true;
        game.key.opacity = 1;
        sparkle(game, game.key);
    }
    let near = target(game);
    game.advice = switch [is_holding(game), near != ()] {
        [true, true] => `E: use the ${game.held.kind.to_lower()} on the ${near.kind.to_lower()}`,
        [true, false] => `Q: drop the ${game.held.kind.to_lower()}`,
        [false, true] => `E: take the ${near.kind.to_lower()}`,
        _ => "Find a way out",
    };
}

fn use_it(game) {
    let near = target(game);
    if near == () { return; }
    if !is_holding(game) {
        game.held = near;
    } else if game.held.kind == "Key" && near.kind == "Door" {
        game.unlocked = true;
        near.open = true;
        near.color = "#fff2c2";
    } else {
        game.ask(game.held, near);
    }
}

fn drop_it(game) { game.held = (); }

fn leave(game, player, door) {
    if door.open { game.win(); }
}

// What an interaction can do to a thing.

fn size(game, thing) { max(thing.width, thing.height) }
fn resize(game, thing, size) { thing.radius = size / 2; }

fn shower(game, thing, color, drift) {
    for count in 0..14 {
        let way = game.random_direction();
        game.spawn("Spark", #{ position: thing.position + way * thing.radius * 0.7, velocity: way * 0.5 + drift, color: color });
    }
}

fn sparkle(game, thing) { shower(game, thing, "#ffe98a", vec(0, 0.2)); }

fn soak(game, thing) {
    thing.burning = false;
    shower(game, thing, "#6cc4ff", vec(0, -0.8));
}

fn burn(game, thing) {
    thing.burning = true;
    shower(game, thing, "#ff8a3c", vec(0, 1));
    game.after(2, "burn_out", thing);
}

fn burn_out(game, thing) {
    if thing.burning && thing.kind in FLAMMABLE { thing.destroy(); } else if thing.burning { thing.color = "#ff7a4a"; }
    thing.burning = false;
}
