//! Where the panels go.

use std::ops::ControlFlow;
use std::time::Duration;

use eframe::egui::{self, Align2, CentralPanel, Frame, Id, Margin, Panel, RichText, Ui};

use super::clerk::Order;
use super::{Intent, Scene, Workbench, inspector};
use crate::window::{Command, icons, theme, widgets};

const NOTICE_SECS: f64 = 6.0;
/// The commands that a rater may use.
const FOR_RATERS: [Command; 6] =
    [Command::Playback, Command::StepBack, Command::StepOn, Command::Divergence, Command::PlayIt, Command::Theme];

/// The game has the other keys.
const DURING_PLAY: [Command; 3] = [Command::Model, Command::Theme, Command::Projects];

impl Workbench {
    /// Breaks to leave the project.
    pub fn show(&mut self, ui: &mut Ui) -> ControlFlow<()> {
        let keys_free = self.dialog.is_none() && !egui::Popup::is_any_open(ui.ctx());
        let offered = if self.is_playing() { &DURING_PLAY } else { Command::ALL };
        let pressed = keys_free.then(|| Command::pressed(ui.ctx(), offered)).flatten();
        let pressed = pressed.filter(|command| self.survey.is_none() || FOR_RATERS.contains(command));
        // The panels are lent the view while they change their own state.
        let (study, view) = (self.study.clone(), std::mem::take(&mut self.view));
        let model = self.model.clone();
        let scene = Scene {
            study: &study,
            view: &view,
            model: model.as_ref(),
            intents: Vec::from_iter(pressed.map(Intent::Command)).into(),
        };
        self.sidebar.ask.listen(&scene);
        self.panels(ui, &scene);
        self.dialog.take_if(|dialog| !dialog.show(ui, &scene, self.runner.search.is_busy()));
        self.show_notice(ui);
        let intents = scene.intents.into_inner();
        self.view = view;
        if !intents.is_empty() {
            ui.ctx().request_repaint();
        }
        intents.into_iter().try_for_each(|intent| self.act(intent))?;
        let look = (self.gallery.query.clone(), self.plots.axes.clone(), self.selected().cloned());
        if look != self.look {
            self.clerk.order(Order::Look(look.0.clone(), look.1.clone(), look.2.clone()));
            self.look = look;
        }
        ControlFlow::Continue(())
    }

    fn is_playing(&self) -> bool {
        self.live.is_some() || self.puzzler.is_some() || self.stage.is_some()
    }

    fn panels(&mut self, ui: &mut Ui, scene: &Scene) {
        let palette = theme::of(ui);
        let side = Frame::NONE.fill(palette.panel);
        Panel::top("bar").frame(side.inner_margin(Margin::symmetric(10, 6))).show(ui, |ui| self.bar(ui, scene));
        let whole = !self.enlarged && !self.is_playing() && self.survey.is_none();
        let right = Panel::right("inspector").frame(side).default_size(344.0).size_range(330.0..=640.0);
        if whole {
            let left = Panel::left("sidebar").frame(side).default_size(252.0).size_range(240.0..=420.0);
            left.show(ui, |ui| self.sidebar.show(ui, scene, &self.runner, self.editor.as_mut(), self.atlas.as_mut()));
            right.show(ui, |ui| match &mut self.inspector {
                Some(inspector) => inspector.show(ui, scene, self.gallery.combining),
                None if let Some(editor) = &self.editor => editor.key(ui),
                None if let Some(atlas) = &self.atlas => atlas.key(ui),
                None => inspector::empty(ui, scene, self.runner.search.is_busy()),
            });
        } else if let Some(stage) = &mut self.stage {
            right.show(ui, |ui| stage.show_panel(ui, scene));
        } else if let Some(survey) = self.survey.as_mut().filter(|_| self.live.is_none() && self.puzzler.is_none()) {
            right.show(ui, |ui| survey.show(ui, scene));
        }
        CentralPanel::no_frame().frame(Frame::NONE.fill(palette.stage).inner_margin(Margin::symmetric(12, 8))).show(
            ui,
            |ui| {
                self.banners(ui);
                self.visit.take_if(|visit| !visit.show(ui, scene));
                if self.is_playing() {
                    self.live.take_if(|live| !live.show(ui, scene, self.dialog.is_none()));
                    self.stage.take_if(|stage| !stage.show(ui, scene, self.dialog.is_none()));
                    self.puzzler.take_if(|puzzler| !puzzler.show(ui, scene.study));
                    (!self.is_playing()).then(|| ui.ctx().request_repaint());
                    return;
                }
                if whole {
                    self.guide.show(ui, scene, self.runner.report.is_some());
                    let height = ui.available_height();
                    let strip = |name, height: f32| {
                        Panel::bottom(name)
                            .frame(Frame::NONE)
                            .resizable(false)
                            .show_separator_line(false)
                            .exact_size(height.round())
                    };
                    // Until there is something to put in them, the game has their room.
                    let has_run = self.runner.search.is_busy() || self.runner.report.is_some();
                    (has_run && scene.study.experiment().seeks_mechanics()).then(|| {
                        strip("plots", (height * 0.235).clamp(130.0, 260.0)).show(ui, |ui| {
                            self.plots.show(
                                ui,
                                scene,
                                self.runner.report.as_ref(),
                                self.inspector.as_ref().map(|inspector| &inspector.entry),
                            );
                        })
                    });
                    let (selected, clock) = (self.selected().cloned(), self.viewer.clock());
                    (has_run || scene.view.total > 0).then(|| {
                        strip("gallery", (height * 0.35).clamp(205.0, 300.0)).show(ui, |ui| {
                            self.gallery.show(ui, scene, selected.as_deref(), clock, &self.runner);
                        })
                    });
                }
                if let Some(editor) = self.editor.as_mut().filter(|_| self.survey.is_none()) {
                    editor.header(ui, scene, self.inspector.is_some());
                    if editor.is_open {
                        return editor.show(ui, scene);
                    }
                }
                if let Some(atlas) = self.atlas.as_mut().filter(|_| self.survey.is_none()) {
                    let selected = self.inspector.as_ref().map(|inspector| &inspector.entry.candidate);
                    atlas.header(ui, scene, selected.is_some());
                    if atlas.is_open {
                        return atlas.show(ui, scene, selected);
                    }
                }
                let pair = self.pair();
                let seeds = self
                    .inspector
                    .as_ref()
                    .filter(|_| self.survey.is_none())
                    .map(|inspector| &inspector.entry.candidate.seeds[..]);
                self.viewer.hides_scores = self.survey.as_ref().is_some_and(|survey| survey.blind);
                self.viewer.show(ui, scene, pair, seeds.unwrap_or_default());
            },
        );
    }

    fn bar(&mut self, ui: &mut Ui, scene: &Scene) {
        ui.horizontal(|ui| {
            scene.on_click(Command::Projects, |command| command.icon_button(ui, false));
            ui.label(RichText::new(self.name()).font(theme::bold(15.0)))
                .on_hover_text(scene.study.project.folder.to_string_lossy());
            scene.on_click(Command::CopyFolder, |command| command.icon_button(ui, false));
            if scene.study.offers(Command::Untrust) {
                scene.on_click(Command::Untrust, |command| command.icon_button(ui, false));
            }
            if self.stage.is_some() {
                return widgets::from_right(ui, |ui| {
                    [Command::Theme, Command::Model]
                        .into_iter()
                        .for_each(|each| scene.on_click(each, |command| command.icon_button(ui, false)))
                });
            } else if self.survey.is_some() || self.is_playing() {
                return;
            }
            widgets::from_right(ui, |ui| {
                let menu = widgets::icon_button(ui, icons::LIST, "All commands");
                egui::Popup::menu(&menu).show(|ui| {
                    ui.spacing_mut().interact_size.y = 22.0;
                    ui.spacing_mut().item_spacing.y = 2.0;
                    let offered = Vec::from_iter(Command::ALL.iter().filter(|command| scene.study.offers(**command)));
                    ui.spacing_mut().item_spacing.x = 28.0;
                    ui.set_width(520.0);
                    ui.columns(2, |columns| {
                        for (ui, commands) in columns.iter_mut().zip(offered.chunks(offered.len().div_ceil(2))) {
                            commands.iter().for_each(|each| scene.on_click(**each, |command| command.menu_item(ui)));
                        }
                    });
                });
                for each in [Command::Theme, Command::Model].into_iter().filter(|each| scene.study.offers(*each)) {
                    scene.on_click(each, |command| command.icon_button(ui, false));
                }
                ui.separator();
                for command in [Command::Survey, Command::History] {
                    scene.on_click(command, |command| {
                        command.explain(ui.add(egui::Button::new(command.text()).frame_when_inactive(false)))
                    });
                }
                ui.separator();
                for (command, steps) in [(Command::Redo, &self.redo), (Command::Undo, &self.undo)] {
                    ui.add_enabled_ui(!steps.is_empty(), |ui| {
                        scene.on_click(command, |command| command.icon_button(ui, false))
                    });
                }
            });
        });
    }

    fn banners(&self, ui: &mut Ui) {
        let unreadable = self.study.project.mechanics.iter().find_map(|file| file.mechanic.clone().err());
        for (problem, meaning) in [
            (&self.broken, "Showing the last version that worked."),
            (&self.unsaved, "Runs and ratings are not being saved."),
            (&unreadable, "This mechanic file is left out."),
        ] {
            if let Some(problem) = problem {
                let help = problem.help.iter().map(|help| format!("{help}\n")).collect::<String>() + meaning;
                widgets::problem(ui, &problem.clone().help(help));
            }
        }
    }

    /// Good news fades, and a problem stays until it is dismissed.
    fn show_notice(&mut self, ui: &Ui) {
        let Some((notice, since)) = &self.notice else { return };
        let left = since + NOTICE_SECS - ui.input(|input| input.time);
        let mut over = notice.is_ok() && left <= 0.0;
        if notice.is_ok() && !over {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(left));
        }
        let area =
            egui::Area::new(Id::unique("notice")).order(egui::Order::Tooltip).anchor(Align2::CENTER_TOP, [0.0, 3.0]);
        area.role(egui::accesskit::Role::Alert).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| match notice {
                Ok(text) => _ = ui.add(egui::Label::new(text).extend()),
                Err(problem) => {
                    ui.set_width(520.0);
                    widgets::problem(ui, problem);
                    over = ui.button("Dismiss").clicked();
                }
            });
        });
        self.notice.take_if(|_| over);
    }
}
