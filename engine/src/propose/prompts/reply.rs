//! Finds the code in a model's reply, and mends the slips that models make.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::{Barrier, ICONS, Note, Refusal};
use crate::Problem;
use crate::mechanic::{Mechanic, Name, ONCE, Scope};
use crate::sandbox::ADD_SEMICOLON;

pub(super) const MAX_NAME_CHARS: usize = 32;
const MAX_DESCRIPTION_CHARS: usize = 300;
const MAX_REPLY_BYTES: usize = 16 * 1024;
const FILE: &str = "reply";

/// Habits from other languages, and what each should be.
const SLIPS: [(&str, &str); 17] = [
    (r"[“”]", "\""),
    (r"'([\w# ]+)'", "\"$1\""),
    (r"(?m)^\s*(?:pub |export )?(?:function|func|fn) ", "fn "),
    (r"\)\s*->\s*[\w()]+\s*\{", ") {"),
    (r"\b(?:let mut|var|const) ", "let "),
    (r"\blet (\w+)\s*:\s*\w+", "let $1"),
    (r"\b(\d+(?:\.\d+)?)_?(?:f32|f64|f)\b", "$1"),
    (r"\b(?:Math|math|Mathf)(?:\.|::)", ""),
    (r"\b(?:new )?(?:Vector2|Vec2|vec2|Vector|vector)(?:::new|\.new)?\(", "vec("),
    (r"([=!]=)=", "$1"),
    (r"(\w)\+\+", "$1 += 1"),
    (r"(\w)--", "$1 -= 1"),
    (r"\bcolour\b", "color"),
    (r#"(spawn\("\w+",\s*)\{"#, "$1#{"),
    (r"\bfor \((?:let )?(\w+) (?:of|in) (.+)\) \{", "for $1 in $2 {"),
    (r"\sand\s", " && "),
    (r"\sor\s", " || "),
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}

static MENDS: LazyLock<[(Regex, &str); SLIPS.len()]> =
    LazyLock::new(|| SLIPS.map(|(slip, mend)| (pattern(slip), mend)));
static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:fn|func|function) (\w+)\s*\(([^)]*)\)"));
static BARE_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(^|[^.\w"])([A-Za-z]\w*)\b(:?)"#));
static MAP: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\{([^{}]*)\}"));
static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|,)\s*(\w+)\s*:"));

fn one_line(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").chars().take(most).collect()
}

/// What the comments at the top of a file say, up to the first blank row.
pub(super) fn note(code: &str) -> Note {
    let (mut note, mut description) = (Note::default(), String::new());
    let rows = code.trim_start().lines().map(str::trim);
    for row in rows.map_while(|row| row.strip_prefix("//")).map(|row| row.trim_start_matches('/').trim()) {
        match row.split_once(':').map(|(label, text)| (label.to_lowercase(), text.trim())) {
            Some((label, name)) if label == "name" => {
                note.name = Some(one_line(name, MAX_NAME_CHARS)).filter(|name| !name.is_empty())
            }
            Some((label, icon)) if label == "icon" => {
                note.icon = crate::problem::closest(icon, ICONS.into_iter()).map(str::to_owned)
            }
            Some((label, text)) if label == "description" => description += &format!(" {text}"),
            _ => description += &format!(" {row}"),
        }
    }
    Note { description: one_line(&description, MAX_DESCRIPTION_CHARS), ..note }
}

/// The code, if there is any, and the words around it.
fn split(reply: &str) -> (Option<String>, String) {
    let reply = reply.rsplit("</think>").next().unwrap_or(reply).replace("\r\n", "\n");
    let pieces: Vec<&str> = reply.split("```").collect();
    // The rest of an opening fence's row names a language.
    let blocks = pieces.iter().skip(1).step_by(2).map(|block| match block.split_once('\n') {
        Some((tag, code)) if tag.trim().chars().all(char::is_alphanumeric) => code,
        _ => block.trim_start_matches("rhai"),
    });
    // Two programs for one hook are then refused, where taking either would be a guess.
    let programs = indexmap::IndexSet::<&str>::from_iter(blocks.clone().filter(|block| SIGNATURE.is_match(block)));
    let programs = Vec::from_iter(programs).join("\n");
    let block = Some(&*programs).filter(|code| !code.is_empty()).or(blocks.clone().next());
    let prose = pieces.iter().step_by(2).find(|prose| !prose.trim().is_empty()).copied().unwrap_or_default();
    if let Ok(serde_json::Value::Object(object)) = serde_json::from_str(block.unwrap_or(&reply)) {
        let text = |key: &str| object.get(key).and_then(|text| text.as_str()).map(str::to_owned);
        return (text("code"), text("description").unwrap_or_default());
    }
    let unfenced = || {
        let is_bare_code = reply.trim_end().ends_with(';');
        let span = SIGNATURE.find(&reply).map(|found| found.start()).or(is_bare_code.then_some(0))?
            ..reply.rfind(['}', ';'])? + 1;
        let start = if reply.trim_start().starts_with("//") { 0 } else { span.start };
        Some((reply.get(start..span.end)?, &reply[..start]))
    };
    match block.map(|code| (code, prose)).or_else(unfenced) {
        Some((code, prose)) => (Some(code.to_owned()), prose.to_owned()),
        None if reply.trim_start_matches(['/', ' ', '\n']).to_lowercase().starts_with("nothing happens") => {
            (Some(String::new()), "Nothing happens.".into())
        }
        None => (None, reply),
    }
}

pub(super) fn read(reply: &str, scope: &Scope, hooks: &[Name]) -> Result<(Note, Mechanic), Refusal> {
    let unusable = |message: &str, help| Refusal {
        barrier: Barrier::Reply,
        problem: Problem::new(message).help(help),
        code: one_line(reply, MAX_DESCRIPTION_CHARS),
    };
    if reply.rsplit("</think>").next().unwrap_or(reply).len() > MAX_REPLY_BYTES {
        return Err(unusable("the reply is far too long", "write a few lines"));
    }
    let (Some(code), prose) = split(reply) else {
        return Err(unusable("the reply has no code block", "put Rhai between ``` fences"));
    };
    let mut note = note(&code);
    if note.description.is_empty() {
        note.description = one_line(prose.trim().trim_end_matches(':'), MAX_DESCRIPTION_CHARS);
    }
    let mechanic = Mechanic::read(FILE, &code, scope).or_else(|_| read_mended(&code, scope, hooks));
    let mechanic =
        mechanic.and_then(|mechanic| match mechanic.handlers.iter().find(|own| !hooks.contains(&own.hook)) {
            Some(stray) => Err(Problem::unknown("hook in this experiment", &stray.hook, hooks)),
            None => Ok(mechanic),
        });
    mechanic.map(|mechanic| (note, mechanic)).map_err(|problem| Refusal { barrier: Barrier::Check, problem, code })
}

/// Whatever comes of the repairs still has to pass the reader and the checker.
fn read_mended(code: &str, scope: &Scope, hooks: &[Name]) -> crate::Result<Mechanic> {
    let code = Vec::from_iter(code.lines().map(|row| row.split("//").next().unwrap_or_default().trim_end())).join("\n");
    let mut code = MENDS.iter().fold(code, |code, (slip, mend)| slip.replace_all(&code, *mend).into_owned());
    let home = hooks.iter().find(|hook| &***hook == ONCE || hooks.len() == 1);
    if let Some(hook) = home.filter(|_| !SIGNATURE.is_match(&code)) {
        code = format!("fn {hook}() {{\n{code}\n}}");
    }
    let code = SIGNATURE.replace_all(&code, |found: &Captures| signature(&found[1], &found[2], scope));
    let code = MAP.replace_all(&code, |found: &Captures| without_repeats(&found[1]));
    let is_local = |name: &str| {
        SIGNATURE.captures_iter(&code).any(|found| found[2].split(", ").any(|param| param == name))
            || ["let", "for"].iter().any(|word| code.contains(&format!("{word} {name} ")))
    };
    let code = BARE_NAME.replace_all(&code, |found: &Captures| match found[2].to_lowercase() {
        name if found[3].is_empty() && scope.reaches(&name) && !is_local(&found[2]) => {
            format!("{}game.{name}", &found[1])
        }
        _ => found[0].to_owned(),
    });
    let mut rows: Vec<String> = code.lines().map(str::to_owned).collect();
    loop {
        let read = Mechanic::read(FILE, &rows.join("\n"), scope);
        let lacking = read.as_ref().err().filter(|problem| problem.help.as_deref() == Some(ADD_SEMICOLON));
        match lacking.and_then(|problem| rows.get_mut(problem.location.as_ref()?.line - 1)) {
            Some(row) if !row.ends_with(';') => row.push(';'),
            _ => return read,
        }
    }
}

/// With no types and no `game`. If arguments are left out or muddled, the hook's own are put in.
fn signature(name: &str, written: &str, scope: &Scope) -> String {
    let names = written.split(',').map(|param| param.split(':').next().unwrap_or_default().trim());
    let mut names: Vec<&str> = names.filter(|name| !["", "game"].contains(name)).collect();
    if let Some(hook) = scope.hooks.get(name) {
        let own = Vec::from_iter(hook.params.iter().map(|(name, _)| &**name));
        names = if names.iter().all(|name| own.contains(name)) { own } else { names };
    }
    format!("fn {name}({})", names.join(", "))
}

/// A map in which the first value of each key stands.
fn without_repeats(entries: &str) -> String {
    let keys: Vec<_> =
        KEY.captures_iter(entries).filter_map(|found| Some((found.get(0)?, found.get(1)?.as_str()))).collect();
    let ends = keys.iter().skip(1).map(|(start, _)| start.start()).chain([entries.len()]);
    let mut seen = std::collections::HashSet::new();
    let kept = keys.iter().zip(ends).filter(|((_, key), _)| seen.insert(*key));
    let before = &entries[..keys.first().map_or(entries.len(), |(start, _)| start.start())];
    format!("#{{{before}{}}}", String::from_iter(kept.map(|((start, _), end)| &entries[start.start()..end])))
}
