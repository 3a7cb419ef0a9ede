//! The effects that change one field. Their constants come from the range that the field has in plain play.

mod stacks;

use super::baseline::Baseline;
use super::effect::{Effect, Form, Persistence, round_constant};
use crate::game::FieldRange;
use crate::mechanic::{
    Block, Context, Dimension, Expr, Field, Function, Line, Name, Op, SpeedLimit, Stmt, Type, significant, split_place,
};

const GROWTH_FACTORS: [f64; 14] = [1.1, 1.2, 1.25, 1.3, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0];
const SHRINK_FACTORS: [f64; 8] = [0.9, 0.8, 0.75, 0.7, 0.6, 0.5, 0.4, 0.25];
/// The most that a speed is multiplied by, or a size unless the result is still modest.
const MAX_PHYSICAL_FACTOR: f64 = 4.0;
const COUNTDOWN_STEPS_SECS: [f64; 5] = [0.5, 1.0, 2.0, 3.0, 5.0];
/// The words for a number that play uses up, in a game whose fields cannot be sampled.
const RESOURCE_WORDS: [&str; 7] = ["health", "hp", "lives", "ammo", "coins", "fuel", "energy"];

/// A field that can be written, as one hook sees it.
pub(super) struct Target<'a> {
    context: &'a Context<'a>,
    baseline: &'a Baseline,
    place: Expr,
    ty: Type,
    field: &'a Field,
    path: String,
    range: FieldRange,
    /// The entity's colour, if the scope grants it.
    color_place: Option<Expr>,
    /// A loop with no body, for a field of every entity of a kind.
    each: Option<Stmt>,
    /// Whether its entity is a new one on most calls of the hook.
    is_transient: bool,
    is_component: bool,
    /// Whether its entity is one of the hook's arguments.
    is_argument: bool,
    /// Whether the hook follows a bounce of this velocity.
    has_bounced: bool,
    /// Whether it stands for much more than the hook's own argument would.
    is_crowd: bool,
}

/// Puts `lines` inside the loop `each`, if there is one.
pub(super) fn wrap_in_loop(each: Option<&Stmt>, lines: Block) -> Block {
    let Some(mut each) = each.cloned() else { return lines };
    if let Stmt::ForEach { body, .. } = &mut each {
        *body = lines;
    }
    vec![each.into()]
}

fn create_scale_form(factor: f64) -> Form {
    let amount = if factor == 0.0 { 4.0 } else { factor.max(1.0 / factor) - 1.0 };
    let is_round = [0.0, 0.25, 0.5, 0.75, 1.25, 1.5, 2.0, 3.0].contains(&factor);
    Form {
        value: factor,
        amount,
        penalty: 0.8 * libm::log(amount / 1.2).abs().min(if amount > 1.0 { 1.0 } else { f64::INFINITY })
            + if is_round { 0.0 } else { 0.25 },
    }
}

/// Each of `steps` once, with amounts in proportion to it.
fn create_step_forms(steps: impl IntoIterator<Item = f64>) -> Vec<Form> {
    let mut steps: Vec<f64> = steps.into_iter().filter(|step| *step != 0.0).collect();
    steps.dedup();
    let unit = steps.get(steps.len() / 2).map_or(1.0, |step| step.abs());
    let create =
        |value: f64| Form { value, amount: value.abs() / unit, penalty: 0.4 * libm::log(value.abs() / unit).abs() };
    steps.into_iter().map(create).collect()
}

impl<'a> Target<'a> {
    /// `None` unless `place` is a field or a component of one.
    pub fn new(place: Expr, each: Option<Stmt>, context: &'a Context<'a>, baseline: &'a Baseline) -> Option<Self> {
        let (owner, member, axis) = split_place(&place, context)?;
        let (kind, field, ty) = (context.kind_of(owner).ok()?, context.granted(&place)?, context.type_of(&place).ok()?);
        let path = format!("{kind}.{member}{}", axis.map(|axis| format!(".{axis}")).unwrap_or_default());
        let is_argument = context.hook.params.iter().any(|(name, _)| *owner == Expr::Var(name.clone()));
        let is_color =
            |(_, field): &(&Name, &Field)| field.ty == Type::Color && field.writable && field.setter.is_none();
        let colors =
            context.scope.owners[&kind].fields.iter().filter(is_color).map(|(name, _)| owner.clone().dot(name));
        let firing_count = baseline.get_firing_count(context.hook_name);
        let mut range = baseline.profile.get_range(&path, field);
        if axis.is_some() && !baseline.profile.ranges.contains_key(&path) {
            range = FieldRange { low: -range.high, ..range };
        }
        Some(Self {
            color_place: colors
                .into_iter()
                .find(|color| context.type_of(color).is_ok() && context.protection_of(color).is_none()),
            is_transient: is_argument && baseline.profile.is_transient(&kind, firing_count, context.scope),
            is_component: axis.is_some(),
            is_argument,
            has_bounced: is_argument && &**member == "velocity" && context.hook.bouncing_kind.as_ref() == Some(&kind),
            is_crowd: each.is_some() && baseline.profile.spawn_counts.get(&kind).is_none_or(|count| *count > 3.0),
            context,
            baseline,
            place,
            ty,
            field,
            path,
            range,
            each,
        })
    }

    pub fn list_effects(&self) -> Vec<Effect> {
        let is_volatile = self.field.is_volatile || self.range.change_share > 0.3;
        let mut effects = match self.ty {
            Type::Bool => self.list_switches(),
            Type::Number | Type::Vector if is_volatile => self.list_impulses(),
            Type::Number if self.is_countdown() => {
                self.list_steps(1.0, &COUNTDOWN_STEPS_SECS, Persistence::Instant, 0.5)
            }
            Type::Number if self.is_resource() => self.list_grants(),
            Type::Number | Type::Vector => self.list_modifiers(),
            Type::Color | Type::Object(_) => vec![],
        };
        effects.retain(|effect| !effect.forms.is_empty());
        effects
    }

    /// Whether play changes it now and then, so that undoing a write would undo play too.
    fn is_resource(&self) -> bool {
        let is_named_so = || self.field.wording.noun.split(' ').any(|word| RESOURCE_WORDS.contains(&word));
        let is_counted = matches!(self.field.dimension, None | Some(Dimension::Count));
        self.field.setter.is_some() || is_counted && (self.range.change_share > 0.0 || is_named_so())
    }

    /// Whether it is a time that play runs down to 0, as a shield's is. It ends by itself, so it needs no duration.
    fn is_countdown(&self) -> bool {
        self.field.dimension == Some(Dimension::Time) && self.range.typical == 0.0 && self.range.change_share > 0.0
    }

    fn get_lasting_persistence(&self) -> Persistence {
        if self.is_transient || self.field.setter.is_some() { Persistence::Instant } else { Persistence::Timed }
    }

    fn is_within_clamp(&self, value: f64) -> bool {
        self.field.clamp.is_none_or(|[low, high]| (low..=high).contains(&value))
    }

    fn get_prior(&self) -> f64 {
        let of_dimension = match self.field.dimension {
            Some(Dimension::Length) => 0.6,
            Some(Dimension::Speed | Dimension::Count | Dimension::Time) => 0.4,
            Some(Dimension::Ratio | Dimension::Angle) => -0.4,
            None => 0.0,
        };
        // A ceiling matters only once it is reached.
        let is_ceiling = self.path.contains(".max_");
        of_dimension
            - f64::from(is_ceiling)
            - if matches!(self.each, Some(Stmt::ForEach { near: Some(_), .. })) { 0.2 } else { 0.0 }
    }

    /// `label` tells it from the other effects on this field. `create_stmt` takes the place and a form's value.
    fn create_effect(
        &self,
        label: &str,
        persistence: Persistence,
        prior: f64,
        forms: Vec<Form>,
        create_stmt: impl Fn(Expr, f64) -> Stmt + 'static,
    ) -> Effect {
        let hook = self.context.hook_name.clone();
        let reach = match &self.each {
            Some(Stmt::ForEach { near: Some(_), .. }) => format!("near in {hook}"),
            _ if persistence == Persistence::Instant => format!("in {hook} {}", self.each.is_some()),
            _ => format!("{}", self.is_crowd),
        };
        let color = match self.field.dimension {
            Some(Dimension::Length) => "gold",
            Some(Dimension::Speed) if label == "down" => "skyblue",
            Some(Dimension::Speed) => "orange",
            _ => "violet",
        };
        let has_cue = persistence == Persistence::Timed || self.is_transient && !self.field.is_volatile;
        let cue = self
            .color_place
            .clone()
            .filter(|_| has_cue)
            .map(|place| Stmt::assign(place, None, Expr::Color(color.into())));
        let (place, each) = (self.place.clone(), self.each.clone());
        Effect {
            hook,
            path: self.path.clone(),
            screen_key: format!("{} {label} {reach}", self.path),
            persistence,
            prior,
            is_local: self.is_argument || matches!(self.each, Some(Stmt::ForEach { near: Some(_), .. })),
            can_be_cost: persistence == Persistence::Timed && self.each.is_none(),
            forms,
            build_body: Box::new(move |value| {
                let lines = [create_stmt(place.clone(), value)].into_iter().chain(cue.clone()).map(Line::from);
                wrap_in_loop(each.as_ref(), lines.collect()).into()
            }),
        }
    }

    fn create_arithmetic(&self, label: &str, op: Op, persistence: Persistence, prior: f64, forms: Vec<Form>) -> Effect {
        self.create_effect(label, persistence, prior, forms, move |place, value| {
            Stmt::assign(place, Some(op), Expr::Number(value))
        })
    }

    fn create_reversal(&self, persistence: Persistence, prior: f64) -> Effect {
        self.create_arithmetic(
            "reversed",
            Op::Multiply,
            persistence,
            prior,
            vec![Form { value: -1.0, amount: 1.0, penalty: 0.0 }],
        )
    }

    fn list_switches(&self) -> Vec<Effect> {
        let create = |is_on: bool| {
            let forms = vec![Form { value: 1.0, amount: 1.0, penalty: 0.0 }];
            let create_stmt = move |place, _| Stmt::assign(place, None, Expr::Bool(is_on));
            self.create_effect(&is_on.to_string(), self.get_lasting_persistence(), 0.5, forms, create_stmt)
        };
        [true, false].map(create).into()
    }

    /// The factors of `factors` that keep the typical value within the clamp and within scale.
    fn create_scale_forms(&self, factors: &[f64]) -> Vec<Form> {
        let is_physical = matches!(self.field.dimension, Some(Dimension::Length | Dimension::Speed));
        let is_allowed = |factor: &f64| {
            let result = self.range.typical * factor;
            let is_modest =
                self.field.dimension == Some(Dimension::Length) && result <= self.baseline.profile.get_modest_length();
            self.is_within_clamp(result) && (!is_physical || is_modest || *factor <= MAX_PHYSICAL_FACTOR)
        };
        factors.iter().copied().filter(is_allowed).map(create_scale_form).collect()
    }

    /// Steps of each sign that are `shares` of `scale`.
    fn list_steps(&self, scale: f64, shares: &[f64], persistence: Persistence, prior: f64) -> Vec<Effect> {
        let create = |sign: f64| {
            let is_whole = self.field.dimension == Some(Dimension::Count);
            let round = |share: &f64| match round_constant(scale * share) {
                step if is_whole => sign * step.round().max(1.0),
                step => sign * step,
            };
            // Play moves a resource or a velocity away from its limits, so any step may fit.
            let fits = |step: &f64| {
                persistence == Persistence::Instant && !self.is_transient
                    || self.is_within_clamp(self.range.typical + step)
            };
            let forms = create_step_forms(shares.iter().map(round).filter(fits));
            self.create_arithmetic(if sign > 0.0 { "plus" } else { "minus" }, Op::Add, persistence, prior, forms)
        };
        [1.0, -1.0].map(create).into()
    }

    /// The size of the field's values, or of its clamp if it is always 0.
    fn get_scale(&self) -> f64 {
        let of_clamp = self.field.clamp.map(|[low, high]| low.abs().max(high.abs()) / 2.0);
        Some(self.range.get_largest_magnitude()).filter(|scale| *scale > 0.0).or(of_clamp).unwrap_or(10.0)
    }

    /// For a setting that stays as it is unless a mechanic changes it.
    fn list_modifiers(&self) -> Vec<Effect> {
        let (persistence, prior, typical) = (self.get_lasting_persistence(), self.get_prior(), self.range.typical);
        if self.field.dimension == Some(Dimension::Count) && typical.abs() < 4.0 {
            return self.list_steps(1.0, &[1.0, 2.0, 3.0], persistence, prior);
        } else if typical == 0.0 && self.ty == Type::Number {
            return self.list_steps(self.get_scale(), &[0.1, 0.25, 0.5, 1.0, 2.0], persistence, prior - 0.3);
        }
        let mut shrink_factors = SHRINK_FACTORS.to_vec();
        if persistence == Persistence::Timed && self.field.dimension != Some(Dimension::Length) {
            shrink_factors.push(0.0);
        }
        let mut effects = vec![];
        for (label, factors) in [("up", &GROWTH_FACTORS[..]), ("down", &shrink_factors)] {
            let timed =
                self.create_arithmetic(label, Op::Multiply, persistence, prior, self.create_scale_forms(factors));
            if persistence == Persistence::Timed && self.ty == Type::Number && self.each.is_none() {
                effects.extend(self.list_stacks(&timed));
                effects.push(self.create_constant(&timed));
            }
            effects.push(timed);
        }
        if self.is_component || self.field.clamp.is_some_and(|[low, high]| low < 0.0 && high > 0.0) {
            effects.push(self.create_reversal(persistence, prior - 0.2));
        }
        effects
    }

    /// The field set for good to what `timed` makes it for a time.
    fn create_constant(&self, timed: &Effect) -> Effect {
        let convert =
            |form: &Form| Form { value: significant(self.range.typical * form.value, 2), penalty: 0.0, ..*form };
        let forms = timed.forms.iter().filter(|form| form.value > 0.0).map(convert).collect();
        let create_stmt = |place, value| Stmt::assign(place, None, Expr::Number(value));
        Effect {
            screen_key: timed.screen_key.clone(),
            ..self.create_effect("", Persistence::Constant, timed.prior, forms, create_stmt)
        }
    }

    /// For a number that play uses up or earns.
    fn list_grants(&self) -> Vec<Effect> {
        self.list_steps(self.get_scale(), &[0.02, 0.05, 0.1, 0.25, 0.5], Persistence::Instant, 0.5)
    }

    /// For a velocity, a position or a timer, which a write only pushes.
    fn list_impulses(&self) -> Vec<Effect> {
        let (instant, mut effects) = (Persistence::Instant, vec![]);
        let is_position = self.field.dimension == Some(Dimension::Length);
        let is_whole_speed = !is_position && !self.is_component && self.field.speed_limit != Some(SpeedLimit::Fixed);
        if is_whole_speed {
            for (label, factors) in [("up", &[1.25, 1.5, 2.0, 3.0][..]), ("down", &[0.75, 0.5, 0.25])] {
                let forms = factors.iter().copied().map(create_scale_form).collect();
                // A speed that play leaves alone can be put back.
                let is_steady = self.baseline.profile.ranges.contains_key(&self.path) && self.range.change_share < 0.05;
                let (persistence, prior) =
                    if is_steady { (self.get_lasting_persistence(), 0.4) } else { (instant, 0.0) };
                effects.push(self.create_arithmetic(label, Op::Multiply, persistence, prior, forms));
            }
        }
        if !is_position && (self.ty == Type::Vector || self.is_component || self.range.low < 0.0) {
            effects.push(self.create_reversal(instant, if self.has_bounced && self.is_component { 0.8 } else { -1.3 }));
        }
        if self.ty == Type::Number && is_position {
            effects.extend(self.list_steps(self.baseline.profile.get_extent(), &[0.1, 0.2, 0.3, 0.5], instant, -1.7));
        } else if self.ty == Type::Number && (self.is_component || self.field.speed_limit.is_none()) {
            effects.extend(self.list_steps(self.get_scale(), &[0.25, 0.4, 0.6, 0.8, 1.0, 1.5], instant, -1.5));
        } else if is_position && self.context.scope.paths.is_none() {
            let forms = [0.5, 0.0].map(|value| Form { value, amount: 1.0 - value, penalty: 0.0 }).into();
            effects.push(self.create_arithmetic("centred", Op::Multiply, instant, -2.0, forms));
        } else if self.ty == Type::Vector && self.context.grants(Function::Rotate) {
            let create_stmt = |place: Expr, degrees| {
                Stmt::assign(place.clone(), None, Expr::Function(Function::Rotate, vec![place, Expr::Number(degrees)]))
            };
            for (label, sign) in [("left", 1.0), ("right", -1.0)] {
                let forms = create_step_forms([15.0, 30.0, 45.0, 60.0, 90.0, 120.0].map(|degrees| sign * degrees));
                effects.push(self.create_effect(label, instant, -1.5, forms, create_stmt));
            }
        }
        effects
    }
}
