//! The triggers that a hook can have, each with how often it is expected to act.

use super::baseline::Baseline;
use super::effect::round_constant;
use super::library::{find_pickup_kind, place_at_anchor};
use crate::mechanic::{Context, Dimension, Expr, Name, Op, Scope, Stmt, Trigger, Type, split_place};

const CHANCES: [f64; 11] = [0.01, 0.02, 0.03, 0.05, 0.08, 0.1, 0.15, 0.2, 0.25, 0.33, 0.5];
const COUNTS: [f64; 15] = [2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0, 15.0, 20.0, 25.0, 30.0, 50.0, 100.0, 200.0];
const COOLDOWN_SECS: [f64; 8] = [1.0, 2.0, 3.0, 4.0, 5.0, 8.0, 10.0, 15.0];
/// A hook that fires less often than this in a playout is its own trigger.
pub(super) const MIN_GATED_FIRING_COUNT: f64 = 2.5;
/// A trigger acts at least this often in a playout, so that a player meets it.
const MIN_ACTIVATION_COUNT: f64 = 1.2;
/// The share of pickups that a player is assumed to catch.
const CATCH_SHARE: f64 = 0.5;
/// How many other hooks a hook is paired with.
const MAX_PARTNER_COUNT: usize = 3;
const MAX_CONDITION_COUNT: usize = 2;

/// One trigger with its numbers.
#[derive(Clone, Debug)]
pub(super) struct TriggerOption {
    pub trigger: Trigger,
    /// Activations a second, over a whole playout.
    pub rate: f64,
    /// The share of a playout in which it can act at all.
    pub coverage: f64,
    /// How unlike a designer's own choice its numbers are.
    pub penalty: f64,
}

impl TriggerOption {
    fn new(trigger: Trigger, rate: f64) -> Self {
        Self { trigger, rate, coverage: 1.0, penalty: 0.0 }
    }

    /// The share of a playout for which an effect of `duration_secs` is on.
    pub fn compute_uptime(&self, duration_secs: f64) -> f64 {
        let load = self.rate / self.coverage * duration_secs;
        let is_regular =
            matches!(self.trigger, Trigger::Always | Trigger::Every(_) | Trigger::Cooldown(_) | Trigger::Meter { .. });
        self.coverage * if is_regular { load.min(1.0) } else { 1.0 - libm::exp(-load) }
    }
}

/// The options of one kind of trigger, which differ only in their numbers. There is at least one.
pub(super) type TriggerFamily = Vec<TriggerOption>;

/// For a hook that the plain game calls, the first is [`Trigger::Always`].
pub(super) fn list_trigger_families(scope: &Scope, hook: &Name, baseline: &Baseline) -> Vec<TriggerFamily> {
    let Ok(context) = Context::new(scope, hook) else { return vec![] };
    let rate = baseline.get_rate(hook);
    let mut partners: Vec<&Name> = baseline.firing_counts.keys().filter(|other| *other != hook).collect();
    partners.retain(|other| baseline.get_firing_count(other) >= MIN_GATED_FIRING_COUNT);
    partners.sort_by(|a, b| baseline.get_rate(a).total_cmp(&baseline.get_rate(b)));
    partners.truncate(MAX_PARTNER_COUNT);
    let always = vec![TriggerOption::new(Trigger::Always, rate)];
    let mut families = match baseline.get_firing_count(hook) {
        0.0 => partners.into_iter().filter_map(|source| create_pickups(&context, source, baseline)).collect(),
        ..MIN_GATED_FIRING_COUNT => return vec![always],
        _ => {
            let mut families = vec![
                always,
                CHANCES.map(|share| TriggerOption::new(Trigger::Chance(share), rate * share)).into(),
                COUNTS.map(|count| TriggerOption::new(Trigger::Every(count), rate / count)).into(),
                // A cooldown that is shorter than the usual wait would never matter.
                (COOLDOWN_SECS.into_iter().filter(|secs| secs * rate >= 1.0))
                    .map(|secs| TriggerOption::new(Trigger::Cooldown(secs), 1.0 / (secs + 0.7 / rate)))
                    .collect(),
            ];
            for partner in partners {
                families.extend(create_counters(rate, partner, baseline.get_rate(partner)));
            }
            families.extend(list_thresholds(&context, baseline).into_iter().take(MAX_CONDITION_COUNT));
            families.extend(list_proximities(&context, baseline).into_iter().take(MAX_CONDITION_COUNT));
            families
        }
    };
    for family in &mut families {
        family.retain(|option| option.rate * baseline.duration_secs >= MIN_ACTIVATION_COUNT);
    }
    families.retain(|family| !family.is_empty());
    families
}

/// A streak that `partner` ends, a meter that it fills, and charges that it stores.
fn create_counters(rate: f64, partner: &Name, partner_rate: f64) -> [TriggerFamily; 3] {
    let continue_share = rate / (rate + partner_rate);
    let create_streak = |count: f64| {
        let share =
            libm::pow(continue_share, count - 1.0) * (1.0 - continue_share) / (1.0 - libm::pow(continue_share, count));
        let option = TriggerOption::new(Trigger::Streak { count, reset_hook: partner.clone() }, rate * share);
        TriggerOption { penalty: f64::from(count == 2.0), ..option }
    };
    let create_meter = |count: f64| {
        let trigger = Trigger::Meter { count, charge_hook: partner.clone() };
        TriggerOption {
            penalty: f64::from(count < 4.0) + f64::from(partner_rate < rate),
            ..TriggerOption::new(trigger, 1.0 / (count / partner_rate + 0.7 / rate))
        }
    };
    let create_charges = |period: f64, count: f64| {
        let trigger = Trigger::Charges { count, period, charge_hook: partner.clone() };
        // Charges that are never used up would make the trigger always true.
        Some(TriggerOption::new(trigger, partner_rate * count / period)).filter(|option| option.rate <= 0.7 * rate)
    };
    // With a partner that always fires together with the hook, a meter only counts calls.
    let is_in_step = (partner_rate / rate - 1.0).abs() < 0.05;
    let periods = [1.0, 2.0, 3.0, 4.0, 5.0, 8.0, 10.0].into_iter().filter(|period| period / partner_rate < 15.0);
    [
        COUNTS.into_iter().filter(|_| partner_rate <= rate).map(create_streak).collect(),
        COUNTS
            .into_iter()
            .filter(|count| *count > 2.0 && count / partner_rate >= 2.0 / rate && !is_in_step)
            .map(create_meter)
            .collect(),
        periods.flat_map(|period| [2.0, 3.0, 5.0].map(|count| create_charges(period, count))).flatten().collect(),
    ]
}

fn create_pickups(context: &Context, source_hook: &Name, baseline: &Baseline) -> Option<TriggerFamily> {
    let (kind, source) = (find_pickup_kind(context)?, Context::new(context.scope, source_hook).ok()?);
    let spawn = Stmt::Spawn { name: None, kind: kind.clone(), fields: place_at_anchor(&source, kind) };
    // A pickup that appears on the entity that catches it is no pickup.
    let is_caught_at_once =
        source.hook.params.iter().any(|(_, ty)| context.hook.params.iter().any(|(_, own)| own == ty));
    let create = |chance: f64| {
        let trigger = Trigger::Pickup { source_hook: source_hook.clone(), chance, spawn: spawn.clone() };
        TriggerOption::new(trigger, baseline.get_rate(source_hook) * chance * CATCH_SHARE)
    };
    (source.prefabs().contains(&kind) && !is_caught_at_once).then(|| CHANCES.map(create).into())
}

/// For each count that moves one way in plain play, the conditions that it has passed a value on its way.
fn list_thresholds(context: &Context, baseline: &Baseline) -> Vec<TriggerFamily> {
    let create_family = |place: Expr| {
        let ((owner, member, None), field) = (split_place(&place, context)?, context.granted(&place)?) else {
            return None;
        };
        let range = baseline.profile.get_range(&format!("{}.{member}", context.kind_of(owner).ok()?), field);
        let is_count = matches!(field.dimension, None | Some(Dimension::Count)) && !field.is_volatile;
        let (op, last) = if range.first - range.low > range.high - range.first {
            (Op::AtMost, range.low)
        } else {
            (Op::AtLeast, range.high)
        };
        let create = |progress: f64| {
            let value = round_constant(range.first + progress * (last - range.first));
            let value = if field.dimension.is_some() { value.round() } else { value };
            let trigger = Trigger::Condition(Expr::binary(op, place.clone(), Expr::Number(value)));
            let coverage = 1.0 - progress;
            let option = TriggerOption::new(trigger, baseline.get_rate(context.hook_name) * coverage);
            // A value that the count starts at or beyond would always hold.
            ((value - range.first) * (last - range.first) > 0.0).then_some(TriggerOption { coverage, ..option })
        };
        let mut family: TriggerFamily = [0.75, 0.5, 0.3].into_iter().filter_map(create).collect();
        family.dedup_by(|a, b| a.trigger == b.trigger);
        (is_count && range.change_share > 0.0).then_some(family)
    };
    context
        .places()
        .into_iter()
        .filter(|place| place.ty == Type::Number)
        .filter_map(|place| create_family(place.expr))
        .collect()
}

/// The conditions that the hook's first entity is near one that the game holds.
fn list_proximities(context: &Context, baseline: &Baseline) -> Vec<TriggerFamily> {
    let has_position = |entity: &Expr| context.type_of(&entity.clone().dot(&"position".into())) == Ok(Type::Vector);
    let (held, arguments): (Vec<Expr>, Vec<Expr>) =
        context.anchors().into_iter().filter(has_position).partition(|entity| entity.game_field().is_some());
    let create_family = |other: &Expr| {
        let create = |share: f64| {
            let trigger = Trigger::create_proximity(
                arguments.first()?,
                other,
                round_constant(share * baseline.profile.get_extent()),
            );
            Some(TriggerOption::new(trigger, baseline.get_rate(context.hook_name) * 1.5 * share * share))
        };
        [0.2, 0.3, 0.4, 0.5, 0.6].into_iter().filter_map(create).collect()
    };
    held.iter().map(create_family).collect()
}
