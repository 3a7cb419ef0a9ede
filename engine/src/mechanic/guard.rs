//! Guardrails: what no mechanic may do, whatever the scope grants and whoever wrote it.

use super::{GAME, Name, Scope};
use crate::Problem;

/// Protecting any of the first fields protects all of the second.
const COVERED: [[&[&str]; 2]; 3] = [
    [&["position", "x", "y"], &["position", "x", "y", "velocity", "speed", "gravity_scale"]],
    [&["radius", "width", "height"]; 2],
    [&["velocity", "speed"]; 2],
];

/// What no mechanic may do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guardrails {
    pub protected: Vec<Protected>,
    /// The kinds whose centres must stay in the arena.
    pub inside: Vec<Name>,
    /// No mechanic may spawn one of a kind that would make more than this many.
    pub most: Vec<(Name, usize)>,
    pub rules: Vec<Rule>,
}

/// Something that mechanics may read, but not change.
#[derive(Clone, Debug, PartialEq)]
pub struct Protected {
    /// A kind, or [`GAME`].
    pub owner: Name,
    /// One object of that kind, by its name as a field of the game.
    pub object: Option<Name>,
    /// One field or method.
    pub member: Option<Name>,
}

/// An invariant, which is checked after every tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// In the designer's words.
    pub says: String,
    /// Rhai that gives true or false, and can read `game`.
    pub holds: String,
}

impl Protected {
    /// Whether it is about this member of this kind, apart from which object it is about.
    pub(crate) fn covers(&self, kind: &str, member: &str) -> bool {
        let is_same = |own: &Name| {
            &**own == member
                || COVERED.iter().any(|[named, covered]| named.contains(&&**own) && covered.contains(&member))
        };
        &*self.owner == kind && self.member.as_ref().is_none_or(is_same)
    }

    fn says(&self, scope: &Scope) -> String {
        let subject = self.object.as_ref().map_or_else(|| scope.noun(&self.owner), |name| Scope::words(name));
        let subject = if subject.ends_with(|c: char| c.is_ascii_digit()) { subject } else { format!("the {subject}") };
        match self.member.as_deref() {
            Some(member) if &*self.owner == GAME => format!("nothing may change the {}", Scope::words(member)),
            Some("destroy") => format!("{subject} cannot be destroyed"),
            Some("x" | "y") => format!("{subject}'s position is protected"),
            Some(member) => format!("{subject}'s {} is protected", Scope::words(member)),
            None => format!("{subject} is protected"),
        }
    }

    pub(crate) fn refusal(&self, scope: &Scope) -> Problem {
        Guardrails::breach(&self.says(scope))
    }
}

impl Guardrails {
    pub(crate) const BREACH: &str = "breaks a guardrail";

    pub(crate) fn breach(says: &str) -> Problem {
        Problem::new(format!("it {}: {says}", Self::BREACH))
    }

    pub(crate) fn says_inside(scope: &Scope, kind: &str) -> String {
        format!("no {} leaves the scene", scope.noun(kind))
    }

    pub(crate) fn says_most(scope: &Scope, kind: &str, most: usize) -> String {
        format!("there are at most {} at once", crate::counted(most, &scope.noun(kind)))
    }
}

impl Scope {
    /// Every guardrail in words.
    pub fn guardrail_sentences(&self) -> Vec<String> {
        let Guardrails { protected, inside, most, rules } = &self.guardrails;
        (rules.iter().map(|rule| rule.says.clone()))
            .chain(protected.iter().map(|protected| protected.says(self)))
            .chain(inside.iter().map(|kind| Guardrails::says_inside(self, kind)))
            .chain(most.iter().map(|(kind, most)| Guardrails::says_most(self, kind, *most)))
            .collect()
    }
}
