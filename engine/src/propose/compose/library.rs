//! Every effect that a scope allows: writes, calls and spawns.

use indexmap::IndexMap;

use super::baseline::Baseline;
use super::effect::{Effect, Form, Persistence, round_constant};
use super::writes::{Target, wrap_in_loop};
use crate::mechanic::{Context, Dimension, Expr, GAME, Line, Method, Name, Near, Scope, Stmt, Type, significant};

/// How many effects with one screening key are kept. Each hook has several.
const MAX_SIBLING_COUNT: usize = 24;
/// A hook that fires about this often in a playout makes the best trigger.
const IDEAL_FIRING_COUNT: f64 = 15.0;
/// The radius of an area effect, as a share of the view.
const AREA_SHARES: [f64; 5] = [0.1, 0.15, 0.2, 0.3, 0.5];

/// The values for a method's argument that is a time.
const CALL_DURATIONS_SECS: [f64; 7] = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0];
/// A spawn is given no duration if entities of its kind last for less than this anyway.
const MIN_EXPIRING_LIFETIME_SECS: f64 = 5.0;

/// The hooks that the plain game never calls come last.
pub(super) fn list_effects(scope: &Scope, baseline: &Baseline) -> Vec<Effect> {
    let get_distance = |hook: &Name| libm::log(baseline.get_firing_count(hook) / IDEAL_FIRING_COUNT).abs();
    let mut hooks: Vec<&Name> = baseline.firing_counts.keys().collect();
    hooks.sort_by(|a, b| get_distance(a).total_cmp(&get_distance(b)));
    let dormant = hooks.iter().filter(|hook| baseline.get_firing_count(hook) == 0.0);
    // To spawn a pickup that does nothing is no effect.
    let pickup_kinds: Vec<String> = dormant
        .filter_map(|hook| find_pickup_kind(&Context::new(scope, hook).ok()?))
        .filter(|kind| baseline.profile.spawn_counts.get(*kind) == Some(&0.0))
        .map(ToString::to_string)
        .collect();
    let (mut effects, mut sibling_counts) = (vec![], IndexMap::<String, usize>::new());
    for context in hooks.into_iter().filter_map(|hook| Context::new(scope, hook).ok()) {
        let is_dormant = baseline.get_firing_count(context.hook_name) == 0.0;
        if is_dormant && find_pickup_kind(&context).is_none() {
            continue;
        }
        for effect in
            list_hook_effects(&context, baseline).into_iter().filter(|effect| !pickup_kinds.contains(&effect.path))
        {
            let count = sibling_counts.entry(effect.screen_key.clone()).or_default();
            *count += 1;
            if *count <= MAX_SIBLING_COUNT || is_dormant {
                effects.push(effect);
            }
        }
    }
    effects
}

/// The prefab among a hook's arguments. Spawning one can bring about a hook that the plain game never calls.
pub(super) fn find_pickup_kind<'a>(context: &Context<'a>) -> Option<&'a Name> {
    context.hook.params.iter().find_map(|(_, ty)| match ty {
        Type::Object(kind) if context.scope.owners.get(kind)?.prefab => Some(kind),
        _ => None,
    })
}

fn list_hook_effects(context: &Context, baseline: &Baseline) -> Vec<Effect> {
    let mut effects = list_member_effects(context, None, baseline);
    for kind in context.crowds() {
        let is_argument = context.hook.params.iter().any(|(_, ty)| *ty == Type::Object(kind.clone()));
        let is_few = baseline.profile.spawn_counts.get(kind).is_some_and(|count| *count <= 3.0);
        let distance = Expr::Number(round_constant(0.3 * baseline.profile.get_extent()));
        let near = context.anchors().into_iter().next().map(|centre| Near { centre, distance });
        let ranges = [(!(is_argument && is_few)).then_some(None), near.filter(|_| !is_few).map(Some)];
        for near in ranges.into_iter().flatten() {
            let each = Stmt::ForEach { name: context.unused_name(), kind: kind.clone(), near, body: vec![] };
            effects.extend(list_member_effects(&context.inside(&each), Some(&each), baseline));
        }
    }
    effects.extend(context.prefabs().into_iter().flat_map(|kind| list_spawns(context, kind, baseline)));
    effects
}

/// The writes and calls on the variable of the loop `each`, or with no loop on everything in reach.
fn list_member_effects(context: &Context, each: Option<&Stmt>, baseline: &Baseline) -> Vec<Effect> {
    let variable = each.and_then(Stmt::declares).map(|name| Expr::Var(name.clone()));
    let is_included = |expr: &Expr| variable.as_ref().is_none_or(|variable| expr.any(&|part| part == variable));
    let places = context.places().into_iter().filter(|place| place.target && is_included(&place.expr));
    let targets = places.filter_map(|place| Target::new(place.expr, each.cloned(), context, baseline));
    let mut effects: Vec<Effect> = targets.flat_map(|target| target.list_effects()).collect();
    for (receiver, name, method) in context.methods() {
        let ends_play = receiver == Expr::var(GAME) && !method.scripted;
        if is_included(&receiver) && method.returns.is_none() && !ends_play {
            effects.extend(list_calls(context, &receiver, name, method, each, baseline));
        }
    }
    effects
}

fn list_calls(
    context: &Context,
    receiver: &Expr,
    name: &Name,
    method: &Method,
    each: Option<&Stmt>,
    baseline: &Baseline,
) -> Vec<Effect> {
    let places = context.places();
    // `None` stands for the form's value.
    let choose_argument = |(_, ty): &(Name, Type)| match ty {
        Type::Number => Some(None),
        Type::Bool => Some(Some(Expr::Bool(true))),
        _ => {
            places.iter().find(|place| place.ty == *ty && place.expr != *receiver).map(|place| Some(place.expr.clone()))
        }
    };
    let (Some(args), Ok(kind)) =
        (method.params.iter().map(choose_argument).collect::<Option<Vec<_>>>(), context.kind_of(receiver))
    else {
        return vec![];
    };
    let (takes_number, is_area) = (args.contains(&None), matches!(each, Some(Stmt::ForEach { near: Some(_), .. })));
    // What happens to one entity spreads to its neighbours.
    let is_chain_reaction = is_area && context.hook.params.iter().any(|(_, ty)| *ty == Type::Object(kind.clone()));
    let is_argument = context.hook.params.iter().any(|(param, _)| *receiver == Expr::Var(param.clone()));
    let takes_time = method.params.iter().any(|(param, _)| Dimension::infer(param) == Some(Dimension::Time));
    let create = |sign: f64| {
        let create_form = |value: f64, amount: f64| Form { value, amount, penalty: 0.2 * libm::log(amount).abs() };
        let create_area =
            |share: f64| create_form(round_constant(share * baseline.profile.get_extent()), (share / 0.15).powi(2));
        let forms = match (takes_number, is_area) {
            (true, _) if takes_time => CALL_DURATIONS_SECS
                .map(|secs| Form { penalty: 0.6 * libm::log(secs / 3.0).abs(), ..create_form(secs, secs / 3.0) })
                .into(),
            (true, _) => [0.5, 1.0, 2.0, 3.0, 5.0, 10.0].map(|value| create_form(sign * value, value / 3.0)).into(),
            (false, true) => AREA_SHARES.map(create_area).into(),
            (false, false) => vec![create_form(1.0, 1.0)],
        };
        let (path, hook) = (format!("{kind}.{name}"), context.hook_name.clone());
        let (receiver, name, args, each) = (receiver.clone(), name.clone(), args.clone(), each.cloned());
        Effect {
            screen_key: format!("{path} {sign} in {hook} {} {is_area}", each.is_some()),
            hook,
            path,
            persistence: Persistence::Instant,
            is_local: is_area || is_argument,
            prior: if sign > 0.0 { 0.7 } else { -0.5 } + if is_chain_reaction { 0.3 } else { 0.0 },
            can_be_cost: false,
            forms,
            build_body: Box::new(move |value| {
                let args = args.iter().map(|arg| arg.clone().unwrap_or(Expr::Number(value))).collect();
                let mut each = each.clone();
                if !takes_number && let Some(Stmt::ForEach { near: Some(near), .. }) = &mut each {
                    near.distance = Expr::Number(value);
                }
                let call = Stmt::Call(Expr::Method(Box::new(receiver.clone()), name.clone(), args));
                wrap_in_loop(each.as_ref(), vec![call.into()]).into()
            }),
        }
    };
    [1.0, -1.0].into_iter().take(1 + usize::from(takes_number && !takes_time)).map(create).collect()
}

/// The fields that put a new `kind` where an entity in reach is. There are none if the scope has no such positions.
pub(super) fn place_at_anchor(context: &Context, kind: &Name) -> Vec<(Name, Expr)> {
    let (settable, mut anchors) = (context.settable(kind), context.anchors());
    // The thing that was hit is usually the last argument, and stays where it is.
    anchors.truncate(context.hook.params.len().max(1));
    let copy_position = |anchor: &Expr| {
        let names = settable.iter().map(|(name, _)| *name).filter(|name| ["position", "x", "y"].contains(&&***name));
        let fields = names.map(|name| (name.clone(), anchor.clone().dot(name)));
        Some(Vec::from_iter(fields.filter(|(_, value)| context.type_of(value).is_ok())))
            .filter(|fields| !fields.is_empty())
    };
    anchors.iter().rev().find_map(copy_position).unwrap_or_default()
}

/// A prefab as it comes, and with each of its sizes and speeds larger or smaller.
fn list_spawns(context: &Context, kind: &Name, baseline: &Baseline) -> Vec<Effect> {
    let position = place_at_anchor(context, kind);
    let mut variants = vec![(String::new(), position.clone())];
    for (name, field) in context.settable(kind) {
        let typical = baseline.profile.get_range(&format!("{kind}.{name}"), field).typical;
        let is_visible = matches!(field.dimension, Some(Dimension::Length | Dimension::Speed))
            && !name.starts_with("max_")
            && field.clamp.is_none_or(|[low, _]| low >= 0.0);
        for factor in [2.0, 0.5].into_iter().filter(|_| is_visible && field.ty == Type::Number && !field.is_volatile) {
            let value = significant(typical * factor, 2);
            if value != 0.0 && field.clamp.is_none_or(|[low, high]| (low..=high).contains(&value)) {
                variants.push((
                    format!("{name} {value}"),
                    [position.clone(), vec![(name.clone(), Expr::Number(value))]].concat(),
                ));
            }
        }
    }
    // Destroying the last of a few could leave the game waiting for an event that never comes.
    let can_expire = baseline.profile.spawn_counts.get(kind).is_some_and(|count| *count == 0.0 || *count > 6.0)
        && baseline.profile.lifetimes_secs.get(kind).is_none_or(|secs| *secs >= MIN_EXPIRING_LIFETIME_SECS);
    // Nothing in the plain game is known to remove a kind that it never spawns.
    let accumulates = can_expire && !baseline.profile.lifetimes_secs.contains_key(kind);
    let persistences = [Persistence::Instant, Persistence::Temporary].into_iter().take(1 + usize::from(can_expire));
    let create = |persistence: Persistence, (label, fields): (String, Vec<(Name, Expr)>)| {
        let spawn = Line::from(Stmt::Spawn { name: None, kind: kind.clone(), fields });
        let counter = context.unused_name();
        Effect {
            hook: context.hook_name.clone(),
            path: kind.to_string(),
            screen_key: format!("{kind} {label} {persistence:?} {}", position.is_empty()),
            persistence,
            prior: if label.is_empty() { 0.7 } else { 0.4 }
                - if accumulates && persistence == Persistence::Instant { 0.4 } else { 0.0 },
            is_local: !position.is_empty(),
            can_be_cost: false,
            forms: [1.0, 2.0, 3.0].map(|value| Form { value, amount: value, penalty: 0.8 * (value - 1.0) }).into(),
            build_body: Box::new(move |count| match count as i64 {
                1 => vec![spawn.clone()].into(),
                to => vec![Line::from(Stmt::Repeat { name: counter.clone(), from: 0, to, body: vec![spawn.clone()] })]
                    .into(),
            }),
        }
    };
    persistences
        .flat_map(|persistence| variants.iter().map(move |variant| (persistence, variant.clone())))
        .map(|(persistence, variant)| create(persistence, variant))
        .collect()
}
