//! Compiled Rhai whose functions are called again and again.

use std::cell::RefCell;

use rhai::{AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, FuncArgs, Module, Position, Scope, Shared};
use smallvec::SmallVec;

use crate::sandbox::RhaiResult;

/// The levels of Rhai's call stack that [`Program::call`] takes for itself.
pub(super) const ENTRY_LEVELS: usize = 2;

/// `Engine::call_fn` looks up every field and function afresh on each call. This remembers what was found, so it must
/// always be run by the same engine.
pub(super) struct Program {
    pub ast: AST,
    /// For an imported file: its functions, with what that file imports.
    module: Option<Shared<Module>>,
    /// One for each call that has been running inside another.
    caches: RefCell<Vec<Caches>>,
}

impl From<AST> for Program {
    fn from(ast: AST) -> Self {
        Self { ast, module: None, caches: RefCell::default() }
    }
}

impl Program {
    pub fn create_imported(ast: AST, module: Shared<Module>) -> Self {
        Self { module: Some(module), ..ast.into() }
    }

    pub fn has_function(&self, name: &str, params: usize) -> bool {
        self.ast.shared_lib().get_script_fn(name, params).is_some()
    }

    pub fn call(&self, engine: &Engine, scope: &mut Scope, function: &str, args: impl FuncArgs) -> RhaiResult {
        let mut values = SmallVec::<Dynamic, 4>::new();
        args.parse(&mut values);
        if !self.has_function(function, values.len()) {
            return Err(EvalAltResult::ErrorFunctionNotFound(function.into(), Position::NONE).into());
        }
        let mut global = engine.new_global_runtime_state();
        global.lib.push(self.ast.shared_lib().clone());
        global.lib.extend(self.module.clone());
        let mut caches = self.caches.borrow_mut().pop().unwrap_or_default();
        let mut args = SmallVec::<_, 4>::from_iter(&mut values);
        let result = EvalContext::new(engine, &mut global, &mut caches, scope, None)
            .call_fn_raw(function, false, false, &mut args);
        self.caches.borrow_mut().push(caches);
        result.or_else(|error| match *error {
            EvalAltResult::Exit(value, _) => Ok(value),
            _ => Err(error),
        })
    }
}
