//! Effects that build up to a cap.

use super::{Target, create_scale_form};
use crate::mechanic::{DECAY_FACTOR, Expr, Function, Handler, Mechanic, Name, Op, Stmt, significant};
use crate::propose::compose::effect::{Body, Effect, Form, Persistence};

/// The shares by which a number may rise or fall in one step.
const STACK_STEPS: [f64; 6] = [0.05, 0.1, 0.15, 0.2, 0.25, 0.4];

/// The share of the steps between two releases in which a stack is still building up.
const MIN_BUILD_UP_SHARE: f64 = 0.25;

impl Target<'_> {
    /// The forms of `timed` that build up step by step to a cap: for good, until another hook, or decaying at it.
    pub(super) fn list_stacks(&self, timed: &Effect) -> Vec<Effect> {
        // Beyond this, a number that keeps rising counts as runaway growth.
        let is_moderate = |form: &&Form| form.value > 0.0 && form.value <= 6.0;
        let Some(limit) = timed.forms.iter().rfind(is_moderate) else { return vec![] };
        let (base, is_rising) = (self.range.typical, limit.value > 1.0);
        let (hook, scope) = (self.context.hook_name, self.context.scope);
        let firing_count = self.baseline.get_firing_count(hook);
        if base <= 0.0 || self.range.change_share > 0.0 || firing_count < 6.0 {
            return vec![];
        }
        let create_bounded = |place: Expr, op: Op, factor: f64, function: Function, bound: f64| {
            let value = Expr::binary(op, place.clone(), Expr::Number(factor));
            Stmt::assign(place, None, Expr::Function(function, vec![value, Expr::Number(bound)]))
        };
        let cap = significant(base * limit.value, 2);
        // A run is the steps between two releases.
        let create = |run_length: f64, release: Option<Handler>| {
            let create_form = |step: &f64| {
                let factor = significant(if is_rising { 1.0 + step } else { 1.0 - step }, 3);
                let step_count = libm::log(limit.value) / libm::log(factor);
                let get_amount =
                    |share: f64| create_scale_form(libm::pow(factor, (share * run_length).min(step_count))).amount;
                let amount = [0.125, 0.375, 0.625, 0.875].map(get_amount).iter().sum::<f64>() / 4.0;
                // What reaches its cap early in a run plays as a constant.
                (step_count >= (MIN_BUILD_UP_SHARE * run_length).max(4.0)).then(|| Form {
                    value: factor,
                    amount,
                    penalty: 0.4 * libm::log(step / 0.15).abs(),
                })
            };
            let function = if is_rising { Function::Min } else { Function::Max };
            let place = self.place.clone();
            Effect {
                screen_key: timed.screen_key.clone(),
                forms: STACK_STEPS.iter().filter_map(create_form).collect(),
                prior: timed.prior + if release.is_some() { 0.3 } else { -0.3 },
                build_body: Box::new(move |factor| Body {
                    lines: vec![create_bounded(place.clone(), Op::Multiply, factor, function, cap).into()],
                    other_handlers: release.clone().into_iter().collect(),
                }),
                ..self.create_arithmetic("", Op::Multiply, Persistence::Stacked, 0.0, vec![])
            }
        };
        let mut effects = vec![create(firing_count, None)];
        let is_rarer = |(other, count): &(&Name, &f64)| *other != hook && (2.5..firing_count).contains(*count);
        for (other, count) in self.baseline.firing_counts.iter().filter(is_rarer).take(2) {
            let (op, function) = if is_rising { (Op::Multiply, Function::Max) } else { (Op::Divide, Function::Min) };
            let decay = create_bounded(self.place.clone(), op, DECAY_FACTOR, function, base);
            for (stmt, length_factor) in
                [(Stmt::assign(self.place.clone(), None, Expr::Number(base)), 2.0), (decay, 3.0)]
            {
                let release = Handler::new(scope, other, vec![stmt.into()]);
                if (Mechanic { handlers: vec![release.clone()] }).check(scope).is_ok() {
                    effects.push(create(length_factor * firing_count / count, Some(release)));
                }
            }
        }
        effects
    }
}
