//! Asks a model for a behaviour until one passes the guardrails: told in the prompt, checked unrun, and tried in a copy.

mod recording;
mod session;
mod trial;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use recording::Recording;
pub use session::{Held, Session, Standing};

use super::Bench;
use crate::game::{Object, Player, Steppable};
use crate::mechanic::Name;
use crate::model::{Model, Reply};
use crate::playtest::{Control, Interrupt, Pool};
use crate::project::{Experiment, Project};
use crate::propose::prompts::{ATTEMPTS, Barrier, Behaviour, Dialogue, Refusal, Scene, Wish};
use crate::record::{Candidate, Flag, Origin};
use crate::sims::script::Snapshot;
use crate::store::Store;
use crate::{Problem, Result};

/// After this many halvings a prompt has no example left.
const MAX_SHRINKS: u32 = 5;

/// A wish, and the game as it was when the wish was made.
pub struct Question {
    pub wish: Wish,
    objects: Vec<Object>,
    at_work: Vec<Behaviour>,
    /// Nothing at design time.
    present: Option<Snapshot>,
}

impl Question {
    /// At design time, about the scene that the experiment opens on.
    pub fn new(project: &Project, experiment: &Experiment, wish: Wish) -> Result<Self> {
        Ok(Self { wish, objects: opening_scene(project, experiment)?, at_work: vec![], present: None })
    }

    /// An object that a behaviour names, and the scene lacks.
    fn missing(&self, behaviour: &Behaviour, project: &Project) -> Option<Name> {
        let mut names = behaviour.mechanic.handlers.iter().flat_map(|handler| handler.objects(&project.scope));
        names.find(|name| {
            project.scope.object(name).is_some() && !self.objects.iter().any(|object| object.is_called(name))
        })
    }
}

/// Empty for a game that Tinker cannot look into.
pub fn opening_scene(project: &Project, experiment: &Experiment) -> Result<Vec<Object>> {
    let Some(source) = project.script() else { return Ok(vec![]) };
    let mut game = source.open_script()?;
    game.start(&experiment.protocol.request(&Arc::default(), &Player::Person.into(), 0));
    Ok(game.objects())
}

/// What came of a request, with each try that was refused.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// For a pair, it may be that nothing happens.
    pub behaviour: Option<Behaviour>,
    /// At design time, the behaviour with its score.
    pub candidate: Option<Candidate>,
    /// Whether the trial showed no effect, though the behaviour may be waiting for its moment.
    pub is_unseen: bool,
    /// Each attempt that was not accepted.
    pub refusals: Vec<Refusal>,
    /// Spent waiting for the model.
    pub waiting: Duration,
    /// Spent on an experiment's playouts, at design time.
    pub scoring: Duration,
    /// All the rest, the trial in a copy of live play included.
    pub overhead: Duration,
}

impl Answer {
    /// Stores what was accepted at design time.
    pub fn keep(&mut self, store: &Store, project: &Project, experiment: &Experiment, wish: &Wish) -> Result<()> {
        let Some(behaviour) = self.behaviour.take() else { return Ok(()) };
        let behaviour = self.behaviour.insert(store.keep_behaviour(project, experiment, wish, behaviour)?);
        self.candidate.iter_mut().try_for_each(|candidate| {
            candidate.note = Some(behaviour.note.clone().into());
            store.keep_own(&experiment.name, candidate.clone(), None).map(drop)
        })
    }

    /// Why nothing was accepted. A guardrail says more than the slips that followed it.
    pub fn reason(&self) -> Option<&Refusal> {
        let guarded = self.refusals.iter().find(|refusal| refusal.is_guardrail());
        guarded.or(self.refusals.last()).filter(|_| self.behaviour.is_none())
    }
}

/// Puts requests to a model, and checks and tries its replies.
pub struct Asker<'a> {
    pub project: &'a Project,
    /// It must be one that seeks mechanics.
    pub experiment: &'a Experiment,
    pub model: &'a Model,
    pub pool: Arc<Pool>,
    pub control: Control,
}

impl Asker<'_> {
    /// `refused` hears of each failed attempt. A server that cannot be used is an error, and a bad reply is not.
    pub fn ask(&self, question: &Question, refused: &dyn Fn(&Refusal)) -> Result<Answer, Interrupt> {
        let (began, scope, Question { wish, objects, at_work, .. }) = (Instant::now(), &*self.project.scope, question);
        let mut dialogue = Dialogue {
            scope,
            hooks: &self.experiment.hooks,
            prompting: &self.experiment.prompting,
            wish,
            scene: Scene::new(scope, objects, at_work, wish),
            refusals: vec![],
            shrunk: 0,
        };
        let mut answer = Answer::default();
        while answer.behaviour.is_none() && dialogue.refusals.len() < ATTEMPTS {
            let (prompt, sent) = (dialogue.prompt(), Instant::now());
            let reply = self.model.complete(&prompt, &self.control)?;
            answer.waiting += sent.elapsed();
            let unusable = |problem, code| Refusal { barrier: Barrier::Reply, problem, code };
            let (refusal, is_final) = match reply {
                Reply::PromptTooLong if dialogue.shrunk < MAX_SHRINKS => {
                    dialogue.shrunk += 1;
                    continue;
                }
                Reply::PromptTooLong => {
                    let problem = Problem::new("the model's context is too small for this game's scope");
                    return Err(problem.help("give the server a context of 4,096 tokens or more").into());
                }
                Reply::Withheld(why) => {
                    (unusable(Problem::new(format!("the model would not answer: {why}")), <_>::default()), true)
                }
                Reply::CutShort(text) => {
                    let problem = Problem::new("the reply was cut short").help("write fewer lines");
                    (unusable(problem, text.replace("```rhai", "").replace("```", "")), false)
                }
                Reply::Whole(text) => match dialogue.read(&text) {
                    Err(refusal) => (refusal, false),
                    Ok(behaviour) if behaviour.is_nothing() && !matches!(wish, Wish::Pair(_)) => {
                        let problem = Problem::new(
                            format!("the code does nothing. {}", behaviour.note.description)
                                .trim_end_matches(['.', ' ']),
                        );
                        // After a guardrail has spoken, this is the model's way to say that it cannot be done.
                        let gives_up = dialogue.refusals.iter().any(Refusal::is_guardrail);
                        (Refusal { barrier: Barrier::NoEffect, problem, code: behaviour.text() }, gives_up)
                    }
                    Ok(mut behaviour) => {
                        behaviour.note.model = Some(self.model.name().to_owned());
                        let Some(refusal) = self.try_out(question, behaviour, &mut answer)? else { continue };
                        (refusal, false)
                    }
                },
            };
            refused(&refusal);
            dialogue.refusals.push(refusal);
            if is_final {
                break;
            }
        }
        let overhead = began.elapsed().saturating_sub(answer.waiting + answer.scoring);
        Ok(Answer { refusals: dialogue.refusals, overhead, ..answer })
    }

    /// Puts the behaviour in `answer`, unless its trial refuses it.
    fn try_out(
        &self,
        question: &Question,
        behaviour: Behaviour,
        answer: &mut Answer,
    ) -> Result<Option<Refusal>, Interrupt> {
        let mut candidate = None;
        let result = match &question.present {
            _ if behaviour.is_nothing() => trial::Finding::Effect,
            Some(present) => {
                trial::in_copy(self.project, self.experiment, present, &behaviour.mechanic, &self.control)?
            }
            None => {
                let began = Instant::now();
                let mut bench = Bench::new(self.project, self.experiment, self.pool.clone(), self.control.clone())?;
                let scored = candidate.insert(scored(&mut bench, &behaviour)?);
                let result = trial::in_playouts(&bench, scored, &behaviour.mechanic)?;
                answer.scoring += began.elapsed();
                result
            }
        };
        let (barrier, problem) = match result {
            // Its place, if it has one, is where the game called the hook.
            trial::Finding::Fault(problem) => (Barrier::Trial, Problem { location: None, ..problem }),
            trial::Finding::NoEffect if let Some(name) = question.missing(&behaviour, self.project) => {
                (Barrier::NoEffect, Problem::new(format!("there is no `game.{name}` in this scene")))
            }
            trial::Finding::NoEffect => (Barrier::NoEffect, Problem::new("it ran, and changed nothing in the game")),
            trial::Finding::Effect | trial::Finding::Unseen => {
                answer.is_unseen = matches!(result, trial::Finding::Unseen);
                candidate
                    .iter_mut()
                    .filter(|_| answer.is_unseen)
                    .for_each(|candidate| candidate.flags.push(Flag::NoEffect));
                (answer.behaviour, answer.candidate) = (Some(behaviour), candidate);
                return Ok(None);
            }
        };
        Ok(Some(Refusal { barrier, problem, code: behaviour.text() }))
    }
}

/// A behaviour as a candidate for the gallery.
pub fn scored(bench: &mut Bench, behaviour: &Behaviour) -> Result<Candidate, Interrupt> {
    Ok(Candidate { note: Some(behaviour.note.clone().into()), ..bench.confirm(&behaviour.mechanic, Origin::Asked, 1)? })
}
