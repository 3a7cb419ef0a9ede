//! The thread that runs a session: it plays the ticks, and has other threads do the asking.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};

use eframe::egui::Context;
use tinker_engine::game::{Frame, Input, Object};
use tinker_engine::model::Model;
use tinker_engine::playtest::Interrupt;
use tinker_engine::propose::prompts::{Behaviour, Refusal, Wish};
use tinker_engine::run::ask::{self, Answer, Asker, Held, Session};
use tinker_engine::store::Store;
use tinker_engine::{Problem, Result};

use crate::window::task::{Post, Task};
use crate::window::work::Study;
use crate::window::work::clerk::Order;
use crate::window::work::controls::Metronome;

/// Pointing needs no more than this.
const OBJECTS_EVERY_TICKS: u32 = 4;

pub enum Cue {
    Input(Input),
    Pause(bool),
    Connect(Option<Arc<Model>>),
    Wish(Wish),
    Cancel,
    /// These two name a behaviour by its place in the ledger's.
    Apply(usize),
    Undo(usize),
}

pub enum News {
    Frame(Frame),
    Objects(Vec<Object>),
    Ledger(Ledger),
    Over(Result<()>),
}

/// All that has been asked in a play, and what came of it.
#[derive(Clone, Default)]
pub struct Ledger {
    /// Each with Tinker's own sentence for it.
    pub behaviours: Vec<(Held, String)>,
    pub latest: Option<usize>,
    /// Oldest first.
    pub requests: Vec<Request>,
}

#[derive(Clone, Default)]
pub struct Request {
    pub title: String,
    pub is_waiting: bool,
    pub answer: Answer,
    /// Its place among the behaviours, if one was accepted.
    pub behaviour: Option<usize>,
    pub problem: Option<Problem>,
}

enum Progress {
    Refused(Refusal),
    Done(Result<Box<Answer>, Interrupt>),
}

pub struct Host<'a> {
    pub ctx: &'a Context,
    pub study: &'a Study,
    pub store: &'a Store,
    pub clerk: &'a Sender<Order>,
    pub post: &'a Post<News>,
}

struct Play<'a> {
    session: Session<'a>,
    model: Option<Arc<Model>>,
    requests: Vec<Request>,
    /// It is about the last of the requests.
    asking: Option<(Wish, Task<Progress>)>,
    has_news: bool,
}

impl Host<'_> {
    /// Until nobody is giving cues any more.
    pub fn run(&self, cues: &Receiver<Cue>, seed: u64) -> Result<()> {
        let (project, experiment) = (&*self.study.project, self.study.experiment());
        let session = Session::new(project, experiment, self.store, seed)?;
        let mut play = Play { session, model: None, requests: vec![], asking: None, has_news: true };
        let (mut input, mut paused, mut is_over, mut kept_revision) = (Input::default(), true, false, 0);
        let mut metronome = Metronome::new(&project.reflection);
        let keep = |session: &Session| match session.latest().filter(|_| session.game().ticks() > 0) {
            Some(_) => session.recording().keep(self.store, experiment),
            None => Ok(()),
        };
        loop {
            loop {
                match cues.try_recv() {
                    // Each input lasts a tick at least.
                    Ok(Cue::Input(next)) => break input = next,
                    Ok(Cue::Pause(on)) => paused = on,
                    Ok(Cue::Connect(model)) => play.model = model,
                    Ok(Cue::Wish(wish)) => self.wish(&mut play, wish)?,
                    Ok(Cue::Cancel) => play.cancel(),
                    Ok(Cue::Apply(at)) => play.session.apply(at)?,
                    Ok(Cue::Undo(at)) => play.session.undo(at)?,
                    Err(TryRecvError::Empty) => break,
                    Err(TryRecvError::Disconnected) => return keep(&play.session),
                }
            }
            self.listen(&mut play)?;
            let is_moving = !paused && play.session.game().is_playing();
            if is_moving {
                play.session.step(input)?;
                play.session.take_wish()?.map_or(Ok(()), |wish| self.wish(&mut play, wish))?;
            }
            let has_changed = std::mem::replace(&mut kept_revision, play.session.revision) != play.session.revision;
            if is_moving || has_changed || play.has_news {
                self.post.send(News::Frame(play.session.frame()));
            }
            if has_changed
                || play.has_news
                || is_moving && play.session.game().ticks().is_multiple_of(OBJECTS_EVERY_TICKS)
            {
                let mut objects = play.session.objects();
                objects.retain(|object| object.is_visible && project.scope.reaches(&object.name));
                self.post.send(News::Objects(objects));
            }
            if std::mem::take(&mut play.has_news) || has_changed {
                self.post.send(News::Ledger(play.ledger(self.study)));
            }
            let has_ended = !play.session.game().is_playing();
            if has_changed || std::mem::replace(&mut is_over, has_ended) != has_ended {
                keep(&play.session)?;
            }
            metronome.wait();
        }
    }

    fn wish(&self, play: &mut Play, wish: Wish) -> Result<()> {
        if play.session.recall(&wish)? || play.asking.is_some() {
            return Ok(());
        }
        play.requests.retain(|request| request.problem.is_none());
        let mut request = Request { title: wish.title(), is_waiting: play.model.is_some(), ..Request::default() };
        match play.model.clone() {
            None => request.problem = Some(Problem::new("no language model is connected, so nothing happens")),
            Some(model) => {
                let (study, question) = (self.study.clone(), play.session.question(wish.clone()));
                let task = Task::start(self.ctx, move |post| {
                    let (project, experiment, control) = (&*study.project, study.experiment(), post.control.clone());
                    let asker = Asker { project, experiment, model: &model, pool: study.pool.clone(), control };
                    let answer = asker.ask(&question, &|refusal| post.send(Progress::Refused(refusal.clone())));
                    post.send(Progress::Done(answer.map(Box::new)));
                });
                play.asking = Some((wish, task));
            }
        }
        play.requests.push(request);
        play.has_news = true;
        Ok(())
    }

    fn listen(&self, play: &mut Play) -> Result<()> {
        let Some(((wish, task), request)) = play.asking.as_mut().zip(play.requests.last_mut()) else { return Ok(()) };
        match task.take() {
            None => return Ok(()),
            Some(Progress::Refused(refusal)) => request.answer.refusals.push(refusal),
            Some(Progress::Done(answer)) => {
                request.problem = answer.map(|answer| request.answer = *answer).map_err(Problem::from).err();
                if let Some(behaviour) = request.answer.behaviour.clone() {
                    let at = *request.behaviour.insert(play.session.adopt(wish, behaviour)?);
                    self.send_to_gallery(play.session.held()[at].behaviour.clone());
                }
                (request.is_waiting, play.asking) = (false, None);
            }
        }
        play.has_news = true;
        Ok(())
    }

    fn send_to_gallery(&self, behaviour: Behaviour) {
        if !behaviour.is_nothing() {
            self.study.keep_own(self.ctx, self.clerk.clone(), None, move |bench| ask::scored(bench, &behaviour));
        }
    }
}

impl Play<'_> {
    fn cancel(&mut self) {
        self.requests.retain(|request| !request.is_waiting);
        (self.asking, self.has_news) = (None, true);
    }

    fn ledger(&self, study: &Study) -> Ledger {
        let told = |held: &Held| (held.clone(), held.behaviour.mechanic.describe(&study.project.scope));
        let behaviours = self.session.held().iter().map(told).collect();
        Ledger { behaviours, latest: self.session.latest(), requests: self.requests.clone() }
    }
}
