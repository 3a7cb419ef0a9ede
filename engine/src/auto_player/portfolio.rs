//! The simple strategies that are tried first, and the parts that they are made of.

use super::{GameLayout, KindLayout};
use crate::game::Axes;
use crate::game::players::{ButtonRule, Movement, PointerRule, Strategy, Trigger};
use crate::mechanic::Name;

pub(super) const THINK_SECS: f64 = 0.1;
/// Timed presses need quicker decisions.
pub(super) const FAST_THINK_SECS: f64 = 0.033;
/// `follow` rests within this share of the avatar's move in one decision. Less makes it oscillate.
const DEAD_ZONE_SHARE: f64 = 0.6;
const MAX_KIND_COUNT: usize = 8;
const SERVE_PERIOD_SECS: f64 = 1.0;

fn create_tap(button: &Name, period_secs: f64) -> ButtonRule {
    ButtonRule { button: button.clone(), hold: false, when: Trigger::Periodic { period_secs, on_secs: 0.0 } }
}

impl GameLayout {
    fn list_kinds(&self) -> impl Iterator<Item = &KindLayout> + Clone {
        self.kinds.iter().take(MAX_KIND_COUNT)
    }

    /// The single axes that the avatar can move along.
    fn list_axes(&self) -> Vec<Axes> {
        let moves_by_pointer = self.pointer.as_ref().is_some_and(|pointer| pointer.moves_avatar);
        let axes = [Axes::X, Axes::Y].into_iter().zip(self.has_axis);
        axes.filter(|(_, is_used)| *is_used || moves_by_pointer).map(|(axis, _)| axis).collect()
    }

    /// Serving again after a lost ball or life is part of every strategy.
    pub fn create_strategy(&self, moves: Vec<Movement>, mut presses: Vec<ButtonRule>) -> Strategy {
        let serve = self.buttons.iter().find(|button| &*button.name == Self::SERVE_BUTTON);
        presses.extend(serve.map(|button| create_tap(&button.name, SERVE_PERIOD_SECS)));
        let is_timed = |press: &ButtonRule| matches!(press.when, Trigger::Below { .. } | Trigger::BelowEntity { .. });
        let think_secs = if presses.iter().any(is_timed) { FAST_THINK_SECS } else { THINK_SECS };
        let leading_pointer = self.pointer.as_ref().filter(|pointer| pointer.moves_avatar && !moves.is_empty());
        let pointer = leading_pointer
            .map(|pointer| PointerRule::Lead { reach: self.get_scale() * 0.1, scale: pointer.scales[0] });
        Strategy { think_secs, moves, presses, pointer }
    }

    /// The baseline that a player must beat.
    pub fn create_random_strategy(&self) -> Strategy {
        let create_press = |button: &crate::game::Button| ButtonRule {
            button: button.name.clone(),
            hold: true,
            when: Trigger::Random { probability: 0.25 },
        };
        Strategy {
            think_secs: THINK_SECS,
            moves: vec![Movement::Wander { period_secs: 0.4 }],
            presses: self.buttons.iter().take(Strategy::<Name>::MAX_PRESS_COUNT).map(create_press).collect(),
            pointer: self
                .pointer
                .as_ref()
                .map(|pointer| PointerRule::Random { size: pointer.window, period_secs: 0.4 }),
        }
    }

    /// Each way of moving, the simplest first.
    pub fn list_movements(&self) -> Vec<Vec<Movement>> {
        let (axes, scale) = (self.list_axes(), self.get_scale());
        let free_axis = if let [only] = axes[..] { only } else { Axes::Xy };
        let mut options = vec![vec![]];
        if let Some(avatar) = self.avatar.as_ref().filter(|_| !axes.is_empty()) {
            let dead_zone = avatar.speed * THINK_SECS * DEAD_ZONE_SHARE;
            let point = if free_axis == Axes::Xy { self.arena_centre } else { avatar.start_position };
            let go_back = Movement::Return { point, reach: scale };
            let avoid = |kind: &KindLayout| Movement::Avoid {
                kind: kind.name.clone(),
                axis: free_axis,
                within: scale * 0.3,
                lead_secs: 0.4,
            };
            for kind in self.list_kinds() {
                let name = || kind.name.clone();
                if avatar.has_heading {
                    options.extend(
                        [0.0, 90.0, 180.0, 270.0].map(|forward_degrees| {
                            vec![Movement::Face { kind: name(), forward_degrees, lead_secs: 0.2 }]
                        }),
                    );
                    continue;
                }
                for &axis in &axes {
                    for offset in list_offsets(kind.half_size, avatar.half_size) {
                        options.push(vec![Movement::Follow {
                            kind: name(),
                            axis,
                            offset,
                            lead_secs: THINK_SECS,
                            dead_zone,
                        }]);
                    }
                }
                if free_axis == Axes::Xy {
                    options.extend(
                        [false, true].map(|one_axis| vec![Movement::Seek { kind: name(), lead_secs: 0.0, one_axis }]),
                    );
                }
                options.push(vec![avoid(kind), go_back.clone()]);
            }
            if self.kinds.len() > 1 && !avatar.has_heading {
                options.push(self.list_kinds().take(4).map(avoid).chain([go_back]).collect());
            }
        }
        for &axis in &axes {
            options.extend(
                [1.0, -1.0].map(|sign| vec![Movement::Hold { direction: axis.mask().map(|part| part * sign + 0.0) }]),
            );
            options.extend([0.5, 3.0].map(|period_secs| vec![Movement::Sweep { axis, period_secs }]));
        }
        if axes.len() == 2 {
            options.push(vec![Movement::Sweep { axis: Axes::Xy, period_secs: 3.0 }]);
        }
        if !axes.is_empty() {
            options.extend([0.2, 1.0].map(|period_secs| vec![Movement::Wander { period_secs }]));
        }
        options
    }

    /// The rules for `button` that do not look at the game.
    fn list_rhythms(&self, button: &Name) -> Vec<ButtonRule> {
        let hold = |when| ButtonRule { button: button.clone(), hold: true, when };
        let mut rules: Vec<_> = [0.2, 0.4, 0.6, 1.0].map(|period_secs| create_tap(button, period_secs)).into();
        rules.extend([hold(Trigger::Always), hold(Trigger::Periodic { period_secs: 0.8, on_secs: 0.5 })]);
        rules
    }

    /// The rules that press `button` to keep the avatar's height.
    fn list_height_rules(&self, button: &Name) -> Vec<ButtonRule> {
        let can_lift = !self.has_axis[1] && (!self.has_axis[0] || self.buttons.len() == 1 || &**button == "jump");
        let Some(avatar) = self.avatar.as_ref().filter(|_| can_lift) else { return vec![] };
        let (height, step) = (avatar.start_position[1], self.get_scale() * 0.04);
        let mut triggers: Vec<_> =
            [0.0, -3.0].map(|steps| Trigger::Below { height: height + steps * step, lead_secs: 0.03 }).into();
        for kind in self.list_kinds().take(3) {
            // Where height is all that the player controls, the gap to find may be narrow.
            for steps in (-7..=4).step_by(if self.has_axis[0] { 4 } else { 1 }) {
                let offset = height - kind.mean_position[1] + f64::from(steps) * step;
                triggers.push(Trigger::BelowEntity {
                    kind: kind.name.clone(),
                    offset,
                    ahead: 0.0,
                    height,
                    lead_secs: 0.03,
                });
            }
        }
        triggers.into_iter().map(|when| ButtonRule { button: button.clone(), hold: false, when }).collect()
    }

    /// The rules that press `button` when something is near or in line.
    fn list_reactions(&self, button: &Name) -> Vec<ButtonRule> {
        let (near, narrow, far) = (self.get_scale() * 0.2, self.get_scale() * 0.06, self.get_scale() * 2.0);
        let boxes = [
            ([-near, -near], [near, near]),
            ([0.0, -near], [near * 1.5, near]),
            ([-narrow, -far], [narrow, far]),
            ([-far, -narrow], [far, narrow]),
        ];
        let in_box = |kind: &KindLayout| boxes.map(|(min, max)| Trigger::InBox { kind: kind.name.clone(), min, max });
        let triggers = self.list_kinds().flat_map(in_box).chain([Trigger::Blocked]).filter(|_| self.avatar.is_some());
        triggers.map(|when| ButtonRule { button: button.clone(), hold: false, when }).collect()
    }

    pub(super) fn list_button_rules(&self, button: &Name) -> Vec<ButtonRule> {
        [self.list_rhythms(button), self.list_reactions(button), self.list_height_rules(button)].concat()
    }

    pub(super) fn list_pointer_rules(&self) -> Vec<PointerRule> {
        let Some(pointer) = &self.pointer else { return vec![] };
        let centre = pointer.window.map(|side| side / 2.0);
        let mut rules =
            vec![PointerRule::Fixed { point: centre }, PointerRule::Random { size: pointer.window, period_secs: 0.2 }];
        for kind in self.list_kinds() {
            for &scale in &pointer.scales {
                for offset in list_offsets(kind.half_size, [0.0; 2]) {
                    rules.push(PointerRule::Track { kind: kind.name.clone(), offset, lead_secs: 0.05, scale });
                }
            }
            if self.avatar.is_some() && !pointer.moves_avatar {
                rules.push(PointerRule::Aim { kind: kind.name.clone(), centre, lead_secs: 0.2 });
            }
        }
        rules
    }

    /// The strategies that are tried first.
    pub(super) fn list_portfolio(&self) -> Vec<Strategy> {
        let buttons: Vec<&Name> = self.list_action_buttons().collect();
        let tap_all: Vec<ButtonRule> = buttons.iter().map(|button| create_tap(button, 0.2)).collect();
        let pointer_rules = self.list_pointer_rules();
        // While ways of moving are compared, a pointer that only aims is kept on the likeliest target.
        let aim = pointer_rules.iter().find(|rule| matches!(rule, PointerRule::Track { .. })).or(pointer_rules.first());
        let mut strategies = vec![];
        for moves in self.list_movements() {
            strategies.push(self.create_strategy(moves.clone(), vec![]));
            let mut with_taps = self.create_strategy(moves, tap_all.clone());
            with_taps.pointer = with_taps.pointer.or(aim.cloned());
            strategies.push(with_taps);
        }
        for pointer in pointer_rules {
            for presses in [vec![], tap_all.iter().take(1).cloned().collect(), tap_all.clone()] {
                strategies.push(Strategy { pointer: Some(pointer.clone()), ..self.create_strategy(vec![], presses) });
            }
        }
        for button in buttons.into_iter().take(2) {
            let mut rules = self.list_rhythms(button);
            rules.extend(self.list_height_rules(button));
            if self.list_axes().is_empty() {
                rules.extend(self.list_reactions(button));
            }
            strategies.extend(rules.into_iter().map(|rule| self.create_strategy(vec![], vec![rule])));
        }
        remove_duplicates(strategies)
    }
}

/// A position may be an entity's centre or its top left corner. These are the offsets that line up centres in each case.
fn list_offsets(target_half_size: [f64; 2], own_half_size: [f64; 2]) -> Vec<[f64; 2]> {
    let corner_offset = [target_half_size[0] - own_half_size[0], own_half_size[1] - target_half_size[1]];
    if corner_offset == [0.0; 2] { vec![corner_offset] } else { vec![corner_offset, [0.0; 2]] }
}

/// Keeps the first of each.
pub(super) fn remove_duplicates(strategies: Vec<Strategy>) -> Vec<Strategy> {
    let mut distinct: Vec<Strategy> = vec![];
    for strategy in strategies.into_iter().map(super::mutation::round_numbers) {
        if !distinct.contains(&strategy) {
            distinct.push(strategy);
        }
    }
    distinct
}
