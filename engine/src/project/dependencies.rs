//! Which of a project's text files a script can reach.

use std::collections::BTreeSet;

use rhai::{ASTNode, Expr, Stmt};

use crate::files::{Files, is_of_game};
use crate::sandbox;

/// The scripts in `roots`, what they import, and every file that they may pass to `game.read`.
pub(super) fn list_script_dependencies<'a>(
    files: &'a Files,
    roots: impl IntoIterator<Item = &'a str>,
) -> BTreeSet<&'a str> {
    let find_path = |name: &str| {
        let name = name.replace('\\', "/");
        files.paths().find(|path| *path == name.trim_start_matches("./"))
    };
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots.into_iter().filter_map(find_path)));
    let (mut literals, mut computes_names) = (BTreeSet::new(), false);
    let mut parser = sandbox::parser();
    parser.set_optimization_level(rhai::OptimizationLevel::None);
    while let Some(path) = pending.pop() {
        let Some(text) = files.get(path).ok().filter(|_| found.insert(path)) else { continue };
        let Ok(ast) = parser.compile(&**text) else { continue };
        // Rhai's walk leaves out a method call's arguments.
        let mut arguments: Vec<Expr> = vec![];
        let mut visit = |nodes: &[ASTNode], arguments: &mut Vec<Expr>| {
            let is_literal = |name: Option<&Expr>| matches!(name, Some(Expr::StringConstant(..)));
            match nodes.last() {
                Some(ASTNode::Expr(Expr::StringConstant(text, _))) => _ = literals.insert(text.to_string()),
                Some(ASTNode::Expr(Expr::MethodCall(call, _))) => {
                    computes_names |= call.name == "read" && !is_literal(call.args.last());
                    arguments.extend(call.args.iter().cloned());
                }
                Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) => {
                    computes_names |= call.name == "read" && !is_literal(call.args.last());
                }
                Some(ASTNode::Stmt(Stmt::Import(import, _))) => match &import.0 {
                    Expr::StringConstant(name, _) => {
                        pending.extend(find_path(&format!("{}.rhai", name.trim_end_matches(".rhai"))));
                    }
                    _ => pending.extend(files.paths().filter(|path| path.ends_with(".rhai") && is_of_game(path))),
                },
                _ => {}
            }
            true
        };
        ast.walk(&mut |nodes| visit(nodes, &mut arguments));
        while let Some(argument) = arguments.pop() {
            argument.walk(&mut vec![], &mut |nodes| visit(nodes, &mut arguments));
        }
    }
    found.extend(literals.iter().filter_map(|literal| find_path(literal)));
    if computes_names {
        // A computed name is made of the scripts' literals, or of text in a file that they read.
        let read_texts: Vec<&str> = found
            .iter()
            .filter(|path| !path.ends_with(".rhai"))
            .filter_map(|path| Some(&**files.get(path).ok()?))
            .collect();
        let is_reachable = |path: &&str| {
            let stem = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
            let is_part = |literal: &String| path.starts_with(literal.trim_start_matches("./")) || literal == stem;
            literals.iter().filter(|literal| !literal.trim_start_matches("./").is_empty()).any(is_part)
                || stem.starts_with(|c: char| c.is_ascii_digit())
                || read_texts.iter().any(|text| text.contains(stem))
        };
        found.extend(files.paths().filter(|path| is_of_game(path)).filter(is_reachable).collect::<Vec<_>>());
    }
    found
}
