//! The few properties by which ideas are named, told apart and rated.

use super::side_effects::{Operation, SideEffect, Trend};
use super::{Dimension, GAME, Mechanic, Name, Recipe, Scope, Trigger, TriggerKind};

/// Words that open a method's name and say nothing of what it does.
const GENERIC_VERBS: [&str; 9] = ["apply", "grant", "give", "do", "make", "set", "use", "take", "trigger"];

/// The broad class of a mechanic's main effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EffectClass {
    Size,
    Speed,
    Movement,
    Timing,
    Spawn,
    Action,
    Other,
}

impl EffectClass {
    /// A plural noun phrase.
    pub fn get_label(self) -> &'static str {
        match self {
            Self::Size => "changes of size",
            Self::Speed => "changes of speed",
            Self::Movement => "changes of course",
            Self::Timing => "changes of timing",
            Self::Spawn => "spawns",
            Self::Action => "the game's own actions",
            Self::Other => "changes of other numbers",
        }
    }

    fn classify(effect: &SideEffect) -> Self {
        match (effect.operation, effect.get_dimension()) {
            (Operation::Spawn, _) => Self::Spawn,
            (Operation::Call, _) => Self::Action,
            (Operation::Scale(0.0..) | Operation::Set(_), Some(Dimension::Speed)) => Self::Speed,
            (_, Some(Dimension::Speed)) if !is_volatile(effect) => Self::Speed,
            (_, Some(Dimension::Length)) if !is_volatile(effect) => Self::Size,
            (_, Some(Dimension::Speed | Dimension::Length | Dimension::Angle)) => Self::Movement,
            (_, Some(Dimension::Time)) => Self::Timing,
            _ => Self::Other,
        }
    }
}

fn is_volatile(effect: &SideEffect) -> bool {
    effect.field.is_some_and(|field| field.is_volatile)
}

/// What kind of idea a mechanic is, whatever its numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Traits {
    pub hook: Name,
    /// [`SideEffect::get_effect_key`] of the main effect.
    pub effect_key: String,
    /// "big ball"
    pub effect_name: String,
    pub effect_class: EffectClass,
    pub trigger: TriggerKind,
    pub has_duration: bool,
    /// Whether it builds up to a cap.
    pub is_stacked: bool,
    /// The name of a second effect, such as a cost.
    pub second_effect_name: Option<String>,
}

impl Traits {
    /// Whether both have the same effect on the same trigger, so that they differ only in their numbers and details.
    pub fn is_same_idea(&self, other: &Self) -> bool {
        (&self.effect_key, self.trigger, self.is_stacked) == (&other.effect_key, other.trigger, other.is_stacked)
            && self.second_effect_name == other.second_effect_name
    }

    /// "Lucky big ball"
    pub fn create_name(&self) -> String {
        let effect = &self.effect_name;
        let name = match self.trigger {
            TriggerKind::Always if self.is_stacked => format!("{effect} combo"),
            TriggerKind::Always => effect.clone(),
            TriggerKind::Chance => format!("lucky {effect}"),
            TriggerKind::Every => format!("{effect} cycle"),
            TriggerKind::Cooldown => format!("{effect} burst"),
            TriggerKind::Streak => format!("{effect} streak"),
            TriggerKind::Meter => format!("{effect} meter"),
            TriggerKind::Charges => format!("{effect} charges"),
            TriggerKind::Threshold => format!("clutch {effect}"),
            TriggerKind::Proximity => format!("close-range {effect}"),
            TriggerKind::Pickup => format!("{effect} pickup"),
        };
        let name = self.second_effect_name.as_ref().map_or(name.clone(), |second| format!("{name}, {second}"));
        let mut letters = name.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }
}

/// Two or three words, in lower case.
fn name_effect(effect: &SideEffect, scope: &Scope) -> String {
    let (noun, member) = (scope.noun(&effect.kind), Scope::words(&effect.member));
    let quantity = effect.field.map_or(member.clone(), |field| field.wording.noun.clone());
    let is_game = &*effect.kind == GAME;
    let qualify = |text: &str| if is_game { text.to_owned() } else { format!("{noun} {text}") };
    let choose = |up: &str, down: &str, subject: &str| {
        format!("{} {subject}", if effect.get_trend() == Trend::Up { up } else { down })
    };
    match (effect.operation, EffectClass::classify(effect), &*member) {
        (Operation::Spawn, ..) => format!("extra {noun}"),
        (Operation::Call, _, "destroy") => qualify("wipe"),
        (Operation::Call, ..) => match member.split_once(' ') {
            // "apply stun" is a stun, whoever gets it.
            Some((verb, rest)) if GENERIC_VERBS.contains(&verb) => rest.to_owned(),
            Some(_) => member,
            None => qualify(&member),
        },
        (Operation::Switch(true), ..) => qualify(&member),
        (Operation::Switch(false), ..) => format!("no {}", qualify(&member)),
        (Operation::Recolor, ..) => qualify("tint"),
        (Operation::Turn, ..) => qualify("swerve"),
        _ if scope.undoes_bounce(effect) => "drill".into(),
        (Operation::Scale(..0.0), EffectClass::Movement, _) => qualify("U-turn"),
        (Operation::Scale(..0.0), ..) => format!("reversed {}", qualify(&quantity)),
        (Operation::Add(_), EffectClass::Movement, _) if effect.get_dimension() == Some(Dimension::Speed) => {
            qualify("kick")
        }
        (_, EffectClass::Movement, _) => qualify("warp"),
        (Operation::Replace, ..) => format!("new {}", qualify(&quantity)),
        (Operation::Scale(0.0) | Operation::Set(0.0), EffectClass::Speed, _) if !is_game => qualify("freeze"),
        (_, EffectClass::Speed, _) if !is_game => choose("fast", "slow", &noun),
        (_, EffectClass::Size, "width" | "w") if !is_game => choose("wide", "narrow", &noun),
        (_, EffectClass::Size, "height" | "h") if !is_game => choose("tall", "short", &noun),
        (_, EffectClass::Size, "radius" | "size" | "r") if !is_game => choose("big", "tiny", &noun),
        (_, EffectClass::Timing, _) => choose(
            "longer",
            "shorter",
            quantity.trim_end_matches(" time").replace("time between", "gaps between").as_str(),
        ),
        _ => {
            let axis = effect.axis.as_ref().map_or("", |axis| if &**axis == "x" { "sideways " } else { "vertical " });
            let change = if effect.get_trend() == Trend::Up { "boost" } else { "drop" };
            format!("{axis}{} {change}", quantity.trim_start_matches("number of "))
        }
    }
}

impl Scope {
    /// Whether `effect` reverses one component of a velocity just after a bounce, which carries the entity on.
    pub(super) fn undoes_bounce(&self, effect: &SideEffect) -> bool {
        effect.operation == Operation::Scale(-1.0)
            && effect.is_on_argument
            && effect.axis.is_some()
            && self.is_bounce(&effect.hook, &effect.kind, &effect.member)
    }

    /// Whether `field` is the velocity of a `kind` that has just bounced off another of the arguments of `hook`.
    pub(super) fn is_bounce(&self, hook: &str, kind: &Name, field: &str) -> bool {
        field == "velocity" && self.hooks.get(hook).is_some_and(|hook| hook.bouncing_kind.as_ref() == Some(kind))
    }
}

impl Mechanic {
    /// `None` if it does nothing to the game.
    pub fn read_traits(&self, scope: &Scope) -> Option<Traits> {
        let recipe = Recipe::parse(self, scope)?;
        let mut effects = self.list_side_effects(scope);
        if matches!(recipe.trigger, Trigger::Pickup { .. }) {
            effects.retain(|effect| effect.hook == recipe.hook);
        }
        effects.sort_by_key(|effect| effect.hook != recipe.hook);
        let main = effects.first()?;
        let second = effects.iter().find(|effect| effect.get_path() != main.get_path());
        Some(Traits {
            hook: main.hook.clone(),
            effect_key: main.get_effect_key(),
            effect_name: name_effect(main, scope),
            effect_class: EffectClass::classify(main),
            trigger: recipe.trigger.get_kind(),
            has_duration: main.duration_secs.is_some(),
            is_stacked: main.cap.is_some(),
            second_effect_name: second.map(|effect| name_effect(effect, scope)),
        })
    }

    /// A few words, such as "Lucky big ball".
    pub fn create_name(&self, scope: &Scope) -> String {
        self.read_traits(scope).map_or_else(|| "No change".into(), |traits| traits.create_name())
    }
}
