//! Rhai's errors in the designer's terms.

use rhai::{AST, EvalAltResult, Position, ScriptFuncPayload};

use super::api::function_usages;
use super::host::Host;
use super::state::Actor;
use crate::{Problem, sandbox};

impl Host {
    /// Places a problem in a script file. Code with no file is a mechanic's.
    pub fn locate(&self, problem: Problem, file: Option<&str>, position: Position) -> Problem {
        match file.and_then(|file| Some((file, self.source.files.get(file).ok()?))) {
            Some((file, text)) if !position.is_none() => problem.at(sandbox::locate(file, text, position)),
            _ => problem,
        }
    }

    /// Explains an error from a call of `function` in `ast`.
    #[cold]
    pub fn explain(&self, mut error: EvalAltResult, ast: &AST, function: &str) -> Problem {
        let mut file = ast.source().map(str::to_owned);
        while let EvalAltResult::ErrorInFunctionCall(..) | EvalAltResult::ErrorInModule(..) = error {
            error = match error {
                EvalAltResult::ErrorInFunctionCall(_, source, inner, _) => {
                    file = Some(source).filter(|source| !source.is_empty()).or(file);
                    *inner
                }
                EvalAltResult::ErrorInModule(_, inner, _) => *inner,
                other => other,
            };
        }
        let definition = ast.iter_fn_def().find(|found| found.name == function).map(|found| {
            let ScriptFuncPayload::Statements(body) = &found.body;
            body.position()
        });
        let position = Some(error.take_position())
            .filter(|position| !position.is_none())
            .or(definition)
            .unwrap_or(Position::START);
        self.locate(self.reword(error, function), file.as_deref(), position)
    }

    fn reword(&self, error: EvalAltResult, function: &str) -> Problem {
        let culprit = if function.is_empty() { "the script".to_owned() } else { format!("`{function}`") };
        match error {
            EvalAltResult::ErrorTerminated(token, _) => token.try_cast().unwrap_or_else(|| match self.actor.get() {
                Actor::Mechanic => Problem::new("the mechanic does too much work").help("use fewer or shorter loops"),
                _ => Problem::new(format!("{culprit} does too much work in one tick"))
                    .help("look for a loop that never ends"),
            }),
            EvalAltResult::ErrorRuntime(thrown, _) if thrown.is::<Problem>() => thrown.cast(),
            EvalAltResult::ErrorStackOverflow(_) => Problem::new(format!("{culprit} leads to calls more than 32 deep"))
                .help("look for a function that calls itself"),
            EvalAltResult::ErrorFunctionNotFound(signature, _) => self.unknown_function(&signature),
            EvalAltResult::ErrorVariableNotFound(name, _)
                if self.state.borrow().wiring.field_names.iter().any(|field| **field == *name) =>
            {
                Problem::new(format!("there is no variable called `{name}`"))
                    .help(format!("did you mean `game.{name}`?"))
            }
            EvalAltResult::ErrorVariableNotFound(name, _) => Problem::new(format!(
                "there is no variable called `{name}`"
            ))
            .help("check the spelling; a function sees only its own arguments and locals, and top-level `const`s"),
            EvalAltResult::ErrorMismatchDataType(wanted, found, _) if wanted == "i64" && found == "f64" => {
                Problem::new("a whole number is needed here").help("fields hold decimals: add `.to_int()`")
            }
            EvalAltResult::ErrorDotExpr(message, _) if message.contains("'()'") => {
                Problem::new("there is nothing here to have a field")
                    .help("`game.nearest` gives `()` when it finds nothing: check with `!= ()`")
            }
            other => Problem::new(plain_types(&other.to_string())),
        }
    }

    fn unknown_function(&self, signature: &str) -> Problem {
        let (name, args) = signature.split_once(" (").unwrap_or((signature, ")"));
        let args = plain_types(args.strip_suffix(')').unwrap_or(args));
        let is_puzzle = args.starts_with("board") || args.starts_with("puzzle");
        let function_usages =
            || -> Vec<_> { if is_puzzle { super::PUZZLE_USAGES.into() } else { function_usages().collect() } };
        let usages: Vec<String> = function_usages()
            .into_iter()
            .filter(|(known, _)| *known == name)
            .map(|(_, usage)| format!("`{usage}`"))
            .collect();
        let wrong = Problem::new(format!("`{name}` cannot be used with ({args})"));
        if !usages.is_empty() {
            wrong.help(format!("write {}", usages.join(" or ")))
        } else if let Some((_, count)) = self.functions().find(|(known, _)| *known == name) {
            wrong.help(format!("it takes {count} values, and is called as `{name}(...)`, with no dot before it"))
        } else if !rhai::is_valid_identifier(name) {
            wrong
        } else {
            let known =
                function_usages().into_iter().map(|(name, _)| name).chain(self.functions().map(|(name, _)| name));
            Problem::new(format!("there is no function `{name}` that takes ({args})")).suggest(name, known)
        }
    }
}

fn plain_types(text: &str) -> String {
    text.replace("&str | ImmutableString | String", "text").replace("f64", "number").replace("i64", "number")
}
