//! Automatic players, skill, and the one implementation of steering.

use serde_json::json;
use tinker_tests::*;

const PLAYER_FILE: &str = "game/players/maximise-score.auto.toml";

fn create_breakout_with(players: &str, names: &str) -> Home {
    let home = Home::with("breakout");
    let experiment =
        format!("{players}\n[experiments.found]\nplayers = [{names}]\nseconds = 30\nmaximise = \"score\"\n");
    home.write("game/tinker.toml", &(home.text("game/tinker.toml") + experiment.as_str()));
    home
}

#[test]
fn an_automatic_player_of_a_script_game_is_learned_described_saved_and_reused() {
    let home = create_breakout_with("[players.bot]\nauto = true", "\"bot\"");
    let manifest = home.text("game/tinker.toml");
    home.change("game/tinker.toml", "auto = true", "");
    let fingerprint = first(&home.project()).fingerprint;
    home.write("game/tinker.toml", &manifest);
    let learned = home.json(&["check", "game"])["auto_players"]["bot"].clone();
    assert_says(&learned["description"], &["the ball"]);
    let get_score = |name: &str| learned["scores"][name].as_f64().unwrap();
    assert!(
        learned["scores"]["beats_baselines"] == true
            && get_score("player") > get_score("idle").max(get_score("random")),
        "{learned}"
    );
    let played = home.json(&["play", "game", "found", "--seeds", "0..40"])["score"].as_f64().unwrap();
    assert!((played / get_score("player") - 1.0).abs() < 0.25, "{played} against {learned}");

    let project = home.project();
    assert_eq!(first(&project).fingerprint, fingerprint, "other experiments are not made stale");
    home.write(
        PLAYER_FILE,
        "format = 1\ndescription = \"\"\ngoal.maximise = \"score\"\n[strategy]\nthink_secs = 0.1\n",
    );
    assert!(home.json(&["play", "game", "found", "--seeds", "0..40"])["score"].as_f64().unwrap() < played);
    assert_ne!(home.project().experiments["found"].fingerprint, project.experiments["found"].fingerprint);
    home.change(
        PLAYER_FILE,
        "0.1\n",
        "0.1\nmoves = [{ rule = \"seek\", kind = \"Bal\", lead_secs = 0, one_axis = false }]\n",
    );
    assert_says(home.complaint(1, &["check", "game"]), &["`Bal`", "delete that file"]);
    home.change(PLAYER_FILE, "seek", "fly");
    assert_says(home.complaint(1, &["check", "game"]), &["maximise-score.auto.toml:6", "fly"]);
}

#[test]
fn skill_orders_a_player_and_check_says_when_it_does_not() {
    let players = ["novice", "expert"]
        .map(|skill| format!("[players.{skill}]\nseek = \"Spark\"\nskill = \"{skill}\"\n"))
        .concat();
    let home = Home::with("godot-arcade");
    home.change("game/tinker.toml", "[players.", &format!("{players}[players.still]\nskill = \"Average\"\n[players."));
    let checked = home.json(&["check", "game", "--trust"]);
    let ladders = checked["skills"].as_array().unwrap();
    assert_eq!(
        ladders.iter().map(|ladder| ladder["is_ordered"].clone()).collect::<Vec<_>>(),
        [json!(true), json!(false)],
        "{checked}"
    );
    assert_says(&checked["warnings"], &["skill does not order `still`"]);
}

#[test]
fn a_strategy_that_wins_by_leaving_the_arena_is_rejected() {
    let home = Home::default();
    let code = "player, score, rocks = { x = 400, y = 300 }, 0, { { x = 400, y = 100 }, { x = 200, y = 500 } }
        function love.update(dt)
          if love.keyboard.isDown('up') then player.y = player.y - 300 * dt end
          if love.keyboard.isDown('down') then player.y = player.y + 300 * dt end
          score = score + (player.y < -200 and 10 or math.abs(player.y - 100) < 40 and 1 or 0) * dt
        end";
    home.write("game/main.lua", code);
    let manifest = "[sim]\nengine = \"love\"\navatar = \"Player\"\nkinds = { Player = \"player\", Rock = { all = \"rocks\" } }\n\
                    fields.score = \"score\"\n[players.bot]\nauto = true\n\
                    [experiments.e]\nplayers = [\"bot\"]\nseconds = 20\nmaximise = \"score\"\n";
    home.write("game/tinker.toml", manifest);
    let score = home.json(&["play", "game", "e", "--trust"])["score"].as_f64().unwrap();
    assert!((10.0..110.0).contains(&score), "holding up would score 183, and it scored {score}");
}

/// The same scene in each engine. Every position is a whole number, so their different precisions do not matter.
#[test]
fn a_steering_player_plays_alike_in_love_and_in_godot() {
    let love = "me, coin, bat, score, ticks = { x = 400, y = 300 }, { x = 700, y = 100 }, { x = 0, y = 200 }, 0, 0
        local function axis(less, more) return (love.keyboard.isDown(more) and 3 or 0) - (love.keyboard.isDown(less) and 3 or 0) end
        function love.keypressed(key) if key == 'space' then score = score + 1000 end end
        function love.update()
          ticks = ticks + 1
          me.x, me.y, bat.x = me.x + axis('left', 'right'), me.y + axis('up', 'down'), ticks * 2 % 800
          if math.abs(me.x - coin.x) + math.abs(me.y - coin.y) < 30 then
            score, coin.x, coin.y = score + 1, (coin.x + 370) % 800, (coin.y + 230) % 600
          end
        end";
    let godot = "extends Node\nvar score = 0\nvar ticks = 0\nfunc _ready():\n\
        \tfor row in [[\"Me\", 400, 300], [\"Coin\", 700, 100], [\"Bat\", 0, 200]]:\n\
        \t\tvar node = Node2D.new()\n\t\tnode.name = row[0]\n\t\tnode.position = Vector2(row[1], row[2])\n\t\tadd_child(node)\n\
        func axis(less, more):\n\treturn 3 * (int(Input.is_action_pressed(more)) - int(Input.is_action_pressed(less)))\n\
        func _process(_delta):\n\tticks += 1\n\tscore += 1000 * int(Input.is_action_just_pressed(\"ui_select\"))\n\
        \t$Me.position += Vector2(axis(\"ui_left\", \"ui_right\"), axis(\"ui_up\", \"ui_down\"))\n\t$Bat.position.x = ticks * 2 % 800\n\
        \tif abs($Me.position.x - $Coin.position.x) + abs($Me.position.y - $Coin.position.y) < 30:\n\
        \t\tscore += 1\n\t\t$Coin.position = Vector2(int($Coin.position.x + 370) % 800, int($Coin.position.y + 230) % 600)\n";
    let players = "[players.bot]\nseek = { kind = \"Coin\", look_ahead = 0.1 }\ncentre = 0.2\ndelay = 0.1\n\
        avoid = { kind = \"Bat\", within = 150, look_ahead = 0.5 }\npress = { button = \"fire\", near = \"Bat\", within = 200 }\n\
        [experiments.e]\nplayers = [\"bot\"]\nseconds = 20\nmaximise = \"score\"\n";
    let love_sim = "engine = \"love\"\nkeys.fire = \"space\"\nfields.score = \"score\"\nkinds = { Me = \"me\", Coin = \"coin\", Bat = \"bat\" }";
    let godot_sim = "engine = \"godot\"\nkeys.fire = \"ui_select\"\nfields.score = \"game.score\"\nkinds = { Me = \"$Me\", Coin = \"$Coin\", Bat = \"$Bat\" }";
    let [in_love, in_godot] = [("main.lua", love, love_sim), ("Main.gd", godot, godot_sim)].map(|(file, code, sim)| {
        let home = Home::with_fixture("engines/godot-input");
        home.change(
            "game/project.godot",
            "[application]",
            "[display]\nwindow/size/width=800\nwindow/size/height=600\n[application]",
        );
        home.write(&format!("game/{file}"), code);
        home.write("game/tinker.toml", &format!("[sim]\navatar = \"Me\"\n{sim}\n{players}"));
        home.json(&["play", "game", "e", "--seeds", "0..1", "--trust"])["score"].as_f64().unwrap()
    });
    assert!(in_love > 1000.0 && in_love % 1000.0 >= 3.0, "{in_love}");
    assert_eq!(in_love, in_godot);
}
