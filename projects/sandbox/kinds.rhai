// What the two scenes are made of. A thing's body takes its `color`, and its parts keep their own.

fn block(width, height, x, y, color) { #{ shape: rect(width, height), at: [x, y], color: color, rounding: 0.2 } }
fn dot(radius, x, y, color) { #{ shape: circle(radius), at: [x, y], color: color } }
fn puff(radius, x, y) { #{ shape: circle(radius), at: [x, y] } }

fn declare(game) {
    let floors = ["Ground", "Table"];
    let room = [-7.7, -3.5, 7.7, 4.3];
    game.kind("Park", #{ shape: rect(16, 9), color: "#a6cf8e", layer: -3 });
    game.kind("Ground", #{ shape: rect(40, 1), solid: true, color: "#6fb45c", layer: 1, parts: [block(40, 0.7, 0, -0.17, "#8b6644")] });
    game.kind("Sun", #{ shape: circle(0.7), color: "yellow", glow: true, layer: -2, parts: [dot(0.16, 0.3, 0.25, "#ffffff70")] });
    game.kind("Cloud", #{
        shape: rect(2.4, 0.7), rounding: 1, color: "white", layer: -1, parts: [puff(0.5, -0.35, 0.3), puff(0.4, 0.4, 0.28)],
    });
    game.kind("House", #{
        shape: rect(4, 3.2), color: "#f3e9d8", parts: [
            #{ shape: polygon([[-2.3, 0], [2.3, 0], [0, 1.2]]), at: [0, 1.6], color: "#b5553f" },
            block(0.9, 0.9, -0.7, 0.7, "#7fb4d9"), block(0.8, 1.6, 1.2, -0.8, "#8b6644"),
        ],
    });
    game.kind("Table", #{
        shape: rect(1.7, 0.9), solid: true, color: "#9a6238", layer: 1, parts: [block(1.3, 0.72, 0, -0.1, "#f3e9d8")],
    });
    game.kind("Tree", #{
        shape: polygon([[-1.1, -0.8], [1.1, -0.8], [0, 1.5]]), color: "#2f8f55", parts: [block(0.34, 0.72, 0, -1.15, "#7a5232")],
    });
    game.kind("Block", #{
        shape: rect(0.9, 0.9), rounding: 0.18, solid: true, slide: floors + ["Block"], color: "orange", limit: room, drag: 0.2,
        burst: true, layer: 2, parts: [block(0.6, 0.6, 0, 0, "#ffffff30")],
    });
    game.kind("Ball", #{
        shape: circle(0.35), bounce: floors + ["Block"], bounciness: 0.7, color: "purple", limit: room, burst: true, layer: 3,
        parts: [dot(0.11, 0.13, 0.13, "#ffffff90")],
    });
    game.kind("Apple", #{
        shape: circle(0.22), slide: floors + ["Block"], color: "red", limit: room, burst: true, layer: 3,
        parts: [block(0.05, 0.14, 0, 0.25, "#5a3d22"), block(0.14, 0.07, 0.1, 0.27, "green")],
    });
    game.kind("Bird", #{
        shape: rect(0.6, 0.3), rounding: 1, color: "ink", velocity: vec(1, 0), burst: true, layer: 3, parts: [
            #{ shape: polygon([[-0.15, 0], [0.12, 0], [-0.15, 0.3]]), at: [0, 0.05] }, dot(0.035, 0.17, 0.04, "white"),
            #{ shape: polygon([[0, -0.06], [0.16, 0], [0, 0.06]]), at: [0.29, 0], color: "orange" },
        ],
    });

    let dashes = [-7, -5, -3, 3, 5, 7].map(|x| block(0.7, 0.05, x, 0, "#ffffffa0"));
    game.kind("Road", #{ shape: rect(16, 1.6), color: "#4a505c", layer: -2, parts: dashes });
    let windows = [];
    for x in [-0.7, 0, 0.7] { for y in [-0.45, 0.45] { windows.push(block(0.4, 0.5, x, y, "#fff3c4")); } }
    game.kind("Building", #{ shape: rect(2.4, 2), rounding: 0.08, color: "#87909f", burst: true, parts: windows });
    game.kind("Fountain", #{
        shape: circle(0.8), color: "#d9dde4", parts: [dot(0.62, 0, 0, "#58aee8"), dot(0.3, 0, 0, "#8fcbf2"), dot(0.1, 0, 0, "white"), dot(0.07, 0.44, 0.1, "white")],
    });
    game.kind("Light", #{
        shape: circle(0.26), color: "green", glow: true, layer: 3, is_green: true, shows_green: true, period: 4,
    });
    game.kind("Post", #{ shape: rect(0.7, 0.7), rounding: 0.4, color: "ink", layer: 1, parts: [block(0.12, 0.4, 0, -0.5, "ink")] });
    game.kind("Car", #{
        shape: rect(0.95, 0.5), rounding: 0.5, color: "red", move_speed: 2, way: vec(1, 0), face: true, burst: true, layer: 2,
        parts: [block(0.18, 0.38, 0.17, 0, "#22303cb0"), block(0.1, 0.38, -0.27, 0, "#22303cb0")],
    });
    game.kind("Bus", #{
        shape: rect(1.8, 0.6), rounding: 0.3, color: "yellow", move_speed: 1.5, way: vec(1, 0), face: true, burst: true, layer: 2,
        parts: [block(0.16, 0.48, 0.7, 0, "#22303cb0"), block(0.9, 0.2, -0.2, 0, "#ffffff80")],
    });
    game.kind("Walker", #{
        shape: circle(0.16), color: "#f08ab5", move_speed: 0.5, burst: true, layer: 2, parts: [dot(0.085, 0.02, 0, "#5a3d22")],
    });
}
