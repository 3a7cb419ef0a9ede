//! What Tinker keeps outside projects, and what it lets out: trust, bundled copies, staged games and secrets.

use serde_json::json;
use tinker_engine::files::digest_bytes;
use tinker_tests::*;

const DATA_DIRECTORY: &str = ".local/share/tinker";

#[test]
fn trust_follows_edits_and_ends_with_another_game_or_on_request() {
    let home = Home::with("love-arcade");
    home.json(&["check", "game", "--trust"]);
    let original = home.text("game/main.lua");
    home.write("game/main.lua", &format!("{original}\n-- A remark that changes nothing.\n"));
    home.json(&["check", "game"]);

    let other_game = std::fs::read_to_string(root().join("tests/fixtures/pinball/main.lua")).unwrap();
    home.write("game/main.lua", &other_game);
    assert_says(home.complaint(1, &["check", "game"]), &["--trust"]);
    home.write("game/main.lua", &original);
    home.json(&["check", "game"]);

    assert_eq!(home.json(&["untrust"])["trusted"].as_array().unwrap().len(), 1);
    assert_eq!(home.json(&["untrust", "game"])["trusted"], json!([]));
    assert_says(home.complaint(1, &["check", "game"]), &["--trust"]);
}

#[test]
fn trust_that_the_first_release_stored_still_holds() {
    let home = Home::with_fixture("adapter");
    let (directory, program) = (home.project().folder, tinker::library::heading(&home.path("game")).unwrap().program);
    home.write(&format!("{DATA_DIRECTORY}/trusted.json"), &json!({ directory.to_str().unwrap(): program }).to_string());
    // The new program shares most of its lines with the old one, through a library.
    home.write("game/library.py", &(0..300).map(|index| format!("constant_{index} = {index}\n")).collect::<String>());
    assert_eq!(home.json(&["check", "game"])["ok"], true);
    home.write("game/adapter.py", "print('an entirely different program')");
    assert_says(home.complaint(1, &["check", "game"]), &["--trust"]);
}

#[test]
fn an_upgrade_refreshes_unedited_bundled_files_and_leaves_edited_ones() {
    let home = Home::default();
    let get_path = |name: &str| format!("{DATA_DIRECTORY}/projects/breakout/{name}");
    home.json(&["check", "breakout"]);
    let (script, edited_manifest) =
        (home.text(&get_path("game.rhai")), home.text(&get_path("tinker.toml")) + "\n# Mine\n");
    let old_text = "// As an earlier version installed it.";
    for name in ["game.rhai", "dropped.rhai"] {
        home.write(&get_path(name), old_text);
    }
    home.write(&get_path("tinker.toml"), &edited_manifest);
    let digest = digest_bytes(old_text.as_bytes());
    let record = json!({ "breakout": { "game.rhai": digest, "dropped.rhai": digest, "tinker.toml": digest } });
    home.write(&format!("{DATA_DIRECTORY}/installed.json"), &record.to_string());

    home.json(&["check", "breakout"]);
    assert_eq!((home.text(&get_path("game.rhai")), home.text(&get_path("tinker.toml"))), (script, edited_manifest));
    assert!(!home.path(&get_path("dropped.rhai")).exists());
}

#[test]
fn a_copy_that_the_first_release_installed_is_refreshed() {
    let home = Home::with_fixture("released/sokoban/game");
    let (copy, bundled_script) =
        (format!("{DATA_DIRECTORY}/projects/sokoban"), bundled("sokoban").files.get("game.rhai").unwrap().clone());
    assert_ne!(home.text("game/game.rhai"), *bundled_script);
    std::fs::create_dir_all(home.path(&copy).parent().unwrap()).unwrap();
    std::fs::rename(home.path("game"), home.path(&copy)).unwrap();
    home.json(&["history", "sokoban"]);
    assert_eq!(home.text(&format!("{copy}/game.rhai")), *bundled_script);
}

#[cfg(unix)]
#[test]
fn a_game_is_staged_outside_its_directory_with_its_file_modes_and_without_secrets() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::with_fixture("adapter");
    home.write("game/.tinker/staged/old/adapter.py", "# An old copy.");
    home.write("game/tool.sh", "#!/bin/sh\n");
    std::fs::set_permissions(home.path("game/tool.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    let checks = "import os\nassert 'CLOUD_SECRET' not in os.environ\nassert os.environ['GAME_MODE'] == 'easy'\n\
                  assert os.access('tool.sh', os.X_OK)\n";
    home.write("game/adapter.py", &format!("{checks}{}", home.text("game/adapter.py")));
    let mut command = home.command(&["check", "game", "--trust"]);
    let output =
        command.envs([("CLOUD_SECRET", "1"), ("GAME_MODE", "easy"), ("TINKER_PASS_ENV", "GAME_MODE")]).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    assert!(!home.path("game/.tinker/staged").exists() && home.path(".cache/tinker").exists());
}
