//! A way through a real-time game, as the few things that a player does.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Input, Random};

/// One change of the controls along a [`Route`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    X(i8),
    Y(i8),
    /// These hold a button's bit. A tap lasts one tick.
    Tap(u32),
    Hold(u32),
    Release(u32),
}

/// Each act with its tick, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Route(pub Vec<(u32, Act)>);

impl Route {
    /// The controls on each tick, without end.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let (mut acts, mut held) = (self.0.iter().peekable(), Input::default());
        (0..).map(move |tick| {
            let mut tapped = 0;
            while let Some((_, act)) = acts.next_if(|(due, _)| *due <= tick) {
                match *act {
                    Act::X(x) => held.x = x.into(),
                    Act::Y(y) => held.y = y.into(),
                    Act::Tap(bit) => tapped |= bit,
                    Act::Hold(bit) => held.buttons |= bit,
                    Act::Release(bit) => held.buttons &= !bit,
                }
            }
            Input { buttons: held.buttons | tapped, ..held }
        })
    }

    /// Each tick on which the controls change, with what they become.
    pub fn timetable(&self) -> Vec<(u32, Input)> {
        let mut last = Input::default();
        let ticks = (0..=self.last_tick() + 1).zip(self.inputs());
        ticks.filter(|(_, input)| std::mem::replace(&mut last, *input) != *input).collect()
    }

    pub fn last_tick(&self) -> u32 {
        self.0.last().map_or(0, |(tick, _)| *tick)
    }

    /// Each act is moved by `shift` of its place in the list, but not to before the start.
    pub fn shifted(&self, mut shift: impl FnMut(usize) -> i32) -> Self {
        let mut acts = Vec::from_iter(
            self.0.iter().enumerate().map(|(at, (tick, act))| (tick.saturating_add_signed(shift(at)), *act)),
        );
        acts.sort_by_key(|(tick, _)| *tick);
        Self(acts)
    }

    /// Each act comes up to `ticks` early or late, on its own.
    pub fn jittered(&self, ticks: u32, random: &mut Random) -> Self {
        self.shifted(|_| random.random_range(-(ticks as i32)..=ticks as i32))
    }
}
