//! The one place where a Rhai engine is made, closed off from disk, clock and terminal.

use rhai::module_resolvers::DummyModuleResolver;
use rhai::packages::{Package, StandardPackage};
use rhai::{Dynamic, Engine, EvalAltResult, ParseError, Position, Token};

use crate::{Location, Problem};

pub(crate) type RhaiResult<T = Dynamic> = Result<T, Box<EvalAltResult>>;

pub(crate) const ADD_SEMICOLON: &str = "add `;` at the end of this line";

/// An engine that can parse, with every limit set (Rhai's defaults differ between debug and release).
pub(crate) fn parser() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_module_resolver(DummyModuleResolver)
        .set_max_call_levels(32)
        .set_max_expr_depths(96, 96)
        .set_max_variables(512)
        .set_max_functions(2048)
        .set_max_modules(256)
        .set_max_string_size(1 << 20)
        .set_max_array_size(100_000)
        .set_max_map_size(100_000)
        .set_fail_on_invalid_map_property(true)
        .disable_symbol("eval");
    // Rhai reserves `spawn` for threads that it does not have. Games need the word.
    #[expect(deprecated, reason = "Rhai marks its volatile API this way")]
    engine.on_parse_token(|token, _, _| match token {
        Token::Reserved(word) if word.as_str() == "spawn" => Token::Identifier(word),
        token => token,
    });
    engine
}

/// A [`parser`] that can also run code. Its maths gives the same bits on every platform.
pub(crate) fn engine() -> Engine {
    thread_local!(static STANDARD: StandardPackage = StandardPackage::new());
    let mut engine = parser();
    engine.register_global_module(STANDARD.with(Package::as_shared_module));
    engine.register_fn("sleep", |_: f64| refuse_sleep()).register_fn("sleep", |_: i64| refuse_sleep());
    for (name, function) in [
        ("sin", libm::sin as fn(f64) -> f64),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("atan", libm::atan),
        ("tanh", libm::tanh),
        ("exp", libm::exp),
        ("ln", libm::log),
        ("log", libm::log10),
        ("sqrt", libm::sqrt),
    ] {
        engine.register_fn(name, function).register_fn(name, move |x: i64| function(x as f64));
    }
    engine.register_fn("atan", libm::atan2).register_fn("hypot", libm::hypot);
    engine
}

fn refuse_sleep() -> RhaiResult<()> {
    Err(Problem::new("a script cannot sleep").help("use `game.after(seconds, \"function\")` to act later").into())
}

/// A whole number or a decimal one: designers write both.
pub(crate) fn number(value: &Dynamic) -> Option<f64> {
    value.as_float().ok().or_else(|| value.as_int().ok().map(|whole| whole as f64))
}

pub(crate) fn locate(file: &str, text: &str, position: Position) -> Location {
    Location::at_line(file, text, position.line().unwrap_or(1), position.position().unwrap_or(1))
}

pub(crate) fn syntax_problem(file: &str, text: &str, error: &ParseError) -> Problem {
    let problem = Problem::new(error.0.to_string());
    let at = locate(file, text, error.1);
    // Rhai notices a missing `;` at the next word, which is usually on a later line than the slip.
    let starts_line = at.excerpt.chars().take(at.column - 1).all(char::is_whitespace);
    let lacks_semicolon = matches!(&*error.0, rhai::ParseErrorType::MissingToken(token, _) if token == ";");
    if lacks_semicolon && !starts_line && at.column > at.excerpt.chars().count() {
        return problem.help(ADD_SEMICOLON).at(at);
    } else if lacks_semicolon && starts_line {
        let earlier = text.lines().enumerate().take(at.line - 1);
        let code = earlier.filter(|(_, line)| !line.trim().is_empty() && !line.trim().starts_with("//"));
        if let Some((index, line)) = code.last() {
            let end = Location::at_line(file, text, index + 1, line.chars().count() + 1);
            return problem.help(ADD_SEMICOLON).at(end);
        }
    }
    let starts_map = |(_, rest): (&str, &str)| {
        rest.trim_start().split_once(':').is_some_and(|(key, _)| rhai::is_valid_identifier(key))
    };
    let lines: String = text.lines().take(at.line).skip(at.line.saturating_sub(2)).collect();
    match lines.rsplit_once(" {").is_some_and(starts_map) {
        true => problem.help("a map starts with `#{`").at(at),
        false => problem.at(at),
    }
}

/// A problem raised inside a native function ends the script: `try` cannot catch it.
impl From<Problem> for Box<EvalAltResult> {
    fn from(problem: Problem) -> Self {
        EvalAltResult::ErrorTerminated(Dynamic::from(problem), Position::NONE).into()
    }
}

/// A problem as a plain Rhai error, which keeps the position of the call.
pub(crate) fn raise<T>(result: crate::Result<T>) -> RhaiResult<T> {
    result.map_err(|problem| EvalAltResult::ErrorRuntime(Dynamic::from(problem), Position::NONE).into())
}
