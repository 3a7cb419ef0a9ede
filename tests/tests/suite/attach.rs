//! Discovery on games that have no manifest.

use serde_json::{Value, json};
use tinker_engine::external::Recording;
use tinker_engine::external::discovery::{DiscoveryHints, StageStatus};
use tinker_engine::files::Existing;
use tinker_engine::playtest::Control;
use tinker_engine::project::Attachment;
use tinker_tests::*;

/// The lines of the manifest that are not comments.
fn read_active_lines(home: &Home) -> String {
    home.text("game/tinker.toml").lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
}

/// Attaches a fixture, whose manifest must then have each of `expected` and none of `unexpected`.
#[track_caller]
fn attach_case(case: &str, expected: &[&str], unexpected: &[&str]) -> (Home, Value) {
    let home = Home::with_fixture(&format!("attach/{case}"));
    let result = home.json(&["attach", "game", "--trust"]);
    let manifest = read_active_lines(&home);
    assert_says(&manifest, expected);
    assert!(!unexpected.iter().any(|text| manifest.contains(text)), "{case}: {manifest}");
    (home, result)
}

fn get_metric(home: &Home, metric: &str) -> f64 {
    home.json(&["play", "game", "easier", "--seeds", "0..4"])["metrics"]["auto"][metric].as_f64().unwrap()
}

fn get_status<'a>(result: &'a Value, stage: &str) -> &'a Value {
    &result["stages"].as_array().unwrap().iter().find(|report| report["stage"] == stage).unwrap()["status"]
}

#[test]
fn the_way_in_may_be_a_click_or_an_input_action() {
    let (home, _) = attach_case("menu-mouse-only", &["menu = [{ click = [400, 300] }]", "fall_speed = { clamp"], &[]);
    assert!(get_metric(&home, "score") > 20.0);
    let (home, _) = attach_case("menu-godot-action", &["menu = [{ key = \"ui_accept\" }]", "interval = { clamp"], &[]);
    assert!(get_metric(&home, "score") > 50.0);
}

#[test]
fn entities_are_found_wherever_they_live() {
    attach_case("entity-inside-room", &["Enemy = { all = \"room.enemies\"", "avatar = \"Player\""], &["flashTimer"]);
    attach_case(
        "entity-too-deep",
        &["one = \"screens.active.world.player\"", "score = \"screens.active.world.score\""],
        &[],
    );
    let (home, result) = attach_case("entity-replaced", &["Ball = { one = \"ball\"", "appears = \"Ball\""], &[]);
    assert_eq!(
        (&result["found"]["player"]["description"], get_metric(&home, "score")),
        (&json!("follows the ball"), 15.0)
    );
    let (home, _) = attach_case("entity-stale-position", &["x = \"entity.physics.body:getX()\""], &[]);
    assert!(get_metric(&home, "distance") > 100.0);
    let (home, _) = attach_case("entity-godot-placed", &["Coin = { all = \"res://Coin.tscn\""], &[]);
    assert_eq!(get_metric(&home, "score"), 3.0);
}

#[test]
fn progress_is_ours_and_is_kept_at_the_ending() {
    attach_case("goal-first-changing-number", &["maximise = \"keys_found\""], &["facing"]);
    attach_case(
        "goal-opponent-score",
        &["avatar = \"Player2\"", "maximise = \"player2_score\""],
        &["\"player1_score\"", "menu ="],
    );
    let (home, _) = attach_case("score-resets-on-death", &["lost = "], &[]);
    assert_eq!((get_metric(&home, "score"), get_metric(&home, "lost")), (8.0, 1.0));
}

#[test]
fn the_scope_has_rules_on_stable_paths_and_no_enums() {
    attach_case("scope-enum-constants", &["\"rules.spawn_interval\""], &["Direction", "Frame", "Layer"]);
    attach_case("transient-self-upvalue", &["\"app.round.bonus\"", "\"app.round.score\""], &["self."]);
    for case in ["metatable-survives-reload", "wrapper-drops-nil"] {
        let (home, result) = attach_case(case, &[], &["known_errors"]);
        assert_eq!((get_metric(&home, "score").round(), &result["repeats"]), (30.0, &json!(true)), "{case}");
    }
}

#[test]
fn the_player_times_its_presses_and_uses_the_mouse() {
    for case in ["player-needs-timing", "player-needs-mouse"] {
        let (home, result) = attach_case(case, &["auto = true"], &[]);
        let scores = &result["found"]["player"]["scores"];
        assert!(scores["beats_baselines"] == true && get_metric(&home, "score") > 25.0, "{case}: {scores}");
    }
}

#[test]
fn both_bundled_games_work_end_to_end() {
    for (name, step) in [("love-arcade", "{ key = \"return\" }"), ("godot-arcade", "menu = [")] {
        let home = Home::with(name);
        home.detach();
        assert_says(home.complaint(1, &["attach", "game"]), &["--trust"]);
        let result = home.json(&["attach", "game", "--trust"]);
        assert!(result["repeats"] == true && result["warnings"] == json!([]), "{result}");
        assert_says(read_active_lines(&home), &[step, "maximise = \"score\"", "speed = { clamp", "lost = "]);
        assert_says(home.complaint(1, &["attach", "game"]), &["already", "--force"]);
        let report = home.json(&["run", "game", "harder", "--budget", "700"]);
        let is_sound = |found: &&Value| found["confirmed"] == true && found["flags"] == json!([]);
        assert!(report["candidates"].as_array().unwrap().iter().filter(is_sound).count() >= 3, "{name}: {report}");
    }
}

const CATCHER: &str = "
    paddle, score, paused, debugging = { x = 400, y = 580 }, 0, false, false
    function serve() ball = { x = love.math.random(100, 700), y = 0, speed = 300 } end
    function love.keypressed(key)
      if key == 'z' then paused = not paused elseif key == 'x' then love.event.quit() end
      if key == 'c' then debugging = not debugging end
      if not ball and is_start(key) then serve() end
    end
    function love.update(dt)
      if paused or not ball then return end
      if love.keyboard.isDown('j') then paddle.x = paddle.x - 400 * dt end
      if love.keyboard.isDown('l') then paddle.x = paddle.x + 400 * dt end
      ball.y = ball.y + ball.speed * dt
      if ball.y > paddle.y then score = score + (math.abs(ball.x - paddle.x) < 50 and 1 or 0); serve() end
    end";

#[test]
fn keys_are_known_by_what_they_do_and_a_love_archive_is_unpacked() {
    let home = Home::default();
    home.write("source/main.lua", &format!("function is_start(key) return key == 'return' end{CATCHER}"));
    let zip = std::process::Command::new("python3")
        .args(["-m", "zipfile", "-c", "../game.love", "main.lua"])
        .current_dir(home.path("source"))
        .status();
    assert!(zip.unwrap().success());
    let result = home.json(&["attach", "game.love", "--trust"]);
    assert_says(read_active_lines(&home), &["keys = { left = \"j\", right = \"l\", serve = \"return\" }"]);
    assert_says(&result["stages"][1]["summary"], &["z pauses", "x quits"]);

    home.json(&["attach", "game.love", "--force"]);
    assert_eq!(home.text("game/tinker.toml.bak1"), home.text("game/tinker.toml"));
    home.write("game/main.lua", "-- Edited.");
    assert_says(home.complaint(1, &["attach", "game.love", "--force"]), &["exists, with other contents"]);
}

#[test]
fn a_menu_that_cannot_be_guessed_is_reported_and_a_demonstration_gets_through() {
    let home = Home::default();
    let password = "local typed = ''\nfunction is_start(key) typed = typed .. key; return typed:find('open') end";
    home.write("game/main.lua", &format!("{password}{CATCHER}"));
    let result = home.json(&["attach", "game", "--trust"]);
    assert_eq!(get_status(&result, "menu"), "missing");
    assert_says(&result["warnings"], &["stayed in a menu", "play it once"]);
    assert_eq!(home.json(&["check", "game"])["ok"], true, "the manifest loads even so");

    let presses = ["o", "p", "e", "n", "j", "l", "j"];
    let rows: Vec<(u32, &[&str])> = (0..)
        .step_by(40)
        .zip(presses.chunks(1))
        .flat_map(|(tick, keys)| [(tick + 10, keys), (tick + 25, &[][..])])
        .collect();
    let hints = DiscoveryHints { demonstration: Some(Recording::from_keys(&rows, 600)), ..DiscoveryHints::default() };
    let attachment = Attachment::discover(&home.path("game"), &hints, &Control::default(), &|_| {}).unwrap();
    assert_eq!(attachment.found.stages[0].status, StageStatus::Found);
    attachment.save(Existing::Replace).unwrap();
    assert_says(read_active_lines(&home), &["{ key = \"n\" }]", "left = \"j\""]);
    assert_eq!(get_metric(&home, "score"), 15.0);
}

/// A Godot game whose title has a node `Play` of `button_class`. Its `signal` runs `statement`.
fn create_game_with_title_button(button_class: &str, signal: &str, statement: &str) -> Home {
    let home = Home::with_fixture("attach/menu-godot-action");
    let title = format!(
        "[gd_scene format=2]\n[ext_resource path=\"res://Title.gd\" type=\"Script\" id=1]\n\
         [node name=\"Title\" type=\"Node\"]\nscript = ExtResource( 1 )\n\
         [node name=\"Play\" type=\"{button_class}\" parent=\".\"]\n\
         [connection signal=\"{signal}\" from=\"Play\" to=\".\" method=\"go\"]\n"
    );
    home.write("game/Title.tscn", &title);
    home.write("game/Title.gd", &format!("extends Node\nfunc go():\n\t{statement}\n"));
    home
}

#[test]
fn a_godot_game_with_a_menu_scene_is_entered_and_leaving_its_scene_ends_the_playout() {
    let home = create_game_with_title_button("Button", "pressed", "get_tree().change_scene(\"res://Level.tscn\")");
    home.change(
        "game/Level.gd",
        "\t\tscore += 1",
        "\t\tscore += 1\n\t\tif score == 7: get_tree().change_scene(\"res://Title.tscn\")",
    );
    home.json(&["attach", "game", "--trust"]);
    assert_says(read_active_lines(&home), &["menu = [{ run = ", "Play"]);
    assert_eq!((get_metric(&home, "score"), get_metric(&home, "lost")), (7.0, 1.0));
}

#[test]
fn a_touch_button_is_pressed_once_though_it_stays_in_the_scene() {
    let home = create_game_with_title_button(
        "TouchScreenButton",
        "released",
        "add_child(load(\"res://Level.tscn\").instance())",
    );
    home.json(&["attach", "game", "--trust"]);
    assert_eq!(read_active_lines(&home).matches("released").count(), 1);
    assert!(get_metric(&home, "score") > 50.0);
}

#[test]
fn a_variable_left_pointing_at_a_member_of_a_list_is_not_in_the_scope() {
    let home = Home::default();
    let code = "player, coins, score = { x = 0, y = 0 }, {}, 0
for index = 1, 6 do last = { x = 100 * index, y = 0, radius = 20 }; coins[index] = last end
function love.update(dt)
  if love.keyboard.isDown('right') then player.x = player.x + 90 * dt end
  for _, coin in ipairs(coins) do score = score + (math.abs(coin.x - player.x) < coin.radius and 1 or 0) end
end";
    home.write("game/main.lua", code);
    home.json(&["attach", "game", "--trust"]);
    let manifest = read_active_lines(&home);
    assert!(manifest.contains("radius = { clamp") && !manifest.contains("last.radius"), "{manifest}");
}

#[test]
fn an_avatar_may_keep_its_coordinates_and_any_key_may_be_its_one_button() {
    let home = Home::default();
    let code = "player, hurdle, score = { x = 100, y = 500, air_secs = 0 }, { x = 800, y = 500, speed = 400 }, 0
function love.keypressed() if player.air_secs <= -0.3 then player.air_secs = 0.5 end end
function love.update(dt)
  if is_over then return end
  player.air_secs, hurdle.x = math.max(player.air_secs - dt, -0.3), hurdle.x - hurdle.speed * dt
  is_over = math.abs(hurdle.x - player.x) < 20 and player.air_secs <= 0
  if hurdle.x < 0 then hurdle.x, score = love.math.random(600, 900), score + 1 end
end";
    home.write("game/main.lua", code);
    let found = &home.json(&["attach", "game", "--trust"])["found"];
    assert_eq!((&found["avatar"], &found["player"]["scores"]["beats_baselines"]), (&json!("Player"), &json!(true)));
    assert!(get_metric(&home, "score") > 10.0);
}

#[test]
fn of_two_scores_named_by_side_the_one_that_careless_play_raises_is_the_opponents() {
    let home = Home::default();
    let code = "paddle, ball, score_right, score_left = { x = 780, y = 300 }, { x = 0, y = 50, speed = 500 }, 0, 0
function love.update(dt)
  paddle.y = paddle.y + 400 * dt * (love.keyboard.isDown('down') and 1 or love.keyboard.isDown('up') and -1 or 0)
  ball.x = ball.x + ball.speed * dt
  if ball.x < paddle.x then return end
  if math.abs(ball.y - paddle.y) < 40 then score_right = score_right + 1 else score_left = score_left + 1 end
  ball.x, ball.y = 0, love.math.random(50, 550)
end";
    home.write("game/main.lua", code);
    home.json(&["attach", "game", "--trust"]);
    assert_says(read_active_lines(&home), &["maximise = \"score_right\""]);
    assert!(!read_active_lines(&home).contains("score_left = "));
}

#[test]
fn attaching_sees_past_a_table_that_raises_errors_and_into_nested_lists_and_rectangles() {
    let home = Home::default();
    let code = "Strict = setmetatable({}, { __index = function(_, key) error('no ' .. key) end })
local player, gameOver = { rect = { x = 0, y = 0 } }, false
local world = { groups = { meteors = { sprites = {} }, heroes = { sprites = { player } } } }
function love.update(dt)
  if love.keyboard.isDown('right') then player.rect.x = player.rect.x + 90 * dt end
  if love.math.random() < 0.02 then table.insert(world.groups.meteors.sprites, { rect = { pos = { x = 1, y = 2 } }, speed = 5 }) end
  gameOver = #world.groups.meteors.sprites > 20
end";
    home.write("game/main.lua", code);
    let found = &home.json(&["attach", "game", "--trust"])["found"];
    let kinds = Vec::from_iter(found["kinds"].as_array().unwrap().iter().map(|kind| kind["name"].as_str().unwrap()));
    assert_eq!(
        (kinds, &found["avatar"], &found["lost"]),
        (vec!["Player", "Meteor"], &"Player".into(), &"gameOver".into())
    );
}

#[test]
fn a_game_that_does_not_load_gets_its_own_error_and_no_manifest() {
    let home = Home::default();
    home.write("game/main.lua", "function love.load()\n  missing()\nend");
    assert_says(home.complaint(1, &["attach", "game", "--trust"]), &["main.lua:2", "missing"]);
    assert!(!home.path("game/tinker.toml").exists());
}

#[test]
fn a_game_with_numeric_switches_hidden_targets_and_an_arrow_that_serves_is_understood() {
    let home = Home::default();
    let code =
        "bat, puck, targets, SENT, GAME_OVER = { x = 400, y = 580 }, { x = 400, y = 570, dx = 0, dy = 0 }, {}, 0, 0
for index = 1, 12 do targets[index] = { x = 64 * index - 16, y = 60, visible = true } end
function love.update(dt)
  if GAME_OVER == 1 then return end
  local way = love.keyboard.isDown('right') and 1 or love.keyboard.isDown('left') and -1 or 0
  bat.x = math.max(0, math.min(800, bat.x + 500 * dt * way))
  if SENT == 0 then puck.x = bat.x end
  if SENT == 0 and love.keyboard.isDown('up') then SENT, puck.dx, puck.dy = 1, love.math.random(150, 250), -500 end
  puck.x, puck.y = puck.x + puck.dx * dt, puck.y + puck.dy * dt
  if puck.x < 0 or puck.x > 800 then puck.dx = puck.x < 0 and math.abs(puck.dx) or -math.abs(puck.dx) end
  if puck.y < 60 then
    puck.dy = 500
    for _, target in ipairs(targets) do target.visible = target.visible and math.abs(target.x - puck.x) > 32 end
  elseif puck.y > 580 then
    if math.abs(puck.x - bat.x) < 70 then puck.dy = -500 else GAME_OVER = 1 end
  end
end";
    home.write("game/main.lua", code);
    let found = &home.json(&["attach", "game", "--trust"])["found"];
    let expected = ["avatar = \"Bat\"", "serve = \"up\"", "GAME_OVER == 1", "minimise = \"target_visible_count\""];
    assert_says(read_active_lines(&home), &expected);
    assert_eq!(found["player"]["scores"]["beats_baselines"], true);
}

#[test]
fn a_player_that_flees_with_the_pointer_stays_in_the_window() {
    let home = Home::default();
    home.write(
        "game/main.lua",
        "runner, hunter, farthest = { x = 400, y = 300 }, { x = 0, y = 300 }, 0
function love.update(dt)
  if love.mouse.getX() > 0 then runner.x, runner.y = love.mouse.getPosition() end
  hunter.x, farthest = runner.x - 30, math.max(farthest, runner.x)
end",
    );
    home.write(
        "game/tinker.toml",
        "[sim]
engine = 'love'
avatar = 'Runner'
kinds = { Runner = 'runner', Hunter = 'hunter' }
fields = { farthest = 'farthest' }
[players.auto]
auto = true
maximise = 'farthest'
[experiments.e]
players = ['auto']
seconds = 5
maximise = 'farthest'",
    );
    home.write(
        "game/players/maximise-farthest.auto.toml",
        "format = 1
description = 'flees'
goal = { maximise = 'farthest' }
scores = { player = 0, idle = 0, random = 0, seed_count = 1, beats_baselines = true }
[strategy]
think_secs = 0.1
moves = [{ rule = 'hold', direction = [1, 0] }]
pointer = { rule = 'lead', reach = 50, scale = 1 }",
    );
    assert_eq!(home.json(&["play", "game", "e", "--seeds", "0..1", "--trust"])["score"], 800.0);
}
