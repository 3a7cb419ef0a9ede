//! A mechanic from words, at design time.

use eframe::egui::{Button, Key, KeyboardShortcut, Modifiers, TextEdit, Ui};
use tinker_engine::playtest::Interrupt;
use tinker_engine::propose::prompts::{Refusal, Wish};
use tinker_engine::record::List;
use tinker_engine::run::ask::{Answer, Asker, Question};
use tinker_engine::{Problem, Result};

use crate::window::task::Task;
use crate::window::work::clerk::Order;
use crate::window::work::{Intent, Scene, answers};
use crate::window::{Command, theme, widgets};

enum News {
    Refused(Refusal),
    /// With the name of its experiment.
    Answered(String, Result<Box<Answer>>),
}

#[derive(Default)]
pub struct AskBox {
    text: String,
    asking: Task<News>,
    /// So far, or in the end.
    answer: Answer,
    problem: Option<Problem>,
    pub wants_focus: bool,
}

impl AskBox {
    /// Call this each frame, even while the box is hidden.
    pub fn listen(&mut self, scene: &Scene) {
        while let Some(news) = self.asking.take() {
            match news {
                News::Refused(refusal) => self.answer.refusals.push(refusal),
                News::Answered(_, Err(problem)) => self.problem = Some(problem),
                News::Answered(experiment, Ok(answer)) => {
                    self.answer = *answer;
                    if let Some(candidate) = self.answer.candidate.take() {
                        let (id, list) = (candidate.id.clone(), Some(List::Own));
                        scene.ask(Intent::Order(Order::Keep {
                            experiment,
                            candidate: candidate.into(),
                            list,
                            instead_of: None,
                        }));
                        scene.ask(Intent::Order(Order::Fetch(id)));
                    }
                }
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        let wants_focus = std::mem::take(&mut self.wants_focus);
        let Some(model) = scene.model.cloned() else {
            wants_focus.then(|| scene.ask(Intent::Command(Command::Model)));
            return answers::offer_a_model(ui, scene, "Writing a mechanic from words");
        };
        let field = TextEdit::multiline(&mut self.text)
            .hint_text("Say what should happen")
            .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
            .desired_rows(2)
            .desired_width(f32::INFINITY)
            .margin(theme::FIELD_MARGIN);
        let field = ui.add(field).accessible_name("Request");
        wants_focus.then(|| field.request_focus());
        let entered = field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift);
        if self.asking.is_busy() {
            if answers::waiting(ui, self.answer.refusals.len()) {
                (self.asking, self.answer) = <_>::default();
            }
        } else if ui.add_enabled(!self.text.trim().is_empty(), Button::new("Ask")).clicked() || entered {
            let (study, request) = (scene.study.clone(), self.text.clone());
            (self.answer, self.problem) = <_>::default();
            self.asking = Task::start(ui.ctx(), move |post| {
                let (project, experiment, control) = (&*study.project, study.experiment(), post.control.clone());
                let asker = Asker { project, experiment, model: &model, pool: study.pool.clone(), control };
                let question = Wish::words(&request, &[]).and_then(|wish| Question::new(project, experiment, wish));
                let tell = |refusal: &Refusal| post.send(News::Refused(refusal.clone()));
                let answer = question.map_err(Interrupt::from).and_then(|question| asker.ask(&question, &tell));
                post.send(News::Answered(experiment.name.clone(), answer.map(Box::new).map_err(Problem::from)));
            });
        }
        let is_over = !self.asking.is_busy() && self.problem.is_none();
        answers::refusals(ui, &self.answer.refusals, self.answer.reason().filter(|_| is_over));
        self.problem.iter().for_each(|problem| widgets::problem(ui, problem));
    }
}
