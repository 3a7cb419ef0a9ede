//! What a result depends on. Digests of this text are stored, so a change to its form makes every result stale.

use serde_json::json;

use super::dependencies::list_script_dependencies;
use super::table::Node;
use super::{Project, chunks};
use crate::Result;
use crate::game::Player;
use crate::mechanic::{Guardrails, Protected, Rule};
use crate::playtest::Protocol;

fn describe_files<'a>(project: &Project, paths: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let describe = |path| format!("{path} {:?}", project.files.get(path).ok().map(|text| crate::digest(text)));
    paths.into_iter().map(describe).collect()
}

/// The scripts of the players in `protocol`, with what those import or read.
pub(super) fn describe_player_files(project: &Project, protocol: &Protocol) -> String {
    let get_script = |(_, player): &'_ (_, std::sync::Arc<Player>)| match &**player {
        Player::Script { file, .. } => Some(file.clone()),
        _ => None,
    };
    let scripts: Vec<String> = protocol.players.iter().filter_map(get_script).collect();
    describe_files(project, list_script_dependencies(&project.files, scripts.iter().map(String::as_str))).join("\n")
}

/// Clamps that are switched off count too, so that ticking makes nothing stale.
/// A level file counts only if the script reads it, since each experiment or candidate has its own level.
pub(super) fn game_text(root: &Node, project: &Project) -> Result<String> {
    let entry = root.get("sim").and_then(|sim| sim.get("script").or(sim.get("puzzle")));
    let entry = entry.as_ref().map(Node::text).transpose()?;
    let mut parts = describe_files(project, list_script_dependencies(&project.files, entry));
    parts.push(format!("tinker {}", env!("CARGO_PKG_VERSION")));
    parts.extend(project.course.iter().map(|course| chunks::describe_chunks(&course.chunks)));
    let named = |table: &Node, keys: &[&str]| {
        Vec::from_iter(keys.iter().filter_map(|key| Some(format!("{key} {}", table.get(key)?.text().ok()?))))
    };
    parts.extend(root.get("sim").iter().flat_map(|sim| named(sim, &["script", "puzzle", "built_in"])));
    for (key, value) in root.tables("sim")? {
        parts.extend((value.flag() == Ok(true)).then_some(key.text()?.to_lowercase()));
    }
    for (kind, table) in root.tables("scope")? {
        let mut rules = named(&table, &["like"]);
        for (key, entry) in table.entries()? {
            let clamp = entry.get("clamp").map(|clamp| clamp.range()).transpose()?;
            let (key, clamp) = (key.text()?, clamp.map(|range| json!(range).to_string()));
            rules.extend(named(&entry, &["get", "set"]).into_iter().chain(clamp).map(|rule| format!("{key} {rule}")));
        }
        let kind = kind.text()?;
        parts.extend(rules.iter().map(|rule| format!("{kind}.{rule}").to_lowercase()));
    }
    let Guardrails { protected, inside, most, rules } = &project.scope.guardrails;
    parts
        .extend(protected.iter().map(|Protected { owner, object, member }| json!([owner, object, member]).to_string()));
    parts.extend(inside.iter().map(|kind| format!("inside {kind}")));
    parts.extend(most.iter().map(|(kind, count)| format!("most {kind} {count}")));
    parts.extend(rules.iter().map(|Rule { holds, .. }| format!("rule {holds}")));
    parts.extend(project.external().map(|game| game.get_identity()));
    parts.sort();
    Ok(parts.join("\n"))
}
