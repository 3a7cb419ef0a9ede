// Spells: a switch opens the gate, a key opens the door, and the stairs are behind it. Casting only calls a hook.

const DUNGEON = [
    "#####################",
    "#####################",
    "#.....n#......#....n#",
    "#......#..e...#.....#",
    "#.W....#....k.#..e..#",
    "#......G......#.....#",
    "#......G..##..D...X.#",
    "#~~~...#..##..D.....#",
    "#.s~.e.#......#..e..#",
    "#..~...#n...e.#.....#",
    "#####################",
];
const CAST_SECS = 0.45;
const SIGHT = 5.5;

fn eyes(apart, color) { [-apart, apart].map(|x| #{ shape: circle(0.055), at: [x, 0.03], color: color }) }

fn setup(game) {
    game.view(21, 11);
    game.palette(#{ background: "#1c1f2b", grid: "#ffffff08", ink: "#12131b", gold: "#f4c445", life: "#ff5277" });
    game.grid(1);
    game.hud("Beaten {kills}", "right");
    game.hud("{advice}", "centre");
    game.bar("health", "full_health", "life");

    let cell = rect(1, 1);
    game.kind("Wall", #{ shape: cell, solid: true, color: "#343a52", parts: [#{ shape: rect(0.9, 0.9), rounding: 0.15, color: "#3d445f" }] });
    game.kind("Water", #{ shape: cell, solid: true, color: "#24507a" });
    game.kind("Gate", #{ shape: rect(0.5, 1), solid: true, color: "#7fd6c8", burst: true, parts: [#{ shape: rect(0.14, 1), color: "ink" }] });
    game.kind("Door", #{ shape: rect(0.7, 1), solid: true, color: "#8a5a36", burst: true, parts: [#{ shape: circle(0.1), color: "gold" }] });
    game.kind("Switch", #{ shape: circle(0.32), color: "#7fd6c8", glow: true, burst: true, parts: [#{ shape: circle(0.14), color: "ink" }] });
    game.kind("Key", #{
        shape: rect(0.6, 0.12), color: "gold", glow: true, burst: true,
        parts: [#{ shape: circle(0.17), at: [-0.3, 0] }, #{ shape: rect(0.1, 0.18), at: [0.22, -0.1] }],
    });
    game.kind("Stairs", #{ shape: cell, color: "#cfd5e8", parts: [-0.3, 0, 0.3].map(|y| #{ shape: rect(0.9, 0.1), at: [0, y], color: "ink" }) });
    game.kind("Nest", #{ shape: circle(0.4), color: "#2c2338" });
    game.kind("Wizard", #{
        shape: circle(0.32), steer: #{ speed: 4, agility: 12 }, slide: true, color: "#ffe0b8", layer: 2, aim: vec(1, 0), safe_until: 0,
        parts: eyes(0.11, "ink") + [#{ shape: polygon([[-0.4, 0], [0.4, 0], [0, 0.55]]), at: [0, 0.14], color: "#6f7dff" }],
    });
    game.kind("Enemy", #{
        shape: circle(0.32), chase: #{ kind: "Wizard", speed: 1.5, within: SIGHT, agility: 4 }, slide: true, separate: true, drag: 1,
        color: "#7ddf64", burst: true, layer: 1, parts: eyes(0.12, "ink"), health: 12, frozen_until: 0, burning_until: 0,
    });
    game.kind("Bolt", #{
        shape: circle(0.14), color: "white", glow: true, trail: 0.07, lifetime: 1.5, layer: 3,
        damage: 3, spread: 0, burn: 0, chill: 0, knockback: 1, pierce: 0, blast: 0,
    });
    game.kind("Flash", #{ shape: circle(0.5), opacity: 0.3, lifetime: 0.18, layer: 4 });

    game.button("cast", "Space");
    game.on_press("cast", "cast");
    game.on_spawn("Bolt", "conjure");
    game.on_contact("Bolt", "Enemy", "strike");
    game.on_contact("Bolt", ["Wall", "Gate", "Door"], "fizzle");
    game.on_contact(["Bolt", "Wizard"], "Switch", "throw_switch");
    game.on_contact("Wizard", "Enemy", "bite", 0.7);
    game.on_contact("Wizard", "Key", "take_key");
    game.on_contact("Wizard", "Door", "unlock");
    game.on_contact("Wizard", "Stairs", "descend");
    game.tiles(DUNGEON, #{
        "#": "Wall", "~": "Water", G: "Gate", D: "Door", s: "Switch", k: "Key", X: "Stairs", n: "Nest", W: "Wizard", e: "Enemy",
    }, #{});

    game.kills = 0;
    game.health = 40;
    game.full_health = 40;
    game.has_key = false;
    game.ready_at = 0;
    game.advice = "Hit the switch across the water";
    game.every(0.25, "tend");
    game.every(2.5, "hatch");
}

// Each monster that is beaten makes the next ones a little tougher.
fn hatch(game) {
    for nest in game.all("Nest") {
        if game.near("Enemy", nest, 7).len() < 2 && game.count("Enemy") < 9 {
            game.spawn("Enemy", #{ position: nest.position, health: min(9 + game.kills, 24) });
        }
    }
}

fn tend(game) {
    if game.held("cast") { cast(game); }
    game.wizard.opacity = if game.wizard.safe_until > game.time { 0.5 } else { 1 };
    for enemy in game.all("Enemy") {
        let frozen = enemy.frozen_until > game.time;
        let burning = enemy.burning_until > game.time;
        enemy.move_speed = if frozen { 0.2 } else { 1.5 };
        enemy.color = if frozen { "#9fdcff" } else if burning { "#ff9a4a" } else { "#7ddf64" };
        if burning { hurt(game, enemy, 0.75); }
    }
}

// The wizard aims where the arrows point. With none held, it aims at a monster in sight.
fn cast(game) {
    if game.time < game.ready_at { return; }
    game.ready_at = game.time + CAST_SECS;
    let wizard = game.wizard;
    let enemy = game.nearest("Enemy", wizard);
    if length(game.input) > 0.5 {
        wizard.aim = unit(game.input);
    } else if enemy != () && distance(enemy, wizard) < SIGHT {
        wizard.aim = toward(wizard, enemy);
    }
    game.hook("cast", [wizard]);
}

fn conjure(game, bolt) {
    if bolt.position == vec(0, 0) { bolt.position = game.wizard.position; }
    bolt.velocity = game.wizard.aim * 8;
    game.after(0, "fan_out", bolt);
}

fn fan_out(game, bolt) { bolt.velocity = rotate(bolt.velocity, bolt.spread); }

fn strike(game, bolt, enemy) {
    game.hook("hit", [bolt, enemy]);
    if bolt.blast > 0 { game.spawn("Flash", #{ position: bolt.position, radius: bolt.blast, color: bolt.color }); }
    for victim in game.near("Enemy", enemy, bolt.blast) + [enemy] {
        victim.velocity += unit(bolt.velocity) * bolt.knockback;
        victim.burning_until = max(victim.burning_until, game.time + bolt.burn);
        freeze(game, victim, bolt.chill);
        hurt(game, victim, bolt.damage);
    }
    bolt.pierce -= 1;
    if bolt.pierce < 0 { bolt.destroy(); }
}

fn fizzle(game, bolt, wall) { bolt.destroy(); }

fn hurt(game, enemy, amount) {
    enemy.health -= clamp(amount, 0, 12);
    if enemy.health <= 0 && enemy.alive {
        enemy.destroy();
        game.kills += 1;
    }
}

fn freeze(game, enemy, seconds) { enemy.frozen_until = max(enemy.frozen_until, game.time + min(seconds, 5)); }
fn shove(game, enemy, strength) { enemy.velocity += toward(game.wizard, enemy) * clamp(strength, -20, 20); }

fn heal(game, wizard, amount) {
    game.health = min(game.health + clamp(amount, 0, 5), game.full_health);
    game.spawn("Flash", #{ position: wizard.position, radius: 0.7, color: "life" });
}

fn dash(game, wizard, strength) { wizard.velocity += wizard.aim * clamp(strength, -30, 30); }
fn shield(game, wizard, seconds) { wizard.safe_until = game.time + clamp(seconds, 0, 2); }

fn bite(game, wizard, enemy) {
    if wizard.safe_until <= game.time { game.health = max(game.health - 2, 0); }
    if game.health == 0 { game.lose(); }
}

fn throw_switch(game, thing, lever) {
    lever.destroy();
    for gate in game.all("Gate") { gate.destroy(); }
    game.advice = "Find the key";
}

fn take_key(game, wizard, key) {
    key.destroy();
    game.has_key = true;
    game.advice = "Now the door, and the stairs";
}

fn unlock(game, wizard, door) {
    if game.has_key { for half in game.all("Door") { half.destroy(); } }
}

fn descend(game, wizard, stairs) { game.win(); }
