//! A runner with no end. Its sprints are made and proven on a thread of their own, so that play never waits.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::game::track::Sprint;
use crate::game::{Player, Request, Scenario, Steppable};
use crate::mechanic::Mechanic;
use crate::playtest::{Control, Interrupt, WORKER_STACK_BYTES};
use crate::project::{Experiment, Project, Task};
use crate::propose::levels::{Circuit, Director, Mix};
use crate::{Problem, Result};

/// How many sprints are kept waiting. The first of them has been laid.
const AHEAD: usize = 2;

/// Play goes on for this long without a sprint that is late. No sprint is over as soon.
const PATIENCE_TICKS: u32 = 45;

enum Wish {
    Sprint,
    Told(bool),
    /// A new track, with its seed.
    Restart(u64),
}

/// Makes and proves a runner's sprints ahead of the player.
pub struct Endless {
    wishes: Sender<Wish>,
    /// Each with its track's seed.
    sprints: Receiver<(u64, Result<Sprint>)>,
    request: Request,
    /// How many sprints have begun, and how many have been added.
    begun: usize,
    added: usize,
    patience: u32,
}

impl Endless {
    pub fn new(project: &Project, experiment: &Experiment, mix: &Mix, mechanic: &Arc<Mechanic>) -> Result<Self> {
        let Task::Levels(task) = &experiment.task else {
            return Err(Problem::new("this experiment is not about a runner"));
        };
        let (source, course, protocol) = (project.game(), task.course.clone(), experiment.protocol.clone());
        let (((wishes, inbox), (outbox, sprints)), mix, mechanic) =
            ((channel(), channel()), mix.clone(), mechanic.clone());
        let request = Request {
            scenario: Scenario::lasting(Scenario::MAX_SECONDS),
            ..protocol.request(&mechanic, &Player::Person.into(), 0)
        };
        let direct = move || {
            let circuit = Circuit {
                course: &course,
                mix: &mix,
                protocol: &protocol,
                mechanic: &mechanic,
                control: &Control::default(),
            };
            let serve = || -> Result<(), Interrupt> {
                let game = &mut *source.open()?;
                let mut director = Director::new(circuit, &circuit.impossible_chunks(game)?, 0)?;
                for wish in &inbox {
                    match wish {
                        Wish::Sprint => _ = outbox.send((director.seed(), Ok(director.next(game, None)?.sprint))),
                        Wish::Told(cleared) => director.tell(cleared),
                        Wish::Restart(seed) => director.restart(seed),
                    }
                }
                Ok(())
            };
            serve().unwrap_or_else(|failure| _ = outbox.send((0, Err(failure.into()))));
        };
        let thread = std::thread::Builder::new().stack_size(WORKER_STACK_BYTES).spawn(direct);
        thread.map_err(|error| Problem::new(format!("could not start a thread: {error}")))?;
        Ok(Self { wishes, sprints, request, begun: 0, added: 0, patience: 0 })
    }

    fn wish(&self, wish: Wish) {
        // If the thread has ended, its last word says why.
        let _ = self.wishes.send(wish);
    }

    /// Waits for a sprint of the present track.
    fn sprint(&self) -> Result<Sprint> {
        let mut ours = self.sprints.iter().filter(|(seed, sprint)| *seed == self.request.seed || sprint.is_err());
        ours.next().map_or_else(|| Err(Problem::new("no more sprints can be made")), |(_, sprint)| sprint)
    }

    /// Starts a new track. An adaptive pace remembers how the last one went.
    pub fn start(&mut self, game: &mut dyn Steppable) -> Result<()> {
        self.request.seed += 1;
        self.wish(Wish::Restart(self.request.seed));
        let sprints = (0..=AHEAD).map(|_| (self.wish(Wish::Sprint), self.sprint()).1).collect::<Result<_>>()?;
        self.request.level = Some(crate::game::track::Track { sprints, ..<_>::default() }.text().into());
        (self.begun, self.added) = (1, AHEAD + 1);
        game.start(&self.request);
        Ok(())
    }

    /// Call this after each tick, with whether play goes on. It waits only for a sprint that is very late.
    pub fn keep_up(&mut self, game: &mut dyn Steppable, goes_on: bool) -> Result<()> {
        for _ in std::mem::replace(&mut self.begun, self.added - game.sprints_waiting())..self.begun {
            self.wish(Wish::Told(true));
            self.wish(Wish::Sprint);
            self.patience = PATIENCE_TICKS;
        }
        if !goes_on {
            self.wish(Wish::Told(false));
        } else if game.sprints_waiting() < AHEAD {
            self.patience = self.patience.saturating_sub(1);
            let ready = match self.patience {
                0 => Some(self.sprint()),
                _ => self.sprints.try_recv().ok().map(|(_, sprint)| sprint),
            };
            if let Some(sprint) = ready.transpose()? {
                game.add_sprint(sprint);
                self.added += 1;
            }
        }
        Ok(())
    }
}
