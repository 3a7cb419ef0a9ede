//! Changes to `tinker.toml` that keep its comments and its order.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::experiment::OBJECTIVE_KEYS;
use super::table::same_key;
use super::{MANIFEST, Project};
use crate::files::{Existing, Files, write_whole};
use crate::game::Flashtest;
use crate::mechanic::Name;
use crate::playtest::{Goal, Objective, Strength};
use crate::{Problem, Result};

/// One change to the manifest.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Adds a recorded player, and makes it the only player of an experiment if one is named.
    AddFlashtest {
        name: String,
        test: Flashtest,
        experiment: Option<String>,
    },
    SetObjective {
        experiment: String,
        objective: Objective,
    },
    SetStrength {
        experiment: String,
        strength: Strength,
    },
    /// Adds an experiment that is the same as another but for its ability, which is the name of a mechanic file.
    AddGate {
        name: String,
        like: String,
        ability: String,
        about: String,
    },
    /// Grants or withdraws one member. A withdrawn entry keeps its clamp and its wording.
    Grant {
        owner: Name,
        member: Name,
        on: bool,
    },
}

impl Project {
    /// Applies `edit` to the manifest as it is on disk now, and returns the project as it then is.
    ///
    /// Nothing is written if the result would not load, or if someone else has changed the same entry meanwhile.
    pub fn edit(&self, edit: &Edit) -> Result<Project> {
        let (path, files) = (self.folder.join(MANIFEST), Files::read(&self.folder)?);
        let raw = std::fs::read_to_string(&path).map_err(|error| Problem::io("read", &path, &error))?;
        let current = self.reloaded(files.clone())?;
        edit.refuse_clash(self, &current)?;
        let mut document: DocumentMut = super::table::parse(files.get(MANIFEST)?)?.into_mut();
        edit.apply(&mut document)?;
        let text = document.to_string();
        let edited = self.reloaded(files.with(MANIFEST, &text))?;
        if std::fs::read_to_string(&path).ok().as_ref() != Some(&raw) {
            return Err(
                Problem::new(format!("{MANIFEST} was saved by another program just now")).help("make the change again")
            );
        }
        let text = if raw.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
        write_whole(&path, text.as_bytes(), Existing::Replace)?;
        Ok(edited)
    }
}

impl Edit {
    fn refuse_clash(&self, seen: &Project, current: &Project) -> Result<()> {
        match self {
            Edit::AddFlashtest { name, .. }
                if current.players.keys().any(|known| known.eq_ignore_ascii_case(&name.replace('-', "_"))) =>
            {
                Err(Problem::new(format!("there is already a player called `{name}`")).help("choose another name"))
            }
            Edit::SetObjective { experiment, .. } => {
                let [seen, current] = [seen, current]
                    .map(|project| project.experiment(experiment).map(|found| found.objective.describe()));
                if seen? == current? {
                    Ok(())
                } else {
                    Err(Problem::new(format!("this objective was changed in {MANIFEST} meanwhile"))
                        .help("look at the new one, and make the change again"))
                }
            }
            _ => Ok(()),
        }
    }

    fn apply(&self, document: &mut DocumentMut) -> Result<()> {
        match self {
            Edit::AddFlashtest { name, test, experiment } => {
                let player = table(document, ["players", name])?;
                test.game_seed.into_iter().for_each(|seed| set(player, "seed", seed as i64));
                set(
                    player,
                    "inputs",
                    one_per_line(test.cues.iter().map(|cue| {
                        let hold = Some(cue.hold_secs).filter(|hold| *hold > 0.0);
                        let numbers = [("at", Some(cue.at_secs)), ("x", cue.x), ("y", cue.y), ("hold", hold)];
                        let mut entry: InlineTable =
                            numbers.into_iter().filter_map(|(key, value)| Some((key, number(value?)))).collect();
                        entry.extend(cue.press.as_deref().map(|button| ("press", button)));
                        entry.extend(cue.pointer.map(|point| ("pointer", Array::from_iter(point.map(number)))));
                        entry
                    })),
                );
                if let Some(experiment) = experiment {
                    set(table(document, ["experiments", experiment])?, "players", Array::from_iter([name]));
                }
            }
            Edit::SetObjective { experiment, objective } => {
                set_objective(table(document, ["experiments", experiment])?, objective)
            }
            Edit::SetStrength { experiment, strength } => {
                let range = Array::from_iter(strength.get_band().into_iter().flatten().map(number));
                set(
                    table(document, ["experiments", experiment])?,
                    "strength",
                    strength.get_name().map_or(range.into(), Value::from),
                );
            }
            Edit::AddGate { name, like, ability, about } => {
                let settings = Vec::from_iter(
                    table(document, ["experiments", like])?
                        .iter()
                        .filter_map(|(key, item)| Some((key.to_owned(), item.clone().into_value().ok()?))),
                );
                let added = table(document, ["experiments", name])?;
                settings.into_iter().for_each(|(key, value)| set(added, &key, value));
                set(added, "ability", ability);
                set(added, "about", about);
            }
            Edit::Grant { owner, member, on } => grant(table(document, ["scope", owner])?, member, *on),
        }
        Ok(())
    }
}

fn set_objective(experiment: &mut dyn TableLike, objective: &Objective) {
    let entries = |goal: &Goal| match goal {
        Goal::Maximise(subject) => vec![("maximise", Value::from(subject))],
        Goal::Minimise(subject) => vec![("minimise", subject.into())],
        Goal::Aim(subject, range) => {
            vec![("aim", subject.into()), ("range", Array::from_iter(range.map(number)).into())]
        }
    };
    let mut wanted = match &objective.goals[..] {
        [(goal, 1.0)] => entries(goal),
        goals => {
            let entry = |(goal, weight): &(Goal, f64)| {
                entries(goal).into_iter().chain((*weight != 1.0).then(|| ("weight", number(*weight)))).collect()
            };
            vec![("goals", one_per_line(goals.iter().map(entry)).into())]
        }
    };
    if !objective.requires.is_empty() {
        wanted.push(("require", Array::from_iter(&objective.requires).into()));
    }
    // The comments on the old goal move to the new one.
    let old_goal = OBJECTIVE_KEYS.iter().find_map(|key| written(experiment, key));
    let comments = old_goal
        .and_then(|key| experiment.get_key_value(&key))
        .map(|(key, item)| (key.leaf_decor().clone(), item.as_value().map(|value| value.decor().clone())));
    for key in
        OBJECTIVE_KEYS.iter().chain(&["range", "require"]).filter(|key| wanted.iter().all(|(kept, _)| kept != *key))
    {
        written(experiment, key).into_iter().for_each(|key| drop(experiment.remove(&key)));
    }
    let first = wanted[0].0;
    wanted.into_iter().for_each(|(key, value)| set(experiment, key, value));
    if let (Some((above, beside)), Some((mut key, item))) =
        (comments, written(experiment, first).and_then(|key| experiment.get_key_value_mut(&key)))
    {
        *key.leaf_decor_mut() = above;
        item.as_value_mut().into_iter().zip(beside).for_each(|(value, beside)| *value.decor_mut() = beside);
    }
}

fn grant(owner: &mut dyn TableLike, member: &str, on: bool) {
    match written(owner, member).and_then(|key| owner.get_mut(&key)).filter(|item| item.is_table_like()) {
        Some(item) => {
            if let Some(entry) = item.as_table_like_mut() {
                written(entry, "off").into_iter().for_each(|key| drop(entry.remove(&key)));
                if !on {
                    set(entry, "off", true);
                }
            }
            item.as_inline_table_mut().into_iter().for_each(InlineTable::fmt);
        }
        None => set(owner, member, on),
    }
}

/// A key as the file spells it.
fn written(table: &dyn TableLike, key: &str) -> Option<String> {
    let names = || table.iter().map(|(name, _)| name);
    names()
        .find(|name| *name == key)
        .or_else(|| names().find(|name| same_key(name, &key.to_lowercase().replace('-', "_"))))
        .map(str::to_owned)
}

/// The table at `path`, which is made if it is missing.
fn table<'a>(document: &'a mut DocumentMut, path: [&str; 2]) -> Result<&'a mut dyn TableLike> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in path {
        let mut empty = Table::new();
        empty.set_implicit(true);
        let key = written(table, name).unwrap_or_else(|| name.to_owned());
        table = table
            .entry(&key)
            .or_insert(Item::Table(empty))
            .as_table_like_mut()
            .ok_or_else(|| Problem::new(format!("`{name}` in {MANIFEST} is not a table")))?;
    }
    Ok(table)
}

/// Sets a value, and keeps any comment beside the old one.
fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match written(table, key).and_then(|key| table.get_mut(&key)) {
        Some(old) => {
            old.as_value().into_iter().for_each(|old| *value.decor_mut() = old.decor().clone());
            *old = Item::Value(value);
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

fn one_per_line(entries: impl Iterator<Item = InlineTable>) -> Array {
    let mut list = Array::new();
    entries.for_each(|entry| list.push_formatted(Value::from(entry).decorated("\n    ", "")));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    list
}
