//! An attachment as the text of a manifest. What is doubtful or left out is there as comments, ready to use.

use heck::ToSnakeCase;

use super::Attachment;
use crate::external::discovery::{FoundHook, FoundNumber, StageStatus};
use crate::external::{MenuStep, Program, Setup};
use crate::mechanic::{KindPath, Name, Scope};

const PLAYER_NAME: &str = "auto";
const BUDGET: u32 = 4000;
const SLOW_GAME_BUDGET: u32 = 2000;

/// A string in TOML, on one line.
fn quote(text: &str) -> String {
    if text.contains('"') && !text.contains(|c: char| c == '\'' || c.is_control()) {
        return format!("'{text}'");
    }
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn comment_unless(is_enabled: bool, line: String) -> String {
    if is_enabled { line } else { format!("# {line}") }
}

/// `text` with its line number `line` made a comment, if that line is an optional field. `reason` is added to it.
pub(super) fn disable_line(text: &str, line: usize, reason: &str) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let table = lines.get(..line)?.iter().rfind(|line| line.starts_with('['))?;
    let is_optional =
        (table.starts_with("[scope.") || table == "[sim.fields]") && !lines[line - 1].starts_with(['[', '#']);
    lines[line - 1] = format!("# {} # Left out: {}.", lines[line - 1], reason.replace(char::is_control, " "));
    is_optional.then(|| lines.join("\n") + "\n")
}

impl Attachment {
    pub fn format_manifest(&self) -> String {
        let mut tables = vec![self.format_header(), self.format_sim(), self.format_kinds(), self.format_fields()];
        tables.extend(self.format_scopes());
        tables.push(vec!["[mechanics]".into(), "constants = [0.5, 0.8, 1.25, 2, -1]".into()]);
        tables.extend(self.found.hooks.iter().map(|hook| self.format_hook(hook)));
        tables.push(self.format_player());
        tables.extend(
            [self.found.seeks_easier, !self.found.seeks_easier].map(|is_easier| self.format_experiment(is_easier)),
        );
        tables.iter().map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
    }

    fn quote_code(&self, code: &str) -> String {
        // `$Player` is short for `game.get_node("Player")`.
        let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_/".contains(&byte));
        let mut parts = code.split("game.get_node(\"");
        let first = parts.next().unwrap_or_default().to_owned();
        quote(&parts.fold(first, |code, part| match part.split_once("\")") {
            Some((name, rest)) if is_plain(name) && self.found.program == Program::Godot => {
                format!("{code}${name}{rest}")
            }
            _ => format!("{code}game.get_node(\"{part}"),
        }))
    }

    fn format_header(&self) -> Vec<String> {
        let mut lines = vec![];
        for report in self.found.stages.iter().filter(|report| report.status != StageStatus::Found) {
            let summary = report.summary.replace(char::is_control, " ");
            lines.push(format!("# {} ({}): {summary}.", report.stage.get_label(), report.status.get_label()));
            lines.extend(report.next_step.map(|step| format!("#   Next: {step}.")));
        }
        lines.push("format = 1".into());
        lines
    }

    fn format_sim(&self) -> Vec<String> {
        let setup = &self.found.setup;
        let engine = if self.found.program == Program::Love { "love" } else { "godot" };
        let mut lines = vec!["[sim]".into(), format!("engine = {}", quote(engine))];
        if setup.tick_rate != Setup::new(&self.found.program).tick_rate {
            lines.push(format!("tick_rate = {}", setup.tick_rate));
        }
        let format_code =
            |key, code: &Option<String>| code.as_ref().map(|code| format!("{key} = {}", self.quote_code(code)));
        lines.extend(format_code("scene", &setup.scene).into_iter().chain(format_code("start", &setup.start)));
        let format_step = |step: &MenuStep| match step {
            MenuStep::Key(key) => format!("{{ key = {} }}", quote(key)),
            MenuStep::Click([x, y]) => format!("{{ click = [{x}, {y}] }}"),
            MenuStep::Run(code) => format!("{{ run = {} }}", self.quote_code(code)),
            MenuStep::Wait(seconds) => format!("{{ wait = {} }}", (seconds * 100.0).round() / 100.0),
        };
        if !setup.menu.is_empty() {
            lines.push(format!("menu = [{}]", setup.menu.iter().map(format_step).collect::<Vec<_>>().join(", ")));
        }
        lines.extend(format_code("won", &setup.won));
        lines.push(
            format_code("lost", &setup.lost)
                .unwrap_or_else(|| "# lost = \"\" # True once the game is lost, which ends a playout.".into()),
        );
        lines.extend(setup.reset_field.map(|index| format!("lost_on_reset = {}", quote(&setup.fields[index].name))));
        lines.extend(setup.avatar.as_ref().map(|avatar| format!("avatar = {}", quote(avatar))));
        let default_keys = Setup::new(&self.found.program).keys;
        let keys = setup.keys.iter().filter(|(name, key)| default_keys.get(*name) != Some(key));
        let keys: Vec<String> = keys.map(|(name, key)| format!("{name} = {}", quote(key))).collect();
        if !keys.is_empty() {
            lines.push(format!("keys = {{ {} }}", keys.join(", ")));
        }
        if !setup.known_errors.is_empty() {
            lines.push("# The unchanged game raises these too, so they are no mechanic's fault.".into());
            lines.push(format!(
                "known_errors = [\n{}]",
                setup.known_errors.iter().map(|error| format!("    {},\n", quote(error))).collect::<String>()
            ));
        }
        lines
    }

    fn list_numbers<'a>(&'a self, kind: Option<&'a Name>) -> impl Iterator<Item = &'a FoundNumber> + Clone {
        self.found.numbers.iter().filter(move |number| number.kind.as_ref() == kind)
    }

    fn format_kinds(&self) -> Vec<String> {
        let format_kind = |kind: &KindPath| {
            let path = (!kind.path.is_empty()).then(|| kind.path.clone());
            let entries = [
                (if kind.many { "all" } else { "one" }, &path),
                ("where", &kind.filter),
                ("x", &kind.x),
                ("y", &kind.y),
                ("angle", &kind.angle),
            ];
            let mut entries: Vec<String> = entries
                .into_iter()
                .filter_map(|(key, code)| Some(format!("{key} = {}", self.quote_code(code.as_ref()?))))
                .collect();
            // Loading the project watches random play, in which the kind may not appear.
            if path.is_some() {
                entries.push(format!(
                    "numbers = [{}]",
                    self.list_numbers(Some(&kind.name))
                        .filter(|number| !number.is_vector)
                        .map(|number| quote(&number.name))
                        .collect::<Vec<_>>()
                        .join(", ")
                ));
            }
            format!("{} = {{ {} }}", kind.name, entries.join(", "))
        };
        ["[sim.kinds]".into()].into_iter().chain(self.found.setup.kinds.iter().map(format_kind)).collect()
    }

    fn format_fields(&self) -> Vec<String> {
        let (found, mut lines) = (&self.found, vec!["[sim.fields]".to_owned()]);
        let reset_name = found.setup.reset_field.map(|index| &found.setup.fields[index].name);
        for (index, goal) in found.goals.iter().enumerate() {
            let name = goal.goal.get_metric();
            let is_used = index == found.goal_index || reset_name == Some(name);
            // A goal that is not in use may be in the scope, under the same name.
            let is_number = self.list_numbers(None).any(|number| number.name == *name);
            let line = goal
                .path
                .as_ref()
                .filter(|_| is_used || !is_number)
                .map(|path| format!("{name} = {}", self.quote_code(path)));
            lines.extend(line.map(|line| comment_unless(is_used, line)));
        }
        for number in
            self.list_numbers(None).filter(|number| number.name != *found.goals[found.goal_index].goal.get_metric())
        {
            lines.extend(
                number.path.as_ref().map(|path| {
                    comment_unless(number.is_enabled, format!("{} = {}", number.name, self.quote_code(path)))
                }),
            );
        }
        lines
    }

    fn format_scopes(&self) -> Vec<Vec<String>> {
        let owners = [None].into_iter().chain(self.found.setup.kinds.iter().map(|kind| Some(&kind.name)));
        let format_scope = |kind: Option<&Name>| {
            let is_used = self.list_numbers(kind).any(|number| number.is_enabled);
            let mut lines = vec![comment_unless(is_used, format!("[scope.{}]", kind.map_or("game", |kind| kind)))];
            // Without a hook that brings one of its members, only a loop reaches them.
            let has_hook = self.found.hooks.iter().any(|hook| hook.is_enabled && hook.subject.as_ref() == kind);
            if kind.is_some_and(|kind| self.found.loopable_kinds.contains(kind)) && !has_hook {
                lines.push(comment_unless(is_used, "each = true".into()));
            }
            for number in self.list_numbers(kind) {
                let [low, high] = number.clamp;
                let noun = number.get_noun();
                let called = if noun == Scope::words(&number.name) {
                    String::new()
                } else {
                    format!(", called = {}", quote(&noun))
                };
                lines.push(comment_unless(
                    number.is_enabled,
                    format!("{} = {{ clamp = [{low}, {high}]{called} }}", number.name),
                ));
            }
            lines
        };
        owners.filter(|kind| self.list_numbers(*kind).next().is_some()).map(format_scope).collect()
    }

    fn format_hook(&self, hook: &FoundHook) -> Vec<String> {
        let site = &hook.site;
        let mut lines = vec![format!("[hooks.{}]", site.name)];
        let sites = [("after", &site.after), ("signal", &site.signal), ("rises", &site.rises), ("falls", &site.falls)];
        lines.extend(
            sites.into_iter().filter_map(|(key, code)| Some(format!("{key} = {}", self.quote_code(code.as_ref()?)))),
        );
        lines.extend(site.appears.as_ref().map(|kind| format!("appears = {}", quote(kind))));
        lines
            .extend(site.every_ticks.map(|ticks| format!("every = {}", f64::from(ticks) / self.found.setup.tick_rate)));
        if let Some(kind) = &hook.subject {
            let name =
                Some(kind.to_snake_case()).filter(|name| Scope::is_free_name(name)).unwrap_or_else(|| "entity".into());
            lines.push(format!("args = [\"{name}: {kind}\"]"));
            lines.extend(
                site.values
                    .first()
                    .filter(|_| site.after.is_some())
                    .map(|value| format!("values = [{}]", quote(value))),
            );
        }
        lines.push(format!("when = {}", quote(&hook.when)));
        lines.into_iter().map(|line| comment_unless(hook.is_enabled, line)).collect()
    }

    fn format_player(&self) -> Vec<String> {
        let goal = &self.found.goals[self.found.goal_index].goal;
        vec![
            format!("# What it learned is in {}.", goal.get_file_path()),
            format!("[players.{PLAYER_NAME}]"),
            "auto = true".into(),
            format!("{} = {}", goal.get_verb(), quote(goal.get_metric())),
        ]
    }

    fn format_experiment(&self, is_easier: bool) -> Vec<String> {
        let goal = &self.found.goals[self.found.goal_index].goal;
        let (name, verb) = (
            if is_easier { "easier" } else { "harder" },
            if is_easier == (goal.get_sign() > 0.0) { "maximise" } else { "minimise" },
        );
        vec![
            format!("[experiments.{name}]"),
            format!("about = \"What would make the game {name}?\""),
            format!("players = [\"{PLAYER_NAME}\"]"),
            format!("seconds = {}", self.found.playout_secs),
            format!("{verb} = {}", quote(goal.get_metric())),
            format!("budget = {}", if self.found.is_slow() { SLOW_GAME_BUDGET } else { BUDGET }),
        ]
    }
}
