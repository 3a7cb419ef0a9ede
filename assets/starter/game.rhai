// Catch the falling stars. Save this file, and Tinker reloads the game.

fn setup(game) {
    game.view(16, 9);
    game.palette(#{ background: "#141a33" });
    game.hud("Caught {score}");

    game.kind("Basket", #{
        shape: rect(1.6, 0.4), color: "#5ef2c0", rounding: 1,
        steer: #{ axis: "x", speed: 5 }, limit: [-7, -4, 7, -4],
    });
    game.kind("Star", #{ shape: circle(0.2), color: "#ffe14d", glow: true, trail: 0.2, burst: true });
    game.on_contact("Basket", "Star", "catch_star");
    game.on_leave("Star", "miss_star");

    game.spawn("Basket", 0, -4);
    game.score = 0;
    game.every(0.6, "drop_star");
}

fn drop_star(game) {
    let star = game.spawn("Star", #{ x: game.random(-7, 7), y: 4.5, velocity: vec(0, -4) });
    game.hook("star_dropped", [star]);
}

fn catch_star(game, basket, star) {
    game.score += 1;
    game.hook("star_caught", [basket]);
    star.destroy();
}

fn miss_star(game, star) {
    star.destroy();
}
