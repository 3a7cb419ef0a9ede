// Survivors: you only move. The weapon aims itself, and the horde keeps growing.

const MONSTERS = [
    #{ health: 10, damage: 4, move_speed: 0.9, radius: 0.18, color: "#7ddf64" },
    #{ health: 20, damage: 6, move_speed: 1.3, radius: 0.2, color: "#c76bff" },
    #{ health: 50, damage: 10, move_speed: 0.7, radius: 0.3, color: "#ff7a59" },
];

fn setup(game) {
    game.tick_rate(50);
    game.view(14, 8);
    game.endless();
    game.palette(#{ background: "#141a17", grid: "#ffffff0d", ink: "#10130f", gem: "#4ad8ff" });
    game.grid(1);
    game.hud("Kills {kills}");
    game.hud("{time}", "centre");
    game.hud("Level {level}", "right");
    game.bar("health", "full_health", "#ff5277");
    game.bar("experience", "next_level", "gem");

    game.kind("Player", #{
        shape: circle(0.2), steer: #{ speed: 1.6, agility: 10 }, color: "#ffe9b0", glow: true, layer: 2,
        parts: [
            #{ shape: polygon([[-0.24, 0], [0.24, 0], [0, 0.36]]), at: [0, 0.09], color: "#5b8cff" },
            #{ shape: circle(0.03), at: [-0.07, -0.02], color: "ink" },
            #{ shape: circle(0.03), at: [0.07, -0.02], color: "ink" },
        ],
    });
    game.kind("Gem", #{
        shape: polygon([[0, 0.11], [-0.07, 0], [0, -0.11], [0.07, 0]]), color: "gem", lifetime: 20,
        chase: #{ kind: "Player", speed: 5, within: 1.4 },
    });
    game.kind("Enemy", #{
        shape: circle(0.2), chase: #{ kind: "Player", speed: 1, agility: 3 }, separate: true,
        health: 10, damage: 2, burst: true, face: true, layer: 1,
        parts: [
            #{ shape: circle(0.06), at: [0.08, 0.08], color: "white" },
            #{ shape: circle(0.06), at: [0.08, -0.08], color: "white" },
            #{ shape: circle(0.03), at: [0.105, 0.08], color: "ink" },
            #{ shape: circle(0.03), at: [0.105, -0.08], color: "ink" },
        ],
    });
    // The weapon is a blank: a plain shot at the nearest enemy, for mechanics to make something of.
    game.kind("Weapon", #{ opacity: 0, reload: 0.5, shots: 1, aim: vec(1, 0) });
    game.kind("Shot", #{
        shape: circle(0.07), color: "#ffe14d", glow: true, trail: 0.06, layer: 3, lifetime: 1.2,
        damage: 5, knockback: 1, pierce: 0,
    });
    game.on_contact("Shot", "Enemy", "strike");
    game.on_contact("Player", "Enemy", "bite", 0.5);
    game.on_contact("Player", "Gem", "collect");
    game.on_spawn("Shot", "aim_shot");

    game.player = game.spawn("Player");
    game.weapon = game.spawn("Weapon");
    game.follow(game.player);
    game.kills = 0;
    game.health = 100;
    game.full_health = 100;
    game.level = 1;
    game.experience = 0;
    game.next_level = 5;
    game.after(0.5, "fire");
    game.after(0, "send_enemy");
}

fn send_enemy(game) {
    let tier = min(game.random(0, 1 + game.time / 20), 2).to_int();
    game.spawn("Enemy", MONSTERS[tier] + #{ position: game.player.position + game.random_direction() * 8 });
    game.after(1.0 / min(2 + game.time / 8, 12), "send_enemy");
}

fn fire(game) {
    let weapon = game.weapon;
    let target = game.nearest("Enemy", game.player);
    if target != () {
        weapon.aim = toward(game.player, target);
        game.hook("weapon_fired", [weapon, game.player]);
        let shots = weapon.shots.round();
        for number in 0..shots {
            let velocity = rotate(weapon.aim, (number - (shots - 1) / 2) * 12) * 5;
            let shot = game.spawn("Shot", #{ position: game.player.position, velocity: velocity });
            game.hook("shot_created", [shot]);
        }
    }
    game.after(weapon.reload, "fire");
}

// A shot that a mechanic spawns flies off at random, unless the mechanic aims it.
fn aim_shot(game, shot) {
    shot.velocity = game.random_direction() * 5;
}

fn strike(game, shot, enemy) {
    game.hook("shot_hit", [shot, enemy]);
    enemy.velocity += toward(game.player, enemy) * shot.knockback;
    hurt(game, enemy, shot.damage);
    shot.pierce -= 1;
    if shot.pierce < 0 { shot.destroy(); }
}

fn hurt(game, enemy, amount) {
    enemy.health -= amount;
    if enemy.health <= 0 && enemy.alive {
        enemy.destroy();
        game.kills += 1;
        game.spawn("Gem", enemy.position);
    }
}

fn recoil(game, player, strength) {
    player.velocity -= game.weapon.aim * clamp(strength, -20, 20);
}

fn bite(game, player, enemy) {
    game.health = max(game.health - enemy.damage, 0);
    if game.health == 0 { game.lose(); }
}

fn collect(game, player, gem) {
    gem.destroy();
    game.experience += 1;
    if game.experience >= game.next_level {
        game.experience = 0;
        game.next_level += 10;
        game.level += 1;
        game.weapon.reload = max(game.weapon.reload * 0.85, 0.15);
        game.health = min(game.health + 10, game.full_health);
    }
}
