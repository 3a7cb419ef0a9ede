// Backdrops, street furniture and mutators, made afresh for each piece. Tinker removes them behind the runner.

fn declare(game) {
    game.kind("Marker", #{ shape: circle(0.1), opacity: 0 });
    game.kind("Sky", #{ shape: rect(1, 1), layer: -4 });
    game.kind("Tower", #{ shape: rect(1, 20), layer: -3, parts: [-0.25, 0.25].map(|x| #{ shape: rect(0.14, 18.4), at: [x, 0], color: "#ffffff0a" }) });
    game.kind("Lamp", #{ shape: rect(0.12, 3), color: "#8f9bd0", layer: -1, parts: [#{ shape: circle(0.28), at: [0, 1.5], color: "#fff2b3" }] });
    game.kind("Stall", #{ shape: rect(2.2, 1.6), layer: -2, rounding: 0.1, parts: [#{ shape: rect(2.5, 0.45), at: [0, 0.8], color: "#f1d9c0", rounding: 0.6 }] });
    game.kind("Veil", #{ shape: rect(1, 1), layer: 4, rounding: 1 });
    game.stone = "#46528c";
}

fn dress(game, piece, sprint) {
    let width = piece.right - piece.left;
    let middle = piece.left + width / 2;
    let inside = sprint.tunnel && piece.action != "rest";
    game.stone = if inside { "#5a5566" } else { sprint.stone };
    game.spawn("Marker", middle, piece.ground);
    game.spawn("Sky", #{ position: vec(middle, piece.ground), width: width + 0.1, height: 80, color: if inside { "#0d0c14" } else { sprint.sky } });
    let x = piece.left;
    while x < piece.right - 1.5 {
        let wide = if inside { 0.7 } else { min(random(2.5, 6), piece.right - x) };
        let top = piece.ground + if inside { 20 } else { random(2, 9) };
        game.spawn("Tower", #{ position: vec(x + wide / 2, top - 20), width: wide, height: 40, color: if inside { "#221f2e" } else { sprint.towers } });
        x += wide + if inside { 3.3 } else { random(0.3, 1.5) };
    }
    if piece.action == "rest" {
        game.spawn("Lamp", piece.left + random(1, 3), piece.ground + 1.5);
        game.spawn("Lamp", piece.right - random(1, 3), piece.ground + 1.5);
        game.spawn("Stall", #{ position: vec(middle + random(-3, 3), piece.ground + 0.8), color: game.pick(["#a8506b", "#4f8f8b", "#8a6fc0"]) });
        return;
    }
    if "fog" in sprint {
        for bank in 0..3 {
            let place = vec(random(piece.left, piece.right), piece.ground + random(-2, 5));
            game.spawn("Veil", #{ position: place, width: random(10, 18), height: random(3, 6), color: "#dfe8f5", opacity: sprint.fog });
        }
    }
    if "pillars" in sprint && chance(sprint.pillars) {
        game.spawn("Veil", #{ position: vec(random(piece.left, piece.right), piece.ground), width: 1.6, height: 80, color: "#0a0a12", opacity: 0.92 });
    }
}
