//! Strategies that play somewhat as a person did. Training starts from them as well as from the portfolio.

use crate::auto_player::GameLayout;
use crate::external::MenuStep;
use crate::external::Setup;
use crate::external::protocol::InputRow;
use crate::external::protocol::InputTimeline;
use crate::game::players::{ButtonRule, Movement, Strategy, Trigger};

/// A direction that was held for this share of the time more than its opposite is a habit.
const HABIT_SHARE: f64 = 0.25;
/// A press that lasts longer than this is a hold.
const MAX_TAP_SECS: f64 = 0.25;

/// `rows` are the input of `tick_count` ticks of play. The person's rhythm on each button is joined with each way of
/// moving, the one that they held first.
pub(super) fn imitate_play(rows: &[InputRow], tick_count: u32, setup: &Setup, layout: &GameLayout) -> Vec<Strategy> {
    let total_secs = f64::from(tick_count.max(1)) / setup.tick_rate;
    // Each is the seconds held, and the number of presses.
    let measure_control = |control: &str| {
        let is_down = |row: &InputRow| setup.keys.get(control).is_some_and(|key| row.keys.contains(key));
        let ends = rows.iter().skip(1).map(|row| row.tick).chain([tick_count]);
        let held_ticks: u32 =
            rows.iter().zip(ends).filter(|(row, _)| is_down(row)).map(|(row, end)| end.saturating_sub(row.tick)).sum();
        let press_count =
            rows.chunk_by(|left, right| is_down(left) == is_down(right)).filter(|run| is_down(&run[0])).count();
        (f64::from(held_ticks) / setup.tick_rate, press_count as f64)
    };
    let imitate_button = |button: &crate::mechanic::Name| {
        let (held_secs, press_count) = Some(measure_control(button)).filter(|(_, press_count)| *press_count > 0.0)?;
        let on_secs = held_secs / press_count;
        Some(ButtonRule {
            button: button.clone(),
            hold: on_secs > MAX_TAP_SECS,
            when: Trigger::Periodic { period_secs: total_secs / press_count, on_secs },
        })
    };
    let presses: Vec<ButtonRule> = layout.list_action_buttons().filter_map(imitate_button).collect();
    let direction = [("left", "right"), ("down", "up")].map(|(less, more)| {
        let share = (measure_control(more).0 - measure_control(less).0) / total_secs;
        if share.abs() > HABIT_SHARE { share.signum() } else { 0.0 }
    });
    let habit = (direction != [0.0; 2]).then(|| vec![Movement::Hold { direction }]);
    let movements = habit.into_iter().chain(layout.list_movements().into_iter().filter(|_| !presses.is_empty()));
    movements.map(|moves| layout.create_strategy(moves, presses.clone())).collect()
}

/// The steps that replay each prefix of `timeline`'s presses, the shortest first.
pub(super) fn list_recorded_ways(timeline: &InputTimeline, tick_rate: f64, step_ticks: u32) -> Vec<Vec<MenuStep>> {
    const MAX_PRESS_COUNT: usize = 14;
    let (mut ways, mut steps, mut elapsed_ticks) = (vec![], vec![], 0);
    let (mut held, mut pointer): (&[String], _) = (&[], [0.0; 2]);
    for row in &timeline.rows {
        pointer = row.pointer.unwrap_or(pointer);
        for key in row.keys.iter().filter(|key| !held.contains(key)) {
            if row.tick > elapsed_ticks {
                let seconds = (f64::from(row.tick - elapsed_ticks) / tick_rate * 20.0).round() / 20.0;
                // The person may have waited for a countdown, and this press may be the first of play.
                for early_secs in [0.4, 0.0].into_iter().filter(|early_secs| seconds > early_secs + 0.5) {
                    ways.push([&steps[..], &[MenuStep::Wait(seconds - early_secs)]].concat());
                }
                steps.push(MenuStep::Wait(seconds));
                elapsed_ticks = row.tick;
            }
            steps.push(if key == "mouse1" {
                MenuStep::Click(pointer.map(f64::round))
            } else {
                MenuStep::Key(key.clone())
            });
            elapsed_ticks += step_ticks;
            ways.push(steps.clone());
            if steps.iter().filter(|step| !matches!(step, MenuStep::Wait(_))).count() == MAX_PRESS_COUNT {
                return ways;
            }
        }
        held = &row.keys;
    }
    ways
}
