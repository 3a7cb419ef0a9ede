//! The files that a game's script imports, each with its own constants and functions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rhai::{AST, Dynamic, Expr, ImmutableString, Stmt};

use super::program::Program;

/// Separates a file from a function in the name of a callback, as in `clock.rhai::tick`.
const SEPARATOR: &str = "::";

/// By file.
#[derive(Default)]
pub(super) struct Modules {
    programs: RefCell<BTreeMap<String, Rc<Program>>>,
    constants: RefCell<BTreeMap<String, BTreeMap<ImmutableString, Dynamic>>>,
    /// The file that each alias stands for.
    aliases: RefCell<BTreeMap<String, BTreeMap<String, String>>>,
}

pub(super) fn get_file_name(import_path: &str) -> String {
    format!("{}.rhai", import_path.trim_end_matches(".rhai"))
}

/// Each is the path of an `import` at the top level of `ast`, its alias and its position.
pub(super) fn list_imports(ast: &AST) -> impl Iterator<Item = (&str, &str, rhai::Position)> {
    ast.statements().iter().filter_map(|statement| match statement {
        Stmt::Import(import, position) if let Expr::StringConstant(path, _) = &import.0 => {
            Some((path.as_str(), import.1.as_str(), *position))
        }
        _ => None,
    })
}

impl Modules {
    pub fn add_aliases(&self, file: &str, ast: &AST) {
        let aliases = list_imports(ast).map(|(path, alias, _)| (alias.to_owned(), get_file_name(path)));
        self.aliases.borrow_mut().insert(file.into(), aliases.collect());
    }

    pub fn add_constants(&self, file: &str, scope: &rhai::Scope) {
        let constants =
            scope.iter().filter(|(_, is_constant, _)| *is_constant).map(|(name, _, value)| (name.into(), value));
        self.constants.borrow_mut().insert(file.into(), constants.collect());
    }

    pub fn add_program(&self, file: &str, program: Program) {
        self.programs.borrow_mut().insert(file.into(), program.into());
    }

    pub fn find_constant(&self, file: &str, name: &str) -> Option<Dynamic> {
        self.constants.borrow().get(file)?.get(name).cloned()
    }

    /// `name` as `caller` means it: one of its own functions if it is a module, or `alias::function`. `None` if that is
    /// no module's function.
    pub fn qualify_function(&self, caller: &str, name: &str) -> Option<String> {
        let (file, function) = match name.split_once(SEPARATOR) {
            Some((alias, function)) => (self.aliases.borrow().get(caller)?.get(alias)?.clone(), function),
            None => (caller.to_owned(), name),
        };
        let is_defined = self.programs.borrow().get(&file)?.ast.iter_fn_def().any(|found| found.name == function);
        is_defined.then(|| format!("{file}{SEPARATOR}{function}"))
    }

    /// The program and the function that a qualified `name` stands for.
    #[inline]
    pub fn find_function<'a>(&self, name: &'a str) -> Option<(Rc<Program>, &'a str)> {
        let programs = self.programs.borrow();
        let (file, function) = (!programs.is_empty()).then_some(name)?.rsplit_once(SEPARATOR)?;
        Some((programs.get(file)?.clone(), function))
    }
}
