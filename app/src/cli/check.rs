//! `tinker check`

use serde_json::json;
use tinker_engine::Result;
use tinker_engine::mechanic::figure;
use tinker_engine::project::SkillLadder;

use super::ProjectArg;
use super::output::{Output, table};

pub(super) fn check(project: &ProjectArg) -> Result<Output> {
    let project = project.load()?;
    let checkup = project.check()?;
    let mut lines: Vec<String> = checkup.printed.iter().map(|line| format!("printed: {line}")).collect();
    if !checkup.scores.is_empty() {
        let row = |(name, score): &(String, f64)| {
            let objective = &project.experiments[name].objective;
            let unit = if objective.is_distance() { " from the target" } else { "" };
            [name.clone(), objective.describe(), figure(*score) + unit]
        };
        lines.push(table(["Experiment", "Objective", "Plain game, seed 0"], &[2], checkup.scores.iter().map(row)));
    }
    if !checkup.levels.is_empty() {
        lines.push(table(["Level", "The solver says"], &[], checkup.levels.iter().cloned().map(Into::into)));
    }
    let learned_players =
        || project.auto_players.iter().filter_map(|entry| Some((&entry.name, entry.learned.as_ref()?)));
    lines.extend(
        learned_players()
            .map(|(name, learned)| format!("`{name}` {}: {}.", learned.description, learned.describe_scores())),
    );
    if !checkup.skills.is_empty() {
        let create_row = |ladder: &SkillLadder| {
            let [novice, average, expert] = ladder.means.map(figure);
            [ladder.player.to_string(), ladder.metric.to_string(), novice, average, expert]
        };
        lines.push(table(
            ["Player", "Metric", "Novice", "Average", "Expert"],
            &[2, 3, 4],
            checkup.skills.iter().map(create_row),
        ));
    }
    if checkup.input_arrives == Some(true) {
        lines.push("Input reaches the game, and changes play.".into());
    }
    lines.push(format!("Metrics: {}", project.metrics().join(", ")));
    lines.extend(checkup.warnings.iter().map(|warning| format!("warning: {warning}")));
    if checkup.problems.is_empty() {
        lines.push(format!("{} loads and plays.", project.name));
    }
    let json = json!({
        "ok": checkup.problems.is_empty(),
        "name": project.name,
        "scores": checkup.scores.iter().map(|(name, score)| (name.clone(), json!(score))).collect::<serde_json::Map<_, _>>(),
        "levels": checkup.levels.iter().map(|(name, answer)| (name.clone(), json!(answer))).collect::<serde_json::Map<_, _>>(),
        "metrics": project.metrics(),
        "auto_players": learned_players().map(|(name, learned)| (name.to_string(), json!(learned))).collect::<serde_json::Map<_, _>>(),
        "skills": checkup.skills,
        "input_arrives": checkup.input_arrives,
        "problems": checkup.problems,
        "warnings": checkup.warnings,
        "printed": checkup.printed,
    });
    let mut output = Output::done(lines.join("\n"), json);
    output.problems = checkup.problems;
    Ok(output)
}
