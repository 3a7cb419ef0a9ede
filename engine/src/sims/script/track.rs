//! Lays a runner's sprints ahead of the player, and takes them up behind.

use std::sync::Arc;

use rhai::{Dynamic, Engine, Map};

use super::host::{GameRef, Host};
use crate::game::track::{Chunks, Dial, Joint, Placed, Sprint, Track};
use crate::sims::script::state::Ending;
use crate::sims::world::Vec2;
use crate::{Problem, Result};

/// A sprint begins this far along its rest piece.
const BEGINS_AT: f64 = 0.75;
/// What stands still is removed once it is this many cells behind.
const KEPT_BEHIND: f64 = 40.0;

#[derive(Clone)]
pub(super) struct Laying {
    sprints: Arc<[Sprint]>,
    /// How many have begun. One more than that has been laid.
    begun: usize,
    joint: Joint,
    /// Where the one that was laid last begins, and where it ends.
    pub span: [f64; 2],
    /// The height of its rest piece.
    ground: f64,
    /// Of the bottom of the sprint before it, and of its own.
    bottoms: [f64; 2],
}

impl Laying {
    /// Whether a runner has dropped out of the track, or is passing under its next rest piece.
    pub fn has_fallen(&self, at: Vec2) -> bool {
        at.y < self.bottoms[0].min(self.bottoms[1]) || at.x >= self.span[0] && at.y < self.ground - 3.0
    }

    pub fn waiting(&self) -> usize {
        self.sprints.len() - self.begun
    }

    /// It forgets those that have begun, so that endless play takes no more memory as it goes.
    pub fn extend(&mut self, sprint: Sprint) {
        (self.sprints, self.begun) = (self.sprints[self.begun..].iter().cloned().chain([sprint]).collect(), 0);
    }
}

fn described(sprint: &Sprint) -> Map {
    let dials = sprint.dials.iter().map(|(name, dial)| match dial {
        Dial::Flag(on) => (&**name, Dynamic::from(*on)),
        Dial::Number(number) => (&**name, Dynamic::from(*number)),
        Dial::Text(text) => (&**name, (&**text).into()),
    });
    let names = [("pace", &sprint.pace), ("sector", &sprint.sector), ("mood", &sprint.mood)]
        .map(|(key, name)| (key, (&**name).into()));
    let facts =
        [("number", f64::from(sprint.number).into()), ("tunnel", sprint.tunnel.into()), ("boss", sprint.boss.into())];
    dials.chain(names).chain(facts).map(|(key, value)| (key.into(), value)).collect()
}

impl Host {
    pub fn begin_track(&self, engine: &Engine, chunks: &Chunks, text: &str) -> Result<()> {
        let sprints = Some(Track::read(text)?.sprints).filter(|sprints| !sprints.is_empty());
        let sprints = sprints.ok_or_else(|| Problem::new("this level has no sprints"))?.into();
        self.lay_next(
            engine,
            chunks,
            Laying { sprints, begun: 0, joint: Joint::default(), span: [0.0; 2], ground: 0.0, bottoms: [0.0; 2] },
        )?;
        self.begin_sprint(engine)
    }

    /// After the last one, the player has won.
    pub fn begin_sprint(&self, engine: &Engine) -> Result<()> {
        let (laying, wiring) = (self.state.borrow().laying.clone(), self.state.borrow().wiring.clone());
        let (Some(laying), Some([began, _]), Some(chunks)) = (laying, &wiring.track, &self.source.chunks) else {
            return Ok(());
        };
        let Some(sprint) = laying.sprints.get(laying.begun) else {
            self.state.borrow_mut().end(Ending::Won);
            return Ok(());
        };
        let mut about = described(sprint);
        about.insert("right".into(), laying.span[1].into());
        drop(self.call(engine, began, (GameRef, about))?);
        self.state.borrow_mut().world.clear_left_of(laying.span[0] - KEPT_BEHIND);
        self.lay_next(engine, chunks, Laying { begun: laying.begun + 1, ..laying })
    }

    fn lay_next(&self, engine: &Engine, chunks: &Chunks, mut laying: Laying) -> Result<()> {
        let (next, wiring) = (laying.sprints.get(laying.begun), self.state.borrow().wiring.clone());
        let (Some(sprint), Some([_, laid])) = (next.or(laying.sprints.last()), &wiring.track) else { return Ok(()) };
        let files = [&sprint.rest].into_iter().chain(next.into_iter().flat_map(|next| &next.chunks));
        let (pieces, about) = (chunks.lay(files, &mut laying.joint)?, Dynamic::from(described(sprint)));
        laying.span = [pieces[0].along(BEGINS_AT), pieces.last().map_or(0, Placed::right).into()];
        let deepest = pieces.iter().map(|piece| piece.top + i32::from(piece.chunk.level.height)).max().unwrap_or(0);
        (laying.ground, laying.bottoms) = ((-pieces[0].ground()).into(), [laying.bottoms[1], (-deepest).into()]);
        for piece in pieces {
            let numbers = [("left", piece.left), ("right", piece.right()), ("ground", -piece.ground())];
            let mut facts = Map::from_iter(numbers.map(|(key, number)| (key.into(), f64::from(number).into())));
            facts.insert("action".into(), (&*piece.chunk.action).into());
            drop(self.call(engine, laid, (GameRef, facts, about.clone()))?);
            self.spawn_level(engine, &piece.chunk.level, Vec2::new(piece.left.into(), (-piece.top).into()))?;
        }
        self.state.borrow_mut().laying = Some(laying);
        Ok(())
    }
}
