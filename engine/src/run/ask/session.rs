//! Live play in which behaviours come and go. It keeps all that happened, so that any of them can be taken back.

use super::trial::IN_HAND;
use super::{Question, Recording};
use crate::game::{Change, Frame, Input, Object, Player, Scenario, Steppable};
use crate::project::{Experiment, Project, Task};
use crate::propose::prompts::{Asking, Behaviour, Wish};
use crate::sims::script::{ScriptGame, Snapshot};
use crate::store::Store;
use crate::{Problem, Result};

/// Clear of the ids of the project's enabled mechanics.
const FIRST_ID: u32 = 1 << 16;
/// Each use holds a copy of the world.
const MAX_USES: usize = 2_000;
/// How many of the latest uses are suspected one by one when a rule breaks.
const MAX_SUSPECTS: usize = 16;

/// What has become of a behaviour in play.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    /// It is known, and has not been used in this play.
    Ready,
    Used,
    Undone,
    RolledBack(Problem),
}

/// A behaviour that a session has.
#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    pub behaviour: Behaviour,
    pub standing: Standing,
}

impl Held {
    pub fn is_available(&self) -> bool {
        matches!(self.standing, Standing::Ready | Standing::Used)
    }
}

#[derive(Clone)]
struct Use {
    tick: u32,
    /// An index into the session's behaviours.
    of: usize,
    before: Snapshot,
}

/// A game that is played by hand, and takes behaviours as it goes.
pub struct Session<'a> {
    project: &'a Project,
    experiment: &'a Experiment,
    store: &'a Store,
    game: ScriptGame,
    seed: u64,
    /// One for each tick so far.
    inputs: Vec<Input>,
    uses: Vec<Use>,
    held: Vec<Held>,
    /// Counts the changes to the behaviours, so that whoever shows them knows when to look again.
    pub revision: u64,
}

impl<'a> Session<'a> {
    /// It starts with the experiment's own book, and with the pairs and mixes that the store has kept.
    pub fn new(project: &'a Project, experiment: &'a Experiment, store: &'a Store, seed: u64) -> Result<Self> {
        let (Some(source), Task::Prompts(_)) = (project.script(), &experiment.task) else {
            return Err(
                Problem::new("this experiment takes no requests during play").help("give it `propose = \"prompts\"`")
            );
        };
        let (mut game, mut request) =
            (source.open_script()?, experiment.protocol.request(&<_>::default(), &Player::Person.into(), seed));
        request.scenario.seconds = Scenario::MAX_SECONDS;
        game.start(&request);
        let ready = |behaviour| Held { behaviour, standing: Standing::Ready };
        let held = store.behaviours(project, experiment)?.into_iter().map(ready).collect();
        let mut session =
            Self { project, experiment, store, game, seed, inputs: vec![], uses: vec![], held, revision: 0 };
        if session.asking() == Asking::Mixes {
            session.apply(0)?;
        }
        Ok(session)
    }

    fn asking(&self) -> Asking {
        self.experiment.prompting.asking
    }

    pub fn held(&self) -> &[Held] {
        &self.held
    }

    /// The behaviour that was used last. In a game of mixes it is the one in hand.
    pub fn latest(&self) -> Option<usize> {
        self.uses.last().map(|last| last.of)
    }

    pub fn game(&self) -> &ScriptGame {
        &self.game
    }

    pub fn frame(&self) -> Frame {
        self.game.frame()
    }

    pub fn objects(&self) -> Vec<Object> {
        self.game.objects()
    }

    /// Plays one tick, and takes back any behaviour that breaks in it. False once the game is over.
    /// It fails only if the game is at fault by itself.
    pub fn step(&mut self, input: Input) -> Result<bool> {
        if !self.game.is_playing() {
            return self.game.outcome().fault.map_or(Ok(false), Err);
        }
        self.inputs.push(input);
        if !self.game.step(input)
            && let Some(fault) = self.game.outcome().fault
        {
            self.roll_back(fault)?;
        }
        Ok(self.game.is_playing())
    }

    /// What the game has asked for, if that needs a model. A pair that has an answer already just gets it.
    pub fn take_wish(&mut self) -> Result<Option<Wish>> {
        let wish = self.game.take_ask().filter(|_| self.asking() == Asking::Pairs).map(Wish::pair);
        wish.map_or(Ok(None), |wish| Ok((!self.recall(&wish)?).then_some(wish)))
    }

    /// Uses the kept answer to a pair or a mix. False if there is none.
    pub fn recall(&mut self, wish: &Wish) -> Result<bool> {
        let answers = |held: &Held| held.is_available() && wish.is_answered_by(&held.behaviour);
        self.held.iter().position(answers).map_or(Ok(false), |at| self.apply(at).map(|()| true))
    }

    /// A wish about the game as it is now, for an [`Asker`](super::Asker) on any thread.
    pub fn question(&self, wish: Wish) -> Question {
        let at_work =
            self.held.iter().filter(|held| held.standing == Standing::Used).map(|held| held.behaviour.clone());
        Question { wish, objects: self.game.objects(), at_work: at_work.collect(), present: Some(self.game.snapshot()) }
    }

    /// Keeps an answer and uses it. Returns its place among the behaviours.
    pub fn adopt(&mut self, wish: &Wish, behaviour: Behaviour) -> Result<usize> {
        let behaviour = self.store.keep_behaviour(self.project, self.experiment, wish, behaviour)?;
        self.held.push(Held { behaviour, standing: Standing::Ready });
        self.apply(self.held.len() - 1).map(|()| self.held.len() - 1)
    }

    /// Runs or attaches one of the behaviours, or takes it in hand.
    pub fn apply(&mut self, at: usize) -> Result<()> {
        let is_in_hand = self.asking() == Asking::Mixes && self.latest() == Some(at);
        if is_in_hand || !self.held.get(at).is_some_and(Held::is_available) {
            return Ok(());
        } else if self.uses.len() == MAX_USES {
            return Err(Problem::new(format!("one play may use behaviours {MAX_USES} times")).help("start over"));
        }
        self.install(at);
        (self.held[at].standing, self.revision) = (Standing::Used, self.revision + 1);
        Ok(())
    }

    fn id(&self, of: usize) -> u32 {
        if self.asking() == Asking::Mixes { IN_HAND } else { FIRST_ID + of as u32 }
    }

    fn install(&mut self, of: usize) {
        self.uses.push(Use { tick: self.game.ticks(), of, before: self.game.snapshot() });
        self.game.change(&Change { id: self.id(of), mechanic: self.held[of].behaviour.mechanic.clone() });
    }

    /// Forgets a behaviour, and makes the present what it would have been without it. If the game would have ended by
    /// now, or the behaviour is one to hold, play goes back to the moment before it instead.
    pub fn undo(&mut self, at: usize) -> Result<()> {
        if self.asking() == Asking::Mixes || !self.play_without(|_, used| used.of == at) {
            let mut uses = self.uses.iter().enumerate().filter(|(_, used)| used.of == at).map(|(index, _)| index);
            let to = if self.asking() == Asking::Mixes { uses.next_back() } else { uses.next() };
            to.into_iter().for_each(|index| self.rewind(index));
        }
        self.withdraw(at, Standing::Undone)
    }

    /// Blames the latest use without which the rule holds. If none is to blame alone, the latest ones go together.
    fn roll_back(&mut self, fault: Problem) -> Result<()> {
        let (count, users) = (self.uses.len(), Vec::from_iter(self.uses.iter().map(|used| used.of)));
        let suspects = || (0..count).rev().take(MAX_SUSPECTS);
        let mut blamed = None;
        if self.asking() != Asking::Mixes {
            blamed = suspects().find(|suspect| self.play_without(|index, _| index == *suspect)).map(|at| at..at + 1);
            let mut firsts = suspects().skip(1).chain((count > MAX_SUSPECTS).then_some(0));
            blamed = blamed
                .or_else(|| firsts.find(|first| self.play_without(|index, _| index >= *first)).map(|at| at..count));
        }
        let blamed = match blamed {
            Some(blamed) => blamed,
            None if count == 0 || self.breaks_without_behaviours(&fault) => return Err(fault),
            None => {
                self.rewind(count - 1);
                count - 1..count
            }
        };
        users[blamed].iter().try_for_each(|of| self.withdraw(*of, Standing::RolledBack(fault.clone())))
    }

    /// Whether the game raises a fault on the same inputs with no behaviour. A mix changes what those inputs do, so
    /// there it must be this `fault`, either with no behaviour or with only the designer's first.
    fn breaks_without_behaviours(&mut self, fault: &Problem) -> bool {
        let (present, is_mixing) = (self.game.snapshot(), self.asking() == Asking::Mixes);
        let own_mechanic = self.held.first().filter(|_| is_mixing).map(|held| held.behaviour.mechanic.clone());
        let mut trials = [None].into_iter().chain(own_mechanic.map(Some));
        let breaks = trials.any(|mechanic| {
            self.game.restore(&self.uses[0].before);
            if let Some(mechanic) = mechanic {
                self.game.change(&Change { id: IN_HAND, mechanic });
            }
            let _ended = self.inputs[self.uses[0].tick as usize..].iter().all(|input| self.game.step(*input));
            self.game.outcome().fault.is_some_and(|own| !is_mixing || own == *fault)
        });
        self.game.restore(&present);
        breaks
    }

    /// Plays the same inputs again without some uses. If that does not reach the present, nothing changes.
    fn play_without(&mut self, is_dropped: impl Fn(usize, &Use) -> bool) -> bool {
        let Some(first) = self.uses.iter().enumerate().position(|(index, used)| is_dropped(index, used)) else {
            return true;
        };
        let (present, old) = (self.game.snapshot(), self.uses.split_off(first));
        self.game.restore(&old[0].before);
        let mut kept = old.iter().zip(first..).filter(|(used, index)| !is_dropped(*index, used)).peekable();
        for tick in old[0].tick..=self.inputs.len() as u32 {
            while let Some((used, _)) = kept.next_if(|(used, _)| used.tick <= tick) {
                self.install(used.of);
            }
            if self.inputs.get(tick as usize).is_some_and(|input| !self.game.step(*input)) {
                self.uses.splice(first.., old.iter().cloned());
                self.game.restore(&present);
                return false;
            }
        }
        self.game.take_ask();
        true
    }

    /// Goes back to the moment before a use.
    fn rewind(&mut self, index: usize) {
        self.game.restore(&self.uses[index].before);
        self.game.take_ask();
        self.inputs.truncate(self.uses[index].tick as usize);
        self.uses.truncate(index);
    }

    /// The designer's own behaviours are never forgotten.
    fn withdraw(&mut self, at: usize, standing: Standing) -> Result<()> {
        if let Some(held) =
            self.held.get_mut(at).filter(|held| held.behaviour.note.model.is_some() && held.is_available())
        {
            held.standing = standing;
            self.store.forget_behaviour(self.experiment, &held.behaviour)?;
        }
        for (at, held) in self.held.iter_mut().enumerate().filter(|(_, held)| held.is_available()) {
            held.standing = if self.uses.iter().any(|used| used.of == at) { Standing::Used } else { Standing::Ready };
        }
        self.revision += 1;
        let is_empty_handed = self.latest().is_none_or(|latest| !self.held[latest].is_available());
        if self.asking() == Asking::Mixes && is_empty_handed { self.apply(0) } else { Ok(()) }
    }

    pub fn recording(&self) -> Recording {
        let uses = self
            .uses
            .iter()
            .map(|used| (used.tick, self.id(used.of), self.held[used.of].behaviour.mechanic.to_string()));
        Recording::new(self.project, self.experiment, self.seed, &self.inputs, uses.collect())
    }
}
