//! The opening of a mechanic's sentence, which says when it acts.

use crate::mechanic::{Scope, Trigger, figure};

/// "3rd". The text for 2 is "other", as in "every other time".
fn format_ordinal(count: f64) -> String {
    let count = count.round().max(1.0) as u64;
    match (count % 10, count % 100) {
        _ if count == 2 => "other".into(),
        (_, 11..=13) => format!("{count}th"),
        (1, _) => format!("{count}st"),
        (2, _) => format!("{count}nd"),
        (3, _) => format!("{count}rd"),
        _ => format!("{count}th"),
    }
}

/// "an 8% chance"
fn describe_chance(share: f64) -> String {
    let percent = figure(share.clamp(0.0, 1.0) * 100.0);
    let starts_with_vowel = percent.starts_with('8') || ["11", "18"].contains(&percent.split('.').next().unwrap_or(""));
    format!("{} {percent}% chance", if starts_with_vowel { "an" } else { "a" })
}

fn describe_period(count: f64, event: &str) -> String {
    if count.round() <= 1.0 { format!("When {event}") } else { format!("Every {} time {event}", format_ordinal(count)) }
}

/// What [`Trigger::describe`] puts together.
pub(super) struct Clauses<'a> {
    /// Completes "When ...".
    pub event: &'a str,
    pub body: &'a str,
    /// The condition or the pickup's spawn, for a trigger that has one.
    pub detail: &'a str,
}

impl Trigger {
    /// One or two whole sentences.
    pub(super) fn describe(&self, Clauses { event, body, detail }: Clauses, scope: &Scope) -> String {
        let get_event = |hook: &str| &scope.hooks[hook].when;
        match self {
            Self::Always => format!("When {event}, {body}."),
            Self::Chance(share) => format!("When {event}, there is {} that {body}.", describe_chance(*share)),
            Self::Every(count) => format!("{}, {body}.", describe_period(*count, event)),
            Self::Cooldown(1.0) => format!("When {event}, at most once a second, {body}."),
            Self::Cooldown(secs) => format!("When {event}, at most once in {} seconds, {body}.", figure(*secs)),
            Self::Condition(_) => format!("When {event} while {detail}, {body}."),
            Self::Streak { count, reset_hook } => format!(
                "When {event} {} in a row, {body}. The streak ends when {}.",
                if count.ceil() == 2.0 { "twice".into() } else { format!("{} times", figure(count.ceil().max(1.0))) },
                get_event(reset_hook)
            ),
            Self::Meter { count, charge_hook } => format!(
                "Each time {}, a meter rises. When the meter has reached {} and {event}, {body}.",
                get_event(charge_hook),
                figure(count.ceil())
            ),
            Self::Charges { count, period, charge_hook } => format!(
                "{}, {} stored. When {event}, a charge is spent: {body}.",
                describe_period(*period, get_event(charge_hook)),
                if count.ceil() == 1.0 {
                    "1 charge is".into()
                } else {
                    format!("{} charges are", figure(count.ceil()))
                }
            ),
            Self::Pickup { source_hook, chance, .. } => format!(
                "When {}, there is {} that {detail}. When {event}, {body}.",
                get_event(source_hook),
                describe_chance(*chance)
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinals_and_articles_follow_english() {
        assert_eq!([2.0, 3.0, 12.0, 21.0].map(format_ordinal), ["other", "3rd", "12th", "21st"]);
        assert_eq!([0.08, 0.18, 0.1].map(describe_chance), ["an 8% chance", "an 18% chance", "a 10% chance"]);
    }
}
