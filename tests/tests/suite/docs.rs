//! The manual's examples run, its links lead somewhere, and its references leave nothing out.

use std::path::PathBuf;

use tinker::window::Command;
use tinker_engine::mechanic::Function;
use tinker_engine::playtest::Objective;
use tinker_engine::record::Flag;
use tinker_engine::sims::script::{PUZZLE_USAGES, function_usages};
use tinker_tests::*;

fn pages() -> Vec<PathBuf> {
    let manual = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    manual.chain([root().join("README.md")]).collect()
}

fn page(name: &str) -> String {
    std::fs::read_to_string(root().join("docs").join(name)).unwrap()
}

/// Returns how many commands it ran. `ID` stands for the best candidate of the last run.
fn follow(text: &str) -> usize {
    let (home, mut best, mut commands) = (Home::default(), String::new(), 0);
    let mock = Mock::new([Canned::says("")]);
    tinker::library::Library { folder: home.path(".local/share/tinker") }.set_server(&mock.settings()).unwrap();
    for (tag, body) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let Some((_, file)) = tag.split_once(" file=") {
            std::fs::create_dir_all(home.path(file).parent().unwrap()).unwrap();
            home.write(file, body);
        } else if let Some((_, file)) = tag.split_once(" append=") {
            home.write(file, &(home.text(file) + body));
        } else if tag == "rhai reply" {
            mock.will_say([Canned::says(&format!("```rhai\n{body}```"))]);
        } else if tag == "json" {
            let values = serde_json::Deserializer::from_str(body).into_iter::<serde_json::Value>();
            values.for_each(|value| _ = value.expect(body));
        } else {
            assert!(tag != "toml" && tag != "rhai", "no test runs this example:\n{body}");
        }
        for line in body.lines().filter(|line| tag == "sh" && line.starts_with("tinker ")) {
            let words = shlex::split(&line.replace(" ID", &format!(" {best}"))).unwrap();
            let result = home.json(&Vec::from_iter(words[1..].iter().map(String::as_str)));
            assert!(result["fault"].is_null() && result["accepted"] != false, "{line}: {result}");
            if words[1] == "run" {
                best = result["candidates"][0]["id"].as_str().expect(line).to_owned();
            }
            commands += 1;
        }
    }
    commands
}

#[test]
fn every_example_runs() {
    let commands: usize = pages().iter().map(|page| follow(&std::fs::read_to_string(page).unwrap())).sum();
    assert!(commands > 20);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name("").join(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            if !heading.is_empty() {
                let text = std::fs::read_to_string(target).unwrap().to_lowercase().replace(' ', "-");
                assert!(text.contains(&format!("#-{heading}\n")), "{}: {link}", page.display());
            }
        }
    }
}

#[test]
fn the_references_are_complete() {
    let usages = Vec::from_iter(function_usages().map(|(_, usage)| usage));
    assert_says([page("scripts.md"), page("mechanics.md")].concat(), &usages);
    assert_says(page("puzzle-scripts.md"), &PUZZLE_USAGES.map(|(_, usage)| usage));
    let breakout = bundled("breakout");
    let fields = breakout.reflection.owners["Wall"].keys().map(|field| format!("`{field}`")).collect::<Vec<_>>();
    assert_says(page("scripts.md"), &Vec::from_iter(fields.iter().map(String::as_str)));
    assert_says(page("mechanics.md"), &Function::ALL.map(Function::name));
    assert_says(page("manifest.md"), &Objective::FUNCTIONS);
    assert_says(page("manifest.md"), &Vec::from_iter(breakout.reflection.metrics.iter().map(|metric| &**metric)));
    assert_says(page("ideas.md").to_lowercase(), &Flag::ALL.map(Flag::label));
    let with_keys = Command::ALL.iter().filter(|command| command.shortcut().is_some());
    assert_says(page("window.md"), &Vec::from_iter(with_keys.map(|command| command.label())));
}
