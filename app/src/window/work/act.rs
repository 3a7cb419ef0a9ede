//! Carries out what the panels ask for.

use std::ops::ControlFlow;

use tinker_engine::level_files::is_foreign;
use tinker_engine::mechanic::{Draft, Handler, Mechanic};
use tinker_engine::playtest::{Strength, Take};
use tinker_engine::project::edit::Edit;
use tinker_engine::propose::Taste;
use tinker_engine::record::{Decision, Entry, Mark, Origin, Pair, Settings, Shelf};

use super::clerk::Order;
use super::dialogs::Dialog;
use super::editor::Sheet;
use super::inspector::Inspector;
use super::live::Live;
use super::puzzler::Puzzler;
use super::runner::Start;
use super::stage::Stage;
use super::view::Wanted;
use super::visit::Visit;
use super::{Intent, Workbench};
use crate::window::{Command, theme};

const MAX_UNDO: usize = 200;
/// The bands that "too strong" and "too weak" ask for, as multiples of the idea's gain.
const WEAKER_FACTORS: [f64; 2] = [0.35, 0.75];
const STRONGER_FACTORS: [f64; 2] = [1.3, 2.2];

/// Something that can be undone. Making one gives the one that takes it back.
pub enum Change {
    /// With the evidence to show until the draft has been measured.
    Code(Entry, Draft),
    /// With the number of the edit that it takes back, if any.
    Manifest(Edit, Option<u64>),
    Mark(Mark),
    Level(Sheet),
}

impl Change {
    pub fn reverts_edit(&self, number: u64) -> bool {
        matches!(self, Change::Manifest(_, reverted) if *reverted == Some(number))
    }
}

impl Workbench {
    /// Breaks to leave the project.
    pub(super) fn act(&mut self, intent: Intent) -> ControlFlow<()> {
        match intent {
            Intent::Command(Command::Projects) => return ControlFlow::Break(()),
            Intent::Command(Command::Untrust) if self.study.offers(Command::Untrust) => {
                match self.library.revoke_trust(&self.study.project.folder) {
                    Ok(_) => return ControlFlow::Break(()),
                    Err(problem) => self.say(Err(problem)),
                }
            }
            Intent::Command(command) => _ = self.study.offers(command).then(|| self.command(command)),
            Intent::Order(order) => {
                self.following &= !matches!(order, Order::Rate(_));
                self.clerk.order(order);
            }
            Intent::Select(entry) => {
                self.following = false;
                self.editor.iter_mut().for_each(|editor| editor.is_open = false);
                match self.inspector.as_ref().filter(|_| std::mem::take(&mut self.gallery.combining)) {
                    Some(inspector) => match entry.candidate.mechanic(&self.study.project.scope) {
                        Ok(other) => {
                            return self
                                .act(Intent::Revise(inspector.draft.playable().combined_with(&other).into(), false));
                        }
                        Err(problem) => self.say(Err(problem)),
                    },
                    None => self.select(entry),
                }
            }
            Intent::Revise(draft, continued) => {
                self.following = false;
                match &mut self.inspector {
                    Some(inspector) if continued => inspector.revise(draft),
                    Some(inspector) => {
                        let entry = inspector.entry.clone();
                        self.change(Change::Code(entry, draft));
                    }
                    None => {}
                }
            }
            Intent::Edit(edit) => self.change(Change::Manifest(edit, None)),
            Intent::Mark(mark) => {
                self.following = false;
                self.change(Change::Mark(mark));
            }
            Intent::Draw(sheet) => self.change(Change::Level(sheet)),
            Intent::Open(sheet) => {
                if self.editor.as_ref().is_some_and(|editor| !editor.sheet.is_saved()) {
                    self.say(Ok("Undo brings back the level that was not saved.".into()));
                }
                (self.inspector, self.following) = (None, false);
                self.change(Change::Level(sheet));
            }
            Intent::Drew(before) => {
                let drawn = self.editor.as_mut().map(|editor| std::mem::replace(&mut editor.sheet, before));
                drawn.into_iter().for_each(|sheet| self.change(Change::Level(sheet)));
            }
            Intent::SavedAs(path) => {
                if let Some(editor) = &mut self.editor {
                    let name = path.strip_prefix(&self.study.project.folder).unwrap_or(&path).to_string_lossy();
                    (editor.sheet.name, editor.sheet.saved) =
                        (name.replace('\\', "/"), Some(editor.sheet.level.clone()));
                    self.clerk.order(Order::Draft(self.study.draft_name(), editor.sheet.clone()));
                }
            }
            Intent::Start(start) => {
                self.following |= self.atlas.is_some();
                self.start(start);
            }
            Intent::Reopen(run) => {
                (self.gallery.query.shelf, self.following) = (Shelf::Run(run.id), true);
                self.runner.report =
                    if self.runner.search.is_busy() { self.runner.report.take() } else { Some(run.report) };
            }
            Intent::Survey(survey) => (self.survey, self.dialog) = (survey, None),
            Intent::Say(notice) => self.say(notice),
            Intent::Reconnect => self.connecting = super::connect(&self.ctx, &self.library),
        }
        ControlFlow::Continue(())
    }

    fn start(&mut self, start: Start) {
        if self.runner.search.is_busy() {
            return self.say(Ok("A search is running. Stop it to start another.".into()));
        }
        self.runner.start(&self.ctx, &self.study, &self.store, &self.clerk, start);
        self.gallery.query.shelf = Shelf::Ideas;
    }

    /// Looks for healthy forms of the selected mechanic, and shows the first.
    fn start_taming(&mut self, strength: Option<Strength>) {
        let start = Some(self.mechanic()).filter(|mechanic| !mechanic.handlers.is_empty());
        if start.is_some() {
            self.following |= !self.runner.search.is_busy();
            let settings = Settings { start, strength, is_taming: true, method: None, budget: None, ..self.settings() };
            self.start(Start::New(settings.into()));
        }
    }

    /// Each run takes a seed that no earlier one had, unless the designer has chosen one.
    fn settings(&self) -> Settings {
        self.sidebar.settings(self.view.runs.iter().map(|run| run.report.seed.saturating_add(1)).max().unwrap_or(0))
    }

    fn change(&mut self, change: Change) {
        let back = self.make(change);
        self.undo.extend(back);
        self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
        self.redo.clear();
    }

    fn make(&mut self, change: Change) -> Option<Change> {
        match change {
            Change::Code(entry, draft) => {
                let inspector = self.inspector.get_or_insert_with(|| Inspector::new(entry.clone(), &self.study));
                let back = Change::Code(inspector.entry.clone(), inspector.draft.clone());
                inspector.go_back_to(entry);
                inspector.revise(draft);
                Some(back)
            }
            Change::Manifest(edit, _) => {
                let back = match edit.clone() {
                    Edit::Grant { owner, member, on } => Some(Edit::Grant { owner, member, on: !on }),
                    Edit::SetObjective { experiment, .. } => {
                        Some(Edit::SetObjective { experiment, objective: self.study.experiment().objective.clone() })
                    }
                    Edit::SetStrength { experiment, .. } => {
                        Some(Edit::SetStrength { experiment, strength: self.study.experiment().strength })
                    }
                    Edit::AddFlashtest { .. } | Edit::AddGate { .. } => None,
                };
                self.edit_count += 1;
                self.clerk.order(Order::Edit(edit, self.edit_count));
                back.map(|back| Change::Manifest(back, Some(self.edit_count)))
            }
            Change::Level(mut sheet) => {
                let editor = self.editor.as_mut().filter(|editor| sheet.fits(editor.format.legend()))?;
                // Undo takes back drawing, and not saving.
                if sheet.name == editor.sheet.name {
                    sheet.saved.clone_from(&editor.sheet.saved);
                }
                self.clerk.order(Order::Draft(self.study.draft_name(), sheet.clone()));
                editor.is_open = true;
                Some(Change::Level(std::mem::replace(&mut editor.sheet, sheet)))
            }
            Change::Mark(mark) => {
                let old = self.view.opinions.marks.values().find(|old| old.code == mark.code).cloned();
                let back = old.unwrap_or_else(|| Mark { code: mark.code.clone(), ..Mark::default() });
                self.clerk.order(Order::Mark(mark));
                Some(Change::Mark(back))
            }
        }
    }

    fn mark(&mut self, change: impl FnOnce(&mut Mark)) -> Option<()> {
        let mut mark = self.view.opinions.mark(&self.inspector.as_ref()?.entry.candidate);
        change(&mut mark);
        self.following = false;
        self.change(Change::Mark(mark));
        Some(())
    }

    /// Nothing if the command needs something that is not there, such as a selected idea.
    fn command(&mut self, command: Command) -> Option<()> {
        let (ctx, control) = (self.ctx.clone(), &self.runner.search.control);
        match command {
            Command::Run if let Some(editor) = &self.editor => match editor.run_settings(self.settings()) {
                Ok(settings) => {
                    // A heat map shows the edits that a run lists, but an enemy has to be watched.
                    self.editor.as_mut()?.is_open &= self.study.project.puzzle().is_some();
                    self.following = true;
                    self.start(Start::New(settings.into()));
                }
                Err(problem) => self.say(Err(problem)),
            },
            Command::Run if let Some(atlas) = &self.atlas => {
                _ = self.act(Intent::Start(Start::New(atlas.run_settings(&self.study, self.settings()).into())))
            }
            Command::Endless => {
                let (atlas, take) = self
                    .atlas
                    .as_ref()
                    .map(|atlas| (atlas, Take { mechanic: atlas.mechanic(&self.study), ..Take::default() }))?;
                self.live = Some(Live::endless(&ctx, &self.study, take, atlas.mix().clone()));
            }
            Command::PlayIt if self.atlas.is_some() && self.inspector.is_none() && self.survey.is_none() => {
                self.command(Command::Endless)?
            }
            Command::Stage => self.stage = Some(Stage::new(&ctx, &self.study, &self.store, self.clerk.sender())),
            Command::PlayIt
                if self.study.offers(Command::Stage) && self.inspector.is_none() && self.survey.is_none() =>
            {
                self.command(Command::Stage)?
            }
            Command::LastPlay => self.live = Some(Live::last_play(&ctx, &self.study, &self.store)),
            Command::Ask => (self.sidebar.ask.wants_focus, self.enlarged) = (true, false),
            Command::Model => self.dialog = Some(Dialog::model(&ctx, &self.library)),
            Command::EditLevel if let Some(atlas) = &mut self.atlas => atlas.is_open ^= true,
            Command::EditLevel => self.editor.as_mut()?.is_open ^= true,
            Command::BestEdit => self.change(Change::Level(self.editor.as_ref()?.improved()?)),
            Command::Adopt => {
                let (editor, inspector) = (self.editor.as_ref()?, self.inspector.as_ref()?);
                let (code, pair) = (&inspector.entry.candidate.code, inspector.pair(&self.study));
                match editor.format.read("level", code).map(|mut levels| levels.remove(0)) {
                    Ok(level) => self.change(Change::Level(editor.holding(level, pair.takes[0].level.as_deref()))),
                    Err(problem) => self.say(Err(problem)),
                }
            }
            Command::Save => {
                let editor = self.editor.as_ref()?;
                let (sheet, on_disk) = (&editor.sheet, self.study.project.level(&editor.sheet.name).ok());
                let is_own_file = sheet.saved.is_some()
                    && on_disk.is_none_or(|file| Some(file.level) == sheet.saved)
                    && !sheet.name.contains('#')
                    && !is_foreign(&sheet.name);
                match editor.text() {
                    Ok(_) if is_own_file => self.clerk.order(Order::SaveLevel(sheet.clone())),
                    Ok(text) => self.dialog = Some(Dialog::save_level(sheet, editor.format.extension(), text)),
                    Err(problem) => self.say(Err(problem)),
                }
            }
            Command::PlayIt if self.study.project.puzzle().is_some() => {
                let side = usize::from(self.survey.is_none());
                match self.editor.as_ref().filter(|editor| editor.is_open).and_then(|editor| editor.text().err()) {
                    Some(problem) if self.survey.is_none() => self.say(Err(problem)),
                    _ => self.puzzler = Some(Puzzler::new(&ctx, &self.study, self.pair(), side)),
                }
            }
            Command::Run => {
                self.following |=
                    self.inspector.as_ref().is_none_or(|inspector| inspector.entry.candidate.origin != Origin::Edited);
                self.start(Start::New(self.settings().into()));
            }
            Command::Pause => control.set_paused(!control.is_paused()),
            Command::Stop => control.stop(),
            Command::Rescore => {
                let stale = self.view.ideas.iter().chain(&self.view.selected).filter(|entry| entry.standing.stale);
                let wanted: Vec<Wanted> = stale.map(|entry| Wanted::again(entry, None)).collect();
                self.runner.forget();
                self.runner.measure(&ctx, &self.study, &self.clerk, &wanted);
            }
            Command::Playback | Command::StepBack | Command::StepOn | Command::Divergence => {
                self.viewer.command(command)
            }
            Command::Enlarge => self.enlarged ^= true,
            Command::PlayIt if self.study.project.external().is_some() => {
                (self.following, self.visit) = (false, Some(Visit::new(&ctx, &self.study, &self.mechanic())));
            }
            Command::Record if self.study.project.external().is_some() => {
                self.visit = Some(Visit::start_recording(&ctx, &self.study));
            }
            Command::PlayIt => {
                let [_, take] = self.pair().takes;
                (self.following, self.live) = (false, Some(Live::new(&ctx, &self.study, take, false)));
            }
            Command::Record => self.live = Some(Live::new(&ctx, &self.study, <_>::default(), true)),
            Command::Previous | Command::Next => {
                let at = self.view.listed.iter().position(|entry| Some(&entry.candidate.id) == self.selected());
                let to =
                    at.map_or(Some(0), |at| at.checked_add_signed(if command == Command::Next { 1 } else { -1 }))?;
                self.following = false;
                self.select(self.view.listed.get(to)?.clone());
                self.editor.iter_mut().for_each(|editor| editor.is_open = false);
            }
            Command::Pin => self.mark(|mark| mark.pinned ^= true)?,
            Command::Accept | Command::Reject => {
                let decision = if command == Command::Accept { Decision::Accept } else { Decision::Reject };
                self.following = false;
                self.clerk.order(Order::Rate(self.inspector.as_mut()?.rating.decide(decision)?));
            }
            Command::MoreLikeThis => {
                self.mark(|mark| mark.taste = Taste::Like)?;
                if self.runner.search.is_busy() {
                    self.say(Ok("The running search now favours this mechanic.".into()));
                } else {
                    let settings = Settings { start: Some(self.mechanic()), method: None, ..self.settings() };
                    self.start(Start::New(settings.into()));
                }
            }
            Command::Tame => self.start_taming(None),
            Command::TooStrong | Command::TooWeak => {
                let (taste, factors) = match command {
                    Command::TooStrong => (Taste::TooStrong, WEAKER_FACTORS),
                    _ => (Taste::TooWeak, STRONGER_FACTORS),
                };
                let was_marked = self.view.opinions.taste(self.selected()?) == taste;
                self.mark(|mark| mark.taste = if was_marked { Taste::Neutral } else { taste })?;
                let share = self.inspector.as_ref()?.entry.candidate.assessment.as_ref()?.relative_gain?;
                let strength = Strength::from_range(factors.map(|factor| factor * share)).ok()?;
                if !was_marked && !self.runner.search.is_busy() {
                    self.start_taming(Some(strength));
                }
            }
            Command::NeverThis => {
                let banned = self.view.opinions.taste(self.selected()?) == Taste::Never;
                self.mark(|mark| mark.taste = if banned { Taste::Neutral } else { Taste::Never })?;
            }
            Command::BuildEnemies => {
                let inspector = self.inspector.as_ref().filter(|inspector| inspector.is_measured())?;
                self.clerk.order(Order::GateOn(inspector.entry.candidate.clone()));
            }
            Command::Combine => {
                (self.gallery.combining, self.following) = (!self.gallery.combining && self.inspector.is_some(), false)
            }
            Command::EditCode => {
                self.following = false;
                self.inspector.as_mut()?.toggle_typing();
            }
            Command::WriteOwn => {
                let hook = self.study.experiment().hooks.first()?;
                let empty = Mechanic { handlers: vec![Handler::new(&self.study.project.scope, hook, vec![])] };
                self.following = false;
                self.inspector = Some(Inspector::blank(self.sidebar.plain()?.clone(), empty, &self.study));
            }
            Command::Export => {
                let inspector = self.inspector.as_ref().filter(|inspector| inspector.is_measured())?;
                self.following = false;
                self.dialog = Some(Dialog::export(&self.study, &self.view, &inspector.entry));
            }
            Command::Undo => {
                let change = self.undo.pop()?;
                let back = self.make(change);
                self.redo.extend(back);
            }
            Command::Redo => {
                let change = self.redo.pop()?;
                let back = self.make(change);
                self.undo.extend(back);
            }
            Command::History => self.dialog = Some(Dialog::History),
            Command::Survey => self.dialog = Some(Dialog::survey(&self.study, &self.view)),
            Command::CopyFolder => {
                ctx.copy_text(self.study.project.folder.to_string_lossy().into_owned());
                self.say(Ok(format!("Copied {}", self.study.project.folder.display())));
            }
            Command::Guide => super::guide::toggle(&ctx),
            Command::Theme => theme::toggle(&ctx),
            Command::Projects | Command::Untrust => {}
        }
        Some(())
    }

    /// What is on show. With nothing, it is the plain game.
    pub(super) fn pair(&self) -> Pair {
        match (&self.survey, &self.editor, &self.inspector) {
            (Some(survey), ..) => survey.pair(),
            (_, Some(editor), inspector) if editor.is_open || inspector.is_none() => editor.pair(),
            (.., Some(inspector)) => inspector.pair(&self.study),
            _ => Pair::of_mechanic(<_>::default()),
        }
    }

    fn mechanic(&self) -> std::sync::Arc<Mechanic> {
        self.pair().takes[1].mechanic.clone()
    }
}
