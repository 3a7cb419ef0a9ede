// Platformer: run and jump. Touch an enemy's weak cell, or the exit, to win. A third button does whatever a mechanic says.

fn setup(game) {
    game.tick_rate(50);
    game.palette(#{ background: "#1c2140", stone: "#4a5580", grid: "#ffffff07" });
    game.button("jump", "Space");
    game.button("special", "X");
    game.on_press("special", "special");

    // A jump is 3 high, and takes 0.46 seconds to its top.
    game.gravity = vec(0, -28.4);
    game.kind("Ground", #{ shape: rect(1, 1), solid: true, tiled: true, color: "stone", parts: [
        #{ shape: rect(0.88, 0.88), color: "#566294", rounding: 0.2 },
    ] });
    game.kind("Lethal", #{ shape: rect(1, 1), color: "#7d1f3f", rounding: 0.2, parts: [
        #{ shape: polygon([[0, 0.46], [-0.17, 0], [0, -0.46], [0.17, 0]]), color: "#ff5277" },
        #{ shape: polygon([[0.46, 0], [0, 0.17], [-0.46, 0], [0, -0.17]]), color: "#ff5277" },
    ] });
    game.kind("Weak", #{ shape: rect(1, 1), color: "#ffc94d", rounding: 0.5, parts: [
        #{ shape: circle(0.3), color: "white" },
        #{ shape: circle(0.14), color: "#1c2140" },
    ] });
    game.kind("Exit", #{ shape: rect(0.8, 1), color: "#5fd39a", rounding: 0.4, glow: true, parts: [
        #{ shape: rect(0.5, 0.78), at: [0, -0.1], color: "#12402c", rounding: 0.5 },
    ] });
    game.kind("Player", #{
        shape: rect(0.8, 0.87), color: "#6cd4ff", rounding: 0.4, trail: 0.05, layer: 1,
        platformer: #{ speed: 7, jump_speed: 13.3, fall_speed: 20, button: "jump" },
        parts: [-0.15, 0.15].map(|x| #{ shape: rect(0.12, 0.24), at: [x, 0.1], color: "#1c2140", rounding: 1 }),
    });
    game.levels(#{ "#": "Ground", "L": "Lethal", "W": "Weak", "E": "Exit", "P": "Player" });

    // The first ending stands, so a lethal cell beats a weak one that is touched in the same tick.
    game.on_contact("Player", "Lethal", "die");
    game.on_contact("Player", ["Weak", "Exit"], "triumph");
    game.on_leave("Player", "fall");
    game.player = ();
}

fn start(game) {
    game.player = game.all("Player")[0];
}

// Once for each time in the air. In the plain game it does nothing.
fn special(game) {
    let player = game.player;
    if player.air_moves < 1 {
        player.air_moves += 1;
        game.hook("special_pressed", [player]);
    }
}

fn die(game, player, cell) {
    player.color = "#ff5277";
    game.lose();
}

fn triumph(game, player, goal) {
    game.win();
}

fn fall(game, player) {
    game.lose();
}
