//! Every mechanic of one statement that a scope's constants allow.

use super::grow::{COLORS, Place};
use crate::mechanic::{Context, Expr, Function, Handler, Mechanic, Name, Near, Op, Scope, Stmt, Type};

/// Turns to try, since a pool of multipliers makes poor angles.
const DEGREES: [f64; 4] = [90.0, -90.0, 20.0, -20.0];
/// The most argument lists to try for one method.
const MAX_CALLS: usize = 40;

/// The most statements that [`all`] lists. A larger scope gets fewer for each target, but never under three.
const MAX_SINGLE_COUNT: usize = 40_000;
const MIN_FAMILY_LENGTH: usize = 3;
/// With more targets than this, a sweep cannot reach them all, and those of the hooks' own arguments go first.
const MAX_SWEPT_TARGET_COUNT: usize = 500;
/// The most other fields that a field is set to, increased by or decreased by.
const MAX_NAMED_VALUE_COUNT: usize = 32;

/// All of them: one for each target first, then a second for each, and so on, so that a short sweep misses no target.
pub(super) fn all(scope: &Scope, hooks: &[Name]) -> Vec<Mechanic> {
    let contexts = Vec::from_iter(hooks.iter().filter_map(|hook| Context::new(scope, hook).ok()));
    let target_count: usize = contexts.iter().map(|context| by_target(context, 1).len()).sum();
    let max_length = (MAX_SINGLE_COUNT / target_count.max(1)).max(MIN_FAMILY_LENGTH);
    let mut families = vec![];
    for context in &contexts {
        let with_hook = |family: Vec<Stmt>| Vec::from_iter(family.into_iter().map(|stmt| (context.hook_name, stmt)));
        families.extend(by_target(context, max_length).into_iter().map(with_hook));
    }
    let mut statements = interleave(families);
    if target_count > MAX_SWEPT_TARGET_COUNT {
        let first_count = statements.len().min(MIN_FAMILY_LENGTH * target_count);
        statements[..first_count].sort_by_key(|(_, stmt)| matches!(stmt, Stmt::ForEach { .. }));
    }
    let wrap = |(hook, stmt): (&Name, Stmt)| {
        Mechanic { handlers: vec![Handler::new(scope, hook, vec![stmt.into()])] }.simplified(scope)
    };
    let mut seen = std::collections::HashSet::from([String::new()]);
    statements.into_iter().map(wrap).filter(|mechanic| seen.insert(mechanic.to_string())).collect()
}

/// The `max_length` for [`by_target`] that keeps one call quick.
pub(super) fn get_quick_family_length(context: &Context) -> usize {
    let is_large = context.places().len() > 2 * MAX_NAMED_VALUE_COUNT || context.crowds().len() > 8;
    if is_large { MIN_FAMILY_LENGTH } else { usize::MAX }
}

/// For each thing that can be changed here, up to `max_length` statements that change it, most telling first.
pub(super) fn by_target(context: &Context, max_length: usize) -> Vec<Vec<Stmt>> {
    let mut families = direct(context, max_length, |_| true);
    families.extend(context.prefabs().into_iter().map(|kind| spawns(context, kind)));
    for kind in context.crowds() {
        let name = context.unused_name();
        let each = |near, body| Stmt::ForEach { name: name.clone(), kind: kind.clone(), near, body };
        let distances = [2.0, 1.0].map(Expr::Number);
        let anchor = context.anchors().into_iter().next();
        let nears = anchor.iter().flat_map(|centre| {
            distances.iter().map(|distance| Some(Near { centre: centre.clone(), distance: distance.clone() }))
        });
        let ranges: Vec<Option<Near>> = nears.chain([None]).collect();
        for family in direct(&context.inside(&each(None, vec![])), max_length, |target| {
            target.any(&|expr| *expr == Expr::Var(name.clone()))
        }) {
            // Each statement takes the next range, and comes round again later with the others.
            let count = ranges.len();
            let shifted = (0..count)
                .flat_map(|shift| family.iter().enumerate().map(move |(at, stmt)| (stmt, (at + shift) % count)))
                .take(max_length);
            families
                .push(shifted.map(|(stmt, range)| each(ranges[range].clone(), vec![stmt.clone().into()])).collect());
        }
    }
    families.retain(|family| !family.is_empty());
    families.iter_mut().for_each(|family| family.truncate(max_length));
    families
}

/// Assignments and calls on the targets that pass `wanted`.
fn direct(context: &Context, max_length: usize, wanted: impl Fn(&Expr) -> bool) -> Vec<Vec<Stmt>> {
    let places = context.places();
    let mut families: Vec<Vec<Stmt>> = places
        .iter()
        .filter(|place| place.target && wanted(&place.expr))
        .map(|place| writes(context, place, &places, max_length))
        .collect();
    for (receiver, name, method) in
        context.methods().into_iter().filter(|(receiver, _, method)| wanted(receiver) && method.returns.is_none())
    {
        let mut lists = vec![vec![]];
        for (_, ty) in &method.params {
            let values = values(context, ty, &places);
            let longer = |list: &Vec<Expr>| {
                values.iter().map(|value| [list.as_slice(), std::slice::from_ref(value)].concat()).collect()
            };
            lists = interleave(lists.iter().map(longer).collect());
            lists.truncate(MAX_CALLS);
        }
        families.push(
            lists
                .into_iter()
                .map(|args| Stmt::Call(Expr::Method(Box::new(receiver.clone()), name.clone(), args)))
                .collect(),
        );
    }
    families
}

/// The pool's constants, taking turns between growing, shrinking and reversing, each from the one nearest to double or half.
fn telling_constants(scope: &Scope) -> Vec<f64> {
    let oddness = |number: &f64| (number.abs().ln().abs() - std::f64::consts::LN_2).abs();
    let group = |test: fn(f64) -> bool| {
        let mut group: Vec<f64> = scope.constants.iter().copied().filter(|number| test(*number)).collect();
        group.sort_by(|a, b| oddness(a).total_cmp(&oddness(b)));
        group
    };
    interleave(vec![
        group(|number| number >= 1.0),
        group(|number| (0.0..1.0).contains(&number)),
        group(|number| number < 0.0),
    ])
}

fn values(context: &Context, ty: &Type, places: &[Place]) -> Vec<Expr> {
    let constants = telling_constants(context.scope).into_iter();
    let literals: Vec<Expr> = match ty {
        Type::Number => constants.map(Expr::Number).collect(),
        Type::Bool => vec![Expr::Bool(true), Expr::Bool(false)],
        Type::Color => COLORS.map(|color| Expr::Color(color.into())).into(),
        Type::Vector if context.grants(Function::Vec) => constants
            .flat_map(|length| [[0.0, length], [length, 0.0]])
            .map(|parts| Expr::Function(Function::Vec, parts.map(Expr::Number).into()))
            .collect(),
        _ => vec![],
    };
    let named = places.iter().filter(|place| place.ty == *ty).take(MAX_NAMED_VALUE_COUNT);
    let named = named.map(|place| place.expr.clone()).collect();
    if *ty == Type::Vector { interleave(vec![named, literals]) } else { [literals, named].concat() }
}

fn writes(context: &Context, place: &Place, places: &[Place], max_length: usize) -> Vec<Stmt> {
    let write = |op, value| Stmt::assign(place.expr.clone(), op, value);
    let factors = telling_constants(context.scope).into_iter().filter(|factor| *factor != 1.0);
    let mut scaled: Vec<Stmt> = factors.map(|factor| write(Some(Op::Multiply), Expr::Number(factor))).collect();
    if matches!(place.ty, Type::Number | Type::Vector) && max_length <= scaled.len().min(3) {
        return scaled;
    }
    let values: Vec<Expr> =
        values(context, &place.ty, places).into_iter().filter(|value| *value != place.expr).collect();
    let with = |op: Option<Op>| values.iter().map(|value| write(op, value.clone())).collect::<Vec<_>>();
    let later = scaled.split_off(scaled.len().min(3));
    let (literal, named): (Vec<Stmt>, Vec<Stmt>) = match place.ty {
        Type::Color => return with(None),
        Type::Bool => return [with(None), vec![write(None, Expr::Not(Box::new(place.expr.clone())))]].concat(),
        _ => interleave(vec![with(None), with(Some(Op::Add)), with(Some(Op::Subtract))])
            .into_iter()
            .partition(|stmt| place.ty == Type::Vector || stmt.inputs()[0].as_number().is_some()),
    };
    let turns = DEGREES.iter().filter(|_| place.ty == Type::Vector && context.grants(Function::Rotate));
    let turned = turns
        .map(|degrees| write(None, Expr::Function(Function::Rotate, vec![place.expr.clone(), Expr::Number(*degrees)])))
        .collect();
    [scaled, interleave(vec![later, literal, turned]), named].concat()
}

/// A prefab as it comes, and then placed on an entity, with one other field set.
fn spawns(context: &Context, kind: &Name) -> Vec<Stmt> {
    let (places, settable) = (context.places(), context.settable(kind));
    let spawn = |fields| Stmt::Spawn { name: None, kind: kind.clone(), fields };
    let copies = |name: &Name| {
        places
            .iter()
            .map(|place| &place.expr)
            .filter(|expr| matches!(expr, Expr::Field(_, field) if field == name))
            .cloned()
            .collect::<Vec<_>>()
    };
    let position = settable.iter().find(|(name, _)| &***name == "position").map(|(name, _)| *name);
    let mut bases: Vec<Vec<(Name, Expr)>> =
        position.into_iter().flat_map(|name| copies(name).into_iter().map(|from| vec![(name.clone(), from)])).collect();
    bases.push(vec![]);
    let mut families = vec![bases.iter().cloned().map(spawn).collect::<Vec<_>>()];
    for (name, field) in settable.iter().filter(|(name, _)| Some(*name) != position) {
        let options: Vec<Expr> = match (field.clamp, &field.ty) {
            (Some([low, high]), Type::Number) => [0.1, 1.0, 0.0, 0.5]
                .map(|share| Expr::Number(crate::mechanic::significant(low + (high - low) * share, 2).clamp(low, high)))
                .into(),
            (_, Type::Number) => values(context, &field.ty, &[]),
            _ => values(context, &field.ty, &places),
        };
        families.push(
            bases
                .iter()
                .take(2)
                .flat_map(|base| {
                    options.iter().map(move |value| [base.clone(), vec![((*name).clone(), value.clone())]].concat())
                })
                .map(spawn)
                .collect(),
        );
    }
    interleave(families)
}

/// The first of each list, then the second of each, and so on.
fn interleave<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<(usize, T)> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
