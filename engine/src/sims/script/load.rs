//! Compiles a game's scripts. They can import one another, and nothing else.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rhai::{AST, ASTNode, Engine, Expr, Module, ModuleResolver, Position, Shared};

use super::host::Host;
use super::modules::{get_file_name, list_imports};
use super::program::{ENTRY_LEVELS, Program};
use crate::sandbox::{self, RhaiResult};
use crate::sims::MAX_PRINTED_LINES;
use crate::{Problem, Result};

const GLOBAL_PREFIX: &str = "global::";

/// An engine with the whole script API, and the game's script loaded into `host`.
pub(super) fn engine(host: &Rc<Host>) -> Result<Engine> {
    let mut engine = sandbox::engine();
    super::api::register(&mut engine, host);
    engine.set_module_resolver(Imports { host: host.clone(), loaded: RefCell::default() });
    let (meter, printer, debugger) = (host.clone(), host.clone(), host.clone());
    engine.on_progress(move |_| {
        meter.charge(1);
        (meter.fuel.get() < 0).then_some(rhai::Dynamic::UNIT)
    });
    engine.on_print(move |text| printer.print(text)).on_debug(move |text, _, _| debugger.print(text));
    let script = host.compile(&engine, &host.source.entry)?;
    // Resolving variables by a callback slows every script, so only a game with modules pays for it.
    if host.source.files.get(&host.source.entry)?.contains("import") {
        resolve_module_constants(&mut engine, host);
    }
    share_top_level(&mut engine, host, &script)?;
    host.script.get_or_init(|| script.into());
    engine.set_max_call_levels(engine.max_call_levels() + ENTRY_LEVELS);
    Ok(engine)
}

/// Makes a module's functions see its own constants, before those of the main file.
fn resolve_module_constants(engine: &mut Engine, host: &Rc<Host>) {
    let host = host.clone();
    engine.on_var(move |name, index, context| {
        let is_local = index > 0 || context.scope().contains(name);
        Ok(context.source().filter(|_| !is_local).and_then(|file| host.modules.find_constant(file, name)))
    });
}

/// Runs the script's top level once, and makes its constants and imports visible inside its functions.
fn share_top_level(engine: &mut Engine, host: &Host, script: &AST) -> Result<()> {
    let mut scope = rhai::Scope::new();
    engine.run_ast_with_scope(&mut scope, script).map_err(|error| host.explain(*error, script, ""))?;
    let mut constants = Module::new();
    for (name, _, value) in scope.iter().filter(|(_, constant, _)| *constant) {
        constants.set_var(name, value);
    }
    let constants = Shared::new(constants);
    engine.register_global_module(constants.clone()).register_static_module("global", constants);
    for (path, alias, position) in list_imports(script) {
        let module = engine.module_resolver().resolve(engine, script.source(), path, position);
        engine.register_static_module(alias, module.map_err(|error| host.explain(*error, script, ""))?);
    }
    Ok(())
}

impl Host {
    pub fn compile(&self, engine: &Engine, file: &str) -> Result<AST> {
        let text = self.source.files.get(file)?;
        // `global` holds the main file's constants, so in a module `global::NAME` becomes `NAME`, at the same column.
        let own_names = text.replace(GLOBAL_PREFIX, &" ".repeat(GLOBAL_PREFIX.len()));
        let mut ast = engine
            .compile(if file == self.source.entry { &**text } else { &own_names })
            .map_err(|error| sandbox::syntax_problem(file, text, &error))?;
        ast.set_source(file);
        self.modules.add_aliases(file, &ast);
        ast.walk(&mut |path| {
            if let Some(ASTNode::Expr(Expr::MethodCall(call, _))) = path.last()
                && let ("record", Some(Expr::StringConstant(name, _))) = (call.name.as_str(), call.args.first())
            {
                self.recordable.borrow_mut().push(name.as_str().into());
            }
            true
        });
        self.recordable.borrow_mut().sort();
        Ok(ast)
    }

    fn print(&self, text: &str) {
        if let Some(lines) = self.printed.borrow_mut().as_mut().filter(|lines| lines.len() < MAX_PRINTED_LINES) {
            lines.push(text.to_owned());
        }
    }
}

struct Imports {
    host: Rc<Host>,
    /// Nothing while a file is still loading.
    loaded: RefCell<BTreeMap<String, Option<Shared<Module>>>>,
}

impl Imports {
    fn load(&self, engine: &Engine, path: &str) -> Result<Shared<Module>> {
        let file = get_file_name(path);
        let known = self.loaded.borrow().get(&file).cloned();
        if let Some(known) = known {
            return known
                .ok_or_else(|| Problem::new(format!("{file} imports itself, directly or through another file")));
        } else if self.loaded.borrow().values().filter(|module| module.is_none()).count() > 16 {
            return Err(Problem::new("imports are nested more than 16 deep"));
        }
        let ast = self.host.compile(engine, &file)?;
        self.loaded.borrow_mut().insert(file.clone(), None);
        // Making a module discards its constants, so its top level runs once before that.
        let mut scope = rhai::Scope::new();
        let module = engine.run_ast_with_scope(&mut scope, &ast).and_then(|()| {
            self.host.modules.add_constants(&file, &scope);
            Module::eval_ast_as_new(rhai::Scope::new(), &ast, engine)
        });
        self.loaded.borrow_mut().remove(&file);
        let module = Shared::new(module.map_err(|error| self.host.explain(*error, &ast, ""))?);
        self.host.modules.add_program(&file, Program::create_imported(ast, module.clone()));
        self.loaded.borrow_mut().insert(file, Some(module.clone()));
        Ok(module)
    }
}

impl ModuleResolver for Imports {
    fn resolve(
        &self,
        engine: &Engine,
        source: Option<&str>,
        path: &str,
        position: Position,
    ) -> RhaiResult<Shared<Module>> {
        self.load(engine, path).map_err(|problem| self.host.locate(problem, source, position).into())
    }
}
