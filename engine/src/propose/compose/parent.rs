//! A mechanic that the designer gave, as an effect whose size can be varied.

use crate::playtest::Health;

use super::baseline::Baseline;
use super::effect::{Body, Effect, Form, Persistence, round_constant};
use crate::mechanic::{
    Block, Expr, Handler, Line, Mechanic, Op, Operation, Recipe, Scope, SideEffect, Stmt, significant,
};

/// Shares of the size of the designer's own constants.
const SCALES: [f64; 8] = [0.05, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0];

/// `mechanic` with each unlocked change of a number `scale` times as large.
fn scale_constants(mechanic: &Mechanic, scale: f64, scope: &Scope) -> Mechanic {
    let (unlocked, mut scaled) = (mechanic.unlocked_lines(), mechanic.clone());
    for effect in mechanic.list_side_effects(scope).iter().filter(|_| scale != 1.0) {
        let start = effect.field.map_or(0.0, |field| field.initial_value);
        let (op, number) = match effect.operation {
            _ if effect.cap.is_some() || !unlocked.contains(&effect.line_index) => continue,
            Operation::Scale(factor) if factor > 0.0 => {
                (Some(Op::Multiply), significant(1.0 + round_constant(libm::pow(factor, scale) - 1.0), 4).max(0.1))
            }
            Operation::Add(step) => (Some(Op::Add), round_constant(step * scale)),
            Operation::Set(value) => (None, round_constant(start + (value - start) * scale)),
            _ => continue,
        };
        scaled = scaled.with_line(effect.line_index, |line| match line.stmt {
            Stmt::Assign { place, .. } => vec![Stmt::assign(place, op, Expr::Number(number)).into()],
            _ => vec![line],
        });
    }
    scaled
}

/// The body of `parent` without its trigger and its duration: for a time if that can be, and else at once.
pub(super) fn create_parent_effect(parent: &Mechanic, health: &Health, baseline: &Baseline) -> Option<Effect> {
    let scope = &health.scope;
    let Recipe { hook, body, other_handlers, .. } = Recipe::parse(parent, scope)?;
    let lines: Block = match &body[..] {
        [Line { stmt: Stmt::Timed { body, .. }, locked: false }] => body.clone(),
        _ => body,
    };
    let bare = Mechanic { handlers: vec![Handler::new(scope, &hook, lines)] };
    let can_be_timed = |effect: &SideEffect| {
        let is_transient = baseline.profile.is_transient(&effect.kind, baseline.get_firing_count(&hook), scope);
        effect.duration_secs.is_none()
            && effect.field.is_some_and(|field| field.setter.is_none())
            && !(effect.is_on_argument && is_transient)
    };
    let effects = bare.list_side_effects(scope);
    let is_volatile = |effect: &SideEffect| effect.field.is_some_and(|field| field.is_volatile);
    let is_timed = effects.iter().all(|effect| can_be_timed(effect) && !is_volatile(effect));
    // Beside a push or a call, a lasting write would stay for good, so it is timed on its own.
    let lasting_lines: Vec<usize> =
        (effects.iter().filter(|effect| !is_timed && can_be_timed(effect) && !is_volatile(effect)))
            .map(|effect| effect.line_index)
            .filter(|index| bare.unlocked_lines().contains(index))
            .collect();
    let (path, prior) = (effects.first()?.get_path(), if effects.len() > 1 { 2.0 } else { 0.0 });
    let mut forms: Vec<Form> =
        SCALES.map(|value| Form { value, amount: value, penalty: 0.3 * libm::log(value).abs() }).into();
    forms.retain(|form| {
        let scaled = scale_constants(&bare, form.value, scope);
        (form.value == 1.0 || scaled != bare)
            && !scaled.list_side_effects(scope).iter().any(|effect| health.is_out_of_scale(effect))
    });
    let scope = scope.clone();
    Some(Effect {
        hook,
        path,
        screen_key: "parent".into(),
        persistence: if is_timed { Persistence::Timed } else { Persistence::Instant },
        prior,
        is_local: true,
        can_be_cost: false,
        forms,
        build_body: Box::new(move |scale| {
            let limit_in_time = |line| vec![Stmt::Timed { seconds: Expr::Number(3.0), body: vec![line] }.into()];
            let scaled = scale_constants(&bare, scale, &scope);
            let mut timed =
                lasting_lines.iter().rev().fold(scaled, |mechanic, index| mechanic.with_line(*index, limit_in_time));
            Body { lines: timed.handlers.remove(0).body, other_handlers: other_handlers.clone() }
        }),
    })
}
