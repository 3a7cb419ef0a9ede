//! A strip of cards, each playing one idea. Only the cards in sight cost anything.

use std::collections::HashMap;

use eframe::egui::{
    self, Align2, FontId, Rect, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, accesskit::Role, pos2, vec2,
};
use tinker_engine::game::Replay;
use tinker_engine::record::{Content, Decision, Entry, Filter, Group, Origin, Query, Rating, Shelf, Sort, Verdict};

use super::runner::Runner;
use super::{Intent, Scene};
use crate::window::task::Task;
use crate::window::{Command, icons, paint, theme, widgets};

const GAP: f32 = 8.0;
const TEXT_HEIGHT: f32 = 84.0;
const THUMBNAIL_SECS: f64 = 20.0;
const THUMBNAIL_STRIDE: u32 = 2;
/// An outside game has to draw each picture.
const OUTSIDE_THUMBNAIL_STRIDE: u32 = 12;
const THUMBNAILS_KEPT: usize = 24;

#[derive(Default)]
pub struct Gallery {
    pub query: Query,
    /// The next card picked is combined with the selected one.
    pub combining: bool,
    /// By id. Code that no longer fits the scope has no frames.
    thumbnails: HashMap<String, Replay>,
    loading: Task<(String, Replay)>,
    /// The selected card, once it has been scrolled to.
    revealed: Option<String>,
}

impl Gallery {
    pub fn forget_pictures(&mut self) {
        (self.thumbnails, self.loading) = <_>::default();
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, selected: Option<&str>, clock: f64, runner: &Runner) {
        self.thumbnails.extend(std::iter::from_fn(|| self.loading.take()));
        ui.add_space(4.0);
        let asked = self.query.clone();
        ui.horizontal(|ui| self.header(ui, scene, runner.measuring.is_busy()));
        let listed = &scene.view.listed;
        if listed.is_empty() {
            let text = match scene.view.ideas.is_empty() {
                true if runner.search.is_busy() => "Ideas appear here as soon as the search finds them.",
                true => "Nothing has been found.",
                false => "Nothing matches.",
            };
            ui.centered_and_justified(|ui| ui.weak(text));
            return;
        }
        let height = ui.available_height() - 10.0;
        let (picture_height, room) = (height - TEXT_HEIGHT - 12.0, ui.available_width());
        let stride = (picture_height * 1.75 + 12.0).max(172.0).round() + GAP;
        ui.style_mut().always_scroll_the_only_direction = true;
        let strip = ScrollArea::horizontal().id_salt("cards").auto_shrink(false);
        let strip = if self.query == asked { strip } else { strip.horizontal_scroll_offset(0.0) };
        strip.show_viewport(ui, |ui, viewport| {
            ui.set_min_size(vec2(stride * listed.len() as f32 - GAP, height));
            let corner = ui.min_rect().min;
            let place =
                |at: usize| Rect::from_min_size(corner + vec2(stride * at as f32, 0.0), vec2(stride - GAP, height));
            if let Some(at) = scene.view.selected_at.filter(|at| selected == Some(&listed[*at].candidate.id))
                && self.revealed.as_deref() != selected
            {
                self.revealed = selected.map(str::to_owned);
                ui.scroll_to_rect(place(at), None);
            }
            let first = ((viewport.left() / stride) as usize).min(listed.len() - 1);
            let in_sight = &listed[first..(first + (room / stride) as usize + 2).min(listed.len())];
            for (at, entry) in in_sight.iter().enumerate() {
                let response = ui.interact(place(first + at), ui.make_persistent_id(first + at), Sense::click());
                let is_selected = selected == Some(&entry.candidate.id);
                response.widget_info(|| {
                    WidgetInfo::selected(Role::Button, true, is_selected, format!("Idea: {}", entry.candidate.summary))
                });
                let [picture, text] = widgets::card(ui, &response, is_selected, picture_height);
                let replay = self.thumbnails.get(&entry.candidate.id).filter(|replay| replay.outcome.ticks > 0);
                let frame =
                    replay.and_then(|replay| replay.frame_at((clock / replay.step_secs) as u32 % replay.outcome.ticks));
                paint::frame(ui, picture, frame);
                if let Some((frame, Content::Edit(edited))) = frame.zip(entry.candidate.content.as_deref()) {
                    edited.cells.iter().for_each(|cell| paint::mark(ui, paint::cell(picture, frame, *cell)));
                }
                let is_cut_short = caption(ui, text, entry, scene);
                let response = if is_cut_short { response.on_hover_text(&entry.candidate.summary) } else { response };
                if response.clicked() {
                    scene.ask(Intent::Select(entry.clone()));
                }
            }
            self.load(ui, scene, in_sight);
        });
    }

    fn load(&mut self, ui: &Ui, scene: &Scene, in_sight: &[Entry]) {
        let missing = in_sight.iter().find(|entry| !self.thumbnails.contains_key(&entry.candidate.id));
        let Some(candidate) = missing.filter(|_| !self.loading.is_busy()).map(|entry| entry.candidate.clone()) else {
            return;
        };
        if self.thumbnails.len() > THUMBNAILS_KEPT + in_sight.len() {
            self.thumbnails.retain(|id, _| in_sight.iter().any(|entry| entry.candidate.id == *id));
        }
        let study = scene.study.clone();
        self.loading = Task::once(ui.ctx(), move || {
            let replay = candidate.pair(&study.project.scope).ok().and_then(|pair| {
                let seed = candidate.seeds.first().copied().unwrap_or(0);
                let mut request = study.experiment().protocol.requests_of(&pair.takes[1], seed).into_iter().next()?;
                request.scenario.seconds = request.scenario.seconds.min(THUMBNAIL_SECS);
                let stride =
                    if study.project.external().is_some() { OUTSIDE_THUMBNAIL_STRIDE } else { THUMBNAIL_STRIDE };
                study.pool.borrow(|game| game.replay(&request, stride)).ok()
            });
            (candidate.id.clone(), replay.unwrap_or_default())
        });
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene, measuring: bool) {
        if self.combining {
            ui.colored_label(theme::of(ui).accent, format!("{}  Pick the idea to add to this one.", icons::INTERSECT));
            self.combining = !ui.button("Cancel").clicked() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
            return;
        }
        let (view, Query { shelf, sort, filter, words }) = (scene.view, &mut self.query);
        let shelves = [
            (Shelf::Ideas, format!("Ideas ({})", view.ideas.len())),
            (Shelf::Everything, format!("Everything tried ({})", view.total)),
        ];
        let run = if let Shelf::Run(run) = *shelf { Some((*shelf, format!("Run {run}"))) } else { None };
        widgets::choice(ui, "Show", shelf, shelves.into_iter().chain(run));
        widgets::choice(
            ui,
            "Sort",
            sort,
            [
                (Sort::Best, "Best first"),
                (Sort::Shortest, "Shortest"),
                (Sort::Newest, "Newest"),
                (Sort::Rating, "Top rated"),
            ],
        );
        let filters = [
            (Filter::Any, "No filter"),
            (Filter::Confirmed, "Confirmed"),
            (Filter::Unflagged, "No flags"),
            (Filter::Pinned, "Pinned"),
            (Filter::Accepted, "Accepted"),
            (Filter::Unrated, "Unrated"),
            (Filter::Stale, "Stale"),
            (Filter::Faulty, "Faulty"),
            (Filter::Banned, "Never this"),
        ];
        let applies =
            |(filter, _): &(Filter, &str)| *filter != Filter::Banned || scene.study.offers(Command::NeverThis);
        widgets::choice(ui, "Filter", filter, filters.into_iter().filter(applies));
        widgets::from_right(ui, |ui| {
            if measuring {
                ui.spinner().on_hover_text("Confirming ideas in the background");
            } else if scene.study.offers(Command::Rescore) && view.ideas.iter().any(|entry| entry.standing.stale) {
                scene.on_click(Command::Rescore, |command| command.primary_button(ui));
            }
            let find = TextEdit::singleline(words)
                .hint_text(format!("{}  Find", icons::MAGNIFYING_GLASS))
                .margin(theme::FIELD_MARGIN);
            ui.add(find.desired_width(ui.available_width().min(160.0))).accessible_name("Find");
        });
    }
}

/// True if the sentence did not fit.
fn caption(ui: &Ui, rect: Rect, Entry { candidate, standing }: &Entry, scene: &Scene) -> bool {
    let (palette, opinions) = (theme::of(ui), &scene.view.opinions);
    let color = if standing.stale { palette.weak } else { widgets::verdict_color(ui, standing.verdict) };
    let gain = (candidate.format_relative_gain().filter(|_| !standing.estimated))
        .or(candidate.headline(standing.score, standing.gain))
        .map_or("–".into(), |gain| format!("{}{gain}", if standing.estimated { "≈ " } else { "" }));
    let gain = ui.painter().text(rect.min, Align2::LEFT_TOP, gain, theme::bold(13.0), color);
    let status = match (candidate.flags.first(), standing.verdict) {
        _ if standing.stale => (palette.warning, "stale".to_owned()),
        (Some(flag), Verdict::Confirmed | Verdict::Unconfirmed) => {
            (palette.warning, format!("{} {}", icons::WARNING, flag.label()))
        }
        (None, Verdict::Confirmed) if candidate.get_group() == Group::Tweak => (palette.weak, "tweak".to_owned()),
        (_, verdict) => (color, candidate.status(verdict).to_owned()),
    };
    widgets::paint_text(
        ui,
        Rect::from_min_max(pos2(gain.right() + 6.0, rect.top() + 2.0), pos2(rect.right(), gain.bottom())),
        &status.1,
        FontId::proportional(11.0),
        status.0,
    );
    let mut top = rect.top() + 19.0;
    if let Some(name) = opinions.get_name(candidate) {
        widgets::paint_text(ui, rect.with_min_y(top).with_max_y(top + 16.0), name, theme::bold(12.0), palette.text);
        top += 16.0;
    }
    let is_cut_short =
        widgets::paint_text(ui, rect.with_min_y(top), &candidate.summary, FontId::proportional(12.0), palette.text);

    let decided = |decision| opinions.of(&candidate.id).iter().any(|rating| rating.decision == Some(decision));
    let badges = [
        (opinions.is_pinned(&candidate.id), icons::PUSH_PIN),
        (decided(Decision::Accept), icons::THUMBS_UP),
        (decided(Decision::Reject), icons::THUMBS_DOWN),
        (opinions.of(&candidate.id).iter().any(Rating::has_answers), icons::STAR),
        (candidate.origin != Origin::Generated, candidate.origin.label()),
    ];
    let badges: Vec<&str> = badges.into_iter().filter(|(on, _)| *on).map(|(_, badge)| badge).collect();
    if !badges.is_empty() {
        paint::badge(ui, Align2::RIGHT_BOTTOM, rect.right_top() - vec2(5.0, 10.0), badges.join(" "));
    }
    is_cut_short
}
