// How the room and its fifteen things look. A thing's body takes its `color`, and its parts keep their own.

fn block(width, height, x, y, color) { #{ shape: rect(width, height), at: [x, y], color: color, rounding: 0.3 } }
fn dot(radius, x, y, color) { #{ shape: circle(radius), at: [x, y], color: color } }
fn flame(size, y) { #{ shape: polygon([[-size, 0], [0, -size], [size, 0], [0, 2.2 * size]]), at: [0, y], color: "#ffb13c" } }

fn thing(game, kind, shape, color, parts, more) {
    game.kind(kind, #{ shape: shape, color: color, parts: parts, burning: false, burst: true, layer: 3, rounding: 0.2 } + more);
}

fn declare(game) {
    game.kind("Wall", #{ shape: rect(16, 3), color: "#262031", layer: -1, parts: [block(16, 0.12, 0, -1.45, "#4d3f55")] });
    game.kind("Spark", #{ shape: circle(0.06), lifetime: 1.2, glow: true, layer: 5 });
    game.kind("Player", #{
        shape: circle(0.34), steer: #{ speed: 4.5, agility: 14 }, limit: [-7.5, -4, 7.5, 1.9], color: "#ffe0b8", layer: 2,
        parts: [block(0.6, 0.2, 0, 0.24, "#6a4a8f"), dot(0.045, -0.11, 0, "ink"), dot(0.045, 0.11, 0, "ink")],
    });

    let books = [];
    for row in 0..3 {
        books.push(block(2.3, 0.6, 0, 0.75 - 0.72 * row, "#3b2618"));
        for at in 0..7 {
            let color = ["#5b7fa8", "#6f9a6b", "#b8a272", "#7d6a9c"][(at * 3 + row) % 4];
            books.push(block(0.24, 0.48, -0.95 + 0.31 * at, 0.7 - 0.72 * row, color));
        }
    }
    thing(game, "Bookshelf", rect(2.6, 2.4), "wood", books, #{ layer: 0, rounding: 0.05 });
    thing(game, "Door", rect(1.4, 2.2), "#6d452a", [block(1, 0.7, 0, 0.5, "#00000030"), block(1, 0.7, 0, -0.55, "#00000030"), dot(0.08, 0.5, 0, "gold")], #{ layer: 0, open: false, rounding: 0.1 });
    thing(game, "Book", rect(0.36, 0.56), "#d8434b", [block(0.24, 0.06, 0, 0.12, "gold")], #{});
    thing(game, "Key", rect(0.6, 0.1), "gold", [dot(0.16, -0.3, 0, "gold"), dot(0.07, -0.3, 0, "ink"), block(0.08, 0.16, 0.22, -0.1, "gold")], #{});
    thing(game, "Torch", rect(0.14, 0.8), "wood", [flame(0.16, 0.5)], #{ glow: true });
    thing(game, "Candle", rect(0.2, 0.5), "#f3ead6", [flame(0.07, 0.34), block(0.5, 0.08, 0, -0.26, "gold")], #{});
    thing(game, "Sword", polygon([[-0.08, -0.3], [0.08, -0.3], [0.08, 0.45], [0, 0.6], [-0.08, 0.45]]), "steel", [block(0.45, 0.09, 0, -0.3, "gold"), block(0.1, 0.28, 0, -0.47, "wood")], #{});
    thing(game, "Hat", polygon([[-0.3, -0.3], [0.3, -0.3], [0.05, 0.45]]), "#6f63d8", [#{ shape: rect(0.95, 0.12), at: [0, -0.32], rounding: 1 }, dot(0.06, 0, -0.05, "gold")], #{});
    thing(game, "Potion", circle(0.27), "#e05fc4", [block(0.16, 0.24, 0, 0.33, "#d7e6ee"), block(0.2, 0.09, 0, 0.47, "wood"), dot(0.06, -0.1, 0.08, "#ffffff90")], #{});
    thing(game, "Crystal", polygon([[0, -0.42], [0.26, 0.05], [0, 0.42], [-0.26, 0.05]]), "#6fe3e0", [block(0.06, 0.3, -0.06, 0.05, "#ffffff90")], #{ glow: true });
    thing(game, "Frog", rect(0.66, 0.42), "#69bf4f", [dot(0.11, -0.18, 0.22, "white"), dot(0.11, 0.18, 0.22, "white"), dot(0.05, -0.18, 0.22, "ink"), dot(0.05, 0.18, 0.22, "ink"), block(0.3, 0.03, 0, -0.04, "ink")], #{ rounding: 1 });
    thing(game, "Map", rect(0.75, 0.55), "#e6d3a3", [block(0.35, 0.04, -0.1, 0.1, "wood"), block(0.25, 0.04, -0.05, -0.05, "wood"), dot(0.06, 0.2, -0.1, "#d8434b")], #{});
    thing(game, "Bucket", polygon([[-0.22, -0.3], [0.22, -0.3], [0.32, 0.3], [-0.32, 0.3]]), "#97a2af", [block(0.54, 0.12, 0, 0.24, "#58aee8")], #{});
    thing(game, "Broom", rect(0.09, 1), "wood", [#{ shape: polygon([[-0.22, -0.2], [0.22, -0.2], [0.07, 0.2], [-0.07, 0.2]]), at: [0, -0.45], color: "#e0bd62" }], #{});
    thing(game, "Mirror", rect(0.6, 0.9), "gold", [#{ shape: rect(0.46, 0.76), rounding: 1, color: "#bfe3f2" }, block(0.06, 0.3, -0.08, 0.12, "white")], #{ rounding: 1 });
}
